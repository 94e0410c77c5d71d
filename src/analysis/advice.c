/* Whether to change the depth in force, and the reason in words. */
#include <math.h>

#include "analysis/decision.h"
#include "core/known.h"
#include "core/text.h"

static double rate_ratio(const struct point *point, const struct point *reference)
{
	return quoted_rate(reference) > 0 ? quoted_rate(point) / quoted_rate(reference) : 1;
}

/* The random reads that gain and price are quoted from. Any of them may be NULL. */
struct cost_points {
	const struct point *one, *chosen;
	const struct point *given_up; /* the depth in force, if the advice is to go below it */
};

static struct cost_points find_cost_points(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	struct series series;

	series_of(result, &workload_randread, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	const struct point *chosen = series_at(&series, advice->depth),
			   *in_force = series_up_to(&series, result->device.queue_depth);
	bool lowers = chosen && in_force && advice->change && in_force->setup.depth > advice->depth;

	return (struct cost_points){series_at(&series, 1), chosen, lowers ? in_force : NULL};
}

static double loss(const struct point *point, const struct point *reference)
{
	return fmax(0, 1 - rate_ratio(point, reference));
}

void count_cost(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	struct cost_points points = find_cost_points(result);

	if (points.one && points.chosen)
		advice->gain = rate_ratio(points.chosen, points.one);
	if (points.given_up)
		advice->price = loss(points.chosen, points.given_up);
}

static void state_cost(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	struct cost_points points = find_cost_points(result);
	struct phrase percent;

	if (!points.given_up)
		return;
	TEXT_SET(percent.text, "%.0f%%", 100 * advice->price);
	TEXT_ADD(advice->reason, " It costs random reads %s against depth %u.",
		 advice->price < 0.005 ? "nothing" : percent.text, points.given_up->setup.depth);
	if (result->path.bus == BUS_UAS && points.one && advice->depth > 1)
		TEXT_ADD(advice->reason,
			 " USB can only go down to depth 1, which costs them %.0f%%.",
			 100 * loss(points.one, points.given_up));
}

unsigned common_reach(const struct result *result)
{
	unsigned reach = MAX_DEPTH;
	struct series series;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		series_keep_evidence(&series, MAX_LEVELS);
		if (has_trait(&series.setup, TRAIT_SPEED_COUNTS) && series.count)
			reach = MIN(reach, series.points[series.count - 1]->setup.depth);
	}
	return reach;
}

/* What a run that found nothing wrong has left untried. */
static void state_gaps(struct result *result, const struct saturation *saturation)
{
	struct recommendation *advice = &result->recommendation;

	if (saturation->shallowest > 1)
		TEXT_ADD(advice->reason,
			 " Harm that sets in below depth %u is not ruled out; add 1 to --depths.",
			 saturation->shallowest);
	if (!result->conditions.writes &&
	    known_depth_limit(&result->device, &result->path) < result->device.queue_depth)
		TEXT_ADD(advice->reason,
			 " But the known-quirk table limits this model, and this run "
			 "did not write, so it cannot clear it.");
}

static bool is_shown_slower(const struct result *result, unsigned level, unsigned than,
			    bool *has_writes)
{
	struct series series;
	bool slower = false;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		const struct point *own = series_up_to(&series, level),
				   *other = series_at(&series, than);

		if (!has_trait(&series.setup, TRAIT_SPEED_COUNTS) || !own || !other)
			continue;
		*has_writes |= has_trait(&series.setup, TRAIT_WRITES);
		slower |= ratio_at_most(compare_rounds(own, other, ALL_ROUNDS), 0.95) < 0.95;
	}
	return slower;
}

/* A lowered queue_depth may be guarding against a fault that reads do not show. */
static void consider_raising(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	unsigned in_force = result->device.queue_depth;
	bool has_writes = false,
	     slower = is_shown_slower(result, in_force, advice->depth, &has_writes);
	bool allowed = advice->depth <= known_depth_limit(&result->device, &result->path);

	advice->change = slower && has_writes && allowed;
	if (advice->change) {
		TEXT_ADD(advice->reason, " Recommended depth: %u, up from %u.", advice->depth,
			 in_force);
		return;
	}
	TEXT_ADD(advice->reason, " Leave it at %u: %s.", in_force,
		 !slower ? "it is not shown to be slower"
		 : !allowed
			 ? "the known-quirk table limits this model"
			 : "it may be guarding against a write fault, and no writes were measured");
	advice->depth = in_force;
}

