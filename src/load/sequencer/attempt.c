/* One trial's load: warm-up, measurement, drain, and for writes the flush and the read-back. */
#include <math.h>

#include "judge/analysis/bystander.h"
#include "load/sequencer/aborts.h"
#include "load/sequencer/internal.h"

#define LONGEST_WARMING (1600 * MILLISECOND)
#define LONGEST_CACHE_FILL (8 * SECOND)
#define READ_AHEAD_RAMP (300 * MILLISECOND)
#define SLICE (10 * MILLISECOND)
#define SHORTEST_TRIAL (100 * MILLISECOND)

enum {
	FEWEST_COMMANDS = 16,
	GOOD_SAMPLE = 128,
	SSD_WRITE_COMMANDS = 8192,
	MOST_ERRORS_IN_A_ROW = 64
};

struct trial_length usual_length(const struct session *session, const struct setup *setup,
				 bool confirming)
{
	bool random = has_trait(setup, TRAIT_RANDOM);
	struct trial_length length = {.time = (random ? 600 : 200) * MILLISECOND, .enough = 4000};

	if (has_trait(setup, TRAIT_TAKES_TURNS)) {
		length = (struct trial_length){.time = 600 * MILLISECOND};
	} else if (has_trait(setup, TRAIT_WRITES) && !session->run->rotating &&
		   !has_trait(setup, TRAIT_WRITE_STREAM)) {
		/* An SSD regains some SLC cache in each pause, so a trial that writes less looks
		 * faster. Every depth therefore sends the same number of commands. */
		length = (struct trial_length){.time = (confirming ? 2 : 1) * SECOND};
		length.most = session_scale(session, (confirming ? 2 : 1) * SSD_WRITE_COMMANDS);
	} else if (has_trait(setup, TRAIT_WRITES)) {
		length.time = (random ? 400 : 600) * MILLISECOND;
		/* A cache takes random writes far faster than they can be read back. */
		if (random)
			length.enough = 800;
	} else if (confirming) {
		length.time *= 2;
	}
	/* Read-ahead delivers megabytes at a time, so a short trial would count whole windows. */
	if (!chooses_depth(setup))
		length = (struct trial_length){.time = 1500 * MILLISECOND};
	length.time = session_scale(session, length.time);
	return length;
}

static bool is_starved(const struct session *session, const struct attempt *attempt)
{
	const struct tags *tags = &session->engine.tags;
	struct oldest_command oldest = tags_oldest(tags);
	/* Time in a stall, past or current, does not count as starvation. */
	uint64_t stalled =
		attempt->totals.stats->stalled_time + surplus(tags->now, tags->last_progress);

	return oldest.overtakes && surplus(oldest.age, stalled) >= STARVED_WAIT;
}

/* Why the load must stop, whatever has been measured. */
static enum ending forced_ending(struct session *session, struct attempt *attempt)
{
	const struct tags *tags = &session->engine.tags;

	if (tags->now - attempt->last_foreign_check >= SECOND) {
		check_foreign_io(session, attempt);
		stop_at_hidden_errors(session, attempt);
	}
	hasten_read_back(session, attempt);
	if (is_starved(session, attempt))
		attempt->trial.faults.overtakes = tags_oldest(tags).overtakes;
	if (!session_running(session))
		return ENDED_CUT_SHORT;
	if (tags_oldest(tags).age >= OVERDUE_WAIT)
		return ENDED_OVERDUE;
	if (attempt->totals.stats->errors_in_a_row >= MOST_ERRORS_IN_A_ROW ||
	    (attempt->length.budget && attempt->totals.stats->errors))
		return ENDED_BY_ERRORS;
	if (tags->now - session->time.start < session->time.deadline)
		return ENDED_NOT;
	session->stop = STOP_OUT_OF_TIME;
	return ENDED_CUT_SHORT;
}

/* Where streams take turns at the drive, only whole cycles give their true shares and waits. */
static uint64_t whole_cycles(const struct session *session, const struct attempt *attempt)
{
	struct oldest_command oldest = tags_oldest(&session->engine.tags);
	uint64_t turn =
		MAX(attempt->totals.stats->longest_passed_over, oldest.overtakes ? oldest.age : 0);
	uint64_t cycle = turn * attempt->setup.streams;

	return cycle ? MIN(roundup(attempt->length.time, cycle), OVERDUE_WAIT)
		     : attempt->length.time;
}

