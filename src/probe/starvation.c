/* A distant read that waits for as long as a stream lasts. A wait that levels off is an age limit,
 * which is usual. */
#include <math.h>

#include "probe/probe.h"

/* An age limit gives one wait, each time and at each depth. Uneven waits mean that the host let the
 * flood run dry. */
static bool levels_off(const struct session *session, const struct setup *setup)
{
	const struct point *point = measured(session, setup);
	struct series series;

	if (!point || !is_held_back(point))
		return true;
	series_like(session->result, setup, &series);
	const struct point *shallower = series_up_to(&series, setup->depth - 1);
	const struct latency *waits = &point->streams[BYSTANDER].latency;

	return !point->faults.overtakes && waits->p50 > 0.9 * waits->max &&
	       (!shallower || fabs(bystander_wait(shallower) / bystander_wait(point) - 1) < 0.1);
}

static bool is_shown(const struct session *session)
{
	return session->evidence.hazards[HAZARD_STARVATION].onset.state == ONSET_SHOWN;
}

static void flood(struct session *session, const struct workload_kind *kind)
{
	struct setup setup =
		session_level(session, session_setup(session, kind), session_top(session));

	if (!is_shown(session) && !measured(session, &setup))
		session_trial(session, &setup, (struct trial_length){0}, false);
	session_pursue(session, TOPIC_STARVATION, TOPIC_STARVATION);
	/* Larger commands give the host more time. */
	for (int tries = 0; tries < 2 && !is_shown(session) && !levels_off(session, &setup);
	     tries++) {
		setup.size = session_fit(session, 4 * setup.size);
		session_trial(session, &setup, (struct trial_length){0}, false);
		session_pursue(session, TOPIC_STARVATION, TOPIC_STARVATION);
	}
}

static void flood_with_reads(struct session *session)
{
	measure_curve(session, &workload_bystander);
	flood(session, &workload_bystander);
}

static void flood_with_writes(struct session *session)
{
	flood(session, &workload_write_bystander);
}

static void conclude_clear(const struct session *session, struct finding *finding)
{
	double limit = age_limit(session);
	struct series series;

	if (!series_of(session->result, &workload_bystander, &series)) {
		verdict_is(finding, FINDING_INCONCLUSIVE, "The bystander was not measured.");
	} else if (limit > 0) {
		verdict_is(finding, FINDING_CLEAR,
			   "A distant read's wait levels off at about %s. That is an age limit, "
			   "and no fault.",
			   duration_text(limit).text);
		finding_figure(finding, "age_limit_ms", limit * 1e3);
	} else {
		verdict_is(finding, FINDING_CLEAR,
			   "A distant read is not held back by a stream, up to depth %u.",
			   session_top(session));
	}
}

static void conclude(const struct session *session, struct finding *finding)
{
	const struct hazard *hazard = &session->evidence.hazards[HAZARD_STARVATION];
	const struct onset *onset = &hazard->onset;
	double wait = 0;
	struct series series;

	if (!hazard->all_events) {
		conclude_clear(session, finding);
		return;
	}
	series_like(session->result, &hazard->setup, &series);
	for (unsigned i = 0; i < series.count; i++)
		wait = MAX(wait, series.points[i]->latency.max / 1e6);
	finding_figure(finding, "longest_wait_ms", wait * 1e3);
	finding_figure(finding, "overtakes", (double)hazard->all_events);
	if (onset->state != ONSET_SHOWN) {
		verdict_is(
			finding, FINDING_INCONCLUSIVE,
			"A read once waited %s while others passed it, but that is not confirmed.",
			duration_text(wait).text);
		return;
	}
	verdict_is(
		finding, FINDING_FOUND,
		"Beside a stream of %s, a distant read waited until the stream was stopped, after "
		"%s, and did so again in a fresh round. Up to depth %u it is served at once.",
		has_trait(&hazard->setup, TRAIT_WRITES) ? "writes" : "reads",
		duration_text(wait).text, onset->good);
	finding->depth = onset->good;
	finding->fix = FIX_DEPTH;
	finding->layer = blame(session);
	TEXT_SET(finding->advice, "Cap the depth at %u, so that the host decides whose turn it is.",
		 onset->good);
}

const struct probe probe_starvation = {"starvation",	 NEEDS_QUEUE | NEEDS_STALLS, true,
				       flood_with_reads, flood_with_writes,	     conclude};
