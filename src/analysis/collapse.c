/* Finds the depth above which a workload gets slower. */
#include "analysis/evidence.h"

static const double harm = 0.9;
static const double to_accuse = 0.998, to_acquit = 0.95;

/* A loss that is still in doubt after so many rounds is too near 10% to matter. */
enum { FIRST_LOOK = 4, LAST_LOOK = 24 };

enum standing { STANDING_OPEN, STANDING_GOOD, STANDING_BAD };

/* The screening rounds only say where to look. The verdict rests on the rounds after them. */
static enum standing standing_of(const struct point *point, const struct point *reference,
				 struct comparison *comparison)
{
	*comparison = compare_rounds(point, reference, CONFIRMING_ROUNDS);
	if (comparison->pairs >= FIRST_LOOK && ratio_at_most(*comparison, to_accuse) < harm)
		return STANDING_BAD;
	if (comparison->pairs >= FIRST_LOOK && ratio_at_least(*comparison, to_acquit) > harm)
		return STANDING_GOOD;
	if (comparison->pairs >= LAST_LOOK || point->trial_count > 4 * LAST_LOOK)
		return STANDING_GOOD;
	return STANDING_OPEN;
}

static void wish_for_pair(struct wishes *wishes, const struct series *series, unsigned level,
			  unsigned reference, unsigned pairs)
{
	*wishes = (struct wishes){0};
	wish_for(wishes, &series->setup, level, rounds_to_next_look(pairs));
	wish_for(wishes, &series->setup, reference, rounds_to_next_look(pairs));
}

/* The shallowest depth that is shown to be slower than some shallower one. */
static bool find_shown(const struct series *series, struct collapse *collapse)
{
	for (unsigned i = 1; i < series->count; i++)
		for (unsigned j = i; j--;)
			if (standing_of(series->points[i], series->points[j],
					&collapse->comparison) == STANDING_BAD) {
				collapse->state = COLLAPSE_SHOWN;
				collapse->bad = level_of(series->points[i]);
				collapse->reference = level_of(series->points[j]);
				return true;
			}
	return false;
}

/* Noise that held the reference down for a while can make a bad depth look good. So both sides of
 * the edge are measured once more, in the same rounds. */
static void wish_for_edge(const struct series *series, const struct collapse *collapse,
			  struct wishes *wishes)
{
	struct comparison across =
		compare_rounds(series_at(series, collapse->bad), series_at(series, collapse->good),
			       CONFIRMING_ROUNDS);

	if (across.pairs >= FIRST_LOOK ||
	    series_at(series, collapse->bad)->trial_count > 4 * LAST_LOOK)
		return;
	wish_for_pair(wishes, series, collapse->good, collapse->reference, across.pairs);
	wish_for(wishes, &series->setup, collapse->bad, wishes->rounds);
}

static void find_edge(const struct result *result, const struct series *series,
		      struct collapse *collapse, struct wishes *wishes)
{
	const struct point *reference = series_at(series, collapse->reference), *open = NULL;
	struct comparison comparison;
	unsigned pairs = 0;

	collapse->good = collapse->reference;
	for (unsigned i = 0; i < series->count && level_of(series->points[i]) < collapse->bad;
	     i++) {
		const struct point *point = series->points[i];

		if (level_of(point) <= collapse->reference)
			continue;
		if (standing_of(point, reference, &comparison) == STANDING_GOOD) {
			collapse->good = level_of(point);
			open = NULL;
		} else {
			open = point;
			pairs = comparison.pairs;
		}
	}
	if (collapse->good + 1 == collapse->bad) {
		wish_for_edge(series, collapse, wishes);
		return;
	}
	struct setup next =
		setup_at(series->setup,
			 open ? level_of(open) : level_between(collapse->good, collapse->bad));
	const struct point *tried = result_point(result, &next);

	/* A point that was measured and is not evidence will not become so. */
	if (open || !tried || !tried->trial_count)
		wish_for_pair(wishes, series, next.depth, collapse->reference, open ? pairs : 0);
}

static void find_suspect(const struct series *series, struct collapse *collapse,
			 struct wishes *wishes)
{
	const struct point *best = NULL;
	double best_rate = 0;

	for (unsigned i = 0; i < series->count; i++) {
		const struct point *point = series->points[i];
		double rate = screened_rate(point);

		if (rate > best_rate) {
			best = point;
			best_rate = rate;
		} else if (best && rate > 0 && rate < harm * best_rate &&
			   standing_of(point, best, &collapse->comparison) == STANDING_OPEN) {
			collapse->state = COLLAPSE_SUSPECTED;
			collapse->bad = level_of(point);
			collapse->good = collapse->reference = level_of(best);
			wish_for_pair(wishes, series, collapse->bad, collapse->reference,
				      collapse->comparison.pairs);
			return;
		}
	}
}

void find_collapse(const struct result *result, bool of_writes, unsigned below,
		   struct collapse *collapse, struct wishes *wishes)
{
	struct series series;
	unsigned compared = 0;

	*collapse = (struct collapse){0};
	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		struct collapse own = {.setup = series.setup};
		struct wishes own_wishes = {0};

		if (!has_trait(&series.setup, TRAIT_DECIDES) ||
		    has_trait(&series.setup, TRAIT_WRITES) != of_writes)
			continue;
		series_keep_evidence(&series, below);
		compared += series.count > 1;
		if (find_shown(&series, &own)) {
			find_edge(result, &series, &own, &own_wishes);
			/* Later series matter only if they give way sooner. */
			below = own.good + 1;
		} else {
			find_suspect(&series, &own, &own_wishes);
		}
		if (own.state == COLLAPSE_SHOWN || own.state > collapse->state)
			*collapse = own;
		if (!wishes->count)
			*wishes = own_wishes;
	}
	collapse->series_compared = compared;
}
