/* Logs writes and compared reads, and classifies the blocks that read back wrong. */
#include "load/workload/verify_log.h"

#include <string.h>
#include <uuid/uuid.h>

#include "core/random.h"
#include "core/stamp.h"
#include "core/xalloc.h"

enum { MOST_ENTRIES = 32768, ROOM = MOST_ENTRIES + MAX_DEPTH, POISON = 0xa5, SECTOR = 512 };
enum { ZONE = 2048, ZONE_BITS = 1 << 19 };

void verify_log_init(struct verify_log *log, const struct volume *volume)
{
	enum { TYPICAL_PIECE = 128 };

	*log = (struct verify_log){
		.block_size = volume->block_size,
		/* Bounds the pause for checking: about 2 GiB, and less on a fine stripe. */
		.most_blocks =
			(uint64_t)MOST_ENTRIES *
			(volume->stripe ? MIN(volume->stripe, TYPICAL_PIECE) : TYPICAL_PIECE),
		.entries = xcalloc(ROOM, sizeof(struct log_entry)),
		.order = xcalloc(ROOM, sizeof(uint32_t)),
		.zones = xcalloc(ZONE_BITS / NBBY, 1),
	};
	/* Never from the seed: a repeated run must not take the last one's blocks for its own. */
	uuid_t random;

	uuid_generate_random(random);
	log->run = digest(0, random, sizeof(random));
}

void verify_log_free(struct verify_log *log)
{
	free(log->entries);
	free(log->order);
	free(log->expected);
	free(log->zones);
}

bool verify_log_is_full(const struct verify_log *log)
{
	return log->due || log->count >= MOST_ENTRIES || log->blocks >= log->most_blocks;
}

uint64_t verify_log_room(const struct verify_log *log, uint32_t blocks)
{
	return MIN(MOST_ENTRIES, log->most_blocks / blocks);
}

static uint64_t last_zone(const struct request *request)
{
	return (request->lba + request->blocks - 1) / ZONE;
}

static unsigned zone_bit(uint64_t zone)
{
	return scramble(zone) % ZONE_BITS;
}

bool verify_log_may_hold(const struct verify_log *log, const struct request *read)
{
	for (uint64_t zone = read->lba / ZONE; log->keeps_writes && zone <= last_zone(read); zone++)
		if (isset(log->zones, zone_bit(zone)))
			return true;
	return false;
}

unsigned verify_log_add(struct verify_log *log, const struct request *request)
{
	size_t size = (size_t)blocks_moved(request) * log->block_size;

	if (size > log->expected_size) {
		log->expected = xcheck(realloc(log->expected, size));
		log->expected_size = size;
	}
	log->entries[log->count] = (struct log_entry){.lba = request->lba,
						      .blocks = request->blocks,
						      .trimmed = request->operation == OP_TRIM};
	for (uint64_t zone = request->lba / ZONE;
	     log->keeps_writes && blocks_moved(request) && zone <= last_zone(request); zone++)
		setbit(log->zones, zone_bit(zone));
	log->blocks += blocks_moved(request);
	return log->count++;
}

void verify_log_stamp(const struct verify_log *log, unsigned index, const struct request *request,
		      uint8_t *data)
{
	stamp_fill(data, &(struct stamp){log->run, request->lba, log->base + index},
		   request->blocks, log->block_size);
}

void verify_log_clear(struct verify_log *log)
{
	if (log->keeps_writes && log->count)
		memset(log->zones, 0, ZONE_BITS / NBBY);
	log->base += log->count;
	log->count = log->read_back = 0;
	log->blocks = 0;
	log->due = false;
}

void verify_log_done(struct verify_log *log)
{
	log->due = log->read_was_wrong = false;
	log->reads_checked = 0;
	log->read_back = log->count;
	if (!log->keeps_writes || verify_log_is_full(log))
		verify_log_clear(log);
}

static int by_address(const void *a, const void *b, void *entries)
{
	uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
	uint64_t first = ((struct log_entry *)entries)[i].lba,
		 second = ((struct log_entry *)entries)[j].lba;

	return first != second ? (first > second) - (first < second) : (i > j) - (i < j);
}

unsigned verify_log_sort(struct verify_log *log)
{
	unsigned kept = 0;

	for (unsigned i = 0; i < log->count; i++)
		log->order[i] = i;
	qsort_r(log->order, log->count, sizeof(uint32_t), by_address, log->entries);
	for (unsigned i = 0; i < log->count; i++) {
		const struct log_entry *entry = &log->entries[log->order[i]];
		const struct log_entry *later =
			&log->entries[log->order[MIN(i + 1, log->count - 1)]];
		bool overwritten = !log->of_reads && later != entry && later->succeeded &&
				   later->lba == entry->lba && later->blocks >= entry->blocks;

		if (entry->succeeded && !entry->trimmed && !overwritten)
			log->order[kept++] = log->order[i];
	}
	return kept;
}

void poison_buffer(uint8_t *data, size_t length)
{
	memset(data, POISON, length);
}

