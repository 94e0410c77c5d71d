/* One trial's load: warm-up, measurement, drain, and for writes the flush and the read-back. */
#include <math.h>

#include "sequencer/internal.h"

/* A wait this long that has not levelled off is starvation. Age limits lie at 1 to 4 s. */
#define STARVED (7 * SECOND)
#define LONGEST_WARMING (1600 * MILLISECOND)
#define SLICE (10 * MILLISECOND)
#define SHORTEST_TRIAL (100 * MILLISECOND)

enum { FEWEST_COMMANDS = 16, GOOD_SAMPLE = 128, HOPELESS_ERRORS = 64 };

struct trial_length usual_length(const struct session *session, const struct setup *setup,
				 bool confirming)
{
	bool random = has_trait(setup, TRAIT_RANDOM);
	struct trial_length length = {.time = random ? 700 * MILLISECOND : 200 * MILLISECOND,
				      .enough = 4000};

	if (has_trait(setup, TRAIT_TAKES_TURNS)) {
		length = (struct trial_length){.time = SECOND};
	} else if (has_trait(setup, TRAIT_WRITES)) {
		length.time = (random ? 400 : 600) * MILLISECOND;
		/* A cache takes random writes far faster than they can be read back. */
		if (random && session->rotating)
			length.enough = 800;
		if (setup->kind == &workload_write && session->write_time > length.time)
			length = (struct trial_length){.time = session->write_time};
	} else if (random && confirming) {
		length.time *= 2;
	}
	length.time = (uint64_t)((double)length.time * session->duration_scale);
	return length;
}

static bool is_starved(const struct session *session, const struct attempt *attempt)
{
	const struct tags *tags = &session->tags;
	struct oldest_command oldest = tags_oldest(tags);
	/* Nobody is served in a stall, and one that is under way has not been counted yet. */
	uint64_t stalled = attempt->stats->stalled_time + surplus(tags->now, tags->last_progress);

	return oldest.overtakes && surplus(oldest.age, stalled) >= STARVED;
}

/* Why the load must stop, whatever has been measured. */
static enum ending forced_ending(struct session *session, struct attempt *attempt)
{
	const struct tags *tags = &session->tags;

	if (tags->now - attempt->last_audit >= SECOND)
		check_foreign_io(session, attempt);
	if (is_starved(session, attempt))
		attempt->trial.faults.overtakes = tags_oldest(tags).overtakes;
	if (!session_running(session))
		return ENDED_CUT_SHORT;
	if (tags_oldest(tags).age >= OVERDUE)
		return ENDED_OVERDUE;
	if (attempt->stats->errors_in_a_row >= HOPELESS_ERRORS ||
	    (attempt->length.stop_at_error && attempt->stats->errors))
		return ENDED_BY_ERRORS;
	if (tags->now - session->start < session->deadline)
		return ENDED_NOT;
	session->stop = STOP_OUT_OF_TIME;
	return ENDED_CUT_SHORT;
}

/* Where parties take turns at the drive, only whole cycles give their true shares and waits. */
static uint64_t whole_cycles(const struct session *session, const struct attempt *attempt)
{
	struct oldest_command oldest = tags_oldest(&session->tags);
	uint64_t turn = MAX(attempt->stats->longest_passed_over, oldest.overtakes ? oldest.age : 0);
	uint64_t cycle = turn * attempt->setup.streams;

	return cycle ? MIN(roundup(attempt->length.time, cycle), OVERDUE) : attempt->length.time;
}

static bool has_enough(const struct session *session, const struct attempt *attempt, uint64_t time)
{
	const struct trial_length *length = &attempt->length;
	const struct setup *setup = &attempt->setup;
	uint64_t commands = attempt->stats->commands + attempt->stats->errors;
	bool seeks = has_trait(setup, TRAIT_RANDOM) && !session->workload.source.writes;
	/* Two queue-fulls, unless one is a good sample already. */
	unsigned fewest =
		seeks ? MAX(setup->depth, MIN(2 * setup->depth, GOOD_SAMPLE)) : setup->depth;

	if (length->budget || length->exact)
		return !length->budget && time >= length->time;
	if (attempt->trial.faults.overtakes)
		return true;
	if (commands < MAX(FEWEST_COMMANDS, fewest))
		return false;
	if (has_trait(setup, TRAIT_TAKES_TURNS) && session_may_stall(session))
		return time >= whole_cycles(session, attempt);
	return time >= length->time || (length->enough && commands >= length->enough &&
					(time >= SHORTEST_TRIAL || session->rotating));
}

static void run_until(struct session *session, struct attempt *attempt, uint64_t commands,
		      uint64_t time)
{
	struct tags *tags = &session->tags;

	while (tags->in_flight && attempt->stats->finished < commands && tags->now < time &&
	       !attempt->ending) {
		tags_run(tags, tags->now + SLICE, commands);
		attempt->ending = forced_ending(session, attempt);
	}
}

/* The first queue-full waits less than later ones, and offers a scheduler easier choices. A deep
 * queue takes longer still to collect awkward commands, and to run into an age limit. */
