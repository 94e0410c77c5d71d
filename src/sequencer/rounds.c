/* Shuffled rounds: first to screen every depth, then to settle what is still open. */
#include "core/random.h"
#include "sequencer/internal.h"

/* A question that would move the answer by one step is dropped once the run is this old. */
#define MINOR_PATIENCE (60 * SECOND)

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
	unsigned limit = session->volume->depth_limit;

	session->depth_count = 0;
	for (unsigned i = 0; i < count; i++)
		add_depth(session->depths, &session->depth_count, MIN(depths[i], limit));
	for (unsigned depth = 1; !count && depth / 2 < limit; depth *= 2)
		add_depth(session->depths, &session->depth_count, MIN(depth, limit));
}

unsigned session_top(const struct session *session)
{
	return MIN(session->depths[session->depth_count - 1], session->evidence.safe_level);
}

/* The levels at which a series is screened now: those asked for, up to and with any edge found. */
static unsigned levels_of(const struct session *session, const struct setup *series,
			  unsigned levels[MAX_LEVELS])
{
	const struct evidence *evidence = &session->evidence;
	const struct onset *starving = &evidence->hazards[HAZARD_STARVATION].onset;
	unsigned top = session_top(session), count = 0;

	if (has_trait(series, TRAIT_TAKES_TURNS) && starving->state == ONSET_SHOWN)
		top = MIN(top, starving->good);
	for (unsigned i = 0; i < session->depth_count; i++)
		add_depth(levels, &count,
			  setup_level((struct setup[]){
				  session_level(session, *series, MIN(session->depths[i], top))}));
	if (session->depths[0] == 1)
		add_depth(levels, &count,
			  setup_level((struct setup[]){session_level(session, *series, 0)}));
	if (evidence->good_level && evidence->good_level < top)
		add_depth(levels, &count, evidence->good_level);
	return count;
}

static unsigned rounds_of(const struct session *session, const struct setup *setup)
{
	/* Beyond this, a disk takes many seconds to fill and drain its queue. */
	enum { DEEP = 128 };

	/* Readers that alternate fall into step with the platter, in a way that differs from one
	 * trial to the next. So one trial would understate the error. */
	if (setup->kind == &workload_readers && setup->depth <= setup->streams)
		return 3;
	if (has_trait(setup, TRAIT_TAKES_TURNS))
		return *session->result->suite ? 3 : 1;
	/* A large cache makes each trial long, and a third round would leave no time to confirm. */
	if (setup->kind == &workload_write && session->write_time > 2 * SECOND &&
	    !*session->result->suite)
		return 2;
	return setup->kind == &workload_randread && setup->depth <= DEEP ? 4 : 3;
}

/* Trials that confirmed something are no substitute: they lack partners in their rounds. */
static unsigned trials_of(const struct session *session, const struct setup *setup)
{
	const struct point *point = result_point(session->result, setup);
	unsigned screened = 0;

	for (unsigned i = 0; point && i < point->trial_count; i++)
		screened += !point->trials[i].confirming;
	return screened;
}

static uint64_t time_to_screen(const struct session *session, const struct setup *series,
			       unsigned count)
{
	unsigned levels[MAX_LEVELS];
	uint64_t time = 0;

	for (const struct setup *each = series; each < series + count; each++)
		for (unsigned i = levels_of(session, each, levels); i--;) {
			struct setup setup = setup_at(*each, levels[i]);

			time += surplus(rounds_of(session, &setup), trials_of(session, &setup)) *
				expected_duration(session, &setup);
		}
	return time;
}

static bool fits(struct session *session, const struct setup *setup, uint64_t until)
{
	bool fits = session_running(session) &&
		    session_elapsed(session) + expected_duration(session, setup) <= until;

	session->cut_short |= !fits;
	return fits;
}

static unsigned deepest_level(const struct session *session, const struct setup *series)
{
	unsigned levels[MAX_LEVELS], count = levels_of(session, series, levels);

	return count ? levels[count - 1] : 0;
}

