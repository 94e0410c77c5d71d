/* Fills write buffers with blocks that name their run and address, and recognises such blocks. */
#include "core/stamp.h"

#include <string.h>

#include "core/random.h"

/* Filling buffers is most of what a large write costs the host, so it is done in vectors. */
typedef uint64_t lanes __attribute__((vector_size(32), aligned(1), may_alias));

#if defined(__x86_64__) && defined(__GLIBC__)
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

enum { SECTOR = 512, ROWS = SECTOR / sizeof(lanes) };

#define STIR(x) (((x) ^ (x) >> 29) * RANDOM_STEP)
#define NOISE(n) STIR(STIR(((n) + 1) * RANDOM_STEP))
#define ROW(n) \
	{ \
		NOISE(4 * (n)), NOISE(4 * (n) + 1), NOISE(4 * (n) + 2), NOISE(4 * (n) + 3) \
	}
#define FOUR_ROWS(n) ROW(n), ROW((n) + 1), ROW((n) + 2), ROW((n) + 3)

/* Each sector is this pattern XORed with its own key, so no string occurs twice. */
static const lanes pad[ROWS] = {FOUR_ROWS(0), FOUR_ROWS(4), FOUR_ROWS(8), FOUR_ROWS(12)};

static uint64_t key_of(const struct stamp *stamp)
{
	return scramble(stamp->run ^ scramble(stamp->generation + 1)) + stamp->lba * RANDOM_STEP;
}

/* Stamps the first sector of each block. */
WIDEST_VECTORS static void fill_heads(uint8_t *data, const struct stamp *stamp, uint64_t key,
				      uint32_t blocks, uint32_t block_size)
{
	lanes header = {stamp->run, stamp->lba, stamp->generation, key};
	lanes keys = {key, key, key, key};

	for (; blocks; blocks--, data += block_size) {
		lanes *rows = (lanes *)data;

		rows[0] = header;
#pragma GCC unroll 16
		for (int row = 1; row < ROWS; row++)
			rows[row] = pad[row] ^ keys;
		header += (lanes){0, 1, 0, RANDOM_STEP};
		keys += RANDOM_STEP;
	}
}

/* Fills what a block has beyond its first sector. */
WIDEST_VECTORS static void fill_rest(uint8_t *data, uint64_t key, uint32_t length)
{
	for (; length >= SECTOR; length -= SECTOR, data += SECTOR) {
		lanes *rows = (lanes *)data;

		key = scramble(key);
#pragma GCC unroll 16
		for (int row = 0; row < ROWS; row++)
			rows[row] = pad[row] ^ key;
	}
	for (; length; length--)
		*data++ = (uint8_t)random_next(&key);
}

void stamp_fill(uint8_t *data, const struct stamp *stamp, uint32_t blocks, uint32_t block_size)
{
	uint64_t key = key_of(stamp);

	fill_heads(data, stamp, key, blocks, block_size);
	for (size_t i = 0; block_size > SECTOR && i < blocks; i++)
		fill_rest(data + i * block_size + SECTOR, key + i * RANDOM_STEP,
			  block_size - SECTOR);
}

WIDEST_VECTORS static void fill_labels(uint8_t *data, const struct stamp *stamp, uint32_t blocks,
				       uint32_t block_size)
{
	lanes header = {stamp->run, stamp->lba, stamp->generation, key_of(stamp)};

	for (; blocks; blocks--, data += block_size) {
		*(lanes *)data = header;
		header += (lanes){0, 1, 0, RANDOM_STEP};
	}
}

void stamp_relabel(uint8_t *data, const struct stamp *stamp, uint32_t blocks, uint32_t block_size)
{
	fill_labels(data, stamp, blocks, block_size);
}

bool stamp_made_sector(const uint8_t *sector)
{
	const lanes *rows = (const lanes *)sector;
	uint64_t key = rows[0][0] ^ pad[0][0];
	lanes wrong = {0};

	if (stamp_read(sector, &(struct stamp){0}))
		return true;
	for (int row = 0; row < ROWS; row++)
		wrong |= rows[row] ^ pad[row] ^ key;
	return !(wrong[0] | wrong[1] | wrong[2] | wrong[3]);
}

bool stamp_read(const uint8_t *block, struct stamp *stamp)
{
	uint64_t words[4];

	memcpy(words, block, sizeof(words));
	*stamp = (struct stamp){words[0], words[1], words[2]};
	return words[3] == key_of(stamp);
}
