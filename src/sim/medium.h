/*
 * What a simulated drive holds. A block's content follows from its stamp, so only stamps are kept,
 * and only for the latest writes: more than a run leaves unchecked, in constant memory.
 */
#pragma once

#include "core/stamp.h"

struct medium;

/* The caller frees it. */
struct medium *medium_new(uint32_t block_size, uint64_t first_blank);
void medium_write(struct medium *medium, uint64_t lba, uint32_t blocks, const struct stamp *first,
		  bool damaged);
void medium_read(const struct medium *medium, uint64_t lba, uint32_t blocks, uint8_t *data);
