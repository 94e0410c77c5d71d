/* Runs candidates, and decides when one has had enough tries to be called unable to repeat a fault.
 */
#include <math.h>

#include "load/search/shrinker.h"

/* One that is as good as the best is passed over 1 time in 75. Time-outs are too dear to measure
 * their rate, so their candidates are given longer. */
enum { TIME_OUTS_DUE = 20, LONGEST_VERIFIED = 2048 };

uint64_t shrinking_time(const struct shrinker *shrinker)
{
	return volume_now(shrinker->volume) - shrinker->session->recovery.time_lost;
}

uint64_t time_left(const struct shrinker *shrinker)
{
	return surplus(shrinker->until, shrinking_time(shrinker));
}

bool may_try(struct shrinker *shrinker)
{
	return session_running(shrinker->session) && time_left(shrinker) &&
	       may_provoke(shrinker->session);
}

/* A run goes on until its fault, as the file will. But wrong data shows only in a read-back, so
 * there the runs start short, and grow. */
static uint64_t passes_of_run(const struct shrinker *shrinker, const struct candidate *candidate,
			      double commands, double since_fault)
{
	if (verifies_each_pass(&candidate->body, shrinker->fault))
		return 1;
	if (shrinker->fault == FAULT_WRONG_DATA)
		commands =
			fmin(commands,
			     fmax(fmin(since_fault, LONGEST_VERIFIED),
				  idle_time_in(&candidate->body) ? 1 : 4 * candidate->depth + 4));
	return (uint64_t)fmin(ceil(commands / (double)commands_in(&candidate->body)), MOST_REPEATS);
}

/*
 * What the last candidate wrote, or its idle gap, may be what makes the next one fail, which on a
 * fresh drive would not. So plain commands come between them. Those may meet the fault too, and are
 * given up if that takes resets.
 */
static void lead_in(struct shrinker *shrinker, const struct candidate *candidate)
{
	enum { READS = 3, READS_AFTER_PAUSE = 48, MOST_RUNS = 12, MOST_RESETS = 2 };
	struct step steps[] = {plain_step(OP_WRITE, shrinker->volume),
			       plain_step(OP_READ, shrinker->volume)};
	bool writes = shrinker->volume->members[0]->guard.may_write;
	uint64_t left = shrinker->after_pause ? READS_AFTER_PAUSE : READS;

	shrinker->after_pause = idle_time_in(&candidate->body);
	for (unsigned run = 0;
	     left && run < MOST_RUNS && shrinker->lead_in_resets < MOST_RESETS && may_try(shrinker);
	     run++) {
		steps[1].number = left;
		struct played played = play_unrecorded(
			shrinker->session,
			&(struct sequence){.steps = steps + !writes, .count = 1 + writes}, 1, 0);

		left = surplus(left + writes, played.sent);
		writes = false;
		if (!is_recovery(played.fault))
			continue;
		shrinker->lead_in_resets++;
		session_recover(shrinker->session, true);
	}
}

struct tally provoke(struct shrinker *shrinker, const struct candidate *candidate,
		     struct tally most)
{
	struct session *session = shrinker->session;
	struct tally tally = {0};
	double since_fault = 0;
	struct error unfit;

	if (most.faults > 0)
		lead_in(shrinker, candidate);

	while (tally.faults < most.faults && tally.commands < most.commands &&
	       tally.seconds < most.seconds && may_try(shrinker)) {
		struct sequence run =
			repeated(candidate,
				 passes_of_run(shrinker, candidate, most.commands - tally.commands,
					       since_fault),
				 shrinker->fault);
		uint64_t start = shrinking_time(shrinker);
		struct played played = {0};

		if (!sequence_check(&run, shrinker->volume, &unfit))
			played = play_unrecorded(
				session, &run, candidate->depth,
				1 + from_seconds(
					    fmin(most.seconds - tally.seconds,
						 to_seconds(surplus(shrinker->until, start)))));
		sequence_free(&run);
		if (played.fault == shrinker->fault && shrinker->reproducer)
			shrinker->sighting = describe_fault(shrinker->reproducer, session->history,
							    shrinker->volume);
		if (is_recovery(played.fault))
			session_recover(session, true);
		shrinker->after_pause |= played.fault == FAULT_STALL || is_recovery(played.fault);
		tally.commands += (double)played.sent;
		tally.seconds += to_seconds(surplus(shrinking_time(shrinker), start));
		tally.faults += played.fault == shrinker->fault;
		since_fault = played.fault ? 0 : since_fault + (double)played.sent;
		if (!played.sent || (played.fault > FAULT_STALL && played.fault != shrinker->fault))
			break;
	}
	return tally;
}

