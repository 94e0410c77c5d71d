/* Chooses the median run of a model, and measures how much its drives differ. */
#include "judge/compare/twins.h"

#include <math.h>

#include "core/xalloc.h"
#include "judge/analysis/interval.h"
#include "judge/compare/thresholds.h"

/* Returns the number of shared points, and gives the mean logarithm of their ratios. */
static unsigned overall_ratio(const struct run_figures *before, const struct run_figures *after,
			      double *log_ratio)
{
	unsigned points = 0;
	double sum = 0;

	for_each_series (series, before) {
		if (!has_trait(&series->setup, TRAIT_SPEED_COUNTS))
			continue;
		unsigned count =
			mean_log_ratio(series, matching_series(after, before, series), log_ratio);

		points += count;
		sum += count * *log_ratio;
	}
	*log_ratio = points ? sum / points : 0;
	return points;
}

unsigned shared_points(const struct run_figures *before, const struct run_figures *after)
{
	return overall_ratio(before, after, &(double){0});
}

/* Equal for runs with as many workloads and the same greatest depth; 0 for a run with none. */
static unsigned coverage_of(const struct run_figures *run)
{
	unsigned workloads = 0, deepest = 0;

	for_each_series (series, run) {
		if (!has_trait(&series->setup, TRAIT_SPEED_COUNTS))
			continue;
		workloads++;
		deepest = MAX(deepest, series->points[series->count - 1].level);
	}
	return workloads ? workloads * MAX_LEVELS + deepest : 0;
}

/* Runs with errors rank lowest, so the median is one of them only if most runs have errors. */
static unsigned reference_rank(const struct run_figures *run)
{
	bool is_clean = coverage_of(run) && !run->errors && !run->wrong;

	return coverage_of(run) + (is_clean ? (MAX_SERIES + 1) * MAX_LEVELS : 0);
}

struct ranked {
	double value;
	size_t index;
};

static int by_value(const void *a, const void *b)
{
	const struct ranked *one = a, *other = b;

	if (one->value != other->value)
		return one->value < other->value ? -1 : 1;
	return (one->index > other->index) - (one->index < other->index);
}

/* Sorts the first `count`, of which there must be one. Of two in the middle, it is the greater. */
static size_t middle_index(struct ranked *ranked, size_t count)
{
	qsort(ranked, count, sizeof(*ranked), by_value);
	return ranked[count / 2].index;
}

static size_t median_run(const struct run_figures *const *runs, size_t count)
{
	struct ranked *ranked = xcalloc(count, sizeof(*ranked));
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (reference_rank(runs[i]))
			ranked[kept++] = (struct ranked){reference_rank(runs[i]), i};
	size_t usual = kept ? middle_index(ranked, kept) : 0;

	kept = 0;
	for (size_t i = 0; i < count; i++) {
		ranked[kept].index = i;
		kept += reference_rank(runs[i]) == reference_rank(runs[usual]) &&
			overall_ratio(runs[usual], runs[i], &ranked[kept].value);
	}
	size_t index = kept ? middle_index(ranked, kept) : usual;

	free(ranked);
	return index;
}

/* From the median deviation, so that an odd drive does not widen what counts as normal. */
static double spread_of(const struct series_figures *series, const struct run_figures *const *runs,
			size_t count, double *ratios)
{
	const double deviations_a_sigma = 0.6745;
	unsigned found = 0;

	for (size_t i = 0; i < count; i++)
		found += mean_log_ratio(series, figures_series(runs[i], &series->setup),
					&ratios[found]) > 0;
	if (found < FEWEST_FOR_SPREAD)
		return 0;
	double middle = median(ratios, found);

	for (unsigned i = 0; i < found; i++)
		ratios[i] = fabs(ratios[i] - middle);
	return pow(median(ratios, found) / deviations_a_sigma, 2);
}

double usual_age_limit(const struct run_figures *const *runs, size_t count)
{
	double *limits = xcalloc(count + 1, sizeof(*limits));
	unsigned found = 0;

	for (size_t i = 0; i < count; i++) {
		limits[found] = age_limit_of(runs[i]);
		found += limits[found] > 0;
	}
	median(limits, found);
	/* Use the lower median, so that an outlier cannot raise the reference. */
	double limit = found ? limits[(found - 1) / 2] : 0;

	free(limits);
	return limit;
}

void find_typical(const struct run_figures *const *runs, size_t count, struct typical *typical)
{
	double *ratios = xcalloc(count, sizeof(*ratios));

	typical->index = median_run(runs, count);
	typical->age_limit = usual_age_limit(runs, count);
	const struct run_figures *run = runs[typical->index];

	for (unsigned i = 0; i < run->series_count; i++)
		typical->spread[i] = spread_of(&run->series[i], runs, count, ratios);
	free(ratios);
}
