/* Finds the depth above which a workload gets slower. */
#include "analysis/evidence.h"

static const double harm = 0.9;
static const double to_accuse = 0.998, to_acquit = 0.95;

/* A small loss that is still in doubt after so many rounds is too near 10% to matter. A large one
 * stays in doubt: the rounds were too noisy to tell. */
static const double near_harm = 0.85;
enum { FIRST_LOOK = 3, LAST_LOOK = 24 };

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
	if (comparison->pairs >= LAST_LOOK && ratio_estimate(*comparison) > near_harm)
		return STANDING_GOOD;
	return STANDING_OPEN;
}

static void wish_for_pair(struct wishes *wishes, const struct setup *like, unsigned level,
			  unsigned reference, unsigned pairs)
{
	wish_for(wishes, like, level, rounds_to_next_look(pairs));
	wish_for(wishes, like, reference, rounds_to_next_look(pairs));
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

/* A small loss may be noise. One that is half of the loss shown is unlikely to be. */
static bool looks_bad(struct comparison comparison, const struct collapse *collapse)
{
	return ratio_at_most(comparison, 0.9) < harm ||
	       (ratio_estimate(comparison) < harm &&
		comparison.log_ratio < collapse->comparison.log_ratio / 2);
}

/* The two sides of the edge as they look so far, shown or not. */
struct bracket {
	const struct point *low, *high;
	bool shown;
};

static struct bracket bracket_edge(const struct series *series, struct collapse *collapse)
{
	const struct point *reference = series_at(series, collapse->reference);
	struct bracket bracket = {reference, series_at(series, collapse->bad), true};
	struct comparison comparison;

	collapse->good = collapse->reference;
	for (unsigned i = 0; series->points[i] != bracket.high; i++) {
		const struct point *point = series->points[i];

		if (level_of(point) <= collapse->reference)
			continue;
		bracket.shown = standing_of(point, reference, &comparison) == STANDING_GOOD;
		if (bracket.shown) {
			collapse->good = level_of(point);
		} else if (looks_bad(compare_rounds(point, reference, ALL_ROUNDS), collapse)) {
			bracket.high = point;
			break;
		}
		bracket.low = point;
	}
	return bracket;
}

/* One round is enough for each step of the search, because both sides of the edge are then
 * confirmed. That is done in the same rounds: noise that held the reference down for a while could
 * otherwise make a bad depth look good. */
static void find_edge(const struct result *result, const struct series *series,
		      struct collapse *collapse, struct wishes *wishes)
{
	struct bracket bracket = bracket_edge(series, collapse);
	unsigned low = level_of(bracket.low), high = level_of(bracket.high);

	if (low + 1 < high) {
		struct setup next = setup_at(series->setup, level_between(low, high));

		/* A point that was measured and is not evidence will not become so. */
		if (!result_point(result, &next)) {
			wish_for(wishes, &series->setup, next.depth, 1);
			wish_for(wishes, &series->setup, collapse->reference, 1);
			return;
		}
	}
	unsigned pairs = compare_rounds(bracket.high, bracket.low, CONFIRMING_ROUNDS).pairs;

	if ((bracket.shown && pairs >= FIRST_LOOK) ||
	    MIN(bracket.low->trial_count, bracket.high->trial_count) > 4 * LAST_LOOK)
		return;
	wish_for_pair(wishes, &series->setup, low, collapse->reference, pairs);
	wish_for(wishes, &series->setup, high, wishes->rounds);
}

/* Noise may have held a point down while it was screened, and let go in later rounds. */
static double best_showing(const struct point *point)
{
	return MAX(screened_rate(point), quoted_rate(point));
}

/* The deepest point before a slow one that is about as fast as the best. The edge is sought from
 * there on, and the very best of a flat stretch is mostly luck. */
static const struct point *reference_for(const struct series *series, unsigned slow,
					 double best_rate)
{
	double loss = 1 - screened_rate(series->points[slow]) / best_rate;

	while (best_showing(series->points[--slow]) < best_rate * (1 - MIN(loss / 5, 0.08)))
		continue;
	return series->points[slow];
}

/* A loss that screening suggests, and that fresh rounds have yet to settle. */
struct suspect {
	struct collapse collapse;
	double loss;
};

/* The shallowest that has much of the worst loss: a marginal one would take long to settle. */
static bool comes_first(double loss, unsigned level, const struct suspect *other)
{
	return loss > 2 * other->loss || (2 * loss > other->loss && level < other->collapse.bad);
}

static void find_suspect(const struct series *series, struct suspect *suspect)
{
	double best_rate = 0;

	for (unsigned i = 1; i < series->count; i++) {
		const struct point *point = series->points[i];
		double rate = screened_rate(point);
		struct comparison comparison;

		best_rate = MAX(best_rate, best_showing(series->points[i - 1]));
		if (rate <= 0 || rate >= harm * best_rate ||
		    !comes_first(1 - rate / best_rate, level_of(point), suspect))
			continue;
		const struct point *reference = reference_for(series, i, best_rate);

		if (standing_of(point, reference, &comparison) == STANDING_OPEN)
			*suspect = (struct suspect){{.state = COLLAPSE_SUSPECTED,
						     .setup = series->setup,
						     .good = level_of(reference),
						     .bad = level_of(point),
						     .reference = level_of(reference),
						     .comparison = comparison},
						    1 - rate / best_rate};
	}
}

static bool next_candidate(const struct result *result, unsigned *cursor, bool of_writes,
			   unsigned below, struct series *series)
{
	while (next_series(result, cursor, series)) {
		series_keep_evidence(series, below);
		if (has_trait(&series->setup, TRAIT_SPEED_COUNTS) &&
		    has_trait(&series->setup, TRAIT_WRITES) == of_writes && series->count > 1)
			return true;
	}
	return false;
}

/* Each series matters only where it gives way sooner than those before it. */
void find_collapse(const struct result *result, bool of_writes, unsigned below,
		   struct collapse *collapse, struct wishes *wishes)
{
	struct suspect suspect = {0};
	struct series series;
	unsigned compared = 0;

	*collapse = (struct collapse){0};
	for (unsigned cursor = 0; next_candidate(result, &cursor, of_writes, below, &series);
	     compared++) {
		struct collapse own = {.setup = series.setup};

		if (!find_shown(&series, &own))
			continue;
		*wishes = (struct wishes){0};
		find_edge(result, &series, &own, wishes);
		*collapse = own;
		below = own.good + 1;
	}
	for (unsigned cursor = 0; next_candidate(result, &cursor, of_writes, below, &series);)
		find_suspect(&series, &suspect);
	if (suspect.loss > 0 && !wishes->count && suspect.collapse.comparison.pairs < 2 * LAST_LOOK)
		wish_for_pair(wishes, &suspect.collapse.setup, suspect.collapse.bad,
			      suspect.collapse.reference, suspect.collapse.comparison.pairs);
	if (collapse->state != COLLAPSE_SHOWN)
		*collapse = suspect.collapse;
	collapse->series_compared = compared;
}
