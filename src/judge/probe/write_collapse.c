/* Writes that get slower as the depth rises. */
#include "judge/probe/probe.h"

static void measure(struct session *session)
{
	measure_curve(session, &workload_write);
	session_settle(session, CHECK_WRITE_LOSS, CHECK_WRITE_LOSS);
	measure_curve(session, &workload_randwrite);
}

static bool has_instant_flush(const struct measurement *run)
{
	for (unsigned i = 0; i < run->point_count; i++)
		if (run->points[i]->flags & FLAG_INSTANT_FLUSH)
			return true;
	return false;
}

/* With the write cache off, a scheduler that stops reordering slows random reads and
 * writes alike. */
static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	const struct loss *reads = &evidence->read_loss, *writes = &evidence->write_loss;
	enum cause cause = conclude_loss(writes, finding);

	if (cause == CAUSE_NO_EVIDENCE && has_instant_flush(evidence->run))
		return CAUSE_WRITES_HIDDEN;
	if (!loss_is_fault(reads) || !loss_is_fault(writes) || reads->good > writes->good ||
	    !has_trait(&reads->setup, TRAIT_RANDOM) || !has_trait(&writes->setup, TRAIT_RANDOM))
		return cause;
	finding->depth = 0;
	return follows_from(&probe_read_collapse, finding);
}

const struct probe probe_write_collapse = {
	.name = "write-collapse",
	.fault = CAUSE_LOSS_STEP,
	.needs = NEEDS_QUEUE,
	.works_in_file = true,
	.in_any_run = true,
	.write = measure,
	.conclude = conclude,
};
