#include <stdlib.h>

#include "core/text.h"
#include "sequencer/internal.h"

struct session *session_new(struct volume *volume, struct result *result,
			    const struct session_options *options, struct error *error)
{
	struct session *session = calloc(1, sizeof(*session));

	if (!session) {
		(void)fail_no_memory(error);
		return NULL;
	}
	session->volume = volume;
	session->result = result;
	session->options = *options;
	session->probe = "queued-errors";
	session->start = volume_now(volume);
	session->deadline = session->soft_deadline =
		options->time_limit ? options->time_limit : NEVER;
	session->duration_scale = 1;
	session->proven_depth = 1;
	session->state = (struct workload_state){.volume = volume,
						 .random = result->conditions.seed,
						 .may_write = result->conditions.writes,
						 .verify = result->conditions.verify};
	tags_init(&session->tags, volume, options->observer);
	session_set_depths(session, NULL, 0);
	weigh(result, &session->evidence);
	session->untimed_stats = io_stats_new(1, error);
	if (session->untimed_stats && !verify_log_init(&session->state.log, volume, error))
		return session;
	session_free(session);
	return NULL;
}

void session_free(struct session *session)
{
	if (!session)
		return;
	for (unsigned i = 0; i < MAX_POINTS; i++) {
		if (session->accumulators[i])
			free(session->accumulators[i]->stats);
		free(session->accumulators[i]);
	}
	verify_log_free(&session->state.log);
	free(session->untimed_stats);
	free(session);
}

uint64_t session_elapsed(const struct session *session)
{
	return volume_now(session->volume) - session->start;
}

void session_fail(struct session *session, const struct error *error)
{
	if (session->stop != STOP_FAILED)
		session->error = *error;
	session->stop = STOP_FAILED;
}

void session_look_up(struct session *session)
{
	if (session->tags.failed)
		session_fail(session, &session->tags.error);
	else if (session->stop < STOP_SIGNAL && atomic_load(&session->options.control->stop_signal))
		session->stop = STOP_SIGNAL;
	atomic_store(&session->options.progress->fraction,
		     ratio_of(surplus(session->tags.now, session->start), session->expected));
}

bool session_running(struct session *session)
{
	session_look_up(session);
	return !session->stop;
}

bool session_has_time(struct session *session)
{
	return session_running(session) && session_elapsed(session) < session->soft_deadline;
}

bool session_may_stall(const struct session *session)
{
	return session->result->conditions.allow_stalls || !volume_in_use(session->volume);
}

unsigned session_fit(const struct session *session, unsigned bytes)
{
	const struct volume *volume = session->volume;
	uint64_t most = MIN(volume->max_transfer / volume->block_size, volume->end - volume->first);

	return MIN(MAX(1, bytes / volume->block_size), most) * volume->block_size;
}

struct setup session_setup(const struct session *session, const struct workload_kind *kind)
{
	struct setup setup = {kind, session_fit(session, kind->size), .streams = kind->streams};

	return session_level(session, setup, 1);
}

struct setup session_level(const struct session *session, struct setup setup, unsigned level)
{
	const struct volume *volume = session->volume;

	if (!volume_queues(volume))
		return setup_at(setup, 0);
	/* Without NCQ, libata refuses FUA. */
	if (!level && (!volume_has_baseline(volume) || setup.fua))
		level = 1;
	return setup_at(setup, MIN(level, volume->depth_limit));
}

static unsigned last_clean_depth(const struct result *result, const struct setup *failing,
				 unsigned below)
{
	unsigned own = 0, any = 0;

	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];
		unsigned *deepest = same_series(&point->setup, failing) ? &own : &any;

		if (point->iops > 0 && !point->faults.errors && point->setup.depth < below)
			*deepest = MAX(*deepest, point->setup.depth);
	}
	return own ? own : any;
}

static void describe_repeat(const struct session *session, unsigned depth, char *text, size_t size)
{
	const struct result *result = session->result;
	const struct setup *setup = &session->current;

	if (has_trait(setup, TRAIT_PUBLIC))
		text_add(text, size, "tagdepth run DEVICE --workload %s --depth %u --size %u%s",
			 setup->kind->name, depth, setup->size, setup->fua ? " --fua" : "");
	else if (setup->kind == &workload_soak)
		text_add(text, size, "tagdepth soak DEVICE");
	else
		text_add(text, size, "tagdepth hunt DEVICE --probe %s", session->probe);
	text_add(text, size, " --seed %ju%s%s", (uintmax_t)result->conditions.seed,
		 result->conditions.ata_commands ? " --commands ata" : "",
		 has_trait(setup, TRAIT_WRITES) && result->conditions.writes
			 ? " --destroy-data SERIAL"
			 : "");
}