/* One fault may be luck, and one stall may be the drive's own. */
static double faults_to_accept(const struct shrinker *shrinker)
{
	return is_recovery(shrinker->fault) ? 1 : 2;
}

void add_tally(struct tally *sum, double weight, struct tally more)
{
	*sum = (struct tally){weight * sum->commands + more.commands,
			      weight * sum->seconds + more.seconds,
			      weight * sum->faults + more.faults};
}

/* Each fault has to come within the limits. */
static bool try_within(struct shrinker *shrinker, const struct candidate *candidate,
		       double commands, double seconds)
{
	struct tally tally = {0};

	while (tally.faults < faults_to_accept(shrinker)) {
		struct tally more =
			provoke(shrinker, candidate, (struct tally){commands, seconds, 1});

		if (more.faults < 1)
			return false;
		add_tally(&tally, 1, more);
	}
	sequence_free(&shrinker->best.body);
	shrinker->best = (struct candidate){sequence_copy(&candidate->body), candidate->depth};
	shrinker->own = tally;
	add_tally(&shrinker->recent, 0.6, tally);
	return true;
}

/* A simpler candidate that keeps the cause has it no less often, by the command or by the second.
 */
bool try_candidate(struct shrinker *shrinker, struct candidate candidate)
{
	const struct tally *recent = &shrinker->recent;
	double due = is_recovery(shrinker->fault) ? TIME_OUTS_DUE : FAULTS_DUE;
	bool accepted =
		candidate.body.count &&
		try_within(shrinker, &candidate, fmax(128, due * recent->commands / recent->faults),
			   fmax(0.5, due * recent->seconds / recent->faults));

	sequence_free(&candidate.body);
	return accepted;
}

void measure_best(struct shrinker *shrinker, double faults, uint64_t time)
{
	struct tally tally =
		provoke(shrinker, &shrinker->best,
			(struct tally){TIME_OUTS_DUE * faults *
					       fmax(128, shrinker->recent.commands /
								 shrinker->recent.faults),
				       to_seconds(time), faults});

	add_tally(&shrinker->own, 1, tally);
	add_tally(&shrinker->recent, 1, tally);
}

/* The rate is not known yet, so every window gets a little load, and then twice as much, and so on.
 * The shorter ones start earlier, and those with an idle gap get more time. */
bool find_start(struct shrinker *shrinker, const struct load_history *history)
{
	enum { ROUNDS = 12, WINDOWS_A_ROUND = 5, IDLE_WEIGHT = 12 };
	struct candidate windows[MOST_WINDOWS];
	unsigned count = windows_of(history, shrinker->volume, windows);
	bool found = false;

	for (unsigned round = 0; round < ROUNDS && !found; round++) {
		for (unsigned i = 0; i < MIN(count, WINDOWS_A_ROUND * (round + 1)) && !found; i++) {
			double commands = 64 << round, seconds = 0.25 * (1 << round);

			/* Even one pass of a long window may be more than its share. */
			if ((double)commands_in(&windows[i].body) <= 2 * commands)
				found = try_within(shrinker, &windows[i], commands,
						   seconds * (idle_time_in(&windows[i].body)
								      ? IDLE_WEIGHT
								      : 1));
		}
	}
	for (unsigned i = 0; i < count; i++)
		sequence_free(&windows[i].body);
	return found;
}
