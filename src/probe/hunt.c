/* Runs the probes, and collects their findings. */
#include "probe/probe.h"

/* Without --time. What is left of five and ten minutes is for opening the drive and draining. */
#define READING_TIME (280 * SECOND)
#define WRITING_TIME (575 * SECOND)
#define NAMED_PROBE_TIME (1800 * SECOND)
/* No one question may use up the time of the probes after it. */
#define PROBE_PATIENCE (165 * SECOND)
#define DEPTH_PATIENCE (90 * SECOND)
#define KEPT_FOR_A_PROBE (18 * SECOND)

const struct probe *const probes[PROBE_COUNT] = {
	&probe_depth_ceiling,  &probe_queued_errors,  &probe_wrong_data,     &probe_inert_queue,
	&probe_reorder_window, &probe_read_collapse,  &probe_write_collapse, &probe_stream_collapse,
	&probe_starvation,     &probe_mixed_commands, &probe_early_ack,	     &probe_cache_inversion,
	&probe_size_fault,     &probe_smr_cliff,
};

static const char *reason_to_skip(const struct session *session, const struct probe *probe,
				  unsigned chosen)
{
	if ((probe->needs & NEEDS_NAMING) && !chosen)
		return "It is long and tiring for the drive, so it runs only when --probe names "
		       "it.";
	if (!probe->read && !session->state.may_write)
		return "It needs to write: --destroy-data.";
	if ((probe->needs & NEEDS_QUEUE) && session->depths[session->depth_count - 1] < 2)
		return "It needs a queue, and the depth here is limited to 1.";
	if ((probe->needs & NEEDS_PLATTER) && session->medium_known && !session->rotating)
		return "It applies to rotating drives.";
	if ((probe->needs & NEEDS_STALLS) && !session_may_stall(session))
		return "It stalls other users, and the disk is in use: --allow-stalls.";
	return NULL;
}

static bool is_chosen(unsigned chosen, unsigned index)
{
	return !chosen || (chosen & 1U << index);
}

/* Returns whether the step had all the time that it wanted for screening. */
static bool take_step(struct session *session, const char *name, probe_step *step,
		      uint64_t soft_deadline)
{
	if (!session_running(session))
		return false;
	atomic_store(&session->options.progress->activity, name);
	session->probe = name;
	session->cut_short = false;
	session->soft_deadline = session->deadline;
	if (!session->options.time_limit)
		session->soft_deadline =
			MIN(session->deadline, session_elapsed(session) + soft_deadline);
	step(session);
	return session_running(session) && !session->cut_short;
}

/* What needs naming comes last of all, because it leaves the drive with hours of work. */
enum stage { STAGE_READING, STAGE_WRITING, STAGE_TIRING };

static probe_step *step_of(const struct probe *probe, enum stage stage)
{
	if (stage == STAGE_READING)
		return probe->read;
	return (stage == STAGE_TIRING) == ((probe->needs & NEEDS_NAMING) != 0) ? probe->write
									       : NULL;
}

/* Returns a bit for each probe that was cut short. */
static unsigned run_stage(struct session *session, unsigned chosen, enum stage stage)
{
	unsigned unfinished = 0, due[PROBE_COUNT], count = 0;

	for (unsigned i = 0; i < PROBE_COUNT; i++)
		if (step_of(probes[i], stage) && is_chosen(chosen, i) &&
		    !reason_to_skip(session, probes[i], chosen))
			due[count++] = i;
	for (unsigned i = 0; i < count; i++) {
		const struct probe *probe = probes[due[i]];
		uint64_t left = surplus(session->deadline, session_elapsed(session));
		uint64_t spare = MAX(left / 4, surplus(left, (count - i) * KEPT_FOR_A_PROBE));

		if (!take_step(session, probe->name, step_of(probe, stage),
			       stage == STAGE_TIRING ? NAMED_PROBE_TIME
						     : MIN(spare, PROBE_PATIENCE)))
			unfinished |= 1U << due[i];
	}
	return unfinished;
}

