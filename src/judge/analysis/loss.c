/* Finds a loss of throughput with depth, its shape (step or slope), and the last good depth. */
#include <math.h>

#include "judge/analysis/evidence.h"

/* One series, from its best shallow point to its slowest deep one. These are indexes into it. */
struct span {
	const struct series *series;
	unsigned reference, slow;
	unsigned low, high; /* the neighbours between which half of the loss is passed */
	bool slows_with_use; /* as writes to an SSD do, once its SLC cache is full */
};

static unsigned level_at(const struct span *span, unsigned index)
{
	return level_of(span->series->points[index]);
}

static struct comparison compare_at(const struct span *span, unsigned index, unsigned reference,
				    enum rounds rounds)
{
	return compare_rounds(span->series->points[index], span->series->points[reference], rounds);
}

/* Screening chose these points for being extreme, so enough confirming rounds replace it. */
static double ratio_at(const struct span *span, unsigned index, unsigned reference)
{
	struct comparison fresh = compare_at(span, index, reference, CONFIRMING_ROUNDS);

	if (fresh.pairs >= FEWEST_ROUNDS)
		return ratio_estimate(fresh);
	struct comparison all = compare_at(span, index, reference, ALL_ROUNDS);

	if (all.pairs)
		return ratio_estimate(all);
	/* The two share no round if the reference changed during bisection. */
	double best = point_speed(span->series->points[reference]).value;

	return best > 0 ? point_speed(span->series->points[index]).value / best : 1;
}

static double half_of_loss(const struct span *span)
{
	return sqrt(ratio_at(span, span->slow, span->reference));
}

static void bracket_edge(struct span *span)
{
	double half = half_of_loss(span);

	for (span->high = span->reference + 1; span->high < span->slow; span->high++)
		if (ratio_at(span, span->high, span->reference) < half)
			break;
	span->low = span->high - 1;
}

/* Requests rounds at two points and at the best one, unless other trials are requested already. */
static void request_at(const struct span *span, unsigned index, unsigned reference, unsigned pairs,
		       struct trial_requests *requests)
{
	if (requests->count)
		return;
	for (unsigned i = 0; i < 3; i++)
		request_trials(requests, &span->series->setup,
			       level_at(span, (unsigned[]){index, reference, span->reference}[i]),
			       rounds_to_next_look(pairs));
}

/* Gives the size of the loss, and whether it is a fault, a trade-off or none. The depths on each
 * side of the edge count as evidence together, since each may have had few rounds. */
static void measure_loss(const struct span *span, unsigned slow, unsigned reference,
			 struct loss *loss, struct trial_requests *requests)
{
	struct comparison fresh = compare_at(span, slow, reference, CONFIRMING_ROUNDS);
	struct comparison pooled = compare_groups(span->series, span->reference, span->high);
	struct comparison best = fresh.pairs >= FEWEST_ROUNDS ? fresh : pooled;
	double ratio = ratio_estimate(best);
	double at_most = fmin(ratio_at_most(best, ACCUSING_CONFIDENCE),
			      ratio_at_most(pooled, ACCUSING_CONFIDENCE));
	/* The first round ascends, so there slowing with use looks like a loss with depth. */
	bool shown =
		at_most < GOOD_RATIO && (!span->slows_with_use || fresh.pairs >= FEWEST_ROUNDS);
	/* A stream loses whole turns, so a few trials can agree by chance on too large a loss. */
	bool settled = ratio < FAULT_RATIO ? at_most < FAULT_RATIO
					   : ratio_at_least(best, USUAL_CONFIDENCE) > FAULT_RATIO;
	bool open = fresh.pairs < (settled ? FEWEST_ROUNDS : MOST_ROUNDS);

	*loss = (struct loss){.setup = span->series->setup,
			      .reference = level_at(span, reference),
			      .slow = level_at(span, slow),
			      .comparison = best};
	if (ratio < FAULT_RATIO)
		loss->cause = shown ? CAUSE_LOSS_STEP : CAUSE_UNCONFIRMED;
	else if (ratio < GOOD_RATIO && ratio_at_most(best, ACCUSING_CONFIDENCE) < 1)
		loss->cause = CAUSE_TRADE_OFF;
	else
		loss->cause = open && !settled ? CAUSE_UNCONFIRMED : CAUSE_NO_LOSS;
	if (open)
		request_at(span, slow, reference, fresh.pairs, requests);
}

/* It is a step if two neighbouring depths differ by half of the loss, and the shallower one wins
 * back most of it. Bisection takes one round a depth, since both sides of the edge
 * are confirmed. */
static bool find_step(const struct measurement *run, const struct span *span,
		      struct trial_requests *requests)
{
	unsigned low = level_at(span, span->low), high = level_at(span, span->high);
	struct setup middle = setup_at(span->series->setup, level_between(low, high));
	struct comparison drop = compare_at(span, span->high, span->low, CONFIRMING_ROUNDS);
	double half = half_of_loss(span);
	double kept = ratio_at(span, span->low, span->reference);
	bool steep = ratio_at(span, span->high, span->reference) < half * kept &&
		     kept >= fmin(GOOD_RATIO, sqrt(half));
	/* A slow trial can put the edge between two equal depths. More rounds then move it. */
	bool settled = ratio_at_most(drop, USUAL_CONFIDENCE) < half ||
		       (!steep && ratio_at_least(drop, USUAL_CONFIDENCE) > half);

