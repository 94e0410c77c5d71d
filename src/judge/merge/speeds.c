/* Finds a model's speed at its depth, and how far its drives lie apart. */
#include "core/xalloc.h"
#include "judge/analysis/interval.h"
#include "judge/merge/merge.h"

static bool gives_speed(const struct run_summary *run)
{
	return run->has_twins && !run->caveats[CAVEAT_INCOMPLETE];
}

static double rate_at(const struct run_summary *run, const struct setup *setup)
{
	const struct point_figures *point =
		figures_point(figures_series(&run->figures, setup), setup_level(setup));

	return point && gives_speed(run) ? point->rate : 0;
}

/* Each drive counts once, with the mean of its runs. `rates` has room for all the runs. */
static struct speed speed_at(const struct model *model, struct setup setup, double *rates)
{
	struct speed speed = {.setup = setup};
	const char *drive = NULL;
	unsigned runs = 0;

	for_each_run (run, model) {
		double rate = rate_at(run, &setup);

		if (rate <= 0)
			continue;
		if (!drive || strcmp(drive, run->id) != 0) {
			rates[speed.drives++] = 0;
			runs = 0;
		}
		drive = run->id;
		rates[speed.drives - 1] += (rate - rates[speed.drives - 1]) / ++runs;
	}
	if (!speed.drives)
		return speed;
	speed.median = median(rates, speed.drives);
	speed.least = rates[0];
	speed.most = rates[speed.drives - 1];
	return speed;
}

/* At the deepest depth, up to the model's, that most drives were measured at. The choice is among
 * the doublings, the model's depth, and the depths of `series`, which is one run's. */
static struct speed speed_in(const struct model *model, const struct series_figures *series,
			     double *rates)
{
	unsigned deepest = model->decision.depth ? model->decision.depth : MAX_DEPTH;
	struct speed best = {0};

	for (unsigned level = 0; level <= deepest; level++) {
		if (level != deepest && (level & (level - 1)) && !figures_point(series, level))
			continue;
		struct speed speed = speed_at(model, setup_at(series->setup, level), rates);

		/* One drive on a shallow path must not decide the depth for all. */
		if (speed.drives && (!best.drives || 2 * speed.drives > model->drive_count ||
				     speed.drives >= best.drives))
			best = speed;
	}
	return best;
}

static bool comes_before(const struct speed *one, const struct speed *other)
{
	int order = compare_workloads(one->setup.kind, other->setup.kind);

	if (order || one->drives != other->drives)
		return order ? order < 0 : one->drives > other->drives;
	return compare_attributes(&one->setup, &other->setup) < 0;
}

static void add_speed(struct model *model, struct speed speed)
{
	unsigned at = model->speed_count;

	model->speeds = xgrow(model->speeds, model->speed_count);
	model->speed_count++;
	for (; at && comes_before(&speed, &model->speeds[at - 1]); at--)
		model->speeds[at] = model->speeds[at - 1];
	model->speeds[at] = speed;
}

void find_speeds(struct model *model)
{
	double *rates = xcalloc(model->run_count, sizeof(*rates));
	const struct setup *seen[MAX_SERIES];
	unsigned seen_count = 0;

	for_each_run (run, model) {
		for_each_series (series, &run->figures) {
			bool skip = !has_trait(&series->setup, TRAIT_SPEED_COUNTS) ||
				    !gives_speed(run) || seen_count == MAX_SERIES;

			for (unsigned i = 0; i < seen_count && !skip; i++)
				skip = same_series(seen[i], &series->setup);
			if (skip)
				continue;
			struct speed speed = speed_in(model, series, rates);

			seen[seen_count++] = &series->setup;
			if (speed.drives)
				add_speed(model, speed);
		}
	}
	free(rates);
}
