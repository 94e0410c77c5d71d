/* The histogram against the sorted latencies themselves. */
#include "tests/unit/unit.h"

#include "core/histogram.h"
#include "judge/analysis/interval.h"

TEST(quantiles_are_within_the_stated_error)
{
	enum { COUNT = 1000 };
	uint64_t random = 1;

	for (int doublings = 0; doublings < 20; doublings++) {
		struct histogram halves[2] = {{0}};
		double values[COUNT];

		for (int i = 0; i < COUNT; i++) {
			values[i] =
				floor(ldexp(8192 / (0.02 + random_fraction(&random)), doublings));
			histogram_add(&halves[i % 2], (uint64_t)values[i]);
		}
		histogram_merge(&halves[0], &halves[1]);
		median(values, COUNT);
		for (int rank = 1; rank < COUNT; rank += 7)
			assert_near(histogram_quantile(halves, (rank - 0.5) / COUNT),
				    values[rank - 1], 0.016 * values[rank - 1]);
		assert_near(histogram_quantile(halves, 1), values[COUNT - 1], 0);
	}
}

TEST(an_empty_histogram_gives_zero)
{
	struct histogram histogram = {0};

	assert_near(histogram_quantile(&histogram, 0.99), 0, 0);
	assert_near(histogram_share_below(&histogram, SECOND), 0, 0);
}

TEST(the_extremes_have_a_bucket_and_the_maximum_is_exact)
{
	struct histogram histogram = {0};

	histogram_add(&histogram, 0);
	histogram_add(&histogram, UINT64_MAX);
	assert_int_equal(histogram.counts[0], 1);
	assert_int_equal(histogram.counts[HISTOGRAM_BUCKETS - 1], 1);
	assert_int_equal(histogram.max, UINT64_MAX);
}

TEST(no_quantile_passes_the_maximum)
{
	struct histogram histogram = {0};

	for (int i = 0; i < 10; i++)
		histogram_add(&histogram, 1 << 20);
	assert_near(histogram_quantile(&histogram, 0.5), 1 << 20, 0);
}

TEST(share_below)
{
	struct histogram histogram = {0};

	for (int i = 0; i < 100; i++)
		histogram_add(&histogram, i < 30 ? 950 * MICROSECOND : 1050 * MICROSECOND);
	assert_near(histogram_share_below(&histogram, MILLISECOND), 0.3, 1e-9);
}
