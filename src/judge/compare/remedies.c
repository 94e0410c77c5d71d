/* Compares a run with a baseline whose advice has been applied: the price, and the reader's wait.
 */
#include "judge/compare/change.h"

static bool has_advised_depth(const struct result *before, const struct result *after)
{
	const struct decision *advice = &before->recommendation.decision;

	return advice->step == DEPTH_LOWER && after->run.device.queue_depth == advice->depth;
}

/* The point that has a random reader beside a stream, with the settings in force; or NULL. */
static const struct point *reader_point(const struct measurement *run, bool through_block_layer)
{
	struct series series;

	if (through_block_layer)
		return backlog_point(run, BACKLOG_STREAM, (struct queue_settings){0});
	series_of(run, &workload_bystander, &series);
	const struct point *point = series_up_to(&series, run->device.queue_depth);

	return point && bystander_wait(point) > 0 && !is_cut_off(run, point) ? point : NULL;
}

/* Returns whether both runs have the wait by this path. */
static bool add_wait(struct changes *changes, const struct measurement *before,
		     const struct measurement *after, bool through_block_layer)
{
	const struct point *old = reader_point(before, through_block_layer);
	const struct point *new = reader_point(after, through_block_layer);

	if (!old || !new || old->streams[BYSTANDER].latency.p99 <= 0)
		return false;
	add_change(changes, (struct change){.metric = METRIC_READER_WAIT,
					    .setup = new->setup,
					    .size_before = new->setup.size,
					    .first = before->device.queue_depth,
					    .last = after->device.queue_depth,
					    .before = old->streams[BYSTANDER].latency.p99,
					    .after = new->streams[BYSTANDER].latency.p99,
					    .advised = true});
	return true;
}

void compare_remedies(struct changes *changes, const struct result *before,
		      const struct result *after)
{
	if (!has_advised_depth(before, after))
		return;

	for (struct change *change = changes->items; change < changes->items + changes->count;
	     change++) {
		if (change->metric != METRIC_DEPTH_LIMIT)
			continue;
		change->advised = true;
		change->if_real = change->if_noise = GRADE_PASS;
	}
	if (!add_wait(changes, &before->run, &after->run, true))
		add_wait(changes, &before->run, &after->run, false);
}
