/* Reads that get slower as the depth rises. */
#include "judge/probe/probe.h"

static void measure(struct session *session)
{
	session_settle(session, CHECK_READ_LOSS, CHECK_READ_LOSS);
}

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	return conclude_loss(&evidence->read_loss, finding);
}

const struct probe probe_read_collapse = {
	.name = "read-collapse",
	.fault = CAUSE_LOSS_STEP,
	.needs = NEEDS_QUEUE,
	.works_in_file = true,
	.in_any_run = true,
	.read = measure,
	.conclude = conclude,
};
