/* Random writes that drop in a step once a shingled drive's media cache is full. The step alone
 * could be many things, so it takes a second signature as well. */
#include "probe/probe.h"

#define MOST_BYTES (64 * GIB)
#define BYTES_WITHOUT_HINT GIB

/* With the write cache off, it takes a deep queue to fill a turn of the log with small writes. */
enum { DEPTH = 4, SMALL_DEPTH = 16, LOW_TRIALS = 4 };

static const double step_down = 3;

struct course {
	double early, late; /* bytes a second */
	uint64_t bytes, bytes_before_step;
	unsigned low_trials; /* at the end, in a row */
};

static struct setup setup_of(const struct session *session, const struct workload_kind *kind,
			     unsigned depth)
{
	return session_level(session, session_setup(session, kind),
			     MIN(depth, session_top(session)));
}

static struct course course_of(const struct session *session)
{
	const struct point *point =
		measured(session, (struct setup[]){setup_of(session, &workload_sustained, DEPTH)});
	struct course course = {0};
	double best = 0;

	for (unsigned i = 0; point && i < point->trial_count; i++) {
		const struct trial *trial = &point->trials[i];

		course.late = trial->seconds > 0 ? (double)trial->bytes / trial->seconds : 0;
		/* The second best, in case the first was luck. */
		course.early = MAX(course.early, MIN(course.late, best));
		best = MAX(best, course.late);
		course.bytes += trial->bytes;
		course.low_trials =
			course.late * step_down < course.early ? course.low_trials + 1 : 0;
		if (!course.low_trials)
			course.bytes_before_step = course.bytes;
	}
	return course;
}

/* Declared zoning, or small random writes far faster than an arm could place them. */
static bool has_hint(const struct session *session)
{
	const struct point *writes = measured(
		session, (struct setup[]){setup_of(session, &workload_randwrite, SMALL_DEPTH)});
	struct series reads;

	series_of(session->result, &workload_randread, &reads);
	const struct point *read = series_up_to(&reads, SMALL_DEPTH);

	return session->result->device.zoning != ZONING_NONE ||
	       (writes && read && typical_rate(writes) > 5 * typical_rate(read));
}

static void measure(struct session *session)
{
	struct setup sustained = setup_of(session, &workload_sustained, DEPTH);
	struct setup small = setup_of(session, &workload_randwrite, SMALL_DEPTH);
	struct setup single = setup_of(session, &workload_sustained, 1);
	struct trial_length length = {.time = 2 * SECOND};
	struct course course = {0};

	if (!measured(session, &small))
		session_confirm(session,
				&(struct wishes){.setups = {small}, .count = 1, .rounds = 3});
	uint64_t most = has_hint(session) ? MOST_BYTES : BYTES_WITHOUT_HINT;

	while (course.low_trials < LOW_TRIALS && course.bytes < most && session_has_time(session) &&
	       session_trial(session, &sustained, length, course.low_trials > 0))
		course = course_of(session);
	if (course.low_trials >= LOW_TRIALS)
		session_trial(session, &single, length, true);
}

static void conclude(const struct session *session, struct finding *finding)
{
	const struct point *single =
		measured(session, (struct setup[]){setup_of(session, &workload_sustained, 1)});
	struct course course = course_of(session);

	finding_figure(finding, "bytes_written", (double)course.bytes);
	if (!course.low_trials) {
		verdict_is(finding, course.bytes ? FINDING_CLEAR : FINDING_INCONCLUSIVE,
			   "Not seen within %s of random writes.",
			   capacity_text(course.bytes).text);
		return;
	}
	finding_figure(finding, "early_bytes_per_second", course.early);
	finding_figure(finding, "late_bytes_per_second", course.late);
	verdict_is(finding, FINDING_INCONCLUSIVE,
		   "After %s, random writes fell from %s to %s MB/s.",
		   capacity_text(course.bytes_before_step).text,
		   number_text(course.early / 1e6).text, number_text(course.late / 1e6).text);
	if (course.low_trials < LOW_TRIALS || !single || !has_hint(session) ||
	    (single->setup.depth < session_top(session) &&
	     single->bytes_per_second * step_down >= course.early)) {
		TEXT_ADD(finding->summary,
			 " No second signature shows that shingling is the cause.");
		return;
	}
	finding->verdict = FINDING_FOUND;
	TEXT_ADD(finding->summary, " They stay there, at depth 1 too, and %s.",
		 session->result->device.zoning != ZONING_NONE
			 ? "the drive says that it is zoned"
			 : "at first were faster than an arm can seek");
	finding->not_queuing = true;
	finding->layer = LAYER_DRIVE;
	TEXT_SET(finding->advice, "No depth helps. Keep long random writes, such as a RAID "
				  "rebuild, from this drive.");
}

const struct probe probe_smr_cliff = {
	"smr-cliff", NEEDS_PLATTER | NEEDS_NAMING, false, NULL, measure, conclude};
