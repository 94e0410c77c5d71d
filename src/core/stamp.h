/* The content of every block that tagdepth writes: four 64-bit words in host order (run, address,
 * generation, key), then noise that follows from them and does not compress. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct stamp {
	uint64_t run, lba, generation;
};

/* Fills `blocks` blocks, the first with `stamp` and the rest with the addresses after it. */
void stamp_fill(uint8_t *data, const struct stamp *stamp, uint32_t blocks, uint32_t block_size);
/* Rewrites only the four words of blocks that were filled before. That is several times quicker,
 * but the noise no longer follows from the stamp, so such blocks cannot be verified. */
void stamp_relabel(uint8_t *data, const struct stamp *stamp, uint32_t blocks, uint32_t block_size);
/* Whether 512 bytes are from a block that was filled here, whatever its size. */
bool stamp_made_sector(const uint8_t *sector);
/* False if the block does not begin with a stamp. */
bool stamp_read(const uint8_t *block, struct stamp *stamp);