	/* A depth that was measured and is not usable will not become so. */
	if (steep && !requests->count && low + 1 < high && !find_point(run, &middle)) {
		request_trials(requests, &middle, middle.depth, 1);
		request_trials(requests, &middle, level_at(span, span->reference), 1);
	}
	if (drop.pairs < (settled ? FEWEST_ROUNDS : MOST_ROUNDS))
		request_at(span, span->high, span->low, drop.pairs, requests);
	return steep;
}

/* On a slope, the last good depth is the deepest screened one that stays near the best. */
static void bracket_slope(struct span *span, struct trial_requests *requests)
{
	span->low = span->reference;
	for (span->high = span->low + 1; span->high < span->slow; span->high++) {
		if (screened_rate(span->series->points[span->high]) <= 0)
			continue;
		if (ratio_at(span, span->high, span->reference) < GOOD_RATIO)
			break;
		span->low = span->high;
	}
	unsigned pairs = compare_at(span, span->high, span->low, CONFIRMING_ROUNDS).pairs;

	if (pairs < FEWEST_ROUNDS)
		request_at(span, span->high, span->low, pairs, requests);
}

static void locate_loss(const struct measurement *run, struct span *span, struct loss *loss,
			struct trial_requests *requests)
{
	bool step = find_step(run, span, requests);

	/* Random reads gain right up to a step, so they lose more than screening showed. */
	if (step && ratio_at_least(compare_at(span, span->low, span->reference, ALL_ROUNDS),
				   USUAL_CONFIDENCE) > 1)
		measure_loss(span, span->high, span->low, loss, requests);
	if (!step && loss_is_fault(loss)) {
		loss->cause = CAUSE_LOSS_SLOPE;
		bracket_slope(span, requests);
	}
	loss->good = level_at(span, span->low);
	loss->bad = level_at(span, span->high);
	loss->cured_at_1 = span->series->points[0]->setup.depth == 1 &&
			   ratio_at(span, 0, span->reference) > half_of_loss(span);
}

/* True if later rounds found the reference no faster than this slow point: it was screened before
 * the SLC cache ran out. The slow point then needs no confirming rounds of its own. */
static bool reference_has_slowed(const struct span *span)
{
	const struct point *const *points = span->series->points;

	return span->slows_with_use &&
	       !compare_at(span, span->slow, span->reference, CONFIRMING_ROUNDS).pairs &&
	       screened_rate(points[span->slow]) >=
		       GOOD_RATIO * typical_rate(points[span->reference]);
}

/* Examines the worst loss that screening suggests and confirming rounds have not ruled out. */
static void examine_series(const struct measurement *run, const struct series *series,
			   struct loss *loss, struct trial_requests *requests)
{
	struct span span = {.series = series,
			    .slows_with_use =
				    !run->rotating && has_trait(&series->setup, TRAIT_WRITES)};
	struct span worst = {0};
	struct trial_requests ignored = {0};
	double least = GOOD_RATIO;

	for (span.slow = 1; span.slow < series->count; span.slow++) {
		const struct point *point = series->points[span.slow];
		const struct point *best = series->points[span.reference];
		double rate = screened_rate(point), ratio = screened_ratio(point, best);

		if (rate > 0 && (ratio > 1 || screened_rate(best) <= 0))
			span.reference = span.slow;
		if (rate <= 0 || ratio >= least || reference_has_slowed(&span))
			continue;
		bracket_edge(&span);
		measure_loss(&span, span.slow, span.reference, loss, &ignored);
		if (loss->cause != CAUSE_NO_LOSS || ignored.count) {
			least = ratio;
			worst = span;
		}
		ignored.count = 0;
	}
	loss->cause = CAUSE_NO_LOSS;
	if (!worst.series)
		return;
	measure_loss(&worst, worst.slow, worst.reference, loss, requests);
	if (loss->cause == CAUSE_LOSS_STEP || loss->cause == CAUSE_TRADE_OFF)
		locate_loss(run, &worst, loss, requests);
}

static int severity(const struct loss *loss)
{
	return loss_is_fault(loss)		  ? 4
	       : loss->cause == CAUSE_UNCONFIRMED ? 3
	       : loss->cause == CAUSE_NO_EVIDENCE ? 2
						  : loss->cause == CAUSE_TRADE_OFF;
}

/* After each fault the search goes on below it, in the same series and then in the others. */
void find_loss(const struct measurement *run, bool of_writes, unsigned below, struct loss *loss,
	       struct trial_requests *requests)
{
	unsigned deepest = MAX_DEPTH;
	struct series series;

	*loss = (struct loss){.cause = CAUSE_NO_EVIDENCE};
	for (unsigned cursor = 0; next_series(run, &cursor, &series);) {
		if (!has_trait(&series.setup, TRAIT_SPEED_COUNTS) ||
		    has_trait(&series.setup, TRAIT_WRITES) != of_writes)
			continue;
		bool usable = !series_flaw(&series, below, NULL);
		struct loss own = {.setup = series.setup};

		do {
			series_keep_evidence(&series, below);
			examine_series(run, &series, &own, requests);
			if (!usable &&
			    severity(&own) < severity(&(struct loss){.cause = CAUSE_NO_EVIDENCE}))
				own.cause = CAUSE_NO_EVIDENCE;
			if (!loss->setup.kind || loss_is_fault(&own) ||
			    severity(&own) > severity(loss))
				*loss = own;
			if (loss_is_fault(&own))
				below = own.good + 1;
		} while (loss_is_fault(&own));
		if (series.count)
			deepest = MIN(deepest, series.points[series.count - 1]->setup.depth);
	}
	loss->deepest = deepest;
}