static bool has_enough(const struct session *session, const struct attempt *attempt, uint64_t time)
{
	const struct trial_length *length = &attempt->length;
	const struct setup *setup = &attempt->setup;
	uint64_t commands = attempt->totals.stats->commands + attempt->totals.stats->errors;
	bool seeks = has_trait(setup, TRAIT_RANDOM) && !session->engine.workload.source.writes;
	/* Random reads need two queue-fulls, or one where that is GOOD_SAMPLE commands or more. */
	unsigned fewest =
		seeks ? MAX(setup->depth, MIN(2 * setup->depth, GOOD_SAMPLE)) : setup->depth;

	if (length->budget || length->exact)
		return !length->budget && time >= length->time;
	if (attempt->trial.faults.overtakes ||
	    (length->most && attempt->totals.stats->finished >= length->most))
		return true;
	if (commands < MAX(FEWEST_COMMANDS, fewest))
		return false;
	if (has_trait(setup, TRAIT_TAKES_TURNS) && session_may_stall(session))
		return time >= whole_cycles(session, attempt);
	return time >= length->time + attempt->watch.extension ||
	       (length->enough && commands >= length->enough &&
		(time >= SHORTEST_TRIAL || session->run->rotating));
}

static void run_until(struct session *session, struct attempt *attempt, uint64_t commands,
		      uint64_t time)
{
	struct tags *tags = &session->engine.tags;

	while (tags->in_flight && attempt->totals.stats->finished < commands && tags->now < time &&
	       !attempt->ending) {
		tags_run(tags, tags->now + SLICE, commands);
		attempt->ending = forced_ending(session, attempt);
	}
}

/* The first commands wait less than later ones, and are easier to schedule. A deep queue takes
 * longer still to collect distant commands, and to reach the drive's age limit. */
static void warm_up(struct session *session, struct attempt *attempt)
{
	bool random = has_trait(&attempt->setup, TRAIT_RANDOM);
	uint64_t depth = session->engine.tags.depth, start = session->engine.tags.now;

	run_until(session, attempt, 1 + depth * (random ? 2 : 1), NEVER);
	/* Read-ahead starts small, and doubles. Each step waits for a marked reader. */
	if (!chooses_depth(&attempt->setup))
		run_until(session, attempt, UINT64_MAX,
			  start + (is_marked(&attempt->setup) ? LONGEST_WARMING : READ_AHEAD_RAMP));
	if (random && depth >= DEEP_QUEUE)
		run_until(session, attempt, 5 * depth, start + LONGEST_WARMING);
}

static void measure(struct session *session, struct attempt *attempt)
{
	struct tags *tags = &session->engine.tags;
	const struct io_stats *stats = attempt->totals.stats;
	uint64_t start = tags->now, command_time = tags_command_time(tags);
	struct drive_load load = volume_drive_load(session->volume);

	tags->phase = PHASE_MEASURING;
	while (tags_are_busy(tags) && !attempt->ending) {
		uint64_t slice_start = tags->now, commands = stats->commands;

		tags_run(tags, tags->now + SLICE,
			 attempt->length.most ? attempt->length.most : UINT64_MAX);
		struct batch slice = {(double)(stats->commands - commands),
				      to_seconds(tags->now - slice_start)};

		if (slice_is_undisturbed(session, attempt, slice))
			batches_add(&attempt->batches, slice);
		attempt->ending = forced_ending(session, attempt);
		if (!attempt->ending &&
		    has_enough(session, attempt,
			       from_seconds(attempt->trial.seconds) + tags->now - start))
			attempt->ending = ENDED_AS_PLANNED;
	}
	attempt->totals.refill_time += tags->now - start;
	attempt->totals.command_time += tags_command_time(tags) - command_time;
	add_drive_load(session, &attempt->totals.drive_load, &load);
}

static unsigned tags_for(const struct setup *setup)
{
	unsigned most = setup->kind->most_in_flight;

	return most ? MIN(most, setup->depth) : setup->depth;
}

/* Reads are timed in their steady state. */
static void run_steady(struct session *session, struct attempt *attempt)
{
	struct tags *tags = &session->engine.tags;

	warm_up(session, attempt);
	measure(session, attempt);
	attempt->trial.seconds = to_seconds(attempt->totals.refill_time);
	tags->phase = PHASE_DRAINING;
	tags_drain(tags);
}