/* Rare errors can wait for the whole picture. Anything that fills a trial is dealt with at once,
 * so that no deeper queue is thrown at it. */
static void react(struct session *session, const struct trial *trial)
{
	/* A slow workload would take minutes to pin down a rare error; a quick one follows it. */
	enum { MANY = 5, FEW_COMMANDS = 1000 };
	uint64_t soft_deadline = session->soft_deadline;

	for (int kind = 0; trial && kind < HAZARD_COUNT; kind++) {
		uint64_t many = kind == HAZARD_ERRORS && trial->sent < FEW_COMMANDS
					? MAX(MANY, trial->sent / 50)
					: MANY;

		if (hazard_events(kind, trial) >= many) {
			/* The rest of the screening needs some of the time. */
			session->soft_deadline -= soft_deadline / 5;
			session_pursue(session, TOPIC_CEILING + kind, TOPIC_CEILING + kind);
			session->soft_deadline = soft_deadline;
			return;
		}
	}
}

/* Returns whether it measured anything. A series' first round climbs from the bottom. */
static bool screen_once(struct session *session, const struct setup *series, bool first,
			uint64_t until)
{
	unsigned levels[MAX_LEVELS], order[MAX_LEVELS], count = levels_of(session, series, levels);
	unsigned round = ++session->rounds;
	bool measured = false;

	random_order(&session->state.random, order, count);
	for (unsigned i = 0; i < count; i++) {
		unsigned level = levels[first ? i : order[i]];
		struct setup setup = setup_at(*series, level);

		/* The deepest level falls if a fault turns up during the round. */
		if (trials_of(session, &setup) >= rounds_of(session, &setup) ||
		    level > deepest_level(session, series) || !fits(session, &setup, until))
			continue;
		session->round = round;
		const struct trial *trial =
			session_trial(session, &setup, (struct trial_length){0}, false);

		measured |= trial != NULL;
		react(session, trial);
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
			if (session->estimates_itself)
				session->expected =
					MIN(session->deadline,
					    session_elapsed(session) + session->expected_later +
						    time_to_screen(session, series, count));
			measured |= screen_once(session, &series[i], pass == 0,
						MIN(until, session->deadline));
		}
	}
	weigh(session->result, &session->evidence);
}

bool session_confirm(struct session *session, const struct wishes *wishes)
{
	unsigned order[MAX_WISHES];

	for (unsigned round = 0; round < wishes->rounds; round++) {
		uint64_t duration = 0;
		bool measured = false;

		for (unsigned i = 0; i < wishes->count; i++)
			duration += expected_duration(session, &wishes->setups[i]);
		if (session_elapsed(session) + duration > session->soft_deadline)
			return false;
		session->expected = MAX(
			session->expected,
			MIN(session->soft_deadline,
			    session_elapsed(session) + (wishes->rounds - round + 1) * duration));
		session->round = ++session->rounds;
		random_order(&session->state.random, order, wishes->count);
		for (unsigned i = 0; i < wishes->count; i++)
			measured |= session_trial(session, &wishes->setups[order[i]],
						  (struct trial_length){0}, true) != NULL;
		if (!measured)
			return false;
	}
	return session_running(session);
}

void session_pursue(struct session *session, enum topic first, enum topic last)
{
	bool given_up[TOPIC_COUNT] = {false};

	for (;;) {
		enum topic topic = first;

		weigh(session->result, &session->evidence);
		for (; topic <= last; topic++) {
			const struct wishes *wishes = &session->evidence.wishes[topic];

			if (wishes->count && !given_up[topic] &&
			    (!wishes->minor || session_elapsed(session) < MINOR_PATIENCE ||
			     session->options.time_limit))
				break;
		}
		if (topic > last || !session_running(session))
			return;
		struct wishes wishes = session->evidence.wishes[topic];

		given_up[topic] = !session_confirm(session, &wishes);
	}
}
