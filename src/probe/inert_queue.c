/* Random reads that finish in order and gain nothing. Depth 2 is the reference, because depth 1
 * also pays for the host's turnaround. */
#include "probe/probe.h"

/* Working disks gain 1.2 times and more by depth 16. */
static const double next_to_nothing = 1.12;

struct view {
	const struct point *two, *deep;
	double best_gain;
	struct ordering ordering;
	struct comparison gain;
};

static bool look(const struct session *session, struct view *view)
{
	struct series series;

	series_of(session->result, &workload_randread, &series);
	series_keep_evidence(&series, session->evidence.safe_level + 1);
	*view = (struct view){.two = series_at(&series, 2), .deep = series_up_to(&series, 16)};
	if (!view->two || view->deep->setup.depth < 4 || typical_rate(view->two) <= 0)
		return false;
	for (unsigned i = 0; i < series.count; i++)
		view->best_gain = MAX(view->best_gain,
				      typical_rate(series.points[i]) / typical_rate(view->two));
	view->ordering = read_order(&view->deep->order);
	view->gain = compare_rounds(view->deep, view->two, CONFIRMING_ROUNDS);
	return true;
}

static bool is_suspect(const struct session *session, const struct view *view)
{
	return view->ordering.in_order >= 0.9 && view->best_gain < 1.25 &&
	       find_window(session).size <= 1;
}

static bool is_shown(const struct view *view)
{
	return ratio_at_most(view->gain, 0.99) < next_to_nothing;
}

static void confirm(struct session *session)
{
	struct view view;

	while (look(session, &view) && is_suspect(session, &view) && !is_shown(&view) &&
	       view.gain.pairs < 24 &&
	       confirm_pair(session, &view.two->setup, &view.deep->setup,
			    rounds_to_next_look(view.gain.pairs)))
		continue;
}

static void conclude(const struct session *session, struct finding *finding)
{
	struct view view;

	if (!look(session, &view)) {
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "It takes random reads from the medium at depth 2 and at 4 or more.");
		return;
	}
	finding_figure(finding, "in_order", view.ordering.in_order);
	finding_figure(finding, "tied", view.ordering.tied);
	finding_figure(finding, "gain_over_depth_2", view.best_gain);
	if (!is_suspect(session, &view)) {
		verdict_is(finding, FINDING_CLEAR,
			   "Random reads gain %.2f times over depth 2, and %.0f%% finish out of "
			   "order at depth %u.",
			   view.best_gain, 100 * (1 - view.ordering.in_order),
			   view.deep->setup.depth);
	} else if (!order_is_readable(&view.ordering) || !is_shown(&view)) {
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "Random reads seem to gain little beyond depth 2, but that is not "
			   "shown; the order of %.0f%% of them is unknown.",
			   100 * view.ordering.tied);
	} else {
		verdict_is(finding, FINDING_FOUND,
			   "At depth %u, %.0f%% of random reads finish in order, at %.2f times the "
			   "speed of depth 2 in %u fresh rounds.",
			   view.deep->setup.depth, 100 * view.ordering.in_order,
			   ratio_estimate(view.gain), view.gain.pairs);
		finding->depth = 1;
		finding->layer = blame(session);
		TEXT_SET(finding->advice,
			 "Try another adapter or bridge, to find the layer that serialises.");
		if (session->rotating) {
			TEXT_ADD(finding->summary, " Working disks gain 1.4 to 2.4 times.");
			TEXT_ADD(finding->advice, " Failing that, keep the depth at 2 or less, so "
						  "that the host's scheduler sorts.");
		}
	}
}

const struct probe probe_inert_queue = {"inert-queue", NEEDS_QUEUE, false, confirm, NULL, conclude};
