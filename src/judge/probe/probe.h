/* A probe looks for one quirk. docs/development.md walks through writing one. */
#pragma once

#include "core/text.h"
#include "judge/analysis/bystander.h"
#include "judge/analysis/finding.h"
#include "judge/analysis/interval.h"
#include "judge/analysis/order.h"
#include "load/sequencer/session.h"

enum need {
	NEEDS_QUEUE = 1 << 0, /* a path that takes at least two tags */
	NEEDS_PLATTER = 1 << 1,
	NEEDS_STALLS = 1 << 2, /* on a disk in use, --allow-stalls */
	NEEDS_NAMING = 1 << 3, /* runs only when --probe names it */
};

/* All probes read, then all write, so each can use what the others measured. */
struct probe {
	const char *name;
	enum cause fault; /* what `found` means in a saved finding that has no cause */
	unsigned needs;
	bool works_in_file; /* its commands do not have to reach the drive as they are */
	bool in_any_run; /* the trials of any subcommand can show its fault */
	bool of_feature; /* it runs once the depth is settled, and has no part in the advice */
	/* Optional: why this drive must be skipped, or CAUSE_NONE. `named`: by --probe. */
	enum cause (*obstacle)(struct session *, bool named);
	session_step *read; /* NULL if it can do nothing without writing */
	session_step *write; /* run only with consent; may be NULL */
	/* Fills in the finding's numbers from the measurement alone, and returns its cause. */
	enum cause (*conclude)(const struct evidence *, struct finding *);
};

extern const struct probe probe_depth_ceiling, probe_queued_errors, probe_wrong_data,
	probe_inert_queue, probe_reorder_window, probe_read_collapse, probe_stream_collapse,
	probe_starvation, probe_mixed_commands, probe_size_fault, probe_write_collapse,
	probe_early_ack, probe_cache_inversion, probe_trim, probe_patterns, probe_smr_cliff,
	probe_priority, probe_actuators;

enum { PROBE_COUNT = 18 };

/* hunt.c. In the order in which they run: a fault comes before those that it could explain. */
extern const struct probe *const probes[PROBE_COUNT];
/* `chosen` has a bit for each of `probes`; 0 chooses all that need no naming. */
void run_hunt(struct session *session, struct measurement *run, unsigned chosen);
/* The probes of features that were not named. They come after the tests of remedies, so that they
 * take no time from anything that the advice rests on. */
void run_features_last(struct session *session, struct measurement *run);

/* findings.c */
/* Returns the number of findings. */
unsigned conclude_probes(const struct evidence *, struct finding findings[MAX_FINDINGS]);
/* The finding for the fault that ended the load; its cause is CAUSE_NONE if none did. */
struct finding conclude_failure(const struct measurement *run);
/* NULL if there is no such probe. */
const struct probe *probe_named(const char *name);
/* Adds the counts to the finding, and returns the cause to use if the fault is not shown. */
enum cause conclude_onset(const struct onset *onset, struct finding *finding);
/* The same for a fault that is counted against depth, with the causes for shown and for absent. */
enum cause conclude_counted(const struct evidence *, enum check, enum cause shown,
			    enum cause absent, struct finding *);
/* For a fault that the run met again: see analysis/rates.h. */
enum cause conclude_repeated(const struct measurement *run, struct finding *finding);
enum cause conclude_loss(const struct loss *loss, struct finding *finding);
/* Names the probe whose fault explains what this one saw. */
enum cause follows_from(const struct probe *other, struct finding *finding);

/* measure.c */
/* Screens a workload at every depth, unless that has been done. */
void measure_curve(struct session *session, const struct workload_kind *kind);
/* Runs a setup until it has sent so many commands, has had so much time, or meets a few faults. */
void measure_commands(struct session *, const struct setup *, uint64_t commands, uint64_t time);
/* Runs a setup in fresh rounds, beside `control` unless that is NULL. False if time ran out. */
bool confirm(struct session *, const struct setup *, const struct setup *control, unsigned rounds);
/* Whether a feature can be timed through the block layer, without meeting a fault again. */
bool may_time_feature(const struct session *session);
bool try_switching_cache(struct session *session);

/* patterns.c. Whether a soak, a replay or that probe met a fault, and then met it again. */
bool is_found_by_search(const struct measurement *run);

/* size_fault.c */
/* The largest command that is free of a fault of size; UINT_MAX if no such fault is shown. */
unsigned largest_good_size(const struct evidence *evidence);
/* Gives a time-out or reset in that probe the largest size that was clean before it. */
void conclude_large_timeout(const struct measurement *run, struct finding *finding);

/* trim.c. Rewrites the finding of a time-out or reset that came during queued TRIM. */
void conclude_trim_timeout(const struct measurement *run, struct finding *finding);
/* Whether all wrong data came with trims, which are shown to cause it. */
bool trim_explains_wrong_data(const struct evidence *evidence);

/* scheduler_profile.c */
struct window {
	unsigned size; /* the most commands that the drive was seen to choose among; 0 if unknown */
	unsigned deepest; /* the deepest queue with enough untied completions */
	const struct point
		*narrow_at; /* a point at twice `size` or more with the same window, or NULL */
};

struct window find_window(const struct evidence *evidence);
void measure_rotation(struct session *session);
/* In seconds; 0 if reading one block again is not slowed by the platter. */
double rotation_period(const struct measurement *run);
/* Seconds at which the bystander's wait levels off; 0 if it has no long wait, or starves. */
double age_limit(const struct evidence *evidence);
void measure_scheduler(struct session *session);
struct scheduler_profile conclude_scheduler(const struct evidence *evidence);
