/* Errors or stalls that follow a command's size. All is done at depth 1, to rule the queue out. */
#include <limits.h>

#include "judge/probe/probe.h"

/* Step 1 is 4 KiB, and each further one is twice the last. */
enum { CONTROL = 1, MIB_STEP = 9, LAST_STEP = 14 };

enum symptom { ERRORS, STALLS, SYMPTOM_COUNT };

static const struct workload_kind *const kinds[] = {&workload_sized_read, &workload_sized_write};

static unsigned size_of(unsigned step)
{
	return 2048U << step;
}

static unsigned step_of(unsigned size)
{
	unsigned step = CONTROL;

	while (size_of(step) < size && step < LAST_STEP)
		step++;
	return step;
}

/* CRC errors come by the byte and stray stalls by the second, so both favour large commands. A size
 * is clean only once it has moved as many bytes as should have met the fault. */
static struct count count_of(const struct point *point, const struct trial *trial,
			     enum symptom symptom)
{
	double sent = (double)trial->sent, bytes = sent * point->setup.size;
	/* A stall's exposure is the command's time without stalls: a seek, and 10 MB/s at worst. */
	double usual_us =
		MIN(point->latency.p50 / point->setup.depth, 20e3 + point->setup.size / 10.0);

	if (symptom == STALLS)
		return (struct count){unexplained_stalls(&trial->faults), sent * usual_us, bytes,
				      1};
	return (struct count){fault_events(CHECK_ERRORS, trial) + trial->faults.wrong, sent, bytes,
			      1};
}

/* Some drives stall now and then at any size. A size counts only once it has stalled twice, and at
 * least a fifth as often, for its bytes, as the sizes above it. */
static void drop_stray_stalls(struct sample *samples)
{
	struct count above = {0};

	for (struct sample *sample = &samples[LAST_STEP]; sample > &samples[CONTROL]; sample--) {
		if (sample->all.events < 2 || 5 * (double)sample->all.events * above.volume <
						      (double)above.events * sample->all.volume) {
			sample->all.events = sample->fresh.events = 0;
		} else {
			above.events += sample->all.events;
			above.volume += sample->all.volume;
		}
	}
}

static struct onset onset_of(const struct measurement *run, const struct workload_kind *kind,
			     enum symptom symptom)
{
	struct sample samples[LAST_STEP + 1] = {{.events_elsewhere = 0}};

	for (unsigned i = 0; i < run->point_count; i++) {
		const struct point *point = run->points[i];
		/* The random reads of the other probes are a long control for stray stalls. */
		bool control = symptom == STALLS && (point->setup.kind == &workload_randread ||
						     point->setup.kind == &workload_reread);

		for (unsigned t = 0;
		     (point->setup.kind == kind || control) && t < point->trial_count; t++)
			sample_add(&samples[step_of(point->setup.size)], &point->trials[t],
				   count_of(point, &point->trials[t], symptom));
	}
	if (symptom == STALLS)
		drop_stray_stalls(samples);
	return find_onset(samples, CONTROL, LAST_STEP);
}

/* If every size above 4 KiB fails, suspect the cable. */
static bool is_found(const struct onset *onset)
{
	return onset->state == ONSET_SHOWN && !onset->wanted && onset->good > CONTROL;
}

static struct setup setup_of(const struct session *session, const struct workload_kind *kind,
			     unsigned step)
{
	struct setup setup = session_setup(session, kind, 1);

	setup.size = session_fit(session, size_of(step));
	return setup;
}

/* Half the size is sent twice as often, so if it has the fault too it shows that sooner. */
static unsigned next_step(const struct session *session, const struct workload_kind *kind,
			  const struct onset *onset)
{
	struct setup half = setup_of(session, kind, onset->bad - 1);
	const struct point *point = find_point(session_evidence(session)->run, &half);
	const struct count *beyond = &onset->beyond.all;

	if (onset->state != ONSET_SUSPECTED || onset->wanted == CONTROL ||
	    onset->bad - 1 == CONTROL || !point)
		return onset->wanted;
	double events_due =
		(double)(point_sent(point) * half.size * beyond->events) / beyond->volume;

	return events_due < 2 ? onset->bad - 1 : onset->wanted;
}

/* Returns whether the fault is found. */
static bool settle(struct session *session, const struct workload_kind *kind, enum symptom symptom)
{
	struct onset onset;

	while ((onset = onset_of(session_evidence(session)->run, kind, symptom)).wanted &&
	       session_has_time(session)) {
		struct setup setup = setup_of(session, kind, next_step(session, kind, &onset));

		if (!session_trial(session, &setup, (struct trial_length){.time = SECOND}, true))
			break;
	}
	return is_found(&onset);
}

