/* A distant read that waits for as long as a stream lasts. A wait that levels off is an age limit,
 * which is usual. */
#include "judge/probe/probe.h"

static bool is_shown(const struct session *session)
{
	return session_evidence(session)->faults[CHECK_STARVATION].onset.state == ONSET_SHOWN;
}

/* An age limit gives the same wait each time, and at the two deepest queues. Uneven waits mean that
 * the host let the stream's queue run empty, which hides starvation. */
static bool has_uneven_waits(const struct measurement *run, const struct setup *setup)
{
	const struct point *deepest = find_point(run, setup);
	struct series series;

	if (!deepest)
		return false;
	series_like(run, setup, &series);
	series_keep_below(&series, setup->depth + 1);
	/* The end of a trial cuts its last wait short, so two waits may agree by chance. */
	if (series.count == 1 && 3 * bystander_wait(deepest) > deepest->trials[0].seconds)
		return has_long_wait(deepest);
	for (unsigned i = surplus(series.count, 2); i < series.count; i++)
		if (series.points[i]->streams[BYSTANDER].latency.p50 / 1e6 <
		    GOOD_RATIO * bystander_wait(deepest))
			return has_long_wait(deepest);
	return false;
}

/* Each further try has larger commands, which give the host more time. Commands that the drive
 * mishandles for their size would only use up the hunt's time. */
static void measure(struct session *session, const struct workload_kind *kind)
{
	const struct measurement *run = session_evidence(session)->run;
	struct setup setup = session_setup(session, kind, MAX_DEPTH);

	for (int tries = 0; tries < 3; tries++) {
		if (!is_shown(session) && !find_point(run, &setup))
			session_trial(session, &setup, (struct trial_length){0}, false);
		session_settle(session, CHECK_STARVATION, CHECK_STARVATION);
		if (is_shown(session) || !has_uneven_waits(run, &setup) ||
		    4 * setup.size > largest_good_size(session_evidence(session)))
			return;
		setup.size = session_fit(session, 4 * setup.size);
	}
}

static void measure_reads(struct session *session)
{
	measure_curve(session, &workload_bystander);
	measure(session, &workload_bystander);
}

static void measure_writes(struct session *session)
{
	measure(session, &workload_write_bystander);
}

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	const struct counted_fault *fault = &evidence->faults[CHECK_STARVATION];
	double wait = 0, limit = age_limit(evidence);
	struct series series;

	if (fault->events) {
		for (unsigned i = 0; i < evidence->run->point_count; i++)
			if (evidence->run->points[i]->faults.overtakes)
				wait = MAX(wait, evidence->run->points[i]->latency.max / 1e3);
		add_figure(finding, "longest_wait_ms", wait);
		add_figure(finding, "overtakes", (double)fault->events);
		return conclude_counted(evidence, CHECK_STARVATION, CAUSE_STARVED_READ, CAUSE_NONE,
					finding);
	}
	series_of(evidence->run, &workload_bystander, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	if (!series.count)
		return CAUSE_NO_EVIDENCE;
	finding->setup = series.points[series.count - 1]->setup;
	if (limit <= 0)
		return CAUSE_NO_LONG_WAIT;
	add_figure(finding, "age_limit_ms", limit * 1e3);
	return CAUSE_AGE_LIMIT;
}

const struct probe probe_starvation = {
	.name = "starvation",
	.fault = CAUSE_STARVED_READ,
	.needs = NEEDS_QUEUE | NEEDS_STALLS,
	.works_in_file = true,
	.in_any_run = true,
	.read = measure_reads,
	.write = measure_writes,
	.conclude = conclude,
};