static void measure_basics(struct session *session)
{
	session_know_medium(session);
	measure_curve(session, &workload_randread);
	measure_curve(session, &workload_read);
}

static void measure_scheduler(struct session *session)
{
	if (session_may_stall(session))
		measure_curve(session, &workload_bystander);
	else
		result_note(session->result, "The bystander was left out, because it stalls the "
					     "disk's other users: --allow-stalls.");
	measure_portrait(session);
}

static void settle_depth(struct session *session)
{
	session_pursue(session, TOPIC_CEILING, TOPIC_LATENCY);
	/* This fills in any edge that has come to light. */
	measure_basics(session);
	session_pursue(session, TOPIC_CEILING, TOPIC_SATURATION);
}

static struct finding *new_finding(struct result *result, const struct probe *probe)
{
	if (result_finding(result, probe->name) || result->finding_count == MAX_FINDINGS)
		return NULL;
	struct finding *finding = &result->findings[result->finding_count++];

	*finding = (struct finding){0};
	TEXT_SET(finding->probe, "%s", probe->name);
	return finding;
}

static void conclude_if_shown(struct session *session, const struct probe *probe)
{
	struct finding *finding = probe->in_any_sweep ? new_finding(session->result, probe) : NULL;

	if (!finding)
		return;
	probe->conclude(session, finding);
	if (finding->verdict != FINDING_FOUND && !finding->not_queuing)
		session->result->finding_count--;
}

void conclude_sweep(struct session *session)
{
	weigh(session->result, &session->evidence);
	for (unsigned i = 0; i < PROBE_COUNT; i++)
		conclude_if_shown(session, probes[i]);
}

static void conclude(struct session *session, const struct probe *probe, unsigned chosen,
		     bool unfinished)
{
	struct finding *finding = new_finding(session->result, probe);
	const char *reason = reason_to_skip(session, probe, chosen);

	if (!finding)
		return;
	if (reason) {
		verdict_is(finding, FINDING_SKIPPED, "%s", reason);
		return;
	}
	probe->conclude(session, finding);
	if (unfinished && finding->verdict != FINDING_FOUND && !finding->not_queuing)
		verdict_is(finding, FINDING_INCONCLUSIVE, "%s",
			   session->result->complete
				   ? "Time ran out before it was done; allow more --time."
				   : "The run ended before it was done.");
}

unsigned hunt_measure(struct session *session, unsigned chosen)
{
	bool writes = session->state.may_write;
	uint64_t time = writes ? WRITING_TIME : READING_TIME;

	for (unsigned i = 0; i < PROBE_COUNT; i++)
		if ((chosen & 1U << i) && (probes[i]->needs & NEEDS_NAMING))
			time += NAMED_PROBE_TIME;
	if (!session->options.time_limit)
		session->deadline = time;
	session->duration_scale = MAX(0.25, MIN(1, ratio_of(session->deadline, time) * 1.5));
	session->expected = MIN(session->deadline, time * 6 / 10);

	bool basics = take_step(session, "queued-errors", measure_basics, PROBE_PATIENCE);
	unsigned unfinished = run_stage(session, chosen, STAGE_READING);

	take_step(session, "starvation", measure_scheduler, PROBE_PATIENCE);
	session->proven_depth = session_top(session);
	if (writes)
		unfinished |= run_stage(session, chosen, STAGE_WRITING);
	take_step(session, "read-collapse", settle_depth, DEPTH_PATIENCE);
	if (writes)
		unfinished |= run_stage(session, chosen, STAGE_TIRING);
	return basics ? unfinished : ~0U;
}

void hunt_conclude(struct session *session, unsigned chosen, unsigned unfinished)
{
	weigh(session->result, &session->evidence);
	for (unsigned i = 0; i < PROBE_COUNT; i++)
		if (is_chosen(chosen, i))
			conclude(session, probes[i], chosen, unfinished & 1U << i);
		else
			conclude_if_shown(session, probes[i]);
	draw_portrait(session, &session->result->portrait);
}
