/* Results that no drive gave: rates are set by hand, and noise is drawn from a seed. */
#pragma once

#include "workload/workload.h"

enum { ROUNDS = 12, SCREENING_ROUNDS = 4, TRIAL_SECONDS = 10 };

/* A finished sweep of a SCSI disk, with no points yet. It lasts until the next call. */
struct result *made_up_sweep(unsigned queue_depth, uint64_t seed);
/* Adds ROUNDS trials, of which the later ones confirm. `noise` is each one's relative deviation,
 * and level 0 is queuing off. */
struct point *add_point(struct result *result, const struct workload_kind *kind, unsigned level,
			double iops, double noise);
