/* Shuffled rounds: first to screen every depth, then to settle what is still open. */
#include "core/random.h"
#include "load/sequencer/internal.h"

static void add_depth(unsigned *depths, unsigned *count, unsigned depth)
{
	unsigned at = *count;

	for (unsigned i = 0; i < *count; i++)
		if (depths[i] == depth)
			return;
	for (; at && depths[at - 1] > depth; at--)
		depths[at] = depths[at - 1];
	depths[at] = depth;
	++*count;
}

void session_set_depths(struct session *session, const unsigned *depths, unsigned count)
{
	struct schedule *schedule = &session->schedule;
	unsigned limit = session->volume->depth_limit;

	schedule->depth_count = 0;
	schedule->depths_given = count;
	for (unsigned i = 0; i < count; i++)
		add_depth(schedule->depths, &schedule->depth_count, MIN(depths[i], limit));
	for (unsigned depth = 1; !count && depth / 2 < limit; depth *= 2)
		add_depth(schedule->depths, &schedule->depth_count, MIN(depth, limit));
}

/* The levels at which a series is screened now: those asked for that are safe, and any cap. */
static unsigned levels_of(const struct session *session, const struct setup *series,
			  unsigned levels[MAX_LEVELS])
{
	const struct schedule *schedule = &session->schedule;
	const struct evidence *evidence = &session->evidence;
	const struct onset *starving = &evidence->faults[CHECK_STARVATION].onset;
	unsigned top = session_top(session), count = 0;

	/* The page cache fills the queue, and would provoke a fault that is known by now. */
	if (!chooses_depth(series) &&
	    (failed_in_block_layer(session->run) ||
	     evidence->faults[CHECK_ERRORS].onset.state == ONSET_SHOWN ||
	     evidence->faults[CHECK_WRONG_DATA].onset.state == ONSET_SHOWN))
		return 0;
	if (has_trait(series, TRAIT_TAKES_TURNS) && starving->state == ONSET_SHOWN)
		top = MIN(top, starving->good);
	/* Queuing off is measured beside depth 1. */
	for (unsigned i = schedule->depths[0] > 1; i <= schedule->depth_count; i++) {
		struct setup setup =
			session_level(session, *series, i ? MIN(schedule->depths[i - 1], top) : 0);

		add_depth(levels, &count, setup_level(&setup));
	}
	if (evidence->good_level && evidence->good_level < top && chooses_depth(series))
		add_depth(levels, &count, evidence->good_level);
	return count;
}

/* Confirming trials do not count: the other depths were not measured in their rounds. */
static unsigned rounds_left(const struct session *session, const struct setup *setup)
{
	const struct point *point = find_point(session->run, setup);
	unsigned screened = 0;

	for (unsigned i = 0; point && i < point->trial_count; i++)
		screened += !point->trials[i].confirming;
	return surplus(screening_rounds(session, setup), screened);
}

static void update_estimate(struct session *session, const struct setup *series, unsigned count)
{
	uint64_t time = session->time.expected_after_screening;
	unsigned levels[MAX_LEVELS];

	if (time == NEVER)
		return;
	for (const struct setup *each = series; each < series + count; each++)
		for (unsigned i = levels_of(session, each, levels); i--;) {
			struct setup setup = setup_at(*each, levels[i]);

			time += rounds_left(session, &setup) * expected_duration(session, &setup);
		}
	session->time.expected = MIN(session->time.deadline, session_elapsed(session) + time);
}

/* A fault that fills a trial is settled at once, so that no deeper queue is sent into it. A rare
 * one waits until screening has shown the workload in which it is quickest to find. */
static void settle_frequent_fault(struct session *session, const struct trial *trial)
{
	enum { MANY = 5 };
	/* Settling adds trials, which moves the earlier ones in memory. */
	struct trial copy = *trial;

	for (enum check check = 0; check < COUNTED_CHECKS; check++)
		if (fault_events(check, &copy) >= MANY)
			session_settle(session, check, check);
}

/* Returns whether it measured anything. A series' first round is in ascending order. */
static bool screen_once(struct session *session, const struct setup *series, bool first,
			uint64_t until)
{
	unsigned levels[MAX_LEVELS], order[MAX_LEVELS], count = levels_of(session, series, levels);
	unsigned round = ++session->schedule.round, now[MAX_LEVELS] = {0};
	bool measured = false;

	random_order(&session->engine.state.random, order, count);
	for (unsigned i = 0; i < count; i++) {
		struct setup setup = setup_at(*series, levels[first ? i : order[i]]);

		/* The deepest level falls if a fault turns up during the round. */
		if (!rounds_left(session, &setup) ||
		    setup_level(&setup) > now[surplus(levels_of(session, series, now), 1)])
			continue;
		if (!session_running(session) ||
		    session_elapsed(session) + expected_duration(session, &setup) > until) {
			session->time.cut_short = true;
			continue;
		}
		unsigned latest = session->schedule.round;

		session->schedule.round = round;
		const struct trial *trial =
			run_trial(session, &setup, screening_length(session, &setup), false, NULL);

		session->schedule.round = latest;
		measured |= trial != NULL;
		if (trial)
			settle_frequent_fault(session, trial);
	}
	return measured;
}

void session_screen(struct session *session, const struct setup *series, unsigned count,
		    uint64_t until)
{
	bool measured = true;

	for (unsigned pass = 0; measured; pass++) {
		measured = false;
		for (unsigned i = 0; i < count; i++) {
			update_estimate(session, series, count);
			measured |= screen_once(session, &series[i], pass == 0,
						MIN(until, session->time.deadline));
		}
	}
	analyse_trials(session->run, &session->evidence);
}

bool session_confirm(struct session *session, const struct trial_requests *requests)
{
	struct time_budget *time = &session->time;
	unsigned order[MAX_REQUESTS];

	for (unsigned left = requests->rounds; left; left--) {
		uint64_t now = session_elapsed(session), duration = 0;
		bool measured = false;

		for (unsigned i = 0; i < requests->count; i++)
			duration += expected_duration(session, &requests->setups[i]);
		if (now + duration > time->soft_deadline)
			return false;
		time->expected =
			MAX(time->expected, MIN(time->soft_deadline, now + (left + 1) * duration));
		session->schedule.round++;
		random_order(&session->engine.state.random, order, requests->count);
		for (unsigned i = 0; i < requests->count; i++)
			measured |= run_trial(session, &requests->setups[order[i]],
					      (struct trial_length){0}, true, NULL) != NULL;
		if (!measured)
			return false;
	}
	return session_running(session);
}

void session_settle(struct session *session, enum check first, enum check last)
{
	bool given_up[CHECK_COUNT] = {false};

	for (;;) {
		enum check check = first;

		analyse_trials(session->run, &session->evidence);
		while (check <= last &&
		       (!session->evidence.requests[check].count || given_up[check]))
			check++;
		if (check > last || !session_running(session))
			return;
		given_up[check] = !session_confirm(session, &session->evidence.requests[check]);
	}
}
