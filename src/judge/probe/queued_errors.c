/* Commands that fail in a deep queue, and not in as many tries at depth 1. */
#include "judge/probe/probe.h"

static void load(struct session *session, const struct workload_kind *kind)
{
	struct setup setup = session_setup(session, kind, MAX_DEPTH);

	measure_curve(session, kind);
	measure_commands(session, &setup, EXPOSURE_COMMANDS, 12 * SECOND);
	session_settle(session, CHECK_RETRIES, CHECK_ERRORS);
}

static void measure_reads(struct session *session)
{
	load(session, &workload_read);
}

static void measure_writes(struct session *session)
{
	load(session, &workload_write);
}

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	enum cause cause = conclude_counted(evidence, CHECK_ERRORS, CAUSE_ERRORS_QUEUED,
					    CAUSE_NO_ERRORS, finding);
	uint64_t media_errors = total_faults(evidence->run).media_errors;

	if (evidence->faults[CHECK_ERRORS].onset.state == ONSET_EVERYWHERE)
		return CAUSE_ERRORS_UNQUEUED;
	if (!media_errors || evidence->faults[CHECK_ERRORS].events)
		return cause;
	add_figure(finding, "media_errors", (double)media_errors);
	return CAUSE_BAD_MEDIA;
}

const struct probe probe_queued_errors = {
	.name = "queued-errors",
	.fault = CAUSE_ERRORS_QUEUED,
	.needs = NEEDS_QUEUE,
	.works_in_file = true,
	.in_any_run = true,
	.read = measure_reads,
	.write = measure_writes,
	.conclude = conclude,
};
