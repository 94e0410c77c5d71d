/* Decides which differences between compared results are statistically significant. */
#include "report/overlay.h"

#include "analysis/compare.h"
#include "core/xalloc.h"

/* Of the differences that are called real, this share is expected not to be. */
#define FALSE_DISCOVERIES 0.05

static bool is_evidence(const struct point *point)
{
	return point && has_trait(&point->setup, TRAIT_PUBLIC) && !point->flags && point->iops > 0;
}

const struct point *counterpart(const struct overlay *overlay, const struct point *point)
{
	const struct point *first =
		is_evidence(point) ? find_point(&overlay->saved->result->run, &point->setup) : NULL;

	return is_evidence(first) && has_interval(first) && has_interval(point) ? first : NULL;
}

enum difference difference_of(const struct overlay *overlay, const struct point *point)
{
	const struct point *first = counterpart(overlay, point);

	if (!first)
		return DIFFERENCE_UNKNOWN;
	return chance_of_difference(point, first) <= overlay->threshold ? DIFFERENCE_REAL
									: DIFFERENCE_NOISE;
}

static int by_chance(const void *a, const void *b)
{
	double one = *(const double *)a, other = *(const double *)b;

	return (one > other) - (one < other);
}

/* Benjamini and Hochberg's step-up rule. */
static double discovery_threshold(double *chances, unsigned count)
{
	qsort(chances, count, sizeof(*chances), by_chance);
	for (unsigned rank = count; rank; rank--)
		if (chances[rank - 1] <= FALSE_DISCOVERIES * rank / count)
			return FALSE_DISCOVERIES * rank / count;
	return -1;
}

struct overlay overlay_of(const struct saved_result *saved, unsigned count)
{
	struct overlay overlay = {.saved = saved, .count = count};
	double *chances = xcalloc(count, MAX_POINTS * sizeof(*chances));
	unsigned compared = 0;

	for (unsigned i = 1; i < count; i++) {
		for (unsigned p = 0; p < saved[i].result->run.point_count; p++) {
			const struct point *point = saved[i].result->run.points[p];
			const struct point *first = counterpart(&overlay, point);

			if (first)
				chances[compared++] = chance_of_difference(point, first);
		}
	}
	overlay.threshold = discovery_threshold(chances, compared);
	free(chances);
	return overlay;
}

static bool came_earlier(const struct overlay *overlay, unsigned result, const struct setup *setup)
{
	struct series series = {.count = 0};

	while (result-- && !series.count)
		series_like(&overlay->saved[result].result->run, setup, &series);
	return series.count;
}

bool next_workload(const struct overlay *overlay, struct overlay_cursor *cursor,
		   struct setup *setup)
{
	struct series series;

	for (; workload_kinds[cursor->kind]; cursor->kind++, cursor->result = 0) {
		const struct workload_kind *kind = workload_kinds[cursor->kind];

		for (; (kind->traits & TRAIT_PUBLIC) && cursor->result < overlay->count;
		     cursor->result++, cursor->series = 0) {
			while (next_series(&overlay->saved[cursor->result].result->run,
					   &cursor->series, &series)) {
				*setup = series.setup;
				if (setup->kind == kind &&
				    !came_earlier(overlay, cursor->result, setup))
					return true;
			}
		}
	}
	return false;
}
