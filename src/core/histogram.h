/* Latencies in constant memory, to within 1.6%. */
#pragma once

#include "core/util.h"

/* Steps of 128 ns up to 8 us; above that, 32 buckets for each doubling, up to nine minutes. */
enum { HISTOGRAM_UNIT_BITS = 7, HISTOGRAM_STEP_BITS = 5, HISTOGRAM_BUCKETS = 28 << 5 };

struct histogram {
	uint64_t max;
	uint64_t counts[HISTOGRAM_BUCKETS];
};

static inline void histogram_add(struct histogram *histogram, uint64_t nanoseconds)
{
	uint32_t units = MIN(nanoseconds >> HISTOGRAM_UNIT_BITS, UINT32_MAX);
	unsigned shift =
		31 - HISTOGRAM_STEP_BITS - __builtin_clz(units | 1U << HISTOGRAM_STEP_BITS);

	histogram->counts[(shift << HISTOGRAM_STEP_BITS) + (units >> shift)]++;
	histogram->max = MAX(histogram->max, nanoseconds);
}

void histogram_merge(struct histogram *sum, const struct histogram *more);
/* In nanoseconds; 0 if the histogram is empty. */
double histogram_quantile(const struct histogram *histogram, double fraction);
double histogram_share_below(const struct histogram *histogram, uint64_t nanoseconds);