/* The later write that `stamp` is from, if it covers `lba`; that one is checked in its own turn. */
static const struct log_entry *later_write(const struct verify_log *log, unsigned index,
					   const struct stamp *stamp, uint64_t lba)
{
	uint64_t other = stamp->generation - log->base;

	if (stamp->run != log->run || other <= index || other >= log->count)
		return NULL;
	const struct log_entry *entry = &log->entries[other];

	return lba - entry->lba < entry->blocks ? entry : NULL;
}

/* How many blocks from `lba` on may hold anything, after a later trim or a write that failed. */
static uint64_t uncertain_blocks(const struct verify_log *log, unsigned index, uint64_t lba)
{
	for (const struct log_entry *entry = log->entries + index + 1;
	     entry < log->entries + log->count; entry++)
		if ((!entry->succeeded || entry->trimmed) && lba - entry->lba < entry->blocks)
			return entry->lba + entry->blocks - lba;
	return 0;
}

/* In whole words: two stamps' noise differs by one repeated word, some bytes of which may be 0. */
static size_t equal_bytes(const uint8_t *a, const uint8_t *b, size_t length)
{
	enum { WORD = 8 };
	size_t equal = 0;

	for (size_t i = 0; i + WORD <= length; i += WORD)
		equal += memcmp(a + i, b + i, WORD) ? 0 : WORD;
	return equal;
}

enum { BLOCK_RIGHT = -1, BLOCK_SUPERSEDED = -2 };

/* A mismatch_kind, or one of the two above. */
static int classify_block(const struct verify_log *log, unsigned index, uint64_t lba,
			  const uint8_t *found, const uint8_t *expected)
{
	size_t size = log->block_size;
	struct stamp stamp;

	if (!memcmp(found, expected, size))
		return BLOCK_RIGHT;
	bool stamped = stamp_read(found, &stamp);

	if (stamped && stamp.lba == lba && later_write(log, index, &stamp, lba))
		return BLOCK_SUPERSEDED;
	if (stamped && stamp.run == log->run && stamp.lba != lba)
		return MISMATCH_MISPLACED;
	size_t equal = equal_bytes(found, expected, size);

	if (equal > size - SECTOR / 2 ||
	    (found[0] == POISON && !memcmp(found, found + 1, size - 1)))
		return MISMATCH_DAMAGED;
	if (equal < SECTOR / 8 + size / 64)
		return MISMATCH_STALE;
	return size > SECTOR ? MISMATCH_TORN : MISMATCH_DAMAGED;
}

/* `part` lies within the entry, and `data` is what its blocks hold. */
static bool part_matches(const struct verify_log *log, unsigned index, struct request part,
			 const uint8_t *data, struct mismatch *mismatch)
{
	size_t size = log->block_size;
	unsigned right = 0, wrong = 0;

	verify_log_stamp(log, index, &part, log->expected);
	if (!memcmp(data, log->expected, part.blocks * size))
		return true;
	for (size_t i = 0; i < part.blocks; i++) {
		int verdict = classify_block(log, index, part.lba + i, data + i * size,
					     log->expected + i * size);
		uint64_t uncertain = verdict < 0 ? 0 : uncertain_blocks(log, index, part.lba + i);

		right += verdict == BLOCK_RIGHT;
		if (uncertain)
			i += MIN(uncertain, part.blocks) - 1;
		else if (verdict >= 0 && !wrong++)
			*mismatch = (struct mismatch){.kind = verdict, .lba = part.lba + i};
	}
	if (right && wrong && mismatch->kind == MISMATCH_STALE)
		mismatch->kind = MISMATCH_TORN;
	return !wrong;
}

bool verify_log_matches(const struct verify_log *log, unsigned index, const uint8_t *data,
			struct mismatch *mismatch)
{
	const struct log_entry *entry = &log->entries[index];

	*mismatch = (struct mismatch){.kind = MISMATCH_DAMAGED, .lba = entry->lba};
	if (log->of_reads)
		return digest_blocks(data, (size_t)entry->blocks * log->block_size) ==
		       entry->digest;
	return part_matches(log, index,
			    (struct request){.lba = entry->lba, .blocks = entry->blocks}, data,
			    mismatch);
}

/* From the newest entry back, until those seen cover the read from both its ends. */
bool verify_log_check_read(struct verify_log *log, const struct request *read, const uint8_t *data)
{
	uint64_t first = read->lba, end = first + read->blocks;
	bool checked = false, right = true;

	for (unsigned index = log->count; index-- && first < end && right;) {
		const struct log_entry *entry = &log->entries[index];
		uint64_t from = MAX(first, entry->lba), to = MIN(end, entry->lba + entry->blocks);

		if (from >= to)
			continue;
		if (entry->succeeded && !entry->trimmed) {
			checked = true;
			right = part_matches(
				log, index, (struct request){.lba = from, .blocks = to - from},
				data + (from - read->lba) * log->block_size, &log->wrong_read);
		}
		if (from == first)
			first = to;
		else if (to == end)
			end = from;
	}
	log->reads_checked += checked;
	log->read_was_wrong |= !right;
	return right;
}
