/* A simulated disk's cache: segments of data read, and writes that are not yet on the platter. */
#include "drive/sim/internal.h"

/* The segment that holds `lba`, or would with its next block. */
struct segment *cache_find(struct sim *sim, uint64_t lba)
{
	struct segment *best = NULL;

	for (int i = 0; i < (int)sim->spec.segments; i++) {
		struct segment *segment = &sim->cache.segments[i];

		if (segment->used && segment->start <= lba && lba <= segment->end &&
		    (!best || segment->end > best->end))
			best = segment;
	}
	return best;
}

struct segment *cache_recycle(struct sim *sim, uint64_t lba)
{
	struct segment *oldest = sim->cache.segments;

	for (int i = 1; i < (int)sim->spec.segments; i++)
		if (sim->cache.segments[i].used < oldest->used)
			oldest = &sim->cache.segments[i];
	*oldest = (struct segment){lba, lba, ++sim->cache.uses};
	return oldest;
}

/* Data that has gone to the host makes room for more read-ahead. */
void cache_deliver(struct sim *sim, struct segment *segment, const struct task *task)
{
	uint64_t end = task->meaning.lba + task->meaning.blocks;

	segment->start = MAX(segment->start, surplus(end, blocks_of(sim, sim->spec.keep_kib)));
	segment->used = ++sim->cache.uses;
}

static bool admit(struct sim *sim, const struct task *task)
{
	struct cache *cache = &sim->cache;
	bool spared = sim->spec.cliff_when_full > 0 && task->arrived == sim_time(sim);
	struct dirty write = {task->meaning.lba, task->meaning.blocks, task->position,
			      spared ? 1 : stream_speed(task)};

	if (cache->dirty_blocks &&
	    cache->dirty_blocks + write.blocks > blocks_of(sim, sim->spec.cache_kib))
		return false;
	for (struct dirty *dirty = cache->dirty; dirty < cache->dirty + cache->dirty_count;
	     dirty++) {
		uint64_t end = dirty->lba + dirty->blocks;

		if (dirty->lba <= write.lba && write.lba + write.blocks <= end)
			return true;
		if (end == write.lba && dirty->speed == write.speed) {
			dirty->blocks += write.blocks;
			cache->dirty_blocks += write.blocks;
			return true;
		}
	}
	if (cache->dirty_count + 1 > sim->spec.cache_segments)
		return false;
	cache->dirty[cache->dirty_count++] = write;
	cache->dirty_blocks += write.blocks;
	return true;
}

void cache_admit(struct sim *sim)
{
	struct cache *cache = &sim->cache;

	while (cache->flushes.count && !cache->dirty_blocks)
		firmware_finish(task_queue_take(&cache->flushes, 0));
	while (!cache->flushes.count && cache->blocked_writes.count &&
	       admit(sim, cache->blocked_writes.tasks[0]))
		firmware_finish(task_queue_take(&cache->blocked_writes, 0));
}

/* Room is freed a piece at a time, so that a stream can keep the cache topped up. */
struct job cache_take_dirty(struct sim *sim, unsigned index)
{
	struct cache *cache = &sim->cache;
	struct dirty *dirty = &cache->dirty[index];
	struct job job = {.lba = dirty->lba,
			  .blocks = MIN(dirty->blocks, blocks_of(sim, 64)),
			  .write = true,
			  .speed = dirty->speed};

	dirty->lba += job.blocks;
	dirty->blocks -= job.blocks;
	dirty->position = platter_position(&sim->arm.platter, dirty->lba);
	if (!dirty->blocks)
		*dirty = cache->dirty[--cache->dirty_count];
	return job;
}
