/* How much faster one point is than another. */
#pragma once

#include "judge/analysis/series.h"

enum rounds { ALL_ROUNDS, CONFIRMING_ROUNDS };

/* The logarithm of a ratio of throughputs. Fewer than two pairs bound nothing. */
struct comparison {
	unsigned pairs, degrees;
	double log_ratio, error;
};

/* Pairs the trials of each round, so that drift cancels, and trims the extremes. A rare stall on
 * either side can widen the interval, but does not move the estimate. */
struct comparison compare_rounds(const struct point *point, const struct point *reference,
				 enum rounds rounds);
/* The same over all rounds. A point that was screened in one trial shares too few rounds, so its
 * bounds come from the two points' own intervals. */
struct comparison compare_speeds(const struct point *point, const struct point *reference);
/* Compares the points from index `split` on with those from `first` up to it, over all rounds. */
struct comparison compare_groups(const struct series *series, unsigned first, unsigned split);
double ratio_estimate(struct comparison comparison);
/* One-sided bounds. */
double ratio_at_least(struct comparison comparison, double confidence);
double ratio_at_most(struct comparison comparison, double confidence);

struct estimate paired_ratio(struct comparison comparison);
/* These choose the points to confirm, and are never shown: the median of the screening trials, and
 * that of all. */
double screened_rate(const struct point *point);
double typical_rate(const struct point *point);
/* The ratio of two screened rates, or 1 if the reference has none. */
double screened_ratio(const struct point *point, const struct point *reference);
