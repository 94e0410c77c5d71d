/* Groups points into series, and collects requests for trials. */
#include "judge/analysis/series.h"

#include <math.h>

#include "judge/analysis/thresholds.h"

static bool is_measured(const struct point *point)
{
	return point->trial_count || point->iops > 0;
}

void series_like(const struct measurement *run, const struct setup *like, struct series *series)
{
	series->setup = *like;
	series->count = 0;
	for (unsigned i = 0; i < run->point_count && series->count < MAX_LEVELS; i++) {
		const struct point *point = run->points[i];
		unsigned at = series->count;

		if (!same_series(&point->setup, like) || !is_measured(point))
			continue;
		for (; at && level_of(series->points[at - 1]) > level_of(point); at--)
			series->points[at] = series->points[at - 1];
		series->points[at] = point;
		series->count++;
	}
}

static int compare_setups(const struct setup *one, const struct setup *other)
{
	int order = compare_workloads(one->kind, other->kind);

	return order ? order : compare_attributes(one, other);
}

int compare_points(const void *a, const void *b)
{
	const struct point *one = *(struct point *const *)a, *other = *(struct point *const *)b;
	int order = compare_setups(&one->setup, &other->setup);

	return order ? order : (int)level_of(one) - (int)level_of(other);
}

/* `cursor` is one more than the index of a point of the last series. */
bool next_series_of_any_path(const struct measurement *run, unsigned *cursor, struct series *series)
{
	const struct setup *last = *cursor ? &run->points[*cursor - 1]->setup : NULL, *next = NULL;

	for (unsigned i = 0; i < run->point_count; i++) {
		const struct setup *setup = &run->points[i]->setup;

		if (is_measured(run->points[i]) && (!last || compare_setups(last, setup) < 0) &&
		    (!next || compare_setups(setup, next) < 0)) {
			next = setup;
			*cursor = i + 1;
		}
	}
	if (next)
		series_like(run, next, series);
	return next;
}

static bool has_lower_path(const struct measurement *run, const struct setup *setup)
{
	for (unsigned i = 0; setup->via != VIA_SG && i < run->point_count; i++)
		if (run->points[i]->setup.kind == setup->kind &&
		    run->points[i]->setup.via < setup->via)
			return true;
	return false;
}

bool next_series(const struct measurement *run, unsigned *cursor, struct series *series)
{
	while (next_series_of_any_path(run, cursor, series))
		if (!has_lower_path(run, &series->setup))
			return true;
	return false;
}

bool series_of(const struct measurement *run, const struct workload_kind *kind,
	       struct series *series)
{
	for (unsigned cursor = 0; next_series(run, &cursor, series);)
		if (series->setup.kind == kind && !is_marked(&series->setup))
			return true;
	series->count = 0;
	return false;
}

unsigned series_keep_below(struct series *series, unsigned below)
{
	while (series->count && level_of(series->points[series->count - 1]) >= below)
		series->count--;
	return series->count;
}

bool is_deep_read(const struct setup *setup)
{
	return setup->depth >= DEEP_QUEUE && has_trait(setup, TRAIT_SPEED_COUNTS) &&
	       !has_trait(setup, TRAIT_WRITES);
}

bool was_screened_once(const struct point *point)
{
	unsigned screened = 0;

	for (unsigned i = 0; i < point->trial_count; i++)
		screened += !point->trials[i].confirming;
	return screened == 1 && is_deep_read(&point->setup);
}

enum cause series_flaw(const struct series *series, unsigned below, unsigned *flags)
{
	unsigned count = 0, flagged = 0, seen = 0, last = 0, lone = 0;

	for (; count < series->count && level_of(series->points[count]) < below; count++) {
		const struct point *point = series->points[count];

		seen |= last = point->flags;
		flagged += last != 0;
		lone += point->trial_count == 1 && !point->trials->confirming &&
			!(count && is_deep_read(&point->setup));
	}
	if (last || 2 * flagged > count) {
		if (flags)
			*flags |= seen;
		return CAUSE_NO_EVIDENCE;
	}
	struct series usable = *series;

	series_keep_evidence(&usable, below);
	if (lone)
		return CAUSE_OUT_OF_TIME;
	return usable.count < 2 ? CAUSE_TOO_FEW_DEPTHS : CAUSE_NONE;
}

void series_keep_evidence(struct series *series, unsigned below)
{
	unsigned kept = 0;

	for (unsigned i = 0; i < series->count; i++)
		if (is_evidence(series->points[i], 0) && level_of(series->points[i]) < below)
			series->points[kept++] = series->points[i];
	series->count = kept;
}

const struct point *series_up_to(const struct series *series, unsigned level)
{
	for (unsigned i = series->count; i--;)
		if (level_of(series->points[i]) <= level)
			return series->points[i];
	return NULL;
}

const struct point *series_at(const struct series *series, unsigned level)
{
	const struct point *point = series_up_to(series, level);

	return point && level_of(point) == level ? point : NULL;
}

const struct point *deepest_usable(const struct measurement *run, const struct workload_kind *kind)
{
	struct series series;

	series_of(run, kind, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	return series_up_to(&series, MAX_DEPTH);
}

const struct point *series_base(const struct series *series)
{
	const struct point *one = series_at(series, 1);

	return one ? one : series->points[0];
}

void request_trials(struct trial_requests *requests, const struct setup *like, unsigned level,
		    unsigned rounds)
{
	struct setup setup = setup_at(*like, level);

	requests->rounds = requests->count ? MIN(requests->rounds, rounds) : rounds;
	for (unsigned i = 0; i < requests->count; i++)
		if (same_series(&requests->setups[i], &setup) &&
		    setup_level(&requests->setups[i]) == level)
			return;
	if (requests->count < MAX_REQUESTS)
		requests->setups[requests->count++] = setup;
}

unsigned rounds_to_next_look(unsigned pairs)
{
	return pairs < 3 ? 3 - pairs : pairs < 5 ? 5 - pairs : 8 - pairs % 8;
}

unsigned level_between(unsigned good, unsigned bad)
{
	unsigned middle = (unsigned)lround(sqrt((double)good * bad));

	return MIN(MAX(middle, good + 1), bad - 1);
}
