/* Works out a point's speed from its trials, and the ratio of two speeds. */
#include "judge/analysis/estimate.h"

#include <math.h>

#include "judge/analysis/interval.h"
#include "judge/analysis/thresholds.h"
#include "load/workload/workload.h"

double trial_rate(const struct trial *trial)
{
	if (trial->seconds <= 0 ||
	    ratio_of(trial->faults.errors, trial->sent) > MOST_FAILED_SHARE ||
	    ratio_of(trial->faults.aborted, trial->sent) > MOST_ABORTED_SHARE)
		return 0;
	return (double)trial->bytes / trial->seconds;
}

bool trial_is_steady(const struct trial *trial)
{
	return trial_rate(trial) > 0 && !trial->faults.stalls;
}

/* Stalls and failures are counted by themselves. They set the speed only if most trials have them.
 */
bool has_steady_speed(const struct point *point)
{
	unsigned timed = 0, steady = 0;

	for (unsigned i = 0; i < point->trial_count; i++) {
		timed += point->trials[i].seconds > 0;
		steady += trial_is_steady(&point->trials[i]);
	}
	return steady && 2 * steady >= timed;
}

static bool sets_speed(const struct trial *trial, bool only_steady)
{
	return only_steady ? trial_is_steady(trial) : trial->seconds > 0;
}

void point_summarise(struct point *point)
{
	if (!point->trial_count)
		return;
	double commands = 0, bytes = 0, seconds = 0, squares = 0;
	const struct trial *end = point->trials + point->trial_count, *timed = NULL;
	bool only_steady = has_steady_speed(point);
	unsigned count = 0;

	point->faults = (struct faults){0};
	for (const struct trial *trial = point->trials; trial < end; trial++) {
		faults_add(&point->faults, &trial->faults);
		if (!sets_speed(trial, only_steady))
			continue;
		commands += (double)trial->commands;
		bytes += (double)trial->bytes;
		seconds += trial->seconds;
		timed = trial;
		count++;
	}
	if (!timed)
		return;
	point->iops = commands / seconds;
	point->bytes_per_second = bytes / seconds;
	for (const struct trial *trial = point->trials; trial < end; trial++)
		if (sets_speed(trial, only_steady))
			squares += pow((double)trial->commands - point->iops * trial->seconds, 2);
	/* A steady stream's few trials often agree exactly, but each count is rounded to whole
	 * commands. */
	squares = fmax(squares, count / 12.0);
	double margin = count > 1 ? margin_of(squares, count, commands) : timed->margin;

	if (!has_trait(&point->setup, TRAIT_RANDOM))
		margin = fmax(margin, point->setup.streams > 1 ? LEAST_MARGIN_OF_TURNS
							       : LEAST_MARGIN_OF_STREAM);
	point->iops_low = point->iops * fmax(0, 1 - margin);
	point->iops_high = point->iops * (1 + margin);
}

double point_margin(const struct point *point)
{
	return point->iops > 0 ? point->iops_high / point->iops - 1 : 0;
}

uint64_t point_sent(const struct point *point)
{
	uint64_t sent = 0;

	for (unsigned i = 0; i < point->trial_count; i++)
		sent += point->trials[i].sent;
	return sent;
}

struct estimate scaled_speed(const struct point *point, double value)
{
	/* A saved point may have no interval. */
	double margin = fmax(0, point_margin(point));

	return (struct estimate){value > 0, false, value, value * fmax(0, 1 - margin),
				 value * (1 + margin)};
}

struct estimate point_speed(const struct point *point)
{
	return scaled_speed(point, point->bytes_per_second);
}

struct estimate estimate_ratio(struct estimate of, struct estimate to)
{
	if (!of.known || !to.known)
		return (struct estimate){0};
	return (struct estimate){true, false, of.value / to.value, of.low / to.high,
				 fmin(of.high / fmax(to.low, 1e-9), LARGEST_RATIO)};
}

struct estimate speed_ratio(const struct point *point, const struct point *reference)
{
	return estimate_ratio(point_speed(point), point_speed(reference));
}

bool is_evidence(const struct point *point, unsigned allowed)
{
	return point && point->iops > 0 && !(point->flags & ~allowed);
}