static void drain_and_flush(struct session *session, struct attempt *attempt)
{
	struct tags *tags = &session->engine.tags;

	tags_drain(tags);
	uint64_t drained = tags->now;

	if (session->engine.workload.flushes && !session->engine.is_trying)
		attempt->totals.unflushed |= !flush_cache(session, &attempt->trial.faults);
	attempt->flush_time = tags->now - drained;
}

/* Other writes are timed from the first command until the cache is empty again. */
static void run_whole(struct session *session, struct attempt *attempt)
{
	uint64_t start = session->engine.tags.now;

	measure(session, attempt);
	struct drive_load load = volume_drive_load(session->volume);

	drain_and_flush(session, attempt);
	/* Buffered writes reach the drive only now. */
	if (!chooses_depth(&attempt->setup))
		add_drive_load(session, &attempt->totals.drive_load, &load);
	attempt->trial.seconds += to_seconds(session->engine.tags.now - start);
}

/* How long the medium took for the timed writes. The host sees a higher rate while the cache fills,
 * so the rate of the whole trial, flush included, is the limit. It sees a lower rate while the
 * cache empties, so whatever the cache lacks of its highest level is counted as written. */
static double destage_seconds(struct session *session, const struct attempt *attempt,
			      double whole_rate)
{
	double commands = (double)attempt->totals.stats->commands;
	double seconds = to_seconds(attempt->totals.refill_time), size = attempt->setup.size;
	double *highest = &session->drive.highest_cache_level;

	if (commands <= 0 || seconds <= 0)
		return seconds;
	double level =
		size * fmin(whole_rate, commands / seconds) * to_seconds(attempt->flush_time);

	if (!attempt->cache_not_full)
		*highest = fmax(*highest, level);
	return commands / fmin(whole_rate, (commands + fmax(0, *highest - level) / size) / seconds);
}

/* A stream of writes is timed once the cache is full, and has written out what it took while it
 * was filling: that arrived in a shallow queue. The flush shows how much the cache held. */
static void run_cached_stream(struct session *session, struct attempt *attempt)
{
	struct tags *tags = &session->engine.tags;
	const struct io_stats *stats = attempt->totals.stats;
	uint64_t start = tags->now, size = attempt->setup.size;
	uint64_t *cache = &session->drive.cache_bytes;
	uint64_t most =
		verify_log_room(&session->engine.state.log, session->engine.workload.blocks) / 2;
	uint64_t wanted = CACHE_FILLS * *cache / size + tags->depth;

	run_until(session, attempt, MIN(wanted, most), start + LONGEST_CACHE_FILL);
	uint64_t warm_up = stats->finished;

	measure(session, attempt);
	tags->phase = PHASE_DRAINING;
	drain_and_flush(session, attempt);
	double whole_rate = (double)stats->finished / to_seconds(tags->now - start);
	double cached = whole_rate * to_seconds(attempt->flush_time);

	attempt->cache_not_full =
		warm_up >= wanted && (double)warm_up < 0.75 * CACHE_FILLS * cached;
	attempt->trial.seconds = destage_seconds(session, attempt, whole_rate);
	attempt->ending = attempt->ending ? attempt->ending : ENDED_AS_PLANNED;
	*cache = MAX(*cache, (uint64_t)cached * size);
}

/* Newer kernels retry the commands that a SAS adapter aborted, which looks like TASK SET FULL. */
static void count_retries(struct session *session, struct attempt *attempt, uint64_t retries,
			  uint64_t failed)
{
	uint64_t aborted = aborted_by_others(session, attempt->setup.depth, failed, retries);

	attempt->trial.faults.aborted += aborted;
	attempt->trial.faults.retries += retries - aborted;
}

