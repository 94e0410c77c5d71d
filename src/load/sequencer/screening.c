/* How many trials screen each point, and how long they are. */
#include "judge/analysis/bystander.h"
#include "load/sequencer/internal.h"

/*
 * Whether trials that cannot change the verdict are left out. They are kept if the user asked for
 * their figures, or if the drive has stalled: stalls are judged by their number, and one of them
 * would spoil a lone trial.
 */
static bool saves_time(const struct session *session)
{
	const struct measurement *run = session->run;

	return !session->schedule.depths_given && !session->schedule.compares_paths &&
	       !*run->suite && run->conditions.max_latency_us <= 0 && !total_faults(run).stalls;
}

/* A deep queue on a disk takes longer to fill and drain than to time, so it is filled only once.
 * The analysis asks for rounds there if they can change the answer. */
static bool is_screened_once(const struct session *session, const struct setup *setup)
{
	struct series series;

	if (!is_deep_read(setup) || !saves_time(session))
		return false;
	series_like(session->run, setup, &series);
	const struct point *shallower = series_up_to(&series, DEEP_QUEUE - 1);

	return shallower && setup->depth * shallower->trials->seconds >
				    LONG_QUEUE_SECONDS * (double)shallower->trials->commands;
}

/* Once readers take long turns, the depth changes little: the deepest will do. To save time it goes
 * first, and the depths between it and 1 follow only if its turns are short. */
static bool skips_readers(const struct session *session, const struct setup *setup, bool slow)
{
	enum { LAST_SHALLOW = 4 };
	struct setup deepest = setup_at(*setup, session_top(session));

	if (!has_trait(setup, TRAIT_EQUAL_READERS) || setup->depth == 1 ||
	    setup->depth >= deepest.depth || session->schedule.depths_given)
		return false;
	if (!saves_time(session))
		return slow && setup->depth > LAST_SHALLOW;
	const struct point *point = find_point(session->run, &deepest);

	return !point || has_long_wait(point);
}

unsigned screening_rounds(const struct session *session, const struct setup *setup)
{
	bool slow = expected_duration(session, setup) > 3 * SECOND;

	if (*session->run->suite)
		return FEWEST_ROUNDS;
	if (skips_readers(session, setup, slow))
		return 0;
	/* Readers that alternate fall into step with the platter, in a way that differs from one
	 * trial to the next. So there one trial would understate the error. */
	if (has_trait(setup, TRAIT_TAKES_TURNS))
		return has_trait(setup, TRAIT_EQUAL_READERS) && setup->depth <= setup->streams
			       ? FEWEST_ROUNDS
			       : 1;
	if (is_screened_once(session, setup))
		return 1;
	/* A large cache makes each trial long, and a third round would leave no time to confirm. */
	return has_trait(setup, TRAIT_WRITE_STREAM) && slow ? 2 : FEWEST_ROUNDS;
}

struct trial_length screening_length(const struct session *session, const struct setup *setup)
{
	/* A lone trial is as long as one that confirms. */
	return is_screened_once(session, setup) ? usual_length(session, setup, true)
						: (struct trial_length){0};
}
