/* A drive that chooses among far fewer commands than it accepts. */
#include "probe/probe.h"

/* The control is a second depth, where a real window gives the same estimate. */
static struct setup control_for(const struct session *session, const struct window *window)
{
	unsigned depth = window->narrow_at->setup.depth;

	return setup_at(window->narrow_at->setup, 2 * depth <= session_top(session)
							  ? 2 * depth
							  : (depth + window->size + 2) / 2);
}

static void confirm(struct session *session)
{
	struct window window = find_window(session);

	if (!window.narrow_at || window.size < 2)
		return;
	struct setup control = control_for(session, &window);

	confirm_pair(session, &window.narrow_at->setup, &control, 3);
}

static bool is_confirmed(const struct session *session, const struct window *window)
{
	struct series series;
	unsigned agreeing = 0;

	series_like(session->result, &window->narrow_at->setup, &series);
	for (unsigned i = 0; i < series.count; i++) {
		const struct point *point = series.points[i];

		agreeing +=
			point->setup.depth > window->size + 1 &&
			compare_rounds(point, window->narrow_at, CONFIRMING_ROUNDS).pairs >= 2 &&
			read_order(&point->order).window == window->size;
	}
	return agreeing >= 2;
}

static void conclude(const struct session *session, struct finding *finding)
{
	struct window window = find_window(session);

	finding_figure(finding, "window", window.size);
	finding_figure(finding, "deepest", window.deepest);
	finding_figure(finding, "tied", window.tied);
	if (window.deepest < 4) {
		verdict_is(
			finding, FINDING_INCONCLUSIVE,
			"It takes the order of random reads from the medium, at depth 4 or more.");
	} else if (window.size == 1) {
		verdict_is(finding, FINDING_CLEAR, "Nothing is reordered at all: see inert-queue.");
	} else if (!window.narrow_at) {
		verdict_is(finding, FINDING_CLEAR,
			   "The drive chooses among at least %u of %u commands.", window.size,
			   window.deepest);
	} else if (!is_confirmed(session, &window)) {
		verdict_is(finding, FINDING_INCONCLUSIVE,
			   "The drive seems to choose among %u commands, but a second depth does "
			   "not confirm it.",
			   window.size);
	} else {
		verdict_is(finding, FINDING_FOUND,
			   "The drive chooses among its %u oldest commands, at every depth from %u "
			   "to %u.",
			   window.size, window.narrow_at->setup.depth, window.deepest);
		finding->depth = window.size;
		finding->layer = blame(session);
		TEXT_SET(finding->advice,
			 "It does no harm, but depths much over %u only add waiting.", window.size);
	}
}

const struct probe probe_reorder_window = {
	"reorder-window", NEEDS_QUEUE | NEEDS_PLATTER, false, confirm, NULL, conclude};
