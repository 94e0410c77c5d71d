/* Reads the bystander's waits from the points. */
#include "judge/analysis/bystander.h"

#include <math.h>

double bystander_wait(const struct point *point)
{
	return point->stream_count > BYSTANDER ? point->streams[BYSTANDER].latency.max / 1e6 : 0;
}

bool has_long_wait(const struct point *point)
{
	return point->iops > 0 &&
	       point->latency.max / 1e6 >
		       LONG_WAIT_SECONDS + LONG_WAIT_QUEUES * point->setup.depth / point->iops;
}

static bool cuts_waits_off(const struct measurement *run)
{
	return run->conditions.in_use && !run->conditions.allow_stalls;
}

bool is_cut_off(const struct measurement *run, const struct point *point)
{
	return cuts_waits_off(run) && has_trait(&point->setup, TRAIT_TAKES_TURNS) &&
	       point->trial_count && has_long_wait(point) &&
	       point->latency.max / 1e6 > 0.75 * point->trials[0].seconds;
}

bool has_cut_off_wait(const struct measurement *run, unsigned up_to)
{
	for (unsigned i = 0; i < run->point_count; i++)
		if (level_of(run->points[i]) <= up_to && is_cut_off(run, run->points[i]))
			return true;
	return false;
}

static double share_lost(double rate, double against)
{
	return against > 0 ? fmax(0, 1 - rate / against) : 0;
}

struct wait_trade find_wait_trade(const struct measurement *run, unsigned advised)
{
	const struct point *worst = NULL, *quick = NULL;
	struct series series;

	series_of(run, &workload_bystander, &series);
	for (unsigned i = 0; i < series.count; i++)
		if (!(series.points[i]->flags & FLAG_TASK_SET_FULL) &&
		    bystander_wait(series.points[i]) > (worst ? bystander_wait(worst) : 0))
			worst = series.points[i];
	if (!worst)
		return (struct wait_trade){0};
	for (unsigned i = 0; has_long_wait(worst) && !has_long_wait(series.points[i]); i++)
		if (bystander_wait(series.points[i]) > 0)
			quick = series.points[i];
	struct wait_trade trade = {.wait = bystander_wait(worst),
				   .depth = worst->setup.depth,
				   .cut_off = worst->faults.overtakes ||
					      (quick && cuts_waits_off(run))};

	if (!quick)
		return trade;
	trade.short_depth = quick->setup.depth;
	trade.short_wait = bystander_wait(quick);
	trade.stream_loss =
		share_lost(quick->streams[0].bytes_per_second, worst->streams[0].bytes_per_second);
	series_of(run, &workload_randread, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	const struct point *shallow = series_at(&series, trade.short_depth);
	const struct point *deep = series_up_to(&series, advised);

	if (shallow && deep && deep != shallow) {
		trade.random_loss = share_lost(point_speed(shallow).value, point_speed(deep).value);
		trade.against = deep->setup.depth;
	}
	return trade;
}