/* Resets can hit other disks, so this is never provoked again to confirm it. */
static void report_reset(struct session *session)
{
	struct result *result = session->result;
	struct finding *finding = &result->findings[result->finding_count++];
	unsigned depth = session->tags.depth;
	bool bad_media = session->tags.fatal == OUTCOME_MEDIUM_ERROR;

	*finding = (struct finding){
		.verdict = FINDING_INCONCLUSIVE,
		.depth = bad_media ? 0 : last_clean_depth(result, &session->current, depth),
		.reset_depth = outcome_is_reset(session->tags.fatal) ? depth : 0,
		.not_queuing = depth == 1 || bad_media,
	};
	bool by_depth = has_trait(&session->current, TRAIT_BY_DEPTH);

	TEXT_SET(finding->probe, "%s", by_depth ? "queued-errors" : session->probe);
	TEXT_SET(finding->summary, "Unconfirmed: at depth %u in %s, %s.", depth,
		 setup_title(&session->current).text, session->error.message);
	if (finding->depth)
		TEXT_ADD(finding->summary, " The last clean depth was %u.", finding->depth);
	else if (depth == 1)
		TEXT_ADD(finding->summary, " At depth 1, that is not caused by queuing.");
	TEXT_SET(finding->advice, "It was not provoked again. To repeat it: ");
	describe_repeat(session, depth, finding->advice, sizeof(finding->advice));
}

static struct phrase counted(uint64_t count, const char *noun)
{
	struct phrase phrase;

	TEXT_SET(phrase.text, "%ju %s%s", (uintmax_t)count, noun, count == 1 ? "" : "s");
	return phrase;
}

static void note_faults(struct session *session)
{
	struct result *result = session->result;
	struct faults all = {0};
	char cause[160];

	for (unsigned i = 0; i < result->point_count; i++)
		faults_add(&all, &result->points[i]->faults);
	reply_describe(&session->last_failure, cause, sizeof(cause));
	if (all.media_errors)
		result_note(result,
			    "Bad media: %s failed%s (%s). That is not caused by queuing, and no "
			    "depth helps.",
			    counted(all.media_errors, "read").text,
			    volume_in_use(session->volume)
				    ? ""
				    : ", and when tried again at depth 1 failed there too",
			    cause);
	if (all.errors > all.media_errors)
		result_note(result, "%s failed; the last with: %s.",
			    counted(all.errors - all.media_errors, "command").text, cause);
	if (all.recovered)
		result_note(result, "%s succeeded with a recovered error.",
			    counted(all.recovered, "command").text);
	if (all.stalls)
		result_note(result, "The whole drive stood still %s, for up to %s.",
			    counted(all.stalls, "time").text,
			    duration_text(to_seconds(session->longest_stall)).text);
	if (all.foreign)
		result_note(result, "Other users sent %s during the trials.",
			    counted(all.foreign, "command").text);
}

/* Seekers are few, and writes to one address wait for each other. */
static void note_unfilled_queues(struct result *result)
{
	struct series series;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		const struct point *deepest = series.points[series.count - 1];

		if (has_trait(&series.setup, TRAIT_PUBLIC) && deepest->iops > 0 &&
		    deepest->achieved_depth < 0.75 * deepest->setup.depth)
			result_note(result,
				    "At depth %u, %s kept only %.1f commands in flight; the "
				    "workload or "
				    "the range allows no more.",
				    deepest->setup.depth, setup_title(&series.setup).text,
				    deepest->achieved_depth);
	}
}

void session_finish(struct session *session)
{
	struct result *result = session->result;

	session_look_up(session);
	result->complete = session->stop < STOP_SIGNAL;
	result->seconds = to_seconds(session_elapsed(session));
	if (session->stop == STOP_FAILED)
		TEXT_SET(result->ended, "%s", session->error.message);
	else if (session->stop == STOP_SIGNAL)
		TEXT_SET(result->ended, "interrupted");
	/* On a disk in use, any failed command ends the load. */
	if (session->tags.failed && session->tags.fatal <= OUTCOME_RESET && session->current.kind) {
		report_reset(session);
		for (unsigned i = 0; i < session->volume->count; i++)
			session->volume->members[i]->unresponsive = true;
	}
	for (unsigned i = 0; i < result->point_count; i++)
		summarise_point(session, result->points[i], session->accumulators[i]);
	note_faults(session);
	note_unfilled_queues(result);
}
