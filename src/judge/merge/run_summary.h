/* What one result says about its model, small enough to keep for many thousands. */
#pragma once

#include "judge/analysis/clean.h"
#include "judge/compare/figures.h"
#include "judge/result/result.h"

/* As sysfs has them. One model can have several, because translators cut it differently. */
struct inquiry_name {
	char model[17], firmware[5];
};

/* What a reader should know about a run. The first three are not cured by any limit. */
enum caveat {
	CAVEAT_WRONG_DATA,
	CAVEAT_FAILING_DRIVE,
	CAVEAT_BAD_MEDIA,
	CAVEAT_BAD_LINK,
	CAVEAT_FREEZES,
	CAVEAT_FAILED_COMMANDS,
	CAVEAT_KNOWN_QUIRK,
	CAVEAT_INCOMPLETE,
	CAVEAT_FLAGGED,
	CAVEAT_LOWER_BOUND,
	CAVEAT_POOR_HEALTH,
	CAVEAT_COUNT,
};

struct run_summary {
	uint64_t digest, seed;
	char id[65], command[16];
	size_t index; /* among the results that were added */
	char *node, *serial; /* the second is empty unless the result holds it */
	bool has_twins; /* false for a RAID volume, a stripe, and a disk that others kept busy */
	bool has_only_fault; /* as has_only_fault() says of its result */
	struct run_figures figures;
	struct link link;
	struct inquiry_name name;
	bool caveats[CAVEAT_COUNT];
	unsigned alerts;
	struct judgement judgement;
	struct constraint *constraints;
	unsigned constraint_count;
	struct finding *findings; /* those that call for a fix */
	unsigned finding_count;
	enum fault_kind fault; /* of its reproducer */
	struct load_counts loads;
	uint64_t failed_load; /* of those, the one that a fault ended */
	unsigned failed_depth; /* 0 if no fault ended the run */
	struct curves curves;
	struct decision decision;
	double gain, price;
	char *saved_reason; /* of a result without trials; NULL otherwise */
	char *needs; /* of its reproducer; empty if the fault was not repeated */
	struct workload_set measured;
	uint16_t deepest[MAX_WORKLOAD_KINDS]; /* usable point of each of those */
};

void summarise_run(struct run_summary *summary, const struct result *result);
int compare_links(const struct link *a, const struct link *b);
/* The deepest usable point of one workload, or of any if `kind` is NULL. */
unsigned deepest_of(const struct run_summary *summary, const struct workload_kind *kind);
