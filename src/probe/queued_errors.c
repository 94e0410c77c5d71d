/* Commands that fail in a deep queue, and not in as many tries at depth 1. */
#include "probe/probe.h"

/* Enough to meet an error that comes once in 500, 999 times in 1,000. */
enum { COMMANDS = 3500 };

static void load(struct session *session, const struct workload_kind *kind)
{
	struct setup setup =
		session_level(session, session_setup(session, kind), session_top(session));

	expose(session, &setup, COMMANDS, 12 * SECOND);
	session_pursue(session, TOPIC_CEILING, TOPIC_ERRORS);
}

static void read_deep(struct session *session)
{
	load(session, &workload_read);
}

static void write_deep(struct session *session)
{
	measure_curve(session, &workload_write);
	load(session, &workload_write);
}

static void conclude_not_queuing(const struct session *session, struct finding *finding)
{
	const struct result *result = session->result;
	uint64_t media_errors = 0;

	for (unsigned i = 0; i < result->point_count; i++)
		media_errors += result->points[i]->faults.media_errors;
	if (session->evidence.hazards[HAZARD_ERRORS].onset.state == ONSET_EVERYWHERE) {
		verdict_is(finding, FINDING_CLEAR,
			   "Commands fail at depth 1 too, so that is not caused by queuing.");
		TEXT_SET(finding->advice,
			 "No depth helps. Look at the cable, the power and size-fault.");
	} else if (media_errors) {
		verdict_is(finding, FINDING_CLEAR,
			   "Bad media, not caused by queuing: %ju reads failed, at addresses that "
			   "fail at depth 1 too.",
			   (uintmax_t)media_errors);
		TEXT_SET(finding->advice,
			 "No depth helps. Copy the data off, and replace the drive.");
		finding_figure(finding, "media_errors", (double)media_errors);
	} else {
		return;
	}
	finding->not_queuing = true;
}

static void conclude(const struct session *session, struct finding *finding)
{
	const struct hazard *hazard = &session->evidence.hazards[HAZARD_ERRORS];
	const struct onset *onset = &hazard->onset;

	verdict_is(finding, FINDING_CLEAR, "No error in %ju queued commands, up to depth %u.",
		   (uintmax_t)hazard->deep_commands, session_top(session));
	conclude_not_queuing(session, finding);
	if (onset->state != ONSET_NONE)
		conclude_onset(onset, "failed commands", finding);
	if (onset->state != ONSET_SHOWN)
		return;
	verdict_is(finding, FINDING_FOUND,
		   "From depth %u, commands of %s fail: %ju of %.0f in fresh rounds, against %ju "
		   "of %.0f at depth 1.",
		   onset->bad, setup_title(&hazard->setup).text,
		   (uintmax_t)onset->beyond.fresh.events, onset->beyond.fresh.exposure,
		   (uintmax_t)onset->control.all.events, onset->control.all.exposure);
	finding->not_queuing = false;
	finding->depth = onset->good;
	finding->fix = FIX_DEPTH;
	finding->layer = LAYER_PATH;
	TEXT_SET(finding->advice,
		 "The drive and this adapter may share the blame. Cap the depth at %u for the "
		 "pair, and turn queuing off if errors remain.",
		 onset->good);
}

const struct probe probe_queued_errors = {"queued-errors", NEEDS_QUEUE, true,
					  read_deep,	   write_deep,	conclude};
