/* A drive that chooses among far fewer commands than it accepts. */
#include "judge/probe/probe.h"

/* The control is a second depth, where a real window gives the same estimate. */
static void measure(struct session *session)
{
	struct window window = find_window(session_evidence(session));

	if (!window.narrow_at || window.size < 2)
		return;
	unsigned depth = window.narrow_at->setup.depth;
	struct setup control = setup_at(
		window.narrow_at->setup,
		2 * depth <= session_top(session) ? 2 * depth : (depth + window.size + 2) / 2);

	confirm(session, &window.narrow_at->setup, &control, FEWEST_ROUNDS);
}

static bool is_confirmed(const struct measurement *run, const struct window *window)
{
	struct series series;
	unsigned agreeing = 0;

	series_like(run, &window->narrow_at->setup, &series);
	for (unsigned i = 0; i < series.count; i++)
		agreeing += compare_rounds(series.points[i], window->narrow_at, CONFIRMING_ROUNDS)
					    .pairs >= 2 &&
			    read_order(&series.points[i]->order).window == window->size;
	return agreeing >= 2;
}

static enum cause conclude(const struct evidence *evidence, struct finding *finding)
{
	struct window window = find_window(evidence);

	add_figure(finding, "window", window.size);
	add_figure(finding, "deepest", window.deepest);
	if (window.deepest < FEWEST_TO_REORDER)
		return CAUSE_NO_EVIDENCE;
	if (window.size == 1)
		return follows_from(&probe_inert_queue, finding);
	if (!window.narrow_at)
		return CAUSE_WIDE_WINDOW;
	finding->setup = window.narrow_at->setup;
	if (!is_confirmed(evidence->run, &window))
		return CAUSE_UNCONFIRMED;
	finding->depth = window.size;
	return CAUSE_NARROW_WINDOW;
}

const struct probe probe_reorder_window = {
	.name = "reorder-window",
	.fault = CAUSE_NARROW_WINDOW,
	.needs = NEEDS_QUEUE | NEEDS_PLATTER,
	.read = measure,
	.conclude = conclude,
};