/* One stretch of load. A long trial needs several, because the verify log fills up. */
static void run_stretch(struct session *session, struct attempt *attempt)
{
	struct workload *workload = &session->engine.workload;
	struct kernel_counts before = {0}, after = {0};
	struct error error;

	if (volume_reserve(session->volume, tags_for(&attempt->setup),
			   MAX(attempt->setup.size, ATA_PAGE), &error) ||
	    volume_read_counts(session->volume, &before, &error)) {
		session_fail(session, &error);
		attempt->ending = ENDED_CUT_SHORT;
		return;
	}
	uint64_t start = volume_now(session->volume), finished = attempt->totals.stats->finished;
	uint64_t drive_bytes = volume_drive_load(session->volume).bytes;
	uint64_t errors = attempt->totals.stats->errors;

	attempt->stretch_start = start;
	tags_start(&session->engine.tags, attempt->setup.kind->name, &workload->source,
		   tags_for(&attempt->setup), attempt->totals.stats);
	/* A wait for the page cache does not show that the drive stopped. */
	if (attempt->setup.via == VIA_BUFFERED)
		session->engine.tags.stall_threshold = NEVER;
	if (has_trait(&attempt->setup, TRAIT_WRITE_STREAM) && !attempt->length.exact &&
	    chooses_depth(&attempt->setup))
		run_cached_stream(session, attempt);
	else if (workload->source.sending || attempt->length.budget)
		run_whole(session, attempt);
	else
		run_steady(session, attempt);
	attempt->totals.drive_bytes += volume_drive_load(session->volume).bytes - drive_bytes;
	/* A bystander's reads are smaller, and one disk of several sees only its part. */
	if (!has_bystander(&attempt->setup) && measures_one_drive(session->run))
		attempt->totals.bytes +=
			(attempt->totals.stats->finished - finished) * attempt->setup.size;
	if (!volume_read_counts(session->volume, &after, &error)) {
		attempt->totals.cpu_time += after.cpu_time - before.cpu_time;
		attempt->totals.wall_time += session->engine.tags.now - start;
		count_retries(session, attempt,
			      (uint64_t)MAX(0, after.extra_failed - before.extra_failed),
			      attempt->totals.stats->errors - errors);
	}
	check_foreign_io(session, attempt);
	if (!session_running(session) && !attempt->ending)
		attempt->ending = ENDED_CUT_SHORT;
	if (!attempt->ending && !verify_log_is_full(&session->engine.state.log))
		attempt->ending = ENDED_AS_PLANNED;
}

/* Settings come first, because a buffered reader takes its read-ahead when it opens the disk. */
static void prepare_stretch(struct session *session, struct attempt *attempt)
{
	struct error error;

	volume_deselect(session->volume);
	if (!volume_apply(session->volume, &attempt->setup, &error) &&
	    !select_load_path(session, &attempt->setup, &error))
		return;
	session_fail(session, &error);
	attempt->ending = ENDED_CUT_SHORT;
}

void run_attempt(struct session *session, struct attempt *attempt)
{
	struct trial *trial = &attempt->trial;
	const struct io_stats *stats = attempt->totals.stats;
	struct error error;

	if (volume_read_counts(session->volume, &attempt->counts_at_start, &error)) {
		session_fail(session, &error);
		attempt->ending = ENDED_CUT_SHORT;
		return;
	}
	session->engine.setup = attempt->setup;
	attempt->last_foreign_check = volume_now(session->volume);
	prepare_stretch(session, attempt);
	workload_start(&session->engine.workload, &session->engine.state, &attempt->setup,
		       attempt->length.budget ? attempt->length.budget : UINT64_MAX);
	while (!attempt->ending) {
		run_stretch(session, attempt);
		if (attempt->ending)
			workload_stop(&session->engine.workload);
		select_checking_path(session, &attempt->setup);
		read_back(session, attempt);
		if (attempt->ending)
			break;
		if (session_running(session)) {
			prepare_stretch(session, attempt);
		} else {
			attempt->ending = ENDED_CUT_SHORT;
			workload_stop(&session->engine.workload);
		}
	}

	trial->commands = stats->commands;
	trial->bytes = io_stats_blocks(stats) * session->volume->block_size;
	trial->sent = stats->finished;
	/* Rounded as the result file has them, so that a second analysis gives the same answer. */
	trial->seconds = round(trial->seconds * 1e9) / 1e9;
	trial->margin = round(batches_margin(attempt->batches) * 1e6) / 1e6;
	trial->faults.recovered = stats->recovered;
	trial->faults.stalls = stats->stalls;
	trial->unqueued = stats->unqueued;
	count_hidden_errors(session, attempt);
	count_errors(session, stats, &trial->faults);
	volume_deselect(session->volume);
}
