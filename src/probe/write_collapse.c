/* Writes that get slower as the depth rises. */
#include "probe/probe.h"

static void measure(struct session *session)
{
	measure_curve(session, &workload_write);
	session_pursue(session, TOPIC_WRITE_COLLAPSE, TOPIC_WRITE_COLLAPSE);
	measure_curve(session, &workload_randwrite);
}

/* With the write cache off, a scheduler that stops reordering slows random reads and writes alike.
 */
static bool follows_reads(const struct evidence *evidence)
{
	const struct collapse *reads = &evidence->read_collapse,
			      *writes = &evidence->write_collapse;

	return reads->state == COLLAPSE_SHOWN && writes->state == COLLAPSE_SHOWN &&
	       has_trait(&reads->setup, TRAIT_RANDOM) && has_trait(&writes->setup, TRAIT_RANDOM) &&
	       reads->good <= writes->good && writes->good < reads->bad;
}

static void conclude(const struct session *session, struct finding *finding)
{
	if (follows_reads(&session->evidence))
		verdict_is(finding, FINDING_CLEAR,
			   "Random writes slow down at the same depth as random reads: see "
			   "read-collapse.");
	else
		conclude_collapse(session, &session->evidence.write_collapse, finding);
}

const struct probe probe_write_collapse = {"write-collapse", NEEDS_QUEUE, true, NULL,
					   measure,	     conclude};
