#include "analysis/compare.h"

#include <math.h>

#include "analysis/interval.h"

enum { MOST_PAIRS = 128 };

/* 0 for a trial that mostly failed, and so timed something else. */
static double rate_of(const struct trial *trial)
{
	if (trial->seconds <= 0 || trial->faults.errors > trial->sent / 5)
		return 0;
	return (double)trial->bytes / trial->seconds;
}

static double rate_in_round(const struct point *point, unsigned round)
{
	for (unsigned i = 0; i < MIN(point->trial_count, 4 * MOST_PAIRS); i++)
		if (point->trials[i].round == round)
			return rate_of(&point->trials[i]);
	return 0;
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

struct comparison compare_rounds(const struct point *point, const struct point *reference,
				 enum rounds rounds)
{
	double logs[MOST_PAIRS];
	unsigned count = 0;

	for (unsigned i = 0; i < MIN(point->trial_count, MOST_PAIRS); i++) {
		const struct trial *own = &point->trials[i];
		double other = rate_in_round(reference, own->round);

		if ((rounds == ALL_ROUNDS || own->confirming) && rate_of(own) > 0 && other > 0)
			logs[count++] = log(rate_of(own) / other);
	}
	return trimmed_mean(logs, count);
}

double ratio_estimate(struct comparison comparison)
{
	return exp(comparison.log_ratio);
}

static double reach(struct comparison comparison, double confidence)
{
	if (!comparison.degrees)
		return INFINITY;
	return student_quantile(confidence, comparison.degrees) * comparison.error;
}

double ratio_at_least(struct comparison comparison, double confidence)
{
	return exp(comparison.log_ratio - reach(comparison, confidence));
}

double ratio_at_most(struct comparison comparison, double confidence)
{
	return exp(comparison.log_ratio + reach(comparison, confidence));
}

static double median_rate(const struct point *point, bool with_confirming)
{
	double rates[MOST_PAIRS];
	unsigned count = 0;

	for (unsigned i = 0; i < point->trial_count && count < MOST_PAIRS; i++)
		if ((with_confirming || !point->trials[i].confirming) &&
		    rate_of(&point->trials[i]) > 0)
			rates[count++] = rate_of(&point->trials[i]);
	return median(rates, count);
}

double screened_rate(const struct point *point)
{
	return median_rate(point, false);
}

double typical_rate(const struct point *point)
{
	return median_rate(point, true);
}

double quoted_rate(const struct point *point)
{
	double typical = point->faults.stalls ? typical_rate(point) : 0;

	return typical > 0 ? typical : point->bytes_per_second;
}

/* Welch's test, with the standard errors taken back out of the intervals. */
double chance_of_difference(const struct point *a, const struct point *b)
{
	enum { BATCH_DEGREES = 4 }; /* the fewest that a lone trial's margin rests on */
	const struct point *points[] = {a, b};
	double variance = 0, weights = 0;

	for (size_t i = 0; i < COUNT_OF(points); i++) {
		unsigned degrees =
			points[i]->trial_count > 1 ? points[i]->trial_count - 1 : BATCH_DEGREES;
		double own = pow((points[i]->iops_high - points[i]->iops) /
					 student_quantile(0.975, degrees),
				 2);

		variance += own;
		weights += own * own / degrees;
	}
	if (!(weights > 0) || !isfinite(weights))
		return 1;
	return 2 * student_cdf(-fabs(a->iops - b->iops) / sqrt(variance),
			       (unsigned)fmin(fmax(1, variance * variance / weights), 200));
}
