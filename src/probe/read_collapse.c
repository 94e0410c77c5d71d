/* Reads that get slower as the depth rises. */
#include "probe/probe.h"

static void pursue(struct session *session)
{
	session_pursue(session, TOPIC_READ_COLLAPSE, TOPIC_READ_COLLAPSE);
}

static void conclude(const struct session *session, struct finding *finding)
{
	conclude_collapse(session, &session->evidence.read_collapse, finding);
}

const struct probe probe_read_collapse = {"read-collapse", NEEDS_QUEUE, true,
					  pursue,	   NULL,	conclude};
