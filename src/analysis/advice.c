/* Whether to change the depth in force, and the reason in words. */
#include <math.h>

#include "analysis/decision.h"
#include "core/known.h"
#include "core/text.h"

static void count_cost(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	struct series series;

	series_of(result, &workload_randread, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	const struct point *one = series_at(&series, 1),
			   *chosen = series_at(&series, advice->depth);
	const struct point *in_force = series_up_to(&series, result->device.queue_depth);

	if (one && chosen)
		advice->gain = chosen->iops / one->iops;
	if (!chosen || !in_force || !advice->change || in_force->setup.depth <= advice->depth)
		return;
	advice->price = fmax(0, 1 - chosen->iops / in_force->iops);
	TEXT_ADD(advice->reason, " It costs random reads %.0f%% against depth %u.",
		 100 * advice->price, in_force->setup.depth);
}

static bool is_shown_slower(const struct result *result, unsigned level, unsigned than,
			    bool *has_writes)
{
	struct series series;
	bool slower = false;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		const struct point *own = series_up_to(&series, level),
				   *other = series_at(&series, than);

		if (!has_trait(&series.setup, TRAIT_DECIDES) || !own || !other)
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

/* From the points' own rates, so that it agrees with the table. */
static void state_gain(struct result *result, const struct saturation *saturation)
{
	struct recommendation *advice = &result->recommendation;
	struct series series;

	series_like(result, &saturation->best_gainer, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	const struct point *base = series_base(&series),
			   *chosen = series_up_to(&series, advice->depth);

	TEXT_SET(advice->reason, "Queuing helps");
	if (chosen && chosen->iops > base->iops)
		TEXT_ADD(advice->reason, ": at depth %u, %s gains %.2f times over depth %u",
			 chosen->setup.depth, setup_title(&series.setup).text,
			 chosen->bytes_per_second / base->bytes_per_second, base->setup.depth);
	TEXT_ADD(advice->reason, ".");
}

static void state_verdict(struct result *result, const struct cap *cap,
			  const struct saturation *saturation)
{
	struct recommendation *advice = &result->recommendation;

	if (advice->verdict == VERDICT_HARMS) {
		TEXT_SET(advice->reason, "Queuing harms this drive: %s.", cap->cause);
		return;
	}
	if (advice->verdict == VERDICT_HELPS)
		state_gain(result, saturation);
	else
		TEXT_SET(advice->reason, "Queuing has no effect on this drive's speed%s.",
			 advice->capped ? " at the depths allowed" : "");
	if (advice->capped)
		TEXT_ADD(advice->reason, " But %s.", cap->cause);
}

void advise(struct result *result, const struct cap *cap, const struct saturation *saturation)
{
	struct recommendation *advice = &result->recommendation;
	unsigned in_force = result->device.queue_depth;

	state_verdict(result, cap, saturation);
	if (in_force && advice->depth > in_force) {
		consider_raising(result);
	} else if (in_force > cap->depth) {
		advice->change = true;
		TEXT_ADD(advice->reason, " Recommended depth: %u%s.", advice->depth,
			 advice->depth == 1 && result->path.libata ? ", which turns NCQ off" : "");
	} else if (advice->capped) {
		TEXT_ADD(advice->reason, " Leave it at %u, which is safe.", in_force);
	} else if (advice->depth < saturation->deepest) {
		TEXT_ADD(advice->reason, " Leave it at %u; it saturates at %u.", in_force,
			 advice->depth);
	} else {
		TEXT_ADD(advice->reason,
			 " Leave it at %u; nothing shallower than %u is shown to be within 5%% of "
			 "the best.",
			 in_force, advice->depth);
	}
	count_cost(result);
}
