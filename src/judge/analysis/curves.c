/* Sums up throughput against depth: where the gain ends, how large it is, or why there is no
 * answer. */
#include "judge/analysis/bystander.h"
#include "judge/analysis/interval.h"

static bool next_usable(const struct measurement *run, unsigned *cursor, unsigned top,
			struct series *series)
{
	while (next_series(run, cursor, series)) {
		if (has_trait(&series->setup, TRAIT_SPEED_COUNTS) &&
		    !series_flaw(series, top + 1, NULL)) {
			series_keep_evidence(series, top + 1);
			return true;
		}
	}
	return false;
}

/* Reads that are not usable leave no answer. Writes that are not usable leave the reads' answer. */
static void survey(const struct measurement *run, unsigned top, struct curves *curves)
{
	enum cause write_flaw = CAUSE_TOO_FEW_DEPTHS;
	unsigned write_flags = 0;
	struct series series;

	for (unsigned cursor = 0; next_series(run, &cursor, &series);) {
		if (!has_trait(&series.setup, TRAIT_SPEED_COUNTS))
			continue;
		bool writes = has_trait(&series.setup, TRAIT_WRITES);
		enum cause flaw =
			series_flaw(&series, top + 1, writes ? &write_flags : &curves->flags);

		curves->lacks_writes |= flaw && writes;
		if (flaw) {
			*(writes ? &write_flaw : &curves->doubt) = flaw;
			continue;
		}
		series_keep_evidence(&series, top + 1);
		curves->has_writes |= writes;
		workload_set_add(&curves->workloads, series.setup.kind);
		curves->shallowest = MAX(curves->shallowest, series.points[0]->setup.depth);
		curves->deepest =
			MIN(curves->deepest, series.points[series.count - 1]->setup.depth);
	}
	/* What spoiled the reads is the first thing to put right. */
	if (!curves->flags)
		curves->flags = write_flags;
	if (!curves->workloads.count && !curves->doubt)
		curves->doubt = write_flaw;
}

/* The fastest screened point that is deeper than `level`, or NULL. */
static const struct point *fastest_beyond(const struct series *series, unsigned level)
{
	const struct point *best = NULL;

	for (unsigned i = 0; i < series->count; i++)
		if (level_of(series->points[i]) > level &&
		    screened_rate(series->points[i]) > (best ? screened_rate(best) : 0))
			best = series->points[i];
	return best;
}

enum saturated { SATURATED_NO, SATURATED_UNKNOWN, SATURATED_YES };

static enum saturated is_saturated(const struct series *series, unsigned level,
				   struct trial_requests *requests)
{
	const struct point *point = series_at(series, level), *best = fastest_beyond(series, level);

	if (!point || !best)
		return best ? SATURATED_NO : SATURATED_YES;
	struct comparison comparison = compare_rounds(point, best, CONFIRMING_ROUNDS);
	unsigned pairs = comparison.pairs;

	/* Noise in the screening helped to choose the fastest point, so fresh rounds replace it. */
	if (pairs < FEWEST_ROUNDS)
		comparison = compare_speeds(point, best);
	bool near = ratio_estimate(comparison) >= SATURATED_RATIO;
	/* Deep queues are slow to measure, and the last doubling is not worth more rounds. */
	bool last = series_up_to(series, MAX_DEPTH)->setup.depth <= 2 * level;
	/* Nor is a depth that seems a tenth slower than a queue that takes seconds to fill. */
	double too_slow = was_screened_once(best) ? GOOD_RATIO : FAULT_RATIO;

	if (near && ratio_at_least(comparison, USUAL_CONFIDENCE) >= GOOD_RATIO)
		return SATURATED_YES;
	if (last || pairs >= MOST_SATURATION_ROUNDS || ratio_estimate(comparison) < too_slow ||
	    (!near && ratio_at_most(comparison, USUAL_CONFIDENCE) < 1))
		return SATURATED_NO;
	request_trials(requests, &series->setup, level, rounds_to_next_look(pairs));
	request_trials(requests, &series->setup, level_of(best), rounds_to_next_look(pairs));
	return SATURATED_UNKNOWN;
}

/* The shallowest depth at which no workload has more to gain. */
static unsigned find_saturation(const struct measurement *run, unsigned top,
				const struct curves *curves, struct trial_requests *requests)
{
	struct series all[MAX_SERIES];
	unsigned count = 0;

	for (unsigned cursor = 0;
	     count < MAX_SERIES && next_usable(run, &cursor, top, &all[count]);)
		count++;
	for (unsigned level = curves->shallowest; level < curves->deepest; level++) {
		enum saturated least = SATURATED_YES;
		struct trial_requests own = {0};

		for (unsigned i = 0; i < count && least; i++) {
			enum saturated answer = is_saturated(&all[i], level, &own);

			least = MIN(least, answer);
		}
		if (least == SATURATED_YES && series_at(all, level))
			return level;
		if (least == SATURATED_UNKNOWN && !requests->count)
			*requests = own;
	}
	return curves->deepest;
}

