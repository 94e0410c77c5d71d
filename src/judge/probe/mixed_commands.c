/* A stall, an error or a lost write after an unqueued command enters a busy queue. The controls
 * are the same load without the command, and the command in an idle queue. */
#include "judge/probe/probe.h"

#define TIME_FOR_A_KIND (20 * SECOND)

enum { CONTROL = 1, MIXED = 2, DEPTH = 16 };

static const struct workload_kind *const kinds[] = {&workload_with_inquiry, &workload_with_identify,
						    &workload_with_smart, &workload_with_flush};

/* All that was seen with one kind of command in a busy queue. */
struct mix_counts {
	struct onset onset;
	struct faults faults;
	struct setup setup; /* its kind is NULL if there was no such trial */
	uint64_t unqueued;
};

static unsigned count_idle_trials(const struct measurement *run, const struct workload_kind *kind)
{
	unsigned count = 0;

	for (unsigned i = 0; i < run->point_count; i++)
		if (run->points[i]->setup.kind == kind && run->points[i]->setup.depth == 1)
			count += run->points[i]->trial_count;
	return count;
}

/*
 * Adds up every depth that was run, because the deepest safe one can change during a hunt. The two
 * controls count in pairs, or the plain load that was run for another kind would stand for both.
 */
static struct mix_counts counts_of(const struct evidence *evidence,
				   const struct workload_kind *kind)
{
	struct sample samples[MIXED + 1] = {{.events_elsewhere = 0}};
	struct mix_counts counts = {0};
	unsigned plain_trials_left = count_idle_trials(evidence->run, kind);

	for (unsigned i = 0; i < evidence->run->point_count; i++) {
		const struct point *point = evidence->run->points[i];
		bool mixed = point->setup.kind == kind && point->setup.depth > 1;

		if ((point->setup.kind != kind && point->setup.kind != &workload_unmixed) ||
		    point->setup.depth > evidence->safe_level)
			continue;
		if (mixed && point->setup.depth > counts.setup.depth)
			counts.setup = point->setup;
		unsigned trials = point->trial_count;

		if (point->setup.kind == &workload_unmixed) {
			trials = MIN(trials, plain_trials_left);
			plain_trials_left -= trials;
		}
		for (unsigned t = 0; t < trials; t++) {
			const struct trial *trial = &point->trials[t];
			uint64_t events = fault_events(CHECK_ERRORS, trial) + trial->faults.wrong +
					  unexplained_stalls(&trial->faults);

			sample_add(&samples[mixed ? MIXED : CONTROL], trial,
				   (struct count){events, (double)trial->sent, (double)trial->sent,
						  1});
			counts.unqueued += mixed ? trial->unqueued : 0;
		}
		if (mixed)
			faults_add(&counts.faults, &point->faults);
	}
	/* A single stall may be the host's. */
	if (unexplained_stalls(&counts.faults) == samples[MIXED].all.events &&
	    samples[MIXED].all.events < FEWEST_FREEZES)
		return counts;
	counts.onset = find_onset(samples, CONTROL, MIXED);
	return counts;
}

/* Returns whether the fault is shown. */
static bool try_kind(struct session *session, const struct workload_kind *kind)
{
	struct setup busy = session_setup(session, kind, DEPTH),
		     idle = session_setup(session, kind, 1);
	struct setup plain = session_setup(session, &workload_unmixed, DEPTH);
	uint64_t end = session_elapsed(session) + session_scale(session, TIME_FOR_A_KIND);
	struct trial_length length = {.time = SECOND};
	struct onset onset;

	measure_commands(session, &busy, UNQUEUED_WANTED * unqueued_spacing(&busy),
			 TIME_FOR_A_KIND);
	/* A slow flush lets many commands pass before the next one can be sent. */
	while (counts_of(session_evidence(session), kind).unqueued < UNQUEUED_WANTED &&
	       !counts_of(session_evidence(session), kind).onset.state &&
	       session_elapsed(session) < end && session_trial(session, &busy, length, false))
		continue;
	while ((onset = counts_of(session_evidence(session), kind).onset).wanted &&
	       (onset.wanted == CONTROL ? confirm(session, &idle, &plain, 1)
					: confirm(session, &busy, NULL, 1)))
		continue;
	return onset.state == ONSET_SHOWN;
}

static void measure(struct session *session)
{
	unsigned allowed = device_unqueued_commands(session_volume(session)->members[0]);

	for (size_t i = 0; i < COUNT_OF(kinds) && session_top(session) > 1; i++)
		if ((allowed & 1U << kinds[i]->operation) && try_kind(session, kinds[i]))
			return;
}

static void measure_if_read_only(struct session *session)
{
	if (!writes_raw_disk(session_evidence(session)->run))
		measure(session);
}

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	struct mix_counts worst = {0};
	uint64_t fewest = UINT64_MAX;

	for (size_t i = 0; i < COUNT_OF(kinds) && worst.onset.state != ONSET_SHOWN; i++) {
		struct mix_counts counts = counts_of(evidence, kinds[i]);

		if (!counts.setup.kind)
			continue;
		add_figure(finding, operation_kind(kinds[i]->operation)->name,
			   (double)counts.unqueued);
		fewest = MIN(fewest, counts.unqueued);
		finding->setup = counts.setup;
		if (counts.onset.state != ONSET_NONE && counts.onset.state != ONSET_EVERYWHERE)
			worst = counts;
	}
	if (!finding->setup.kind)
		return CAUSE_NEEDS_UNQUEUED;
	for (size_t i = 0; i < COUNT_OF(kinds) && !worst.setup.kind; i++)
		if (!counts_of(evidence, kinds[i]).setup.kind &&
		    (evidence->run->device.ata || needs_consent(kinds[i]->operation)))
			add_figure(finding, operation_kind(kinds[i]->operation)->name, 0);
	if (!worst.setup.kind)
		return fewest >= UNQUEUED_TO_CLEAR ? CAUSE_NO_MIXED_FAULT : CAUSE_OUT_OF_TIME;
	finding->setup = worst.setup;
	enum cause cause = conclude_onset(&worst.onset, finding);

	if (worst.onset.state != ONSET_SHOWN)
		return cause;
	return worst.faults.wrong			   ? CAUSE_WRONG_MIXED
	       : worst.faults.stalls > worst.faults.errors ? CAUSE_MIXED_STALLS
							   : CAUSE_MIXED_ERRORS;
}

const struct probe probe_mixed_commands = {
	.name = "mixed-commands",
	.fault = CAUSE_MIXED_ERRORS,
	.needs = NEEDS_QUEUE | NEEDS_STALLS,
	.read = measure_if_read_only,
	.write = measure,
	.conclude = conclude,
};
