#include "workload/ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "core/random.h"
#include "core/stamp.h"

enum { MOST_ENTRIES = 32768, ROOM = MOST_ENTRIES + MAX_DEPTH, POISON = 0xa5, SECTOR = 512 };

int ledger_init(struct ledger *ledger, const struct volume *volume, struct error *error)
{
	enum { TYPICAL_PIECE = 128 };

	*ledger = (struct ledger){
		.block_size = volume->block_size,
		/* Bounds the pause for checking: about 2 GiB, and less on a fine stripe. */
		.most_blocks =
			(uint64_t)MOST_ENTRIES *
			(volume->stripe ? MIN(volume->stripe, TYPICAL_PIECE) : TYPICAL_PIECE),
		.entries = calloc(ROOM, sizeof(struct entry)),
		.order = calloc(ROOM, sizeof(uint32_t)),
		.expected = malloc(MAX_TRANSFER),
	};
	if (!ledger->entries || !ledger->order || !ledger->expected)
		return fail_no_memory(error);
	/* Never from the seed: a repeated run must not take the last one's blocks for its own. */
	if (getrandom(&ledger->run, sizeof(ledger->run), GRND_INSECURE) < 0)
		return fail(error, ERROR_FAILED, "cannot draw a random number: %s",
			    strerror(errno));
	return 0;
}

void ledger_free(struct ledger *ledger)
{
	free(ledger->entries);
	free(ledger->order);
	free(ledger->expected);
}

bool ledger_is_full(const struct ledger *ledger)
{
	return ledger->count >= MOST_ENTRIES || ledger->blocks >= ledger->most_blocks;
}

unsigned ledger_add(struct ledger *ledger, const struct request *request)
{
	ledger->entries[ledger->count] =
		(struct entry){.lba = request->lba, .blocks = request->blocks};
	ledger->blocks += request->blocks;
	return ledger->count++;
}

void ledger_stamp(const struct ledger *ledger, unsigned index, const struct request *request,
		  uint8_t *data)
{
	stamp_fill(data, &(struct stamp){ledger->run, request->lba, ledger->base + index},
		   request->blocks, ledger->block_size);
}

void ledger_clear(struct ledger *ledger)
{
	ledger->base += ledger->count;
	ledger->count = 0;
	ledger->blocks = 0;
}

static int by_address(const void *a, const void *b, void *entries)
{
	uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
	uint64_t first = ((struct entry *)entries)[i].lba,
		 second = ((struct entry *)entries)[j].lba;

	return first != second ? (first > second) - (first < second) : (i > j) - (i < j);
}

unsigned ledger_sort(struct ledger *ledger)
{
	unsigned kept = 0;

	for (unsigned i = 0; i < ledger->count; i++)
		ledger->order[i] = i;
	qsort_r(ledger->order, ledger->count, sizeof(uint32_t), by_address, ledger->entries);
	for (unsigned i = 0; i < ledger->count; i++) {
		const struct entry *entry = &ledger->entries[ledger->order[i]];
		const struct entry *later =
			&ledger->entries[ledger->order[MIN(i + 1, ledger->count - 1)]];
		bool overwritten = !ledger->of_reads && later != entry && later->succeeded &&
				   later->lba == entry->lba && later->blocks >= entry->blocks;

		if (entry->succeeded && !overwritten)
			ledger->order[kept++] = ledger->order[i];
	}
	return kept;
}

void poison(uint8_t *data, size_t length)
{
	memset(data, POISON, length);
}

/* The later write that `stamp` is from, if it covers `lba`; that one is checked in its own turn. */
static const struct entry *later_write(const struct ledger *ledger, unsigned index,
				       const struct stamp *stamp, uint64_t lba)
{
	uint64_t other = stamp->generation - ledger->base;

	if (stamp->run != ledger->run || other <= index || other >= ledger->count)
		return NULL;
	const struct entry *entry = &ledger->entries[other];

	return lba - entry->lba < entry->blocks ? entry : NULL;
}

/* A write that failed may have left anything behind. */
static bool is_uncertain(const struct ledger *ledger, unsigned index, uint64_t lba)
{
	for (const struct entry *entry = ledger->entries + index + 1;
	     entry < ledger->entries + ledger->count; entry++)
		if (!entry->succeeded && lba - entry->lba < entry->blocks)
			return true;
	return false;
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
static int judge_block(const struct ledger *ledger, unsigned index, uint64_t lba,
		       const uint8_t *found, const uint8_t *expected)
{
	size_t size = ledger->block_size;
	struct stamp stamp;

	if (!memcmp(found, expected, size))
		return BLOCK_RIGHT;
	bool stamped = stamp_read(found, &stamp);

	if (stamped && stamp.lba == lba && later_write(ledger, index, &stamp, lba))
		return BLOCK_SUPERSEDED;
	if (is_uncertain(ledger, index, lba))
		return BLOCK_SUPERSEDED;
	if (stamped && stamp.run == ledger->run && stamp.lba != lba)
		return MISMATCH_MISPLACED;
	size_t equal = equal_bytes(found, expected, size);

	if (equal > size - SECTOR / 2 ||
	    (found[0] == POISON && !memcmp(found, found + 1, size - 1)))
		return MISMATCH_DAMAGED;
	if (equal < SECTOR / 8 + size / 64)
		return MISMATCH_STALE;
	return size > SECTOR ? MISMATCH_TORN : MISMATCH_DAMAGED;
}

bool ledger_agrees(const struct ledger *ledger, unsigned index, const uint8_t *data,
		   struct mismatch *mismatch)
{
	const struct entry *entry = &ledger->entries[index];
	size_t size = ledger->block_size;
	unsigned right = 0, wrong = 0;

	*mismatch = (struct mismatch){.kind = MISMATCH_DAMAGED, .lba = entry->lba};
	if (ledger->of_reads)
		return digest(0, data, entry->blocks * size) == entry->digest;
	ledger_stamp(ledger, index, &(struct request){.lba = entry->lba, .blocks = entry->blocks},
		     ledger->expected);
	if (!memcmp(data, ledger->expected, entry->blocks * size))
		return true;
	for (size_t i = 0; i < entry->blocks; i++) {
		int verdict = judge_block(ledger, index, entry->lba + i, data + i * size,
					  ledger->expected + i * size);

		right += verdict == BLOCK_RIGHT;
		if (verdict >= 0 && !wrong++)
			*mismatch = (struct mismatch){.kind = verdict, .lba = entry->lba + i};
	}
	if (right && mismatch->kind == MISMATCH_STALE)
		mismatch->kind = MISMATCH_TORN;
	return !wrong;
}
