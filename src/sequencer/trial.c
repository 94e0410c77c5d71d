/* Decides whether an attempt stands, and enters it in the result. */
#include <stdlib.h>

#include "sequencer/internal.h"

enum { MOST_ATTEMPTS = 4 };

static unsigned index_of(const struct result *result, const struct setup *setup)
{
	const struct point *point = result_point(result, setup);
	unsigned index = 0;

	while (index < result->point_count && result->points[index] != point)
		index++;
	return index;
}

static unsigned streams_of(const struct setup *setup)
{
	return has_trait(setup, TRAIT_COUNTS_STREAMS) || setup->kind->stream_names[0]
		       ? setup->streams
		       : 1;
}

/* Returns the point's index, or -1. */
static int find_or_add(struct session *session, const struct setup *setup, struct error *error)
{
	struct result *result = session->result;
	unsigned index = index_of(result, setup);

	if (index < result->point_count)
		return (int)index;
	struct accumulator *accumulator = calloc(1, sizeof(*accumulator));
	struct stream *streams = calloc(streams_of(setup), sizeof(*streams));
	struct io_stats *stats = io_stats_new(streams_of(setup), error);
	struct point *point = NULL;

	if (accumulator && streams && stats)
		point = result_add_point(result, setup, error);
	else
		(void)fail_no_memory(error);
	if (!point) {
		free(accumulator);
		free(streams);
		free(stats);
		return -1;
	}
	point->streams = streams;
	point->stream_count = stats->stream_count > 1 ? stats->stream_count : 0;
	accumulator->stats = stats;
	session->accumulators[index] = accumulator;
	return (int)index;
}

uint64_t expected_duration(const struct session *session, const struct setup *setup)
{
	const struct result *result = session->result;
	uint64_t guess =
		usual_length(session, setup, false).time * (has_trait(setup, TRAIT_WRITES) ? 4 : 1);

	for (unsigned i = 0; i < result->point_count; i++) {
		const struct setup *other = &result->points[i]->setup;

		if (!same_series(other, setup) || setup_level(other) > setup_level(setup))
			continue;
		if (setup_level(other) == setup_level(setup))
			return session->accumulators[i]->last_duration;
		guess = MAX(guess, session->accumulators[i]->last_duration * 3 / 2);
	}
	return guess;
}

void account_stray_faults(struct session *session, unsigned depth, const struct trial *trial)
{
	struct setup setup =
		session_level(session, session_setup(session, &workload_reread), depth);
	struct error error;
	int index = find_or_add(session, &setup, &error);

	if (index < 0 || point_add_trial(session->result->points[index], trial, &error))
		session_fail(session, &error);
	else
		point_summarise(session->result->points[index]);
}

static bool has_hazard(const struct trial *trial)
{
	for (int kind = 0; kind < HAZARD_COUNT; kind++)
		if (hazard_events(kind, trial))
			return true;
	return trial->faults.errors > 0;
}

/* A stream has to outlast the drive's cache, or it never meets the faults behind it. */
static bool was_too_short(struct session *session, const struct attempt *attempt)
{
	if (attempt->setup.kind != &workload_write || session->write_time ||
	    attempt->setup.write_cache == CACHE_OFF || attempt->stats->stalls)
		return false;
	session->write_time = MAX(1, MIN(3 * attempt->flush_time, 5 * SECOND));
	return session->write_time > attempt->refill_time * 3 / 2;
}

/* An attempt with a fault always stands: the fault matters more than the timing. */
static bool should_repeat(struct session *session, const struct attempt *attempt, bool paused)
{
	const struct trial *trial = &attempt->trial;

	if (attempt->length.exact || attempt->length.budget || has_hazard(trial) || session->stop)
		return false;
	return paused || trial->faults.foreign > trial->sent / 50 ||
	       (trial->faults.stalls && has_trait(&attempt->setup, TRAIT_TAKES_TURNS)) ||
	       was_too_short(session, attempt);
}

/* Emptying a cache of random writes takes the arm some turns. */
static void watch_flush(struct session *session, const struct attempt *attempt)
{
	if (attempt->setup.kind == &workload_randwrite && session->rotating &&
	    histogram_share_below(&attempt->stats->streams[0].latencies, MILLISECOND) > 0.02)
		session->empty_flushes =
			attempt->flush_time < MILLISECOND ? session->empty_flushes + 1 : 0;
}

static void check_aftermath(struct session *session, const struct attempt *attempt, bool paused)
{
	const struct faults *faults = &attempt->trial.faults;
	struct error error;
	struct audit audit;
	char cause[160];

	if (paused && attempt->length.exact)
		result_note(session->result,
			    "tagdepth was stopped and resumed, which spoils the timing.");
	session->overdue |= attempt->ending == ENDED_OVERDUE;
	if (attempt->ending == ENDED_OVERDUE)
		result_note(session->result,
			    "A command waited 10 s at depth %u, so that trial stopped refilling.",
			    attempt->setup.depth);
	if (attempt->ending == ENDED_BY_ERRORS && !attempt->length.stop_at_error)
		result_note(session->result,
			    "A trial at depth %u stopped because every command failed.",
			    attempt->setup.depth);
	if (session->tags.failed)
		return;
	if (volume_audit(session->volume, &audit, &error) ||
	    volume_mend_depth(session->volume,
			      audit.surplus_failed > attempt->audit_at_start.surplus_failed,
			      &error) ||
	    (faults->errors && volume_check_ncq(session->volume, &error))) {
		session_fail(session, &error);
	} else if (attempt->ending == ENDED_BY_ERRORS && !attempt->length.stop_at_error &&
		   ((attempt->setup.depth == 1 && attempt->setup.kind->operation == OP_WRITE &&
		     has_trait(&attempt->setup, TRAIT_PUBLIC)) ||
		    fails_everywhere(session))) {
		reply_describe(&session->last_failure, cause, sizeof(cause));
		error_set(&error, ERROR_FAILED, "the drive fails every command: %s", cause);
		session_fail(session, &error);
	}
}

