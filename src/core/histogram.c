/* Merges latency histograms, and reads quantiles from them. */
#include "core/histogram.h"

#include <math.h>

static double middle_of(unsigned bucket)
{
	unsigned shift = surplus(bucket >> HISTOGRAM_STEP_BITS, 1);

	return ldexp(bucket - (shift << HISTOGRAM_STEP_BITS) + 0.5,
		     (int)shift + HISTOGRAM_UNIT_BITS);
}

static uint64_t count_below(const struct histogram *histogram, double nanoseconds)
{
	uint64_t count = 0;

	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
		if (histogram->counts[i] && middle_of(i) < nanoseconds)
			count += histogram->counts[i];
	return count;
}

void histogram_merge(struct histogram *sum, const struct histogram *more)
{
	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
		sum->counts[i] += more->counts[i];
	sum->max = MAX(sum->max, more->max);
}

double histogram_quantile(const struct histogram *histogram, double fraction)
{
	uint64_t total = count_below(histogram, INFINITY), seen = 0;
	uint64_t rank = (uint64_t)ceil(fraction * (double)total);

	for (unsigned i = 0; rank && rank < total; i++) {
		seen += histogram->counts[i];
		if (seen >= rank)
			return fmin(middle_of(i), (double)histogram->max);
	}
	return total ? (double)histogram->max : 0;
}

double histogram_share_below(const struct histogram *histogram, uint64_t nanoseconds)
{
	return ratio_of(count_below(histogram, (double)nanoseconds),
			count_below(histogram, INFINITY));
}
