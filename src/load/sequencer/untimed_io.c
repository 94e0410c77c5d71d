/* Sends the commands outside the timed part, such as flushes. */
#include "load/sequencer/internal.h"

static bool next(struct source *source, unsigned tag, struct request *request)
{
	struct untimed_io *io = (struct untimed_io *)source;

	if (io->issued == io->count)
		return false;
	io->index_of_tag[tag] = io->issued;
	*request = io->requests[io->issued++];
	request->stream = 0;
	return true;
}

static void sending(struct source *source, unsigned tag, const struct request *request)
{
	struct volume *volume = ((struct untimed_io *)source)->session->volume;

	poison_buffer(volume_buffer(volume, tag),
		      (size_t)blocks_moved(request) * volume->block_size);
}

static void finished(struct source *source, unsigned tag, const struct request *request,
		     enum outcome outcome)
{
	struct untimed_io *io = (struct untimed_io *)source;

	(void)request;
	io->latency = io->session->engine.tags.now - io->session->engine.tags.slots[tag].sent;
	source->mismatch.found = false;
	io->see(io, io->index_of_tag[tag], outcome, volume_buffer(io->session->volume, tag));
}

/* A flush is sent even after an interrupt. */
static bool may_go_on(struct session *session, const struct untimed_io *io)
{
	session_running(session);
	return !session->engine.tags.failed &&
	       (session->stop < STOP_SIGNAL || io->requests->operation == OP_FLUSH);
}

const struct io_stats *run_untimed_io(struct session *session, struct untimed_io io)
{
	struct tags *tags = &session->engine.tags;
	struct io_stats *stats = session->engine.untimed_stats;

	*stats = (struct io_stats){.stream_count = 1};
	if (!io.count || !may_go_on(session, &io))
		return stats;
	io.session = session;
	io.source = (struct source){.next = next,
				    .sending = io.see ? sending : NULL,
				    .finished = io.see ? finished : NULL};
	for (unsigned i = 0; i < io.count; i++)
		io.source.largest = MAX(io.source.largest, blocks_moved(&io.requests[i]) *
								   session->volume->block_size);
	tags_start(tags, io.name, &io.source, MAX(1, MIN(io.depth, io.count)), stats);
	uint64_t end = io.time_limit ? tags->now + io.time_limit : NEVER;

	while (tags->in_flight && may_go_on(session, &io) && tags->now < end &&
	       tags_oldest(tags).age < OVERDUE_WAIT)
		tags_run(tags, tags->now + COLLECT_TICK, UINT64_MAX);
	tags_drain(tags);
	session_running(session);
	return stats;
}

bool flush_cache(struct session *session, struct faults *faults)
{
	struct request flush = {.operation = OP_FLUSH};
	const struct io_stats *stats = run_untimed_io(
		session, (struct untimed_io){.name = "flush", .requests = &flush, .count = 1});

	if (stats->errors && reply_is_unsupported(&stats->last_failure)) {
		add_note(session->run,
			 "The drive refuses to flush, so write timings may leave out its cache.");
		return false;
	}
	count_errors(session, stats, faults);
	return true;
}
