/* Measures how many disks an adapter lets stream at once, and checks afterwards that they did not
 * slow each other. */
#include "load/sequencer/sweep.h"
#include "load/sequencer/turns.h"

/* Disks that keep this share of their speed together are not held back by the adapter. */
static const double unslowed = 0.95;

/* Depth 1 provokes no fault of queuing, and is the first to suffer from a busy bus. */
static double stream_rate(struct session *session)
{
	struct setup setup = session_setup(session, &workload_read, 1);

	return unrecorded_rate(session, &setup,
			       (struct trial_length){.time = 300 * MILLISECOND, .exact = true});
}

/* Whether a drive is one of the `count` fastest. If those can stream together, any others can. */
static bool is_among_fastest(const struct adapter *adapter, unsigned drive, unsigned count)
{
	double own = adapter->rates[drive].alone;
	unsigned faster = 0;

	for (unsigned i = 0; i < adapter->drives; i++)
		faster += adapter->rates[i].alone > own ||
			  (adapter->rates[i].alone == own && i < drive);
	return own > 0 && faster < count;
}

/* Returns `count` if so many disks streamed unslowed, and otherwise the next number to try. */
static unsigned try_together(struct session *session, unsigned count)
{
	struct adapter *adapter = session->sharing.adapter;
	unsigned index = session->sharing.index;
	double alone = 0, together = 0;

	if (is_among_fastest(adapter, index, count))
		adapter->rates[index].together = stream_rate(session);
	wait_for_siblings(session);
	for (unsigned i = 0; i < adapter->drives; i++) {
		if (!is_among_fastest(adapter, i, count))
			continue;
		alone += adapter->rates[i].alone;
		together += adapter->rates[i].together;
	}
	wait_for_siblings(session);
	return together >= unslowed * alone ? count : (unsigned)(count * together / alone);
}

void session_calibrate_adapter(struct session *session)
{
	struct sharing *sharing = &session->sharing;
	struct adapter *adapter = sharing->adapter;
	unsigned count = 0;

	if (!adapter)
		return;
	atomic_store(&session->options.progress->activity, "sharing the adapter");
	wait_for_siblings(session);
	if (is_paced_by_platter(session)) {
		session_take_adapter(session);
		adapter->rates[sharing->index].alone = stream_rate(session);
		session_release_adapter(session);
	}
	wait_for_siblings(session);
	for (unsigned i = 0; i < adapter->drives; i++)
		count += adapter->rates[i].alone > 0;
	for (unsigned tried = 0; count > 1 && count != tried;) {
		tried = count;
		count = try_together(session, tried);
	}
	sharing->streams_beside_others = count > 1 && adapter->rates[sharing->index].alone > 0;
	start_taking_turns(session, MAX(1, count));
}

/* Writes take seconds to reach their steady state, so reads of the same speed are preferred. */
static double demand_of(const struct point *point)
{
	return point->bytes_per_second * (has_trait(&point->setup, TRAIT_WRITES) ? 0.8 : 1);
}

static const struct point *busiest_point(const struct measurement *run)
{
	const struct point *busiest = NULL;

	for (unsigned i = 0; i < run->point_count; i++) {
		const struct point *point = run->points[i];

		if (has_trait(&point->setup, TRAIT_PUBLIC) && !point->faults.errors &&
		    !point->faults.wrong && !point->faults.overtakes && !point->flags &&
		    (!busiest || demand_of(point) > demand_of(busiest)))
			busiest = point;
	}
	return busiest;
}

static double rate_alone(struct session *session, const struct setup *setup)
{
	double rates[3];

	session_take_adapter(session);
	if (session->stop == STOP_OUT_OF_TIME)
		session->stop = STOP_NONE;
	session->time.deadline = NEVER;
	for (size_t i = 0; i < COUNT_OF(rates); i++)
		rates[i] = unrecorded_rate(session, setup, (struct trial_length){0});
	session_release_adapter(session);
	return median(rates, COUNT_OF(rates));
}

void check_siblings(struct session *session)
{
	const struct sharing *sharing = &session->sharing;
	struct measurement *run = session->run;
	const struct point *busiest = busiest_point(run);

	if (!sharing->adapter || (sharing->takes_turns && !sharing->streams_beside_others))
		return;
	if (!sharing->takes_turns)
		wait_for_siblings(session);
	if (!busiest)
		return;
	double alone = rate_alone(session, &busiest->setup), together = busiest->bytes_per_second;

	if (alone < together * (SIBLING_RATIO + point_margin(busiest)))
		return;
	add_note(run,
		 "Alone, %s at depth %u is %.0f%% faster than beside the adapter's other drives.",
		 setup_title(&busiest->setup).text, busiest->setup.depth,
		 100 * (alone / together - 1));
	for (unsigned i = 0; i < run->point_count; i++)
		if (run->points[i]->bytes_per_second > 0.6 * together)
			run->points[i]->flags |= FLAG_SIBLING_BOUND;
}
