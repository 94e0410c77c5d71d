/* Sets several results against the first, and steps through their workloads. */
#include "output/report/overlay.h"

#include "judge/compare/thresholds.h"

static double chance_at(const struct overlay *overlay, unsigned index, const struct point *point)
{
	const struct pair *pair = &overlay->test.pairs[index - 1];

	return point ? chance_at_level(pair->figures_before, pair->figures_after, &point->setup)
		     : -1;
}

/* A depth differs by itself, or as one of a span of depths whose throughput fails the result. */
enum difference difference_of(const struct overlay *overlay, unsigned index,
			      const struct point *point)
{
	const struct changes *changes = &overlay->test.pairs[index - 1].changes;
	double chance = chance_at(overlay, index, point);

	if (chance < 0)
		return DIFFERENCE_UNKNOWN;
	for (unsigned i = 0; i < changes->count; i++) {
		const struct change *change = &changes->items[i];

		if (change->metric == METRIC_THROUGHPUT && change->grade == GRADE_FAIL &&
		    same_series(&change->setup, &point->setup) &&
		    level_of(point) >= change->first && level_of(point) <= change->last)
			return DIFFERENCE_REAL;
	}
	return chance * overlay->shared_points <= FALSE_DIFFERENCE ? DIFFERENCE_REAL
								   : DIFFERENCE_NOISE;
}

struct overlay overlay_of(const struct saved_result *saved, unsigned count)
{
	struct overlay overlay = {
		.saved = saved, .count = count, .test = compare_with_first(saved, count)};

	for (unsigned i = 1; i < count; i++)
		for (unsigned p = 0; p < saved[i].result->run.point_count; p++)
			overlay.shared_points +=
				chance_at(&overlay, i, saved[i].result->run.points[p]) >= 0;
	return overlay;
}

void overlay_free(struct overlay *overlay)
{
	regression_free(&overlay->test);
}

static bool came_earlier(const struct overlay *overlay, unsigned result, const struct setup *setup)
{
	struct series series = {.count = 0};

	while (result-- && !series.count)
		series_like(&overlay->saved[result].result->run, setup, &series);
	return series.count;
}

static struct workload_set public_workloads(const struct overlay *overlay)
{
	struct workload_set set = {0};

	for (const struct saved_result *saved = overlay->saved;
	     saved < overlay->saved + overlay->count; saved++)
		for (unsigned i = 0; i < saved->result->run.point_count; i++)
			if (has_trait(&saved->result->run.points[i]->setup, TRAIT_PUBLIC))
				workload_set_add(&set, saved->result->run.points[i]->setup.kind);
	return set;
}

bool next_workload(const struct overlay *overlay, struct overlay_cursor *cursor,
		   struct setup *setup)
{
	struct workload_set kinds = public_workloads(overlay);
	struct series series;

	for (; cursor->kind < kinds.count; cursor->kind++, cursor->result = 0) {
		for (; cursor->result < overlay->count; cursor->result++, cursor->series = 0) {
			while (next_series(&overlay->saved[cursor->result].result->run,
					   &cursor->series, &series)) {
				*setup = series.setup;
				if (setup->kind == kinds.items[cursor->kind] &&
				    !came_earlier(overlay, cursor->result, setup))
					return true;
			}
		}
	}
	return false;
}
