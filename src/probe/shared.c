/* What several probes have in common. */
#include <stdarg.h>
#include <stdio.h>

#include "probe/probe.h"

void measure_curve(struct session *session, const struct workload_kind *kind)
{
	struct setup series = session_setup(session, kind);

	session_screen(session, &series, 1, NEVER);
}

const struct point *measured(const struct session *session, const struct setup *setup)
{
	const struct point *point = result_point(session->result, setup);

	return point && point->iops > 0 ? point : NULL;
}

void expose(struct session *session, const struct setup *setup, uint64_t commands, uint64_t time)
{
	/* Stopping at the first would overstate a fault's rate, and so give up on it too soon. */
	enum { ENOUGH_FAULTS = 4 };
	uint64_t end =
		session_elapsed(session) + (uint64_t)((double)time * session->duration_scale);

	while (session_elapsed(session) < end && session_running(session)) {
		const struct point *point = result_point(session->result, setup);
		struct faults faults = point ? point->faults : (struct faults){0};
		uint64_t left = surplus(commands, point ? point_sent(point) : 0);

		if (!left || faults.errors - faults.media_errors + faults.wrong + faults.stalls >=
				     ENOUGH_FAULTS)
			return;
		session->round = ++session->rounds;
		const struct trial *trial = session_trial(
			session, setup,
			(struct trial_length){.time = MIN(time, SECOND), .enough = left}, false);

		if (!trial)
			return;
		if (trial->faults.stalls && time > SECOND)
			end += session->longest_stall;
	}
}

bool confirm_pair(struct session *session, const struct setup *a, const struct setup *b,
		  unsigned rounds)
{
	return session_confirm(session,
			       &(struct wishes){.setups = {*a, *b}, .count = 2, .rounds = rounds});
}

bool try_switching_cache(struct session *session)
{
	struct setup setup = session_setup(session, &workload_durable);
	struct error ignored;

	if (!session->result->device.read_cache)
		return false;
	setup.write_cache = session->result->device.write_cache == STATE_ON ? CACHE_OFF : CACHE_ON;
	return !volume_apply(session->volume, &setup, &ignored);
}

void verdict_is(struct finding *finding, enum finding_verdict verdict, const char *format, ...)
{
	va_list arguments;

	finding->verdict = verdict;
	va_start(arguments, format);
	vsnprintf(finding->summary, sizeof(finding->summary), format, arguments);
	va_end(arguments);
}

enum layer blame(const struct session *session)
{
	static const char *const raid_drivers[] = {"megaraid_sas", "hpsa",   "smartpqi",
						   "aacraid",	   "arcmsr", NULL};
	const struct path *path = &session->result->path;

	return path_is_usb(path) || name_index(raid_drivers, path->driver) >= 0 ? LAYER_PATH
										: LAYER_DRIVE;
}

void conclude_onset(const struct onset *onset, const char *events, struct finding *finding)
{
	const struct count *beyond = &onset->beyond.all, *control = &onset->control.all;

	finding_figure(finding, "events", (double)beyond->events);
	finding_figure(finding, "commands", beyond->volume);
	finding_figure(finding, "control_events",
		       (double)(control->events + onset->control.events_elsewhere));
	finding_figure(finding, "control_commands", control->volume);
	if (onset->state == ONSET_SUSPECTED)
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "There were %ju %s, and no time to confirm that; allow more --time.",
			   (uintmax_t)beyond->events, events);
	if (onset->state == ONSET_UNREPEATED)
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "There were %ju %s, but too few came again in fresh rounds to tell the "
			   "cause. 'tagdepth soak' can wait for more.",
			   (uintmax_t)beyond->events, events);
}

static void conclude_shown_collapse(const struct session *session, const struct collapse *collapse,
				    struct finding *finding)
{
	const struct comparison comparison = collapse->comparison;
	char reference[32] = "with NCQ off";

	if (collapse->reference)
		TEXT_SET(reference, "at depth %u", collapse->reference);
	verdict_is(finding, FINDING_FOUND,
		   "At depth %u, %s is %.0f%% slower than %s (95%%: %.0f to %.0f%%), in %u fresh "
		   "rounds.",
		   collapse->bad, setup_title(&collapse->setup).text,
		   100 * (1 - ratio_estimate(comparison)), reference,
		   100 * (1 - ratio_at_most(comparison, 0.975)),
		   100 * (1 - ratio_at_least(comparison, 0.975)), comparison.pairs);
	if (collapse->good + 1 < collapse->bad)
		TEXT_ADD(finding->summary, " The edge lies between %u and %u.", collapse->good,
			 collapse->bad);
	finding->depth = MAX(collapse->good, 1);
	finding->fix = FIX_DEPTH;
	finding->layer = blame(session);
	TEXT_SET(finding->advice, "Keep the depth at %u or below.", finding->depth);
	finding_figure(finding, "ratio", ratio_estimate(comparison));
	finding_figure(finding, "first_bad_depth", collapse->bad);
	finding_figure(finding, "rounds", comparison.pairs);
}

void conclude_collapse(const struct session *session, const struct collapse *collapse,
		       struct finding *finding)
{
	if (collapse->state == COLLAPSE_SHOWN)
		conclude_shown_collapse(session, collapse, finding);
	else if (collapse->state == COLLAPSE_SUSPECTED)
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "At depth %u, %s looks slower than at %u, and there was no time to "
			   "confirm that.",
			   collapse->bad, setup_title(&collapse->setup).text, collapse->reference);
	else if (!collapse->series_compared)
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "No two depths could be compared; the notes on the points say why.");
	else
		verdict_is(
			finding, FINDING_CLEAR,
			"No depth up to %u is shown to be over 10%% slower than a shallower one.",
			session_top(session));
}
