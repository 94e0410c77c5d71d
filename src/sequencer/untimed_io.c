/* Commands outside the timed part. They go through the tag manager too, and so into a trace. */
#include <scsi/sg_lib.h>
#include <string.h>

#include "core/random.h"
#include "sequencer/internal.h"

static bool next(struct source *source, unsigned tag, struct request *request)
{
	struct untimed_io *io = (struct untimed_io *)source;

	if (io->issued == io->count)
		return false;
	io->index_of_tag[tag] = io->issued;
	io->make(io, io->issued++, request);
	return true;
}

static void sending(struct source *source, unsigned tag, const struct request *request)
{
	struct volume *volume = ((struct untimed_io *)source)->session->volume;

	poison_buffer(volume_buffer(volume, tag), (size_t)request->blocks * volume->block_size);
}

static void finished(struct source *source, unsigned tag, const struct request *request,
		     enum outcome outcome)
{
	struct untimed_io *io = (struct untimed_io *)source;

	(void)request;
	if (io->see)
		io->see(io, io->index_of_tag[tag], tag, outcome);
}

static bool may_go_on(struct untimed_io *io)
{
	struct session *session = io->session;

	session_look_up(session);
	return !session->tags.failed && (io->urgent || session->stop < STOP_SIGNAL);
}

const struct io_stats *run_untimed_io(struct untimed_io *io)
{
	struct tags *tags = &io->session->tags;
	struct io_stats *stats = io->session->untimed_stats;

	*stats = (struct io_stats){.stream_count = 1};
	io->source = (struct source){next, io->poisons ? sending : NULL, finished, false,
				     io->source.largest};
	if (!io->count || !may_go_on(io))
		return stats;
	tags_start(tags, io->name, &io->source, MIN(io->depth, io->count), stats);
	uint64_t end = io->time_limit ? tags->now + io->time_limit : NEVER;

	while (tags->in_flight && may_go_on(io) && tags->now < end &&
	       tags_oldest(tags).age < OVERDUE)
		tags_run(tags, tags->now + COLLECT_TICK, UINT64_MAX);
	tags_drain(tags);
	session_look_up(io->session);
	return stats;
}

static void make_flush(struct untimed_io *io, unsigned index, struct request *request)
{
	(void)io;
	(void)index;
	*request = (struct request){.operation = OP_FLUSH};
}

bool flush_cache(struct session *session, struct faults *faults)
{
	struct untimed_io flush = {.session = session,
				   .name = "flush",
				   .count = 1,
				   .depth = 1,
				   .urgent = true,
				   .make = make_flush};
	const struct io_stats *stats = run_untimed_io(&flush);

	if (stats->errors && reply_outcome(&stats->last_failure) == OUTCOME_REJECTED) {
		result_note(
			session->result,
			"The drive refuses to flush, so write timings may leave out its cache.");
		return false;
	}
	count_errors(session, stats, faults);
	return true;
}

struct recheck {
	struct request reads[KEPT_FAILURES];
	unsigned repeated;
};

static void make_recheck(struct untimed_io *io, unsigned index, struct request *request)
{
	*request = ((struct recheck *)io->context)->reads[index];
	request->stream = 0;
}

/* A large read may fail again for its size, so there only the drive's own word counts. */
static void see_recheck(struct untimed_io *io, unsigned index, unsigned tag, enum outcome outcome)
{
	struct recheck *recheck = io->context;
	uint64_t bytes = (uint64_t)recheck->reads[index].blocks * io->session->volume->block_size;

	(void)tag;
	recheck->repeated +=
		outcome == OUTCOME_MEDIUM_ERROR || (outcome == OUTCOME_FAILED && bytes <= 4 * KIB &&
						    io->session->result->path.bus != BUS_SCSI);
}

void count_errors(struct session *session, const struct io_stats *stats, struct faults *faults)
{
	struct recheck recheck = {.repeated = 0};
	struct untimed_io io = {.session = session,
				.name = "recheck",
				.count = stats->failed_read_count,
				.depth = 1,
				.make = make_recheck,
				.see = see_recheck,
				.context = &recheck};
	uint64_t errors = stats->errors;

	if (!errors)
		return;
	session->last_failure = stats->last_failure;
	faults->errors += errors;
	memcpy(recheck.reads, stats->failed_reads, sizeof(recheck.reads));
	for (unsigned i = 0; i < io.count; i++)
		io.source.largest = MAX(io.source.largest,
					recheck.reads[i].blocks * session->volume->block_size);
	bool medium = reply_outcome(&stats->last_failure) == OUTCOME_MEDIUM_ERROR;
	uint64_t tried = run_untimed_io(&io)->finished;

	/* With no chance to try again, the sense data is all there is to go by. */
	faults->media_errors += tried	 ? (errors * recheck.repeated + tried / 2) / tried
				: medium ? errors
					 : 0;
}

struct survey {
	uint64_t random;
	unsigned read, blank, instant;
};

static void make_sample(struct untimed_io *io, unsigned index, struct request *request)
{
	const struct volume *volume = io->session->volume;
	struct survey *survey = io->context;
	uint64_t places = MAX(1, (volume->end - volume->first) / volume->alignment);

	(void)index;
	*request = (struct request){
		.lba = volume->first + volume->alignment * random_below(&survey->random, places),
		.blocks = 1};
}

static void see_sample(struct untimed_io *io, unsigned index, unsigned tag, enum outcome outcome)
{
	struct session *session = io->session;
	struct survey *survey = io->context;
	const uint8_t *block = volume_buffer(session->volume, tag);
	int size = (int)session->volume->block_size;

	(void)index;
	if (!outcome_succeeded(outcome))
		return;
	survey->read++;
	survey->blank += sg_all_zeros(block, size) || sg_all_ffs(block, size);
	survey->instant += session->tags.now - session->tags.slots[tag].sent < MILLISECOND;
}

static struct survey sample_blocks(struct session *session, unsigned count)
{
	struct survey survey = {.random = random_next(&session->state.random)};
	struct untimed_io io = {.source.largest = session->volume->block_size,
				.session = session,
				.name = "sample",
				.count = count,
				.depth = 1,
				.poisons = true,
				.make = make_sample,
				.see = see_sample,
				.context = &survey};

	run_untimed_io(&io);
	return survey;
}

bool fails_everywhere(struct session *session)
{
	return !sample_blocks(session, 16).read && session->stop < STOP_SIGNAL;
}

void session_know_medium(struct session *session)
{
	unsigned rpm = session->result->device.rpm;

	if (session->medium_known)
		return;
	if (!session->current.kind)
		session->current = session_setup(session, &workload_randread);
	struct survey survey = sample_blocks(session, 16);

	session->medium_known = true;
	session->rotating =
		rpm == RPM_UNKNOWN ? survey.instant * 4 < survey.read : rpm > RPM_SOLID_STATE;
	if (session->rotating && survey.instant * 4 > survey.read)
		session->medium_flags |= FLAG_CACHED;
	if (!session->rotating && survey.blank * 4 > survey.read)
		session->medium_flags |= FLAG_UNWRITTEN;
}
