/* The trade between how long a bystander waits and how much the drive delivers. */
#include "analysis/choice.h"
#include "core/text.h"

double bystander_wait(const struct point *point)
{
	return point->stream_count > BYSTANDER ? point->streams[BYSTANDER].latency.max / 1e6 : 0;
}

/* Held back means far longer than it takes to work off a queue of that depth in order. */
bool is_held_back(const struct point *point)
{
	return point->iops > 0 &&
	       point->latency.max / 1e6 > 0.15 + 3 * point->setup.depth / point->iops;
}

const struct point *depth_without_stalls(const struct series *series, const struct point *held)
{
	const struct point *calm = NULL;

	for (unsigned i = 0; i < series->count && series->points[i] != held; i++) {
		if (bystander_wait(series->points[i]) <= 0)
			continue;
		if (bystander_wait(series->points[i]) > bystander_wait(held) / 10 &&
		    (is_held_back(series->points[i]) || calm))
			break;
		calm = series->points[i];
	}
	return calm;
}

static void add_loss(const char *who, double at_calm, double at_held, char *text, size_t size)
{
	if (at_calm > 0 && at_held > at_calm)
		text_add(text, size, "; %s %.0f%%", who, 100 * (1 - at_calm / at_held));
}

void describe_trade(const struct result *result, char *text, size_t size)
{
	const struct point *held = NULL;
	struct series series;

	if (!series_of(result, &workload_bystander, &series))
		return;
	for (unsigned i = 0; i < series.count; i++)
		if (!(series.points[i]->flags & FLAG_TASK_SET_FULL) &&
		    (!held || bystander_wait(series.points[i]) > bystander_wait(held)))
			held = series.points[i];
	if (!held || bystander_wait(held) <= 0)
		return;
	const struct point *calm = is_held_back(held) ? depth_without_stalls(&series, held) : NULL;
	bool cut_off = held->faults.overtakes ||
		       (calm && result->conditions.in_use && !result->conditions.allow_stalls);

	text_set(text, size, "A bystander waits %s %s beside a stream",
		 cut_off ? "over"
		 : calm	 ? "about"
			 : "at most",
		 duration_text(bystander_wait(held)).text);
	if (!calm) {
		text_add(text, size, ", at depth %u.", held->setup.depth);
		return;
	}
	text_add(text, size, ", unless the depth is %u.", calm->setup.depth);
	/* A fault outweighs the trade. */
	if (result->recommendation.capped && result->recommendation.depth < calm->setup.depth)
		return;
	text_add(text, size, " If stalls are your complaint, use %u: it then waits %s",
		 calm->setup.depth, duration_text(bystander_wait(calm)).text);
	add_loss("the stream beside it loses", calm->streams[0].bytes_per_second,
		 held->streams[0].bytes_per_second, text, size);
	series_of(result, &workload_randread, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	const struct point *shallow = series_at(&series, calm->setup.depth);
	const struct point *in_force = series_up_to(&series, result->device.queue_depth);

	if (shallow && in_force)
		add_loss("random reads lose", quoted_rate(shallow), quoted_rate(in_force), text,
			 size);
	text_add(text, size, ".");
}
