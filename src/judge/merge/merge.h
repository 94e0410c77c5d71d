/* Results merged by model and firmware. docs/results.md has the rules. */
#pragma once

#include "judge/compare/change.h"
#include "judge/merge/run_summary.h"

enum { MAX_NAMES = 4, MAX_CONFLICTS = 8 };

/* A probe that found something, or that ended the load, in some runs. */
struct quirk {
	const char *probe;
	unsigned runs, drives;
	bool confirmed;
	bool not_queuing; /* in every run that saw it */
	bool uncured; /* by any exported limit, in some run that saw it */
	enum unsafe_command unsafe;
};

enum conflict_kind { CONFLICT_TWINS, CONFLICT_ADAPTERS, CONFLICT_RUNS, CONFLICT_FIRMWARES };

/* A run that measured what the lead run's advice rests on, and found otherwise. */
struct conflict {
	enum conflict_kind kind;
	const struct run_summary *example;
	const struct model *other; /* the row of `example`, for another firmware */
	unsigned count;
};

/* Constraints of which none makes another needless. The `source` of each is an index of `runs`. */
struct limits {
	struct constraint *items;
	unsigned count;
};

/* Of one workload at one depth, in bytes a second, over the drives of a model. */
struct speed {
	struct setup setup;
	double median, least, most;
	unsigned drives;
};

/* A drive that is clearly worse than the typical one of its twins. */
struct odd_drive {
	const struct run_summary *run;
	struct change change; /* the worst */
};

struct model {
	struct drive drive; /* only what names it */
	struct run_summary *runs; /* after merge_finish, in order of drive */
	size_t run_count;
	unsigned drive_count, caveats[CAVEAT_COUNT];
	struct inquiry_name names[MAX_NAMES];
	unsigned name_count;

	const struct run_summary *lead; /* whose curves the decision is made with */
	struct decision decision;
	double gain, price;
	struct workload_set workloads;
	struct limits limits;
	struct limits fault_limits; /* without those from --max-latency */
	bool unsafe[UNSAFE_COUNT]; /* UNSAFE_TRIM stands for queued TRIM too */
	struct quirk *quirks;
	unsigned quirk_count;
	struct conflict conflicts[MAX_CONFLICTS];
	unsigned conflict_count;
	struct speed *speeds; /* of the workloads that count for speed, random reads first */
	unsigned speed_count;
	struct odd_drive *odd_drives;
	unsigned odd_count;
	const struct model *namesake; /* another row with the same INQUIRY strings */
};

/* Start with {0}. */
struct merge {
	struct model **models; /* after merge_finish: real before simulated, then by name */
	size_t model_count;
	size_t results, duplicates;
	size_t unopened; /* further results, of drives that could not be opened and have no model */
	unsigned unread; /* files, in whole or in part; for the caller to set */
	bool all_distinct; /* for the caller to set: each result is of another drive, whatever its
			      id */
	void *by_name; /* a search tree */
};

/* merge.c. Keeps nothing of `result`, which must not have been put into words yet. */
void merge_add(struct merge *merge, const struct result *result);
/* Needs one result or more. What it concludes does not depend on the order in which results were
 * added. */
void merge_finish(struct merge *merge);
/* Orders drives by model, whatever their firmware. */
int compare_families(const struct drive *a, const struct drive *b);
/* After merge_finish. It counts those that could not be opened too. */
size_t merge_drive_count(const struct merge *merge);
bool was_not_opened(const struct measurement *run);
void merge_free(struct merge *merge);

#define for_each_run(run, model) \
	for (struct run_summary * (run) = (model)->runs; \
	     (run) < (model)->runs + (model)->run_count; (run)++)

/* model_limits.c */
void decide_for_model(struct model *model);
/* Whether it has a limit, or a kind of command that is unsafe. */
bool needs_change(const struct model *model);

#define for_each_unsafe(command, model) \
	for (enum unsafe_command command = UNSAFE_NONE + 1; (command) < UNSAFE_COUNT; (command)++) \
		if ((model)->unsafe[command])

/* speeds.c */
void find_speeds(struct model *model);

/* odd_drives.c */
void find_odd_drives(struct model *model);

/* conflicts.c */
bool contradicts(const struct run_summary *other, const struct run_summary *lead);
void find_conflicts(struct model *model);
/* Among the firmwares of one model. */
void compare_firmwares(struct model *const *family, size_t count);
/* Among models that have the same INQUIRY strings. */
void compare_namesakes(struct model *const *namesakes, size_t count);
