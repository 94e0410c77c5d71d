/* Two streams that total under half of one, at every depth. */
#include "probe/probe.h"

static const double collapsed = 0.5;

/* With fewer tags, any drive may run out of one stream's commands and seek to the other's. */
enum { ENOUGH_TAGS = 16 };

struct view {
	const struct point *readers, *single; /* at the depth where the readers do best */
	double ratio;
	struct comparison fresh;
};

static bool look(const struct session *session, struct view *view)
{
	struct series readers, single;

	*view = (struct view){0};
	series_of(session->result, &workload_readers, &readers);
	series_of(session->result, &workload_read, &single);
	series_keep_evidence(&readers, MAX_LEVELS);
	for (unsigned i = 0; i < readers.count; i++) {
		const struct point *one = series_at(&single, level_of(readers.points[i]));
		double ratio = one && typical_rate(one) > 0
				       ? typical_rate(readers.points[i]) / typical_rate(one)
				       : 0;

		if (ratio > view->ratio)
			*view = (struct view){
				readers.points[i], one, ratio,
				compare_rounds(readers.points[i], one, CONFIRMING_ROUNDS)};
	}
	return view->readers;
}

/* What would explain a collapse, and so has to be reported in its place. */
static const char *other_cause(const struct session *session)
{
	struct window window = find_window(session);

	if (window.narrow_at)
		return window.size > 1 ? "reorder-window" : "inert-queue";
	if (session->evidence.safe_level < MAX_DEPTH)
		return "the fault that limits the depth";
	if (session->result->device.tagged && session_top(session) < ENOUGH_TAGS)
		return "the limit on the depth";
	/* A bridge's word says nothing about the drive behind it. */
	return path_is_usb(&session->result->path) && session_top(session) < ENOUGH_TAGS
		       ? "the limit on the depth"
		       : NULL;
}

static void measure(struct session *session)
{
	struct setup deepest = session_level(session, session_setup(session, &workload_readers),
					     session_top(session));
	struct view view;

	session->round = ++session->rounds;
	session_trial(session, &deepest, (struct trial_length){0}, false);
	if ((look(session, &view) && view.ratio >= collapsed) || other_cause(session))
		return;
	measure_curve(session, &workload_readers);
	while (look(session, &view) && view.ratio < collapsed && view.fresh.pairs < 8 &&
	       ratio_at_most(view.fresh, 0.998) >= collapsed &&
	       confirm_pair(session, &view.readers->setup, &view.single->setup, 4))
		continue;
}

static void conclude(const struct session *session, struct finding *finding)
{
	struct view view;

	if (!look(session, &view)) {
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "No streams from the medium could be compared.");
		return;
	}
	finding_figure(finding, "ratio", view.ratio);
	verdict_is(finding, FINDING_CLEAR, "Two readers total %.2f of one, at depth %u.",
		   view.ratio, view.readers->setup.depth);
	if (view.ratio >= collapsed)
		return;
	if (other_cause(session)) {
		finding->verdict =
			find_window(session).narrow_at ? FINDING_CLEAR : FINDING_INCONCLUSIVE;
		TEXT_ADD(finding->summary, " That can follow from %s.", other_cause(session));
	} else if (ratio_at_most(view.fresh, 0.998) >= collapsed) {
		finding->verdict = FINDING_INCONCLUSIVE;
		TEXT_ADD(finding->summary, " Fresh rounds do not confirm that it is under half.");
	} else {
		verdict_is(finding, FINDING_FOUND,
			   "At every depth, two readers total under half of one: at best %.2f, at "
			   "depth %u, in %u fresh rounds.",
			   ratio_estimate(view.fresh), view.readers->setup.depth, view.fresh.pairs);
		finding->layer = blame(session);
		TEXT_SET(finding->advice, "No depth helps. Larger commands do: raise the disk's "
					  "queue/read_ahead_kb.");
	}
}

const struct probe probe_stream_collapse = {"stream-collapse", 0, false, measure, NULL, conclude};
