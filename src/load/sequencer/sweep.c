/* Runs a plan: one trial for `run`, or the rounds of a sweep. */
#include "load/sequencer/sweep.h"

#include <math.h>

#include "judge/analysis/bystander.h"
#include "judge/analysis/paths.h"
#include "load/sequencer/internal.h"

/* Without --time, a sweep confirms until it is this old. */
#define READING_TIME (170 * SECOND)
#define WRITING_TIME (285 * SECOND)
/* What a workload usually takes to screen at one depth, all rounds together. */
#define TIME_FOR_A_POINT (4 * SECOND)

void run_once(struct session *session, const struct plan *plan, uint64_t time)
{
	struct setup series[MAX_SERIES];

	plan_series(plan, session, series);
	struct setup setup = session_level(session, series[0], plan->depths[0]);

	session->time.expected = time;
	atomic_store(&session->options.progress->activity, setup.kind->name);
	session_trial(session, &setup, (struct trial_length){.time = time, .exact = true}, false);
}

/* Reads go first, because writes leave a drive with work of its own. Returns how many read. */
static unsigned put_reads_first(struct setup *series, unsigned count)
{
	unsigned reads = 0;

	for (unsigned i = 0; i < count; i++) {
		struct setup setup = series[i];

		if (has_trait(&setup, TRAIT_WRITES))
			continue;
		for (unsigned at = i; at > reads; at--)
			series[at] = series[at - 1];
		series[reads++] = setup;
	}
	return reads;
}

static void screen_and_settle(struct session *session, const char *activity,
			      const struct setup *series, unsigned count, uint64_t until)
{
	atomic_store(&session->options.progress->activity, activity);
	session_screen(session, series, count, until);
	atomic_store(&session->options.progress->activity, "confirming");
	session_settle(session, CHECK_RETRIES, CHECK_LATENCY);
}

/* Shows the longest that the drive lets a read wait, so that `compare` can tell if that grows. */
static void measure_age_limit(struct session *session)
{
	const struct measurement *run = session->run;
	const struct point *deepest = deepest_usable(run, &workload_readers);
	struct faults faults = total_faults(run);

	if (!deepest || !has_long_wait(deepest) || deepest->setup.via != VIA_SG ||
	    faults.overtakes || faults.errors || !session_may_stall(session) ||
	    !session_has_time(session))
		return;
	/* No host is so late that this queue runs empty, so the readers have shown the limit. */
	if (deepest->setup.depth > LONG_QUEUE_SECONDS * deepest->iops)
		return;
	struct setup setup = session_setup(session, &workload_large_readers, deepest->setup.depth);

	session_trial(session, &setup, (struct trial_length){0}, false);
}

void run_sweep(struct session *session, const struct plan *plan)
{
	struct setup series[MAX_SERIES];
	unsigned count = plan_series(plan, session, series), reads = put_reads_first(series, count);
	uint64_t limit = session->options.time_limit;

	if (plan_asks(plan, ATTRIBUTE_DURATION_LIMIT))
		add_note(session->run, "A duration limit gives up speed on purpose, so its loads "
				       "do not count in the choice of a depth.");
	if (plan->suite && !plan->depth_count)
		session_set_depths(session, (unsigned[]){1, 2, MAX_DEPTH}, 3);
	else
		session_set_depths(session, plan->depths, plan->depth_count);
	session->schedule.compares_paths = plan->asked[ATTRIBUTE_VIA].count > 1;
	uint64_t per_series = session->schedule.depth_count * TIME_FOR_A_POINT;

	if (limit)
		session->time.duration_scale =
			fmax(0.25, fmin(1, 0.7 * ratio_of(limit, count * per_series)));
	else
		session->time.soft_deadline = MAX(reads < count ? WRITING_TIME : READING_TIME,
						  count * per_series * 3 / 2);
	session->time.expected_after_screening = (count - reads) * per_series * 3 / 2;
	screen_and_settle(session, "reading", series, reads, limit ? limit / count * reads : NEVER);
	if (plan->default_workloads && !limit)
		measure_age_limit(session);
	session->time.expected_after_screening = 0;
	screen_and_settle(session, "writing", series + reads, count - reads, NEVER);
	/* This adds the point at any cap that has been found to the other workloads. */
	session_screen(session, series, count, session->time.soft_deadline);
	session_settle(session, CHECK_RETRIES, CHECK_SATURATION);
	struct trial_requests requests;

	do
		request_path_trials(session->run, &requests);
	while (requests.count && session_confirm(session, &requests));
}
