/* TASK SET FULL or BUSY from some depth on. The kernel retries, so only its counters show it. */
#include "probe/probe.h"

static void pursue(struct session *session)
{
	session_pursue(session, TOPIC_CEILING, TOPIC_CEILING);
}

static void conclude(const struct session *session, struct finding *finding)
{
	const struct hazard *hazard = &session->evidence.hazards[HAZARD_RETRIES];
	const struct onset *onset = &hazard->onset;

	verdict_is(finding, FINDING_CLEAR,
		   "No hidden retries in %ju queued commands, up to depth %u.",
		   (uintmax_t)hazard->deep_commands, session_top(session));
	if (onset->state == ONSET_NONE)
		return;
	conclude_onset(onset, "hidden retries", finding);
	if (onset->state == ONSET_EVERYWHERE) {
		finding->not_queuing = true;
		verdict_is(finding, FINDING_CLEAR,
			   "The kernel retries commands at depth 1 too, so that is not caused by "
			   "queuing.");
	}
	if (onset->state != ONSET_SHOWN)
		return;
	verdict_is(finding, FINDING_FOUND,
		   "From depth %u the drive answers TASK SET FULL or BUSY: the kernel retried %ju "
		   "times for %.0f commands, and never at depth %u.",
		   onset->bad, (uintmax_t)onset->beyond.all.events, onset->beyond.all.volume,
		   onset->good);
	finding->depth = onset->good;
	finding->fix = FIX_DEPTH;
	finding->layer = blame(session);
	TEXT_SET(finding->advice, "Cap the depth at %u; the drive never holds more.", onset->good);
}

const struct probe probe_depth_ceiling = {"depth-ceiling", NEEDS_QUEUE, true,
					  pursue,	   NULL,	conclude};
