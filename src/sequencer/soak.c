/* A long mixed load in episodes. Each follows from the seed and its number alone. */
#include "core/random.h"
#include "core/text.h"
#include "sequencer/internal.h"
#include "sequencer/sweep.h"

static struct setup draw_episode(struct session *session, const struct plan *plan)
{
	uint64_t *random = &session->state.random;
	/* Another user's writes would look like wrong data. */
	bool compares = !random_below(random, 5) && !volume_in_use(session->volume);
	struct setup setup = session_setup(session, compares ? &workload_reread : &workload_soak);
	unsigned size = plan->size_count ? plan->sizes[random_below(random, plan->size_count)]
					 : 4096U << random_below(random, 9);

	if (!compares)
		setup.size = session_fit(session, size);
	setup.fua = plan->fua && !compares;
	return session_level(session, setup,
			     session->depths[random_below(random, session->depth_count)]);
}

static void report_fault(struct session *session, const struct setup *setup,
			 const struct faults *faults)
{
	struct result *result = session->result;
	struct finding *finding = &result->findings[result->finding_count++];

	*finding = (struct finding){.not_queuing = setup->depth == 1 ||
						   (faults->media_errors && !faults->wrong)};
	TEXT_SET(finding->probe, "%s", faults->wrong ? "wrong-data" : "queued-errors");
	if (faults->wrong) {
		finding->verdict = FINDING_FOUND;
		finding->fix = setup->depth > 1 ? FIX_NO_QUEUING : FIX_NONE;
	} else {
		finding->verdict = faults->media_errors ? FINDING_CLEAR : FINDING_INCONCLUSIVE;
	}
	TEXT_SET(finding->summary, "After %s, at depth %u with commands of up to %s, %s.",
		 duration_text(to_seconds(session_elapsed(session))).text, setup->depth,
		 size_text(setup->size).text,
		 faults->wrong		? "data came back wrong"
		 : faults->media_errors ? "a read met bad media, which is not caused by queuing"
		 : faults->errors	? "a command failed"
					: "a command waited 10 s");
	if (!faults->media_errors || faults->wrong)
		TEXT_SET(finding->advice, "'tagdepth hunt' tells whether queuing is the cause.");
}

bool run_soak(struct session *session, const struct plan *plan, uint64_t time)
{
	enum { FEWEST_COMMANDS = 128, MOST_COMMANDS = 1024 };
	struct batches batches = {0};
	struct trial so_far = {0};

	session_set_depths(session, plan->depths, plan->depth_count);
	session->deadline = session->expected = time;
	session->state.queries = device_unqueued_commands(session->volume->members[0]);
	atomic_store(&session->options.progress->activity, "soaking");
	struct setup sum = session_level(session, session_setup(session, &workload_soak),
					 session_top(session));

	session_know_medium(session);
	for (unsigned episode = 0; session_running(session); episode++) {
		session->state.random =
			scramble(session->result->conditions.seed) + scramble(episode);
		struct setup setup = draw_episode(session, plan);
		struct trial_length length = {
			.budget = FEWEST_COMMANDS + random_below(&session->state.random,
								 MOST_COMMANDS - FEWEST_COMMANDS),
			.stop_at_error = true};

		/* The first episodes climb from the bottom. */
		if (episode < session->depth_count)
			setup = session_level(session, setup, session->depths[episode]);
		const struct trial *trial = session_episode(session, &setup, length, &sum);

		if (!trial)
			continue;
		batches_add(&batches, (struct batch){(double)(trial->commands - so_far.commands),
						     trial->seconds - so_far.seconds});
		result_point(session->result, &sum)->trials[0].margin = batches_margin(batches);
		so_far = *trial;
		if (!session->tags.failed &&
		    (trial->faults.errors || trial->faults.wrong || session->overdue)) {
			report_fault(session, &setup, &trial->faults);
			return true;
		}
	}
	return session->tags.failed;
}
