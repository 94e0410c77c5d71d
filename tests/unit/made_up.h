/* Measurements that no drive gave: rates are set by the test, and noise is drawn from a seed. */
#pragma once

#include "judge/probe/probe.h"
#include "judge/result/result.h"

enum { ROUNDS = 12, SCREENING_ROUNDS = 4, TRIAL_SECONDS = 10, DEPTHS = 7 };

/* IOPS at depths 1, 2, 4, 8, 9, 16 and 32. 0 leaves a depth out. */
typedef const double curve[DEPTHS];

extern curve rising, saturates_at_4, flat, falls_above_8;

/* What the functions below work on. */
extern struct result *result;
extern struct evidence evidence;

/* Starts a finished sweep of a SCSI disk, with no points yet. */
void start_sweep(unsigned queue_depth, uint64_t seed);
/* A point with no trials. Level 0 is queuing off, and size 0 the workload's own. */
struct point *add_empty_point(const struct workload_kind *kind, unsigned level, unsigned size);
/* Adds trials in the point's next rounds. Those after SCREENING_ROUNDS confirm. */
void add_trials(struct point *point, unsigned count, double iops, struct faults faults);
/* A point with ROUNDS trials. `noise` is each one's relative deviation. */
struct point *add_noisy_point(const struct workload_kind *kind, unsigned level, double iops,
			      double noise);
struct point *add_steady_point(const struct workload_kind *kind, unsigned level, double iops);
void add_noisy_curve(const struct workload_kind *kind, curve iops, double noise);
void add_curve(const struct workload_kind *kind, curve iops);
struct point *point_at(const struct workload_kind *kind, unsigned level);
/* Gives every trial of a workload these faults, from some depth up. */
void add_faults(const struct workload_kind *kind, unsigned from, struct faults faults);
/* Gives depth 1 as many chances to show a fault as all the other depths have had. */
void lengthen_controls(void);
void keep_trials(unsigned count);
void scale_trial(struct point *point, unsigned trial, double factor);
/* Gives a bystander point its longest wait. */
void set_wait(struct point *point, double seconds);

/* Analyses the trials into `evidence`, and returns one probe's conclusion. */
struct finding conclusion_of(const struct probe *probe);
#define assert_cause(actual, expected) \
	check((actual) == (expected), "the cause is %s", cause_names[actual])
