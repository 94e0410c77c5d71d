/* A seeded shuffle, and a fast hash. */
#include "core/random.h"

#include <string.h>

void random_order(uint64_t *state, unsigned *order, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		unsigned other = random_below(state, i + 1);

		order[i] = other == i ? i : order[other];
		order[other] = i;
	}
}

static uint64_t mix(uint64_t sum, uint64_t word)
{
	return (sum ^ sum >> 29 ^ word) * RANDOM_STEP;
}

uint64_t digest(uint64_t seed, const void *data, size_t length)
{
	const uint8_t *at = data;
	uint64_t sum = seed + length, word;

	for (; length >= sizeof(word); at += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		sum = mix(sum, word);
	}
	word = 0;
	memcpy(&word, at, length);
	return scramble(sum ^ word);
}

uint64_t digest_blocks(const void *data, size_t length)
{
	enum { LANES = 8 };
	const uint8_t *at = data;
	uint64_t sums[LANES] = {0}, word;

	/* The lanes do not wait for each other's multiplications. */
	for (; length >= sizeof(sums); length -= sizeof(sums))
#pragma GCC unroll 8
		for (int lane = 0; lane < LANES; lane++, at += sizeof(word)) {
			memcpy(&word, at, sizeof(word));
			sums[lane] = mix(sums[lane], word);
		}
	return digest(digest(0, sums, sizeof(sums)), at, length);
}