static void consider_gain(const struct point *point, const struct point *base,
			  struct curves *curves)
{
	struct estimate gain = speed_ratio(point, base);
	bool shown = gains(&(struct curves){.gain = gain});

	if (shown == gains(curves) ? gain.value <= curves->gain.value : !shown)
		return;
	curves->gainer = point->setup;
	curves->gain = gain;
}

static void find_gain(const struct measurement *run, unsigned top, unsigned depth,
		      struct curves *curves, struct trial_requests *requests)
{
	struct series series;

	for (unsigned cursor = 0; next_usable(run, &cursor, top, &series);) {
		const struct point *point = series_up_to(&series, depth);
		const struct point *in_force = series_up_to(&series, curves->in_force);

		/* If the gain at `depth` is lost in noise, one that a shallower depth
		 * shows counts. */
		for (unsigned i = series.count; i-- && series.points[i] != series_base(&series);)
			if (series.points[i] == point || (level_of(series.points[i]) < depth &&
							  !gains(curves) && seems_to_gain(curves)))
				consider_gain(series.points[i], series_base(&series), curves);
		curves->slower_in_force |= point && in_force &&
					   ratio_at_most(compare_speeds(in_force, point),
							 USUAL_CONFIDENCE) < SATURATED_RATIO;
	}
	if (requests->count || !seems_to_gain(curves) || gains(curves) ||
	    find_point(run, &curves->gainer)->trial_count >= MOST_SATURATION_ROUNDS)
		return;
	request_trials(requests, &curves->gainer, curves->gainer.depth, FEWEST_ROUNDS);
	request_trials(requests, &curves->gainer, curves->shallowest, FEWEST_ROUNDS);
}

static struct setup open_suspicion(const struct evidence *evidence)
{
	const struct loss *losses[] = {&evidence->read_loss, &evidence->write_loss};

	for (const struct counted_fault *fault = evidence->faults;
	     fault < evidence->faults + COUNTED_CHECKS; fault++)
		if (fault->onset.state == ONSET_SUSPECTED)
			return setup_at(fault->setup, fault->onset.bad);
	for (size_t i = 0; i < COUNT_OF(losses); i++)
		if (losses[i]->cause == CAUSE_UNCONFIRMED)
			return setup_at(losses[i]->setup, losses[i]->slow);
	return (struct setup){0};
}

static enum cause find_doubt(const struct evidence *evidence, const struct curves *curves)
{
	const struct measurement *run = evidence->run;

	if (!measures_one_drive(run))
		return run->conditions.stripe_blocks ? CAUSE_STRIPE : CAUSE_FILE_SYSTEM;
	if (evidence->alerts & UNEXPLAINED_WRONG_DATA)
		return __builtin_ctz(evidence->alerts & UNEXPLAINED_WRONG_DATA);
	if (!run->complete)
		return CAUSE_INCOMPLETE;
	if (!compares_depths(run))
		return CAUSE_ONE_POINT;
	if (curves->unmet.kind)
		return CAUSE_LATENCY_UNMET;
	if (run->path.depth_limit == 1)
		return CAUSE_PATH_LIMIT_1;
	if (curves->doubt)
		return curves->doubt;
	if (curves->suspect.kind)
		return CAUSE_UNCONFIRMED;
	if (evidence->latency_unchecked && !evidence->waits_tested)
		return CAUSE_LATENCY_UNCHECKED;
	if (gains(curves))
		return CAUSE_NONE;
	if (curves->saturation == curves->deepest || curves->gain.value * GOOD_RATIO > 1)
		return CAUSE_NOISE;
	return curves->deepest < NO_EFFECT_DEPTH ? CAUSE_TOO_SHALLOW : CAUSE_NONE;
}

void summarise_curves(const struct evidence *evidence, unsigned cap, struct curves *curves,
		      struct trial_requests *requests)
{
	const struct measurement *run = evidence->run;
	unsigned top = MIN(cap, evidence->safe_level);
	unsigned allowed = run->path.depth_limit ? MIN(top, run->path.depth_limit) : top;

	*curves = (struct curves){.deepest = top,
				  .in_force = run->device.queue_depth,
				  .suspect = open_suspicion(evidence)};
	if (!evidence->latency_good && !evidence->waits_tested)
		curves->unmet = evidence->latency_bad;
	survey(run, top, curves);
	if (curves->workloads.count) {
		curves->covers_in_force = curves->deepest >= MIN(curves->in_force, allowed);
		curves->saturation = find_saturation(run, top, curves, requests);
		/* Under a cap, the end of the gain changes nothing. */
		if (cap < MAX_DEPTH)
			requests->count = 0;
		find_gain(run, top, cap < MAX_DEPTH ? cap : curves->saturation, curves, requests);
	}
	curves->doubt = find_doubt(evidence, curves);
	if (!curves->doubt && !gains(curves))
		curves->saturation = curves->shallowest;
}
