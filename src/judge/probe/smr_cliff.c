/* Random writes that drop in a step once a shingled drive's media cache is full. The step alone
 * could have many causes, so it takes a second signature as well. */
#include "judge/probe/probe.h"

#define MOST_BYTES (64 * GIB)
#define BYTES_WITHOUT_HINT GIB

/* With the write cache off, it takes a deep queue of small writes to outrun the arm. */
enum { DEPTH = 4, SMALL_DEPTH = 16 };

struct slowdown {
	double early, late; /* bytes a second */
	double past_cache; /* the best of the trials that came after any cache had filled */
	uint64_t bytes, bytes_before;
	unsigned slow_trials; /* at the end, in a row */
};

static struct slowdown find_slowdown(const struct measurement *run)
{
	const struct point *point = deepest_usable(run, &workload_sustained);
	struct slowdown slowdown = {0};
	double best = 0;

	for (unsigned i = 0; point && i < point->trial_count; i++) {
		const struct trial *trial = &point->trials[i];

		slowdown.late = trial->seconds > 0 ? (double)trial->bytes / trial->seconds : 0;
		/* The second best, in case the best was an outlier. */
		slowdown.early = MAX(slowdown.early, MIN(slowdown.late, best));
		best = MAX(best, slowdown.late);
		if (slowdown.bytes > LARGEST_DRIVE_CACHE)
			slowdown.past_cache = MAX(slowdown.past_cache, slowdown.late);
		slowdown.bytes += trial->bytes;
		slowdown.slow_trials = slowdown.late * SMR_SLOWDOWN < slowdown.early
					       ? slowdown.slow_trials + 1
					       : 0;
		if (!slowdown.slow_trials)
			slowdown.bytes_before = slowdown.bytes;
	}
	return slowdown;
}

/* Declared zoning, or small random writes far faster than an arm could place them. A non-volatile
 * cache takes those as fast, but cannot take more large ones than it holds at a stream's rate. */
static bool looks_shingled(const struct measurement *run, const struct slowdown *slowdown)
{
	const struct point *stream = deepest_usable(run, &workload_read);
	struct series reads, writes;

	series_of(run, &workload_randread, &reads);
	series_of(run, &workload_randwrite, &writes);
	const struct point *read = series_up_to(&reads, SMALL_DEPTH);
	const struct point *write = series_up_to(&writes, SMALL_DEPTH);

	if (run->device.zoning != ZONING_NONE)
		return true;
	if (!write || !read || run->device.raid_volume ||
	    point_speed(write).value <= SMR_WRITE_GAIN * point_speed(read).value)
		return false;
	return !(write->flags & FLAG_INSTANT_FLUSH) ||
	       (stream && slowdown->past_cache > SMR_STREAM_SHARE * point_speed(stream).value);
}

static void measure(struct session *session)
{
	const struct measurement *run = session_evidence(session)->run;
	struct setup sustained = session_setup(session, &workload_sustained, DEPTH);
	struct setup single = session_setup(session, &workload_sustained, 1);
	struct setup small = session_setup(session, &workload_randwrite, SMALL_DEPTH);
	struct trial_length length = {.time = 2 * SECOND};
	struct slowdown slowdown = {0};

	if (!find_point(run, &small))
		confirm(session, &small, NULL, INSTANT_FLUSHES);
	while (slowdown.slow_trials < SMR_SLOW_TRIALS &&
	       slowdown.bytes <
		       (looks_shingled(run, &slowdown) ? MOST_BYTES : BYTES_WITHOUT_HINT) &&
	       session_has_time(session) &&
	       session_trial(session, &sustained, length, slowdown.slow_trials > 0))
		slowdown = find_slowdown(run);
	if (slowdown.slow_trials >= SMR_SLOW_TRIALS)
		session_trial(session, &single, length, true);
}

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	struct slowdown slowdown = find_slowdown(evidence->run);
	struct series series;

	add_figure(finding, "bytes_written", (double)slowdown.bytes);
	if (!slowdown.slow_trials)
		return slowdown.bytes ? CAUSE_NO_SLOWDOWN : CAUSE_NO_EVIDENCE;
	add_figure(finding, "bytes_before", (double)slowdown.bytes_before);
	add_figure(finding, "early_bytes_per_second", slowdown.early);
	add_figure(finding, "late_bytes_per_second", slowdown.late);
	series_of(evidence->run, &workload_sustained, &series);
	/* Unless depth 1 is as slow, queuing could be the cause. */
	bool slow_unqueued = series.count == 1 ? series.setup.depth == 1
					       : series.points[0]->bytes_per_second * SMR_SLOWDOWN <
							 slowdown.early;

	return slowdown.slow_trials >= SMR_SLOW_TRIALS && slow_unqueued &&
			       looks_shingled(evidence->run, &slowdown)
		       ? CAUSE_MEDIA_CACHE_FULL
		       : CAUSE_SLOWDOWN;
}

const struct probe probe_smr_cliff = {
	.name = "smr-cliff",
	.fault = CAUSE_MEDIA_CACHE_FULL,
	.needs = NEEDS_PLATTER | NEEDS_NAMING,
	.write = measure,
	.conclude = conclude,
};
