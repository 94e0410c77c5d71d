/* The portrait of a drive's scheduler, which several probes also go by. */
#include <math.h>

#include "probe/probe.h"

struct window find_window(const struct session *session)
{
	struct window window = {0};
	struct series series;

	series_of(session->result, &workload_randread, &series);
	series_keep_evidence(&series, session->evidence.safe_level + 1);
	for (unsigned i = 0; i < series.count; i++) {
		struct ordering ordering = read_order(&series.points[i]->order);

		window.tied = ordering.tied;
		if (!order_is_readable(&ordering))
			continue;
		window.size = MAX(window.size, ordering.window);
		window.deepest = series.points[i]->setup.depth;
	}
	for (unsigned i = 0; i < series.count && !window.narrow_at; i++) {
		struct ordering ordering = read_order(&series.points[i]->order);

		/* An age limit also cuts off high ranks, but piles the rest up at 0. */
		if (series.points[i]->setup.depth >= MAX(4, 2 * window.size) &&
		    order_is_readable(&ordering) && ordering.window == window.size &&
		    fabs(ordering.window_by_mean - window.size) <= 0.35 * window.size)
			window.narrow_at = series.points[i];
	}
	return window;
}

static struct setup rotation_setup(const struct session *session)
{
	struct setup setup = session_setup(session, &workload_one_block_read);

	setup.fua = session->volume->members[0]->fua_reads;
	return setup;
}

void measure_rotation(struct session *session)
{
	struct setup setup = rotation_setup(session);

	/* The block may be a bad one. */
	for (int tries = 0; tries < 3 && !measured(session, &setup); tries++)
		session_trial(session, &setup,
			      (struct trial_length){.time = SECOND / 2, .enough = 200}, false);
}

double measured_rotation(const struct session *session)
{
	const struct point *point = measured(session, (struct setup[]){rotation_setup(session)});

	if (!point)
		return 0;
	/* The mean is the more exact, unless some reads missed their turn. */
	double typical = point->latency.p50 / 1e6, mean = 1 / point->iops;

	return typical < 0.002 || typical > 0.03 ? 0
	       : fabs(mean / typical - 1) < 0.04 ? mean
						 : typical;
}

/* A flood that is shallow, or of small commands, may be broken by the host before the drive steps
 * in. So this goes by the deepest flood of the largest commands. */
double age_limit(const struct session *session)
{
	struct series series;
	double limit = 0;

	if (session->evidence.hazards[HAZARD_STARVATION].all_events)
		return 0;
	for (unsigned cursor = 0; next_series(session->result, &cursor, &series);) {
		const struct point *deepest = series_up_to(&series, session_top(session));

		if (series.setup.kind == &workload_bystander && deepest && is_held_back(deepest) &&
		    (limit <= 0 || !deepest->faults.stalls))
			limit = bystander_wait(deepest);
	}
	return limit;
}

/* The host is given as long a queue as the drive, up to what a SATA drive takes. */
static struct setup sorted_setup(const struct session *session)
{
	struct setup setup = session_setup(session, &workload_sorted);
	struct series series;

	series_of(session->result, &workload_randread, &series);
	series_keep_evidence(&series, SORTED_QUEUE + 1);
	if (series.count && series.points[series.count - 1]->setup.depth > 1)
		setup.streams = series.points[series.count - 1]->setup.depth;
	return setup;
}

void measure_portrait(struct session *session)
{
	struct setup sorted = sorted_setup(session),
		     plain = session_setup(session, &workload_randread);

	if (!session->rotating)
		return;
	measure_rotation(session);
	confirm_pair(session, &sorted, &plain, 3);
}

void draw_portrait(const struct session *session, struct portrait *portrait)
{
	struct window window = find_window(session);
	struct series sorted, plain;

	*portrait = (struct portrait){.taken = session->rotating,
				      .age_limit_ms = 1e3 * age_limit(session)};
	if (!portrait->taken)
		return;
	portrait->window = window.size;
	portrait->window_is_lower_bound = !window.narrow_at;
	portrait->rotation_ms = 1e3 * measured_rotation(session);
	series_of(session->result, &workload_randread, &plain);
	series_keep_evidence(&plain, MAX_LEVELS);
	if (!plain.count || !series_of(session->result, &workload_sorted, &sorted))
		return;
	const struct point *one = series_up_to(&plain, 1),
			   *queued = series_at(&plain, sorted.setup.streams);

	if (!one || typical_rate(one) <= 0)
		return;
	portrait->sorted_depth = sorted.setup.streams;
	portrait->sorted_gain = typical_rate(sorted.points[0]) / typical_rate(one);
	portrait->queued_gain = queued ? typical_rate(queued) / typical_rate(one) : 0;
}
