/* The simulated page cache: read-ahead for streams, and writeback. */
#include "core/xalloc.h"
#include "drive/sim/block.h"

/* Writeback is a process of its own, apart from the tags. */
enum { FLUSHER = MAX_DEPTH };

static bool overlap(const struct transfer_job *a, const struct transfer_job *b)
{
	return a->lba < b->lba + b->blocks && b->lba < a->lba + a->blocks;
}

static void finish(struct block_io *io, unsigned tag)
{
	io->cache.waits[tag] = WAITS_NOT;
	block_finish(io, tag, &io->cache.failure);
	io->cache.failure = (struct reply){0};
}

static void keep_failure(struct page_cache *cache, const struct transfer_job *job)
{
	if (!outcome_succeeded(reply_outcome(&job->reply)))
		cache->failure = job->reply;
}

static void finish_if_cached(struct block_io *io, unsigned tag)
{
	for (const struct transfer_job *job = io->cache.reading; job; job = job->next)
		if (overlap(job, &io->requests[tag]))
			return;
	finish(io, tag);
}

static void read_ahead_done(struct block_io *io, struct transfer_job *job)
{
	struct transfer_job **link = &io->cache.reading;

	while (*link != job)
		link = &(*link)->next;
	*link = job->next;
	keep_failure(&io->cache, job);
	free(job);
	for (unsigned tag = 0; tag < MAX_STREAMS; tag++)
		if (io->cache.waits[tag] == WAITS_FOR_READ)
			finish_if_cached(io, tag);
}

/* A window starts at four times the request and doubles, up to twice read_ahead_kb as for cp. */
static void read_next_window(struct block_io *io, struct read_ahead *stream,
			     const struct transfer_job *request)
{
	const struct sim *sim = io->sim;
	uint64_t most = MAX(2 * blocks_of(sim, sim->settings.read_ahead_kb), request->blocks);
	uint64_t piece = MAX(1, blocks_of(sim, sim->settings.max_sectors_kb));

	stream->window = MIN(most, stream->window ? 2 * stream->window : 4 * request->blocks);
	stream->marker = stream->end;
	/* Pages become readable a command at a time. */
	for (uint64_t end = MIN(stream->end + stream->window, sim->blocks); stream->end < end;) {
		struct transfer_job *job = xcalloc(1, sizeof(*job));

		*job = (struct transfer_job){.lba = stream->end,
					     .blocks = MIN(piece, end - stream->end),
					     .process = request->process,
					     .done = read_ahead_done,
					     .next = io->cache.reading};
		io->cache.reading = job;
		io->counts.bytes += job->blocks * sim->block_size;
		stream->end += job->blocks;
		queue_submit(io, job);
	}
}

static bool holds(const struct read_ahead *stream, uint64_t lba)
{
	return stream->window && lba >= stream->first && lba <= stream->end;
}

void page_cache_read(struct block_io *io, unsigned tag, unsigned index)
{
	const struct transfer_job *request = &io->requests[tag];
	struct read_ahead *stream = io->cache.streams;
	uint64_t end = request->lba + request->blocks;

	/* Readers of the same blocks share their pages. */
	while (stream < io->cache.streams + io->mode.streams && !holds(stream, request->lba))
		stream++;
	if (stream == io->cache.streams + io->mode.streams) {
		stream = &io->cache.streams[index];
		*stream = (struct read_ahead){request->lba, request->lba, 0, 0};
	}
	while (end > stream->marker && stream->marker < io->sim->blocks)
		read_next_window(io, stream, request);
	io->cache.waits[tag] = WAITS_FOR_READ;
	finish_if_cached(io, tag);
}

static void flush_done(struct block_io *io, struct transfer_job *job)
{
	bool another = false;

	keep_failure(&io->cache, job);
	io->cache.syncing = false;
	for (unsigned tag = 0; tag < MAX_DEPTH; tag++) {
		if (io->cache.waits[tag] == WAITS_FOR_SYNC)
			finish(io, tag);
		another |= io->cache.waits[tag] == WAITS_FOR_NEXT_SYNC;
	}
	if (another)
		page_cache_sync(io);
}

static void send_flush(struct block_io *io)
{
	io->cache.flush = (struct transfer_job){.process = FLUSHER, .done = flush_done};
	queue_submit(io, &io->cache.flush);
}

static void writeback_done(struct block_io *io, struct transfer_job *job)
{
	keep_failure(&io->cache, job);
	free(job);
	if (!--io->cache.writing)
		send_flush(io);
}

void page_cache_sync(struct block_io *io)
{
	struct page_cache *cache = &io->cache;
	struct transfer_job *dirty = cache->dirty;
	bool awaited = false;

	if (cache->syncing)
		return;
	for (unsigned tag = 0; tag < MAX_DEPTH; tag++) {
		if (cache->waits[tag] != WAITS_FOR_NEXT_SYNC)
			continue;
		cache->waits[tag] = WAITS_FOR_SYNC;
		awaited = true;
	}
	cache->syncing = dirty || awaited;
	cache->dirty = NULL;
	cache->dirty_bytes = cache->dirty_random_writes = 0;
	for (const struct transfer_job *job = dirty; job; job = job->next)
		cache->writing++;
	for (struct transfer_job *job = dirty; job; job = job->next)
		queue_submit(io, job);
	if (!dirty && awaited)
		send_flush(io);
}

/* The list is in order of address. A block that is written twice has the later data in both. */
static void add_dirty(struct block_io *io, const struct transfer_job *request)
{
	size_t size = io->sim->block_size;
	struct transfer_job *job = xcheck(malloc(sizeof(*job) + request->blocks * size));
	struct transfer_job **place = &io->cache.dirty;

	for (struct transfer_job *other = io->cache.dirty; other; other = other->next) {
		uint64_t first = MAX(other->lba, request->lba);
		uint64_t end = MIN(other->lba + other->blocks, request->lba + request->blocks);

		if (first < end)
			memcpy((uint8_t *)(other + 1) + (first - other->lba) * size,
			       request->data + (first - request->lba) * size, (end - first) * size);
		if (other->lba <= request->lba)
			place = &other->next;
	}
	*job = (struct transfer_job){.lba = request->lba,
				     .blocks = request->blocks,
				     .data = memcpy(job + 1, request->data, request->blocks * size),
				     .process = FLUSHER,
				     .done = writeback_done,
				     .next = *place};
	*place = job;
}

void page_cache_write(struct block_io *io, unsigned tag, bool random)
{
	const struct transfer_job *request = &io->requests[tag];
	struct page_cache *cache = &io->cache;

	if (request->blocks)
		add_dirty(io, request);
	cache->dirty_bytes += request->blocks * io->sim->block_size;
	cache->dirty_random_writes += random;
	if (request->blocks && !request->fua &&
	    !is_time_to_sync(cache->dirty_bytes, cache->dirty_random_writes)) {
		finish(io, tag);
		return;
	}
	cache->waits[tag] = WAITS_FOR_NEXT_SYNC;
	page_cache_sync(io);
}