/* The caller frees the stats. */
static void attempt_trial(struct session *session, const struct setup *setup,
			  struct trial_length length, bool confirming, struct attempt *attempt)
{
	const atomic_uint *resumes = &session->options.control->resumes;
	struct error error;

	*attempt = (struct attempt){0};
	if (setup->kind != &workload_randread || session->result->device.rpm <= RPM_SOLID_STATE)
		session_know_medium(session);
	for (int attempts = 1; session_running(session); attempts++) {
		unsigned resumes_before = atomic_load(resumes);
		uint64_t stalls = attempt->trial.faults.stalls;

		free(attempt->stats);
		*attempt = (struct attempt){
			.setup = *setup,
			.length = length.time || length.budget
					  ? length
					  : usual_length(session, setup, confirming),
			.trial = {.round = session->round, .confirming = confirming},
			.stats = io_stats_new(streams_of(setup), &error),
		};
		if (!attempt->stats) {
			session_fail(session, &error);
			return;
		}
		run_attempt(session, attempt);
		bool paused = atomic_load(resumes) != resumes_before;

		attempt->trial.faults.stalls += stalls;
		watch_flush(session, attempt);
		check_aftermath(session, attempt, paused);
		if (attempts == MOST_ATTEMPTS || !should_repeat(session, attempt, paused))
			return;
	}
}

static bool is_worth_keeping(const struct attempt *attempt)
{
	if (!attempt->stats || has_hazard(&attempt->trial))
		return attempt->stats != NULL;
	if (attempt->ending == ENDED_CUT_SHORT && !attempt->length.exact && !attempt->length.budget)
		return false;
	return attempt->trial.commands > 0 || attempt->trial.faults.stalls;
}

static void add_to_trial(struct trial *sum, const struct trial *more)
{
	sum->commands += more->commands;
	sum->bytes += more->bytes;
	sum->seconds += more->seconds;
	sum->sent += more->sent;
	faults_add(&sum->faults, &more->faults);
}

static const struct trial *enter(struct session *session, const struct setup *setup,
				 const struct attempt *attempt, bool onto_last, uint64_t duration)
{
	struct error error;
	int index = find_or_add(session, setup, &error);
	struct point *point = index < 0 ? NULL : session->result->points[index];

	if (point && onto_last && point->trial_count) {
		add_to_trial(&point->trials[point->trial_count - 1], &attempt->trial);
	} else if (!point || point_add_trial(point, &attempt->trial, &error)) {
		session_fail(session, &error);
		return NULL;
	}
	struct accumulator *accumulator = session->accumulators[index];

	io_stats_merge(accumulator->stats, attempt->stats);
	accumulator->refill_time += attempt->refill_time;
	accumulator->command_time += attempt->command_time;
	accumulator->cpu_time += attempt->cpu_time;
	accumulator->wall_time += attempt->wall_time;
	accumulator->unflushed |= attempt->unflushed;
	accumulator->last_duration = duration;
	summarise_point(session, point, accumulator);
	if (setup->kind == &workload_randread)
		session->medium_flags |= point->flags & FLAG_CACHED;
	return &point->trials[point->trial_count - 1];
}

static const struct trial *run(struct session *session, const struct setup *setup,
			       struct trial_length length, bool confirming, const struct setup *sum)
{
	uint64_t start = session_elapsed(session);
	const struct trial *trial = NULL;
	struct attempt attempt;

	attempt_trial(session, setup, length, confirming, &attempt);
	if (is_worth_keeping(&attempt))
		trial = enter(session, sum ? sum : setup, &attempt, sum,
			      session_elapsed(session) - start -
				      (attempt.stats ? attempt.stats->stalled_time : 0));
	free(attempt.stats);
	return trial;
}

const struct trial *session_trial(struct session *session, const struct setup *setup,
				  struct trial_length length, bool confirming)
{
	return run(session, setup, length, confirming, NULL);
}

const struct trial *session_episode(struct session *session, const struct setup *setup,
				    struct trial_length length, const struct setup *sum)
{
	return run(session, setup, length, false, sum);
}

double rate_off_the_record(struct session *session, const struct setup *setup)
{
	struct attempt attempt;

	attempt_trial(session, setup, (struct trial_length){0}, false, &attempt);
	/* A fault is never off the record. */
	if (attempt.stats && has_hazard(&attempt.trial))
		enter(session, setup, &attempt, false, 0);
	free(attempt.stats);
	return attempt.trial.seconds > 0 ? (double)attempt.trial.bytes / attempt.trial.seconds : 0;
}