static void warm_up(struct session *session, struct attempt *attempt)
{
	enum { DEEP = 64 };
	bool random = has_trait(&attempt->setup, TRAIT_RANDOM);
	uint64_t depth = session->tags.depth, start = session->tags.now;

	run_until(session, attempt, 1 + depth * (random ? 2 : 1), NEVER);
	if (random && depth >= DEEP)
		run_until(session, attempt, 5 * depth, start + LONGEST_WARMING);
}

static void measure(struct session *session, struct attempt *attempt)
{
	struct tags *tags = &session->tags;
	const struct io_stats *stats = attempt->stats;
	uint64_t start = tags->now, command_time = tags_command_time(tags);

	tags->phase = PHASE_MEASURING;
	while (tags->in_flight && !attempt->ending) {
		uint64_t slice_start = tags->now, commands = stats->commands;

		tags_run(tags, tags->now + SLICE, UINT64_MAX);
		batches_add(&attempt->batches, (struct batch){(double)(stats->commands - commands),
							      to_seconds(tags->now - slice_start)});
		attempt->ending = forced_ending(session, attempt);
		if (!attempt->ending &&
		    has_enough(session, attempt,
			       from_seconds(attempt->trial.seconds) + tags->now - start))
			attempt->ending = ENDED_AS_PLANNED;
	}
	attempt->refill_time += tags->now - start;
	attempt->command_time += tags_command_time(tags) - command_time;
}

static unsigned tags_for(const struct setup *setup)
{
	unsigned most = setup->kind->most_in_flight;

	return most ? MIN(most, setup->depth) : setup->depth;
}

/* Reads are timed in their steady state. */
static void run_steady(struct session *session, struct attempt *attempt)
{
	struct tags *tags = &session->tags;

	warm_up(session, attempt);
	measure(session, attempt);
	attempt->trial.seconds = to_seconds(attempt->refill_time);
	tags->phase = PHASE_DRAINING;
	tags_drain(tags);
}

/* Writes are timed whole, from the first command until the cache is empty again. */
static void run_whole(struct session *session, struct attempt *attempt)
{
	struct tags *tags = &session->tags;
	uint64_t start = tags->now;

	measure(session, attempt);
	tags_drain(tags);
	uint64_t drained = tags->now;

	if (session->workload.source.writes)
		attempt->unflushed |= !flush_cache(session, &attempt->trial.faults);
	attempt->flush_time = tags->now - drained;
	attempt->trial.seconds += to_seconds(tags->now - start);
}

/* One stretch of load. A long trial needs several, because the verify log fills up. */
static void run_stretch(struct session *session, struct attempt *attempt)
{
	struct workload *workload = &session->workload;
	struct audit before = {0}, after = {0};
	struct error error;

	if (volume_apply(session->volume, &attempt->setup, &error) ||
	    volume_reserve(session->volume, tags_for(&attempt->setup),
			   MAX(attempt->setup.size, ATA_PAGE), &error) ||
	    volume_audit(session->volume, &before, &error)) {
		session_fail(session, &error);
		attempt->ending = ENDED_CUT_SHORT;
		return;
	}
	uint64_t start = volume_now(session->volume);

	tags_start(&session->tags, attempt->setup.kind->name, &workload->source,
		   tags_for(&attempt->setup), attempt->stats);
	(workload->source.sending || attempt->length.budget ? run_whole : run_steady)(session,
										      attempt);
	if (!volume_audit(session->volume, &after, &error)) {
		attempt->cpu_time += after.cpu_time - before.cpu_time;
		attempt->wall_time += session->tags.now - start;
		attempt->trial.faults.retries +=
			MAX(0, after.surplus_failed - before.surplus_failed);
	}
	check_foreign_io(session, attempt);
	if (!session_running(session) && !attempt->ending)
		attempt->ending = ENDED_CUT_SHORT;
	if (!attempt->ending && !verify_log_is_full(&session->state.log))
		attempt->ending = ENDED_AS_PLANNED;
	read_back(session, attempt);
}

void run_attempt(struct session *session, struct attempt *attempt)
{
	struct trial *trial = &attempt->trial;
	const struct io_stats *stats = attempt->stats;
	struct error error;

	if (volume_audit(session->volume, &attempt->audit_at_start, &error)) {
		session_fail(session, &error);
		attempt->ending = ENDED_CUT_SHORT;
		return;
	}
	session->current = attempt->setup;
	attempt->last_audit = volume_now(session->volume);
	workload_start(&session->workload, &session->state, &attempt->setup,
		       attempt->length.budget ? attempt->length.budget : UINT64_MAX);
	while (!attempt->ending)
		run_stretch(session, attempt);
	workload_stop(&session->workload);

	trial->commands = stats->commands;
	trial->bytes = io_stats_blocks(stats) * session->volume->block_size;
	trial->sent = stats->finished;
	/* Rounded as the result file has them, so that a second analysis gives the same answer. */
	trial->seconds = round(trial->seconds * 1e9) / 1e9;
	trial->margin = round(batches_margin(attempt->batches) * 1e6) / 1e6;
	trial->faults.recovered = stats->recovered;
	trial->faults.stalls = stats->stalls;
	trial->faults.foreign = attempt->foreign;
	if (stats->stalls)
		session->longest_stall = MAX(session->longest_stall, stats->longest_gap);
	count_errors(session, stats, &trial->faults);
}
