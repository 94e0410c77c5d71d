/* Seeded pseudo-random numbers (SplitMix64). The state is the seed, so any value will do. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define RANDOM_STEP UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t scramble(uint64_t value)
{
	value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
	return value ^ value >> 31;
}

static inline uint64_t random_next(uint64_t *state)
{
	return scramble(*state += RANDOM_STEP);
}

static inline uint64_t random_below(uint64_t *state, uint64_t bound)
{
	return random_next(state) % bound;
}

/* Above 0 and below 1. */
static inline double random_fraction(uint64_t *state)
{
	return ((double)(random_next(state) >> 12) + 0.5) * 0x1p-52;
}

/* Puts 0 to count - 1 into `order`, shuffled. */
void random_order(uint64_t *state, unsigned *order, unsigned count);

/* A digest for telling contents apart. It does not hide them. */
uint64_t digest(uint64_t seed, const void *data, size_t length);
/* Another such digest, several times as fast on the data of a command. */
uint64_t digest_blocks(const void *data, size_t length);
