/* A workload's points in order of depth, and requests for more trials. */
#pragma once

#include "judge/analysis/estimate.h"
#include "load/workload/workload.h"

enum { MAX_LEVELS = MAX_DEPTH + 1, MAX_SERIES = 64, MAX_REQUESTS = 16 };

struct series {
	struct setup setup;
	const struct point *points[MAX_LEVELS];
	unsigned count;
};

/* For qsort on pointers to points: by series, then by level. */
int compare_points(const void *a, const void *b);
/* Steps through a run's series, by workload and then by size, whatever order they were measured
 * in. `cursor` starts at 0. Points with no trial are left out. */
bool next_series_of_any_path(const struct measurement *run, unsigned *cursor,
			     struct series *series);
/* The same, with each workload only by the path nearest the drive. Verdicts rest on these. */
bool next_series(const struct measurement *run, unsigned *cursor, struct series *series);
void series_like(const struct measurement *run, const struct setup *like, struct series *series);
/* The first unmarked series of a workload; false if there is none. */
bool series_of(const struct measurement *run, const struct workload_kind *kind,
	       struct series *series);
/* Returns how many points are left. */
unsigned series_keep_below(struct series *series, unsigned below);
/* Such a point may be screened in one long trial, in place of several rounds. */
bool is_deep_read(const struct setup *setup);
bool was_screened_once(const struct point *point);
/* Why the speeds below a level cannot be compared, or CAUSE_NONE. It adds the flags that are to
 * blame to `flags`, unless that is NULL. */
enum cause series_flaw(const struct series *series, unsigned below, unsigned *flags);
/* Keeps the points below a level whose speed is evidence about the drive. */
void series_keep_evidence(struct series *series, unsigned below);
const struct point *series_at(const struct series *series, unsigned level);
/* The deepest point that is no deeper than `level`, or NULL. */
const struct point *series_up_to(const struct series *series, unsigned level);

/* The deepest point of a workload's first series whose speed is evidence, or NULL. */
const struct point *deepest_usable(const struct measurement *run, const struct workload_kind *kind);
/* What gains are measured from: one queued command, or else the shallowest point. */
const struct point *series_base(const struct series *series);

static inline unsigned level_of(const struct point *point)
{
	return setup_level(&point->setup);
}

/* Setups to be measured together in fresh rounds. */
struct trial_requests {
	struct setup setups[MAX_REQUESTS];
	unsigned count, rounds;
};

void request_trials(struct trial_requests *requests, const struct setup *like, unsigned level,
		    unsigned rounds);
/* Tests are made after 3, 5, 8, 16 and 24 rounds: one after each round would raise false alarms. */
unsigned rounds_to_next_look(unsigned pairs);
/* The level to try between a good and a bad one that are not neighbours. */
unsigned level_between(unsigned good, unsigned bad);
