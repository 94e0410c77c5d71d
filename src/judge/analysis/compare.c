/* Ratios of throughput, with their confidence bounds. */
#include "judge/analysis/compare.h"

#include <math.h>

#include "judge/analysis/interval.h"
#include "judge/analysis/thresholds.h"

enum { MOST_PAIRS = 128 };

/* An empty trial if the point has none in that round. */
static const struct trial *trial_in_round(const struct point *point, unsigned round)
{
	static const struct trial none;

	for (unsigned i = 0; i < MIN(point->trial_count, 4 * MOST_PAIRS); i++)
		if (point->trials[i].round == round)
			return &point->trials[i];
	return &none;
}

/* Yuen's trimmed mean: a fifth comes off each end, and the variance is that of the rest with the
 * ends pulled in. */
static struct comparison trimmed_mean(double *values, unsigned count)
{
	unsigned cut = count / 5, kept = count - 2 * cut;
	double sum = 0, clamped_sum = 0, squares = 0;

	median(values, count);
	for (unsigned i = 0; i < count; i++) {
		sum += i >= cut && i < count - cut ? values[i] : 0;
		values[i] = fmin(fmax(values[i], values[cut]), values[count - 1 - cut]);
		clamped_sum += values[i];
	}
	for (unsigned i = 0; i < count; i++)
		squares += pow(values[i] - clamped_sum / count, 2);
	return (struct comparison){count, surplus(kept, 1), kept ? sum / kept : 0,
				   kept > 1 ? sqrt(squares / kept / (kept - 1)) : INFINITY};
}

/* A stalled trial counts at its point's speed, which is low only if most trials stall. */
static double rate_without_stall(const struct point *point, const struct trial *trial)
{
	return trial->faults.stalls ? point_speed(point).value : trial_rate(trial);
}

struct comparison compare_rounds(const struct point *point, const struct point *reference,
				 enum rounds rounds)
{
	double logs[MOST_PAIRS], without_stalls[MOST_PAIRS];
	unsigned count = 0;

	for (unsigned i = 0; i < MIN(point->trial_count, MOST_PAIRS); i++) {
		const struct trial *own = &point->trials[i];
		const struct trial *other = trial_in_round(reference, own->round);

		if ((rounds != ALL_ROUNDS && !own->confirming) || trial_rate(own) <= 0 ||
		    trial_rate(other) <= 0)
			continue;
		logs[count] = log(trial_rate(own) / trial_rate(other));
		without_stalls[count++] =
			log(rate_without_stall(point, own) / rate_without_stall(reference, other));
	}
	struct comparison comparison = trimmed_mean(logs, count);

	/* Nothing is trimmed from under five rounds, so one stall would dominate their mean. */
	comparison.log_ratio = trimmed_mean(without_stalls, count).log_ratio;
	return comparison;
}

struct comparison compare_speeds(const struct point *point, const struct point *reference)
{
	/* Each margin already allows for its own degrees of freedom. */
	enum { MANY_DEGREES = 200 };
	struct comparison paired = compare_rounds(point, reference, ALL_ROUNDS);

	if (paired.pairs >= FEWEST_ROUNDS ||
	    !(was_screened_once(point) || was_screened_once(reference)))
		return paired;
	return (struct comparison){paired.pairs, MANY_DEGREES,
				   log(speed_ratio(point, reference).value),
				   hypot(point_margin(point), point_margin(reference)) /
					   student_quantile(0.975, MANY_DEGREES)};
}

struct group {
	double count, sum, squares;
};

static struct group group_in_round(const struct series *series, unsigned first, unsigned end,
				   unsigned round)
{
	struct group group = {0};

	for (unsigned i = first; i < end; i++) {
		double rate = trial_rate(trial_in_round(series->points[i], round));

		if (rate > 0)
			group = (struct group){group.count + 1, group.sum + log(rate),
					       group.squares + pow(log(rate), 2)};
	}
	return group;
}

/* An analysis of variance, with each round as a block. One round alone cannot tell depth from a
 * passing slowdown, and so gives no bound. */
struct comparison compare_groups(const struct series *series, unsigned first, unsigned split)
{
	const struct point *reference = series->points[first];
	double weights = 0, sum = 0, squares = 0;
	unsigned rounds = 0, degrees = 0;

	for (unsigned i = 0; i < MIN(reference->trial_count, MOST_PAIRS); i++) {
		unsigned round = reference->trials[i].round;
		struct group a = group_in_round(series, first, split, round);
		struct group b = group_in_round(series, split, series->count, round);

		if (a.count == 0 || b.count == 0)
			continue;
		double weight = a.count * b.count / (a.count + b.count);
		double difference = b.sum / b.count - a.sum / a.count;

		weights += weight;
		sum += weight * difference;
		squares += a.squares - a.sum * a.sum / a.count + b.squares -
			   b.sum * b.sum / b.count + weight * difference * difference;
		degrees += (unsigned)(a.count + b.count) - 1;
		rounds++;
	}
	if (rounds < 2)
		return (struct comparison){rounds, 0, rounds ? sum / weights : 0, INFINITY};
	return (struct comparison){
		rounds, degrees - 1, sum / weights,
		sqrt(fmax(0, squares - sum * sum / weights) / (degrees - 1) / weights)};
}

double ratio_estimate(struct comparison comparison)
{
	return exp(comparison.log_ratio);
}

static double half_width(struct comparison comparison, double confidence)
{
	if (!comparison.degrees)
		return INFINITY;
	return student_quantile(confidence, comparison.degrees) * comparison.error;
}

double ratio_at_least(struct comparison comparison, double confidence)
{
	return exp(comparison.log_ratio - half_width(comparison, confidence));
}

double ratio_at_most(struct comparison comparison, double confidence)
{
	return exp(comparison.log_ratio + half_width(comparison, confidence));
}

struct estimate paired_ratio(struct comparison comparison)
{
	return (struct estimate){comparison.pairs > 0, false, ratio_estimate(comparison),
				 ratio_at_least(comparison, 0.975),
				 ratio_at_most(comparison, 0.975)};
}

static double median_rate(const struct point *point, bool with_confirming)
{
	double rates[MOST_PAIRS];
	unsigned count = 0;

	for (unsigned i = 0; i < point->trial_count && count < MOST_PAIRS; i++)
		if ((with_confirming || !point->trials[i].confirming) &&
		    trial_rate(&point->trials[i]) > 0)
			rates[count++] = trial_rate(&point->trials[i]);
	return median(rates, count);
}

double screened_rate(const struct point *point)
{
	return median_rate(point, false);
}

double screened_ratio(const struct point *point, const struct point *reference)
{
	/* The drive's speed may have drifted between a lone trial and the other rounds. */
	if (was_screened_once(point)) {
		struct comparison paired = compare_rounds(point, reference, ALL_ROUNDS);

		if (paired.pairs)
			return ratio_estimate(paired);
	}
	return screened_rate(reference) > 0 ? screened_rate(point) / screened_rate(reference) : 1;
}

double typical_rate(const struct point *point)
{
	return median_rate(point, true);
}
