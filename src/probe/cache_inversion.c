/* Durable writes that are faster with the write cache off. */
#include "probe/probe.h"

static const double faster = 1.15;

static struct setup setup_with(const struct session *session, enum cache_mode mode)
{
	struct setup setup = session_setup(session, &workload_durable);

	setup.write_cache = mode;
	return setup;
}

static struct comparison off_against_on(const struct session *session)
{
	const struct point *on = measured(session, (struct setup[]){setup_with(session, CACHE_ON)});
	const struct point *off =
		measured(session, (struct setup[]){setup_with(session, CACHE_OFF)});

	if (!on || !off || on->flags || off->flags)
		return (struct comparison){0};
	return compare_rounds(off, on, CONFIRMING_ROUNDS);
}

/* The first look only screens: an accusation takes a second. */
static bool is_found(struct comparison comparison)
{
	return comparison.pairs >= 8 && ratio_at_least(comparison, 0.998) > faster;
}

static bool is_clear(struct comparison comparison)
{
	return ratio_at_most(comparison, 0.95) < faster + 0.1 &&
	       ratio_estimate(comparison) < faster;
}

static void measure(struct session *session)
{
	struct setup on = setup_with(session, CACHE_ON), off = setup_with(session, CACHE_OFF);
	struct comparison comparison = {0};

	if (!try_switching_cache(session))
		return;
	for (int looks = 0; looks < 4 && !is_found(comparison) && !is_clear(comparison) &&
			    confirm_pair(session, &on, &off, rounds_to_next_look(comparison.pairs));
	     looks++)
		comparison = off_against_on(session);
}

static void conclude(const struct session *session, struct finding *finding)
{
	struct comparison comparison = off_against_on(session);
	struct series series;

	if (!series_of(session->result, &workload_durable, &series)) {
		verdict_is(finding, FINDING_SKIPPED, "The write cache cannot be switched.");
		return;
	}
	if (!comparison.pairs) {
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "The two states could not be compared; see the notes.");
		return;
	}
	finding_figure(finding, "ratio", ratio_estimate(comparison));
	finding_figure(finding, "rounds", comparison.pairs);
	verdict_is(finding,
		   is_found(comparison)	  ? FINDING_FOUND
		   : is_clear(comparison) ? FINDING_CLEAR
					  : FINDING_INCONCLUSIVE,
		   "With the write cache off, flushed random writes run at %.2f times their speed "
		   "with it on, in %u rounds.",
		   ratio_estimate(comparison), comparison.pairs);
	if (finding->verdict != FINDING_FOUND)
		return;
	finding->layer = blame(session);
	finding->fix = FIX_WRITE_THROUGH;
	TEXT_SET(finding->advice, "Use write-through where writes are synchronous.");
}

const struct probe probe_cache_inversion = {"cache-inversion", 0, false, NULL, measure, conclude};
