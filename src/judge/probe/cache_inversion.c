/* Durable writes that are faster with the write cache off. */
#include "judge/probe/probe.h"

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	struct series series;

	if (!series_of(evidence->run, &workload_durable, &series))
		return CAUSE_NEEDS_CACHE_SWITCH;
	const struct point *on = series.points[0];

	finding->setup = on->setup;
	finding->setup.write_cache = CACHE_OFF;
	const struct point *off = find_point(evidence->run, &finding->setup);

	if (off == on || !is_evidence(on, 0) || !is_evidence(off, 0))
		return CAUSE_NO_EVIDENCE;
	struct comparison comparison = compare_rounds(off, on, CONFIRMING_ROUNDS);

	add_figure(finding, "ratio", ratio_estimate(comparison));
	add_figure(finding, "rounds", comparison.pairs);
	if (ratio_at_least(comparison, ACCUSING_CONFIDENCE) > CACHE_INVERSION_RATIO)
		return CAUSE_CACHE_SLOWS;
	return ratio_at_most(comparison, USUAL_CONFIDENCE) < CACHE_INVERSION_RATIO
		       ? CAUSE_CACHE_NO_SLOWER
		       : CAUSE_UNCONFIRMED;
}

static void measure(struct session *session)
{
	struct setup on = session_setup(session, &workload_durable, 1), off = on;

	on.write_cache = CACHE_ON;
	off.write_cache = CACHE_OFF;
	if (!try_switching_cache(session))
		return;
	for (unsigned rounds = 0; rounds < MOST_ROUNDS; rounds += rounds_to_next_look(rounds))
		if (!confirm(session, &off, &on, rounds_to_next_look(rounds)) ||
		    conclude(session_evidence(session), &(struct finding){0}) != CAUSE_UNCONFIRMED)
			return;
}

const struct probe probe_cache_inversion = {
	.name = "cache-inversion",
	.fault = CAUSE_CACHE_SLOWS,
	.write = measure,
	.conclude = conclude,
};