double gain_at(const struct result *result, const struct saturation *saturation, unsigned depth)
{
	struct series series;

	series_like(result, &saturation->best_gainer, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	const struct point *chosen = series_up_to(&series, depth);

	return chosen ? rate_ratio(chosen, series_base(&series)) : 1;
}

static bool still_gains(const struct result *result, unsigned depth)
{
	struct series series;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		series_keep_evidence(&series, depth + 1);
		const struct point *deepest = series_at(&series, depth),
				   *before = series_up_to(&series, depth - 1);

		if (has_trait(&series.setup, TRAIT_SPEED_COUNTS) && deepest && before &&
		    ratio_at_least(compare_rounds(deepest, before, ALL_ROUNDS), 0.95) > 1.02)
			return true;
	}
	return false;
}

static void state_verdict(struct result *result, const struct cap *cap,
			  const struct saturation *saturation)
{
	struct recommendation *advice = &result->recommendation;

	if (advice->verdict == VERDICT_HARMS) {
		TEXT_SET(advice->reason, "Queuing harms this drive: %s.", cap->cause);
		return;
	}
	if (advice->verdict == VERDICT_NO_EFFECT && advice->capped) {
		TEXT_SET(advice->reason,
			 "The depth needs a limit: %s. No gain is shown below that.", cap->cause);
		return;
	}
	if (advice->verdict == VERDICT_HELPS)
		TEXT_SET(advice->reason,
			 "Queuing helps: at depth %u, %s gains %.2f times over depth %u.",
			 advice->depth, setup_title(&saturation->best_gainer).text,
			 gain_at(result, saturation, advice->depth), saturation->shallowest);
	else
		TEXT_SET(advice->reason, "Queuing has no effect on the speed of %s.",
			 advice->workloads);
	if (advice->capped)
		TEXT_ADD(advice->reason, " But %s.", cap->cause);
}

void advise(struct result *result, const struct cap *cap, const struct saturation *saturation)
{
	struct recommendation *advice = &result->recommendation;
	unsigned in_force = result->device.queue_depth, reach = common_reach(result);

	state_verdict(result, cap, saturation);
	if (!in_force) { /* a result file need not say */
		advice->change = advice->capped;
		TEXT_ADD(advice->reason, " Recommended depth: %u.", advice->depth);
	} else if (advice->depth > in_force) {
		consider_raising(result);
	} else if (in_force > cap->depth) {
		advice->change = true;
		TEXT_ADD(advice->reason, " Recommended depth: %u%s.", advice->depth,
			 advice->depth == 1 && result->path.libata ? ", which turns NCQ off" : "");
	} else if (advice->capped) {
		TEXT_ADD(advice->reason, " Leave it at %u, which is safe.", in_force);
	} else if (reach < MIN(in_force, result->path.depth_limit)) {
		TEXT_ADD(advice->reason,
			 " Nothing is wrong up to depth %u; the depth in force, %u, was not "
			 "measured, or not on every workload.",
			 reach, in_force);
	} else if (advice->depth < saturation->deepest) {
		TEXT_ADD(advice->reason, " Leave it at %u; it saturates at %u.", in_force,
			 advice->depth);
	} else if (still_gains(result, advice->depth)) {
		TEXT_ADD(advice->reason,
			 " Leave it at %u; it still gains at %u, the deepest tried.", in_force,
			 advice->depth);
	} else {
		TEXT_ADD(advice->reason,
			 " Leave it at %u; nothing shallower than %u is shown to be within 5%% of "
			 "the best.",
			 in_force, advice->depth);
	}
	if (!advice->capped)
		state_gaps(result, saturation);
	count_cost(result);
	state_cost(result);
}
