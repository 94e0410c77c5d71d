/* Random reads that finish in order and gain nothing. Depth 2 is the reference, because depth 1
 * also pays for the host's turnaround. */
#include "judge/probe/probe.h"

enum { DEEP = 16 };

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	struct series series;

	series_of(evidence->run, &workload_randread, &series);
	series_keep_evidence(&series, evidence->safe_level + 1);
	const struct point *two = series_at(&series, 2), *deep = series_up_to(&series, DEEP);

	if (!two || deep->setup.depth < FEWEST_TO_REORDER)
		return CAUSE_NO_EVIDENCE;
	struct ordering ordering = read_order(&deep->order);
	struct comparison fresh = compare_rounds(deep, two, CONFIRMING_ROUNDS);
	struct comparison all = compare_rounds(deep, two, ALL_ROUNDS);

	finding->setup = deep->setup;
	add_figure(finding, "in_order", ordering.in_order);
	add_figure(finding, "tied", ordering.tied);
	add_figure(finding, "gain_over_depth_2", ratio_estimate(all));
	add_figure(finding, "rounds", fresh.pairs);
	if (ordering.in_order < IN_ORDER_SHARE || find_window(evidence).size > 1 ||
	    ratio_at_least(all, USUAL_CONFIDENCE) > INERT_GAIN)
		return CAUSE_REORDERS;
	if (!order_is_readable(&ordering) || ratio_at_most(fresh, 0.99) >= INERT_GAIN)
		return CAUSE_UNCONFIRMED;
	finding->depth = 1;
	return CAUSE_NO_REORDERING;
}

static void measure(struct session *session)
{
	struct setup two = session_setup(session, &workload_randread, 2);
	struct finding finding = {0};

	for (unsigned rounds = 0; rounds < MOST_ROUNDS; rounds += rounds_to_next_look(rounds)) {
		finding.figure_count = 0;
		if (conclude(session_evidence(session), &finding) != CAUSE_UNCONFIRMED ||
		    !confirm(session, &finding.setup, &two, rounds_to_next_look(rounds)))
			return;
	}
}

const struct probe probe_inert_queue = {
	.name = "inert-queue",
	.fault = CAUSE_NO_REORDERING,
	.needs = NEEDS_QUEUE,
	.read = measure,
	.conclude = conclude,
};
