/* Blocks that read differently in a deep queue, or that come back wrong after being written. */
#include "probe/probe.h"

/* Enough to meet a fault that comes once in 500, 999 times in 1,000. */
enum { COMMANDS = 3500 };

static void load(struct session *session, const struct workload_kind *kind)
{
	struct setup setup =
		session_level(session, session_setup(session, kind), session_top(session));

	expose(session, &setup, COMMANDS, 25 * SECOND);
	session_pursue(session, TOPIC_CEILING, TOPIC_WRONG_DATA);
}

static void compare_reads(struct session *session)
{
	/* Another user's writes would look like wrong data. */
	if (!volume_in_use(session->volume))
		load(session, &workload_reread);
}

static void check_writes(struct session *session)
{
	if (!session->state.verify)
		return;
	measure_curve(session, &workload_write);
	load(session, &workload_write);
}

static void conclude_clear(const struct session *session, const struct hazard *hazard,
			   struct finding *finding)
{
	if (volume_in_use(session->volume))
		verdict_is(finding, FINDING_SKIPPED,
			   "The disk is in use, so its blocks may change.");
	else if (!hazard->all_commands)
		verdict_is(finding, FINDING_INCONCLUSIVE, "No data could be compared.");
	else
		verdict_is(finding, FINDING_CLEAR, "None in %ju compared %s, up to depth %u.",
			   (uintmax_t)hazard->all_commands,
			   session->state.may_write && session->state.verify ? "reads and writes"
									     : "reads",
			   session_top(session));
}

/* A mismatch is never noise, so one is a finding; the rounds after it only look for the cause. */
static void conclude(const struct session *session, struct finding *finding)
{
	const struct hazard *hazard = &session->evidence.hazards[HAZARD_WRONG_DATA];
	const struct onset *onset = &hazard->onset;
	const struct mismatch *first = session->result->mismatches;

	if (!hazard->all_events) {
		conclude_clear(session, hazard, finding);
		return;
	}
	conclude_onset(onset, "mismatches", finding);
	verdict_is(finding, FINDING_FOUND,
		   "Data was wrong in %ju of %ju commands; first, block %ju was %s %s at depth %u.",
		   (uintmax_t)hazard->all_events, (uintmax_t)hazard->all_commands,
		   (uintmax_t)first->lba, mismatch_names[first->kind],
		   first->on_read ? "in a read" : "after a write", first->depth);
	finding->layer = LAYER_PATH;
	finding->not_queuing = onset->control.all.events || onset->control.events_elsewhere;
	if (finding->not_queuing) {
		TEXT_ADD(finding->summary,
			 " It happens at depth 1 too, so it is not caused by queuing.");
		TEXT_SET(finding->advice,
			 "No depth helps. Trust neither this drive nor its path with data.");
		return;
	}
	if (onset->state == ONSET_SHOWN) {
		finding->depth = onset->good;
		TEXT_ADD(finding->summary, " It sets in above depth %u; none in %.0f at depth 1.",
			 onset->good, onset->control.all.exposure);
	}
	finding->fix = FIX_NO_QUEUING;
	TEXT_SET(finding->advice,
		 "Turn queuing off, whatever the edge, and look for new firmware.");
}

const struct probe probe_wrong_data = {"wrong-data", 0,	      true, compare_reads,
				       check_writes, conclude};
