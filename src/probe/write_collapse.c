/* Writes that get slower as the depth rises. */
#include "probe/probe.h"

static void measure(struct session *session)
{
	measure_curve(session, &workload_write);
	session_pursue(session, TOPIC_WRITE_COLLAPSE, TOPIC_WRITE_COLLAPSE);
	measure_curve(session, &workload_randwrite);
}

static void conclude(const struct session *session, struct finding *finding)
{
	conclude_collapse(session, &session->evidence.write_collapse, finding);
}

const struct probe probe_write_collapse = {"write-collapse", NEEDS_QUEUE, true, NULL,
					   measure,	     conclude};
