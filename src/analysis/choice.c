#include "analysis/choice.h"

#include "analysis/decision.h"
#include "core/text.h"

static bool helps(const struct result *result, const struct saturation *saturation, unsigned depth)
{
	double bound = least_gain(saturation);

	return (bound > 1.05 || (bound > 1 && saturation->level > 2)) &&
	       gain_at(result, saturation, depth) > 1.05;
}

static unsigned best_depth(const struct result *result, const struct evidence *evidence,
			   const struct cap *cap)
{
	const struct saturation *saturation = &evidence->saturation;
	bool capped = cap->depth < MAX_DEPTH;
	unsigned limit = capped ? cap->depth : common_reach(result);

	if (saturation->level && result->complete && !spoiling_flags(result, evidence->good_level))
		return MIN(saturation->level, limit);
	return capped ? limit : MIN(saturation->deepest, limit);
}

static enum verdict verdict_of(const struct result *result, const struct cap *cap,
			       const struct saturation *saturation, unsigned depth)
{
	bool capped = cap->depth < MAX_DEPTH;

	if (cap->harms)
		return VERDICT_HARMS;
	if (helps(result, saturation, depth))
		return VERDICT_HELPS;
	if (capped || (saturation->level && saturation->level < saturation->deepest))
		return VERDICT_NO_EFFECT;
	return VERDICT_INCONCLUSIVE;
}

static void decide(struct result *result, const struct evidence *evidence)
{
	struct recommendation *advice = &result->recommendation;
	struct cap cap = find_cap(result, evidence);
	unsigned depth = best_depth(result, evidence, &cap);

	if (gives_no_depth(result, advice->reason, sizeof(advice->reason)))
		return;
	advice->capped = cap.depth < MAX_DEPTH;
	if (!advice->capped &&
	    is_in_doubt(result, evidence, advice->reason, sizeof(advice->reason)))
		return;
	advice->verdict = verdict_of(result, &cap, &evidence->saturation, depth);
	if (advice->verdict == VERDICT_INCONCLUSIVE) {
		TEXT_SET(advice->reason,
			 "Inconclusive: the depths differ by less than the noise, and yet are not "
			 "shown to be equal; allow more --time, on an idle machine.");
		return;
	}
	if (advice->verdict == VERDICT_NO_EFFECT && !advice->capped &&
	    evidence->saturation.deepest < TELLING_DEPTH) {
		advice->verdict = VERDICT_INCONCLUSIVE;
		TEXT_SET(advice->reason,
			 "Inconclusive: nothing gains up to depth %u, but many drives begin to "
			 "only beyond that; it takes depths up to %d or more.",
			 evidence->saturation.deepest, TELLING_DEPTH);
		return;
	}
	advice->scope = cap.scope;
	advice->depth = depth;
	advise(result, &cap, &evidence->saturation);
	no_depth_is_quick_enough(evidence, advice->reason, sizeof(advice->reason));
}

void choose_depth(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	struct evidence evidence;
	struct series series;

	*advice = (struct recommendation){0};
	weigh(result, &evidence);
	for (const struct workload_kind *const *kind = workload_kinds; *kind; kind++) {
		if (!((*kind)->traits & TRAIT_SPEED_COUNTS) || !series_of(result, *kind, &series))
			continue;
		series_keep_evidence(&series, MAX_LEVELS);
		if (series.count > 1)
			TEXT_LIST(advice->workloads, "%s", (*kind)->name);
	}
	decide(result, &evidence);
	if (has_cut_off_wait(result, advice->change ? advice->depth : MAX_DEPTH))
		TEXT_ADD(advice->reason,
			 " A reader was kept waiting until its trial ended, which comes early on a "
			 "disk in use; 'tagdepth hunt --allow-stalls' measures the whole stall.");
	describe_trade(result, advice->trade, sizeof(advice->trade));
	find_remedies(result);
}

bool found_trouble(const struct result *result)
{
	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict == FINDING_FOUND)
			return true;
	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];

		if (point->faults.errors || point->faults.wrong ||
		    (point->flags & FLAG_TASK_SET_FULL))
			return true;
	}
	return result->recommendation.verdict == VERDICT_HARMS;
}
