/* Units of time and size, and small arithmetic helpers. */
#pragma once

#include <assert.h>
#include <stdint.h>
#include <sys/param.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* Time is counted in nanoseconds, on the back end's clock. */
#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)
#define NEVER UINT64_MAX

#define KIB UINT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)

static inline double to_seconds(uint64_t nanoseconds)
{
	return (double)nanoseconds / 1e9;
}

static inline uint64_t from_seconds(double seconds)
{
	return (uint64_t)(seconds * 1e9);
}

static inline double ratio_of(uint64_t part, uint64_t whole)
{
	return whole ? (double)part / (double)whole : 0;
}

static inline uint64_t surplus(uint64_t amount, uint64_t over)
{
	return amount > over ? amount - over : 0;
}