/* Only the largest of the steps gets `time`. Returns whether the fault is found. */
static bool climb(struct session *session, const struct workload_kind *kind, unsigned first,
		  unsigned last, uint64_t time)
{
	for (unsigned step = first; step <= last; step++) {
		struct setup setup = setup_of(session, kind, step);

		measure_commands(session, &setup, EXPOSURE_COMMANDS,
				 step == last ? time : SECOND / 5);
	}
	return settle(session, kind, ERRORS) || settle(session, kind, STALLS);
}

/* The last step is the largest command that the kernel sends. Too few commands of several MiB fit
 * in the time to show a rare fault, so the sizes up to 1 MiB are settled first. */
static void measure(struct session *session, const struct workload_kind *kind, uint64_t time)
{
	unsigned last = step_of(setup_of(session, kind, LAST_STEP).size);

	if (!climb(session, kind, CONTROL, MIN(last, MIB_STEP), time) && last > MIB_STEP)
		climb(session, kind, MIB_STEP + 1, last, time * 2 / 3);
}

/* Among the sizes of that workload which were measured and are under `limit`; 0 if there
 * is none. */
static unsigned largest_under(const struct measurement *run, const struct workload_kind *kind,
			      unsigned limit)
{
	unsigned largest = 0;

	for (unsigned i = 0; i < run->point_count; i++)
		if (run->points[i]->setup.kind == kind && run->points[i]->setup.size < limit)
			largest = MAX(largest, run->points[i]->setup.size);
	return largest;
}

void conclude_large_timeout(const struct measurement *run, struct finding *finding)
{
	const struct setup *failed = &finding->setup;
	unsigned good = largest_under(run, failed->kind, failed->size);

	if ((failed->kind != &workload_sized_read && failed->kind != &workload_sized_write) ||
	    good <= size_of(CONTROL))
		return;
	finding->size = good;
	add_figure(finding, "largest_good_size", good);
	finding_set_cause(finding, CAUSE_LARGE_TIMEOUT);
}

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	const struct point *largest = NULL;
	struct onset open = {0};
	struct series series;

	for (unsigned i = 0; i < COUNT_OF(kinds) * SYMPTOM_COUNT; i++) {
		const struct workload_kind *kind = kinds[i / SYMPTOM_COUNT];
		struct onset onset = onset_of(evidence->run, kind, i % SYMPTOM_COUNT);

		if (onset.state == ONSET_NONE || onset.state == ONSET_EVERYWHERE)
			continue;
		open = onset;
		/* The last step may be smaller than a doubling. */
		unsigned bad =
			MIN(size_of(onset.bad), largest_under(evidence->run, kind, UINT_MAX));

		finding->setup = (struct setup){kind, bad ? bad : size_of(onset.bad), kind->streams,
						.depth = 1};
		if (!is_found(&onset))
			continue;
		finding->size = size_of(onset.good);
		add_figure(finding, "events", (double)onset.beyond.all.events);
		add_figure(finding, "largest_good_size", finding->size);
		return i % SYMPTOM_COUNT == STALLS ? CAUSE_LARGE_STALLS : CAUSE_LARGE_ERRORS;
	}
	if (open.state) {
		add_figure(finding, "events", (double)open.beyond.all.events);
		return open.state == ONSET_UNREPEATED ? CAUSE_UNREPEATED : CAUSE_UNCONFIRMED;
	}
	for (unsigned cursor = 0; next_series(evidence->run, &cursor, &series);)
		if (series.setup.kind == &workload_sized_read)
			largest = series.points[0];
	if (!largest || largest->iops <= 0)
		return CAUSE_NO_EVIDENCE;
	finding->setup = largest->setup;
	add_figure(finding, "commands", (double)point_sent(largest));
	return CAUSE_NO_LARGE_FAULT;
}

unsigned largest_good_size(const struct evidence *evidence)
{
	struct finding finding = {0};

	conclude(evidence, &finding);
	return finding.size ? finding.size : UINT_MAX;
}

static void measure_reads(struct session *session)
{
	measure(session, &workload_sized_read, 30 * SECOND);
}

static void measure_writes(struct session *session)
{
	enum cause by_reads = conclude(session_evidence(session), &(struct finding){0});

	if (cause_kinds[by_reads].verdict != FINDING_FOUND)
		measure(session, &workload_sized_write, 10 * SECOND);
}

const struct probe probe_size_fault = {
	.name = "size-fault",
	.fault = CAUSE_LARGE_ERRORS,
	.read = measure_reads,
	.write = measure_writes,
	.conclude = conclude,
};
