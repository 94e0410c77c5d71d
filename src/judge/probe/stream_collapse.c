/* Two streams that total under half of one, at every depth. */
#include "judge/probe/probe.h"

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	const struct measurement *run = evidence->run;
	struct window window = find_window(evidence);
	struct comparison fresh = {0};
	struct series readers, single;
	double best = 0;

	series_of(run, &workload_readers, &readers);
	series_of(run, &workload_read, &single);
	series_keep_evidence(&readers, MAX_LEVELS);
	for (unsigned i = 0; i < readers.count; i++) {
		const struct point *two = readers.points[i],
				   *one = series_at(&single, level_of(two));

		if (!one || screened_rate(one) <= 0 ||
		    screened_rate(two) <= best * screened_rate(one))
			continue;
		best = screened_rate(two) / screened_rate(one);
		fresh = compare_rounds(two, one, CONFIRMING_ROUNDS);
		finding->setup = two->setup;
	}
	if (best <= 0)
		return CAUSE_NO_EVIDENCE;
	add_figure(finding, "ratio", best);
	if (best >= STREAM_COLLAPSE_RATIO)
		return CAUSE_FAST_STREAMS;
	if (run->device.raid_volume)
		return CAUSE_VOLUME_STREAMS;
	if (window.narrow_at)
		return follows_from(window.size > 1 ? &probe_reorder_window : &probe_inert_queue,
				    finding);
	/* A drive that does not queue at all is judged at depth 1. Behind a bridge it may queue. */
	if ((run->device.tagged || path_is_usb(&run->path)) &&
	    readers.points[readers.count - 1]->setup.depth < TAGS_FOR_TWO_STREAMS)
		return CAUSE_TOO_SHALLOW;
	return ratio_at_most(fresh, ACCUSING_CONFIDENCE) < STREAM_COLLAPSE_RATIO
		       ? CAUSE_SLOW_STREAMS
		       : CAUSE_UNCONFIRMED;
}

static void measure(struct session *session)
{
	struct setup deepest = session_setup(session, &workload_readers, MAX_DEPTH);
	struct finding finding = {0};

	session_trial(session, &deepest, (struct trial_length){0}, false);
	for (int step = 0; step < 3; step++) {
		finding.figure_count = 0;
		if (conclude(session_evidence(session), &finding) != CAUSE_UNCONFIRMED)
			return;
		struct setup single =
			session_setup(session, &workload_read, setup_level(&finding.setup));

		if (step)
			confirm(session, &finding.setup, &single, 4);
		else
			measure_curve(session, &workload_readers);
	}
}

const struct probe probe_stream_collapse = {
	.name = "stream-collapse",
	.fault = CAUSE_SLOW_STREAMS,
	.read = measure,
	.conclude = conclude,
};
