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

uint64_t digest(uint64_t seed, const void *data, size_t length)
{
	const uint8_t *at = data;
	uint64_t sum = seed + length, word;

	for (; length >= sizeof(word); at += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		sum = (sum ^ sum >> 29 ^ word) * RANDOM_STEP;
	}
	word = 0;
	memcpy(&word, at, length);
	return scramble(sum ^ word);
}
