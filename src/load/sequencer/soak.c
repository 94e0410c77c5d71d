/* The load of `soak`: episodes of mixed commands, each drawn from the seed and its number alone. */
#include "core/random.h"
#include "load/sequencer/internal.h"
#include "load/sequencer/sweep.h"

static struct setup draw_episode(struct session *session, const struct plan *plan)
{
	uint64_t *random = &session->engine.state.random;
	/* Another user's writes would look like wrong data. */
	bool compares = !random_below(random, 5) && !session->run->conditions.in_use;
	struct setup setup =
		session_setup(session, compares ? &workload_reread : &workload_soak, 1);
	const struct asked_values *sizes = &plan->asked[ATTRIBUTE_SIZE];
	unsigned size = sizes->count ? sizes->values[random_below(random, sizes->count)]
				     : 4096U << random_below(random, 9);

	if (!compares) {
		setup.size = session_fit(session, size);
		note_if_cut(session, size);
	}
	setup.fua = plan_asks(plan, ATTRIBUTE_FUA) && !compares;
	return session_level(
		session, setup,
		session->schedule.depths[random_below(random, session->schedule.depth_count)]);
}

bool run_soak(struct session *session, const struct plan *plan, uint64_t time)
{
	enum { FEWEST_COMMANDS = 128, MOST_COMMANDS = 1024 };
	struct batches batches = {0};
	struct trial so_far = {0};

	session_set_depths(session, plan->depths, plan->depth_count);
	session->time.deadline = session->time.expected = time;
	session->engine.state.queries = device_unqueued_commands(session->volume->members[0]);
	atomic_store(&session->options.progress->activity, "soaking");
	struct setup sum = session_setup(session, &workload_soak, MAX_DEPTH);

	session_sample_medium(session);
	for (unsigned episode = 0; session_running(session); episode++) {
		session->engine.state.random =
			scramble(session->run->conditions.seed) + scramble(episode);
		struct setup setup = draw_episode(session, plan);
		struct trial_length length = {
			.budget = FEWEST_COMMANDS + random_below(&session->engine.state.random,
								 MOST_COMMANDS - FEWEST_COMMANDS)};

		/* The first episodes go through the depths in ascending order. */
		if (episode < session->schedule.depth_count)
			setup = session_level(session, setup, session->schedule.depths[episode]);
		const struct trial *trial = run_trial(session, &setup, length, false, &sum);
		if (!trial)
			continue;
		session->run->sent_by_depth[setup.depth - 1] += trial->sent - so_far.sent;
		session->run->soaked_depth_count =
			MAX(session->run->soaked_depth_count, setup.depth);
		batches_add(&batches, (struct batch){(double)(trial->commands - so_far.commands),
						     trial->seconds - so_far.seconds});
		find_point(session->run, &sum)->trials[0].margin = batches_margin(batches);
		so_far = *trial;
		if (fault_events(CHECK_ERRORS, trial))
			session->run->failure.cause = CAUSE_FAILED_COMMAND;
		else if (session->engine.overdue)
			session->run->failure.cause = CAUSE_LONG_WAIT;
		if (trial->faults.errors || trial->faults.wrong || session->engine.overdue)
			return true;
	}
	return session->engine.tags.failed;
}
