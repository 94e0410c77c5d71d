/* TASK SET FULL or BUSY from some depth on. The kernel retries, so only its counters show it. */
#include "judge/probe/probe.h"

static void measure(struct session *session)
{
	session_settle(session, CHECK_RETRIES, CHECK_RETRIES);
}

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	enum cause cause = conclude_counted(evidence, CHECK_RETRIES, CAUSE_TASK_SET_FULL,
					    CAUSE_NO_RETRIES, finding);

	if (evidence->faults[CHECK_RETRIES].onset.state == ONSET_EVERYWHERE)
		return CAUSE_RETRIES_UNQUEUED;
	/* The block layer retries a failed command too, and keeps no status. */
	if (cause == CAUSE_TASK_SET_FULL && finding->setup.via != VIA_SG)
		return CAUSE_RETRIED_UNSEEN;
	return finding->depth >= NORMAL_TASK_SET ? CAUSE_DEEP_TASK_SET : cause;
}

const struct probe probe_depth_ceiling = {
	.name = "depth-ceiling",
	.fault = CAUSE_TASK_SET_FULL,
	.needs = NEEDS_QUEUE,
	.in_any_run = true,
	.read = measure,
	.conclude = conclude,
};
