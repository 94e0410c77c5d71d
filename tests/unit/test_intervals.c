/* Intervals and comparisons, on data whose truth is known. */
#include "tests/unit/unit.h"

#include "judge/analysis/compare.h"
#include "judge/analysis/interval.h"
#include "tests/unit/made_up.h"

enum { REPEATS = 1000 };

TEST(students_t_agrees_with_the_tables)
{
	assert_near(student_quantile(0.975, 1), 12.706, 0.001);
	assert_near(student_quantile(0.975, 2), 4.303, 0.001);
	assert_near(student_quantile(0.975, 3), 3.182, 0.001);
	assert_near(student_quantile(0.95, 10), 1.812, 0.001);
	assert_near(student_quantile(0.999, 7), 4.785, 0.001);
	assert_near(student_quantile(0.975, 100000), 1.960, 0.015);
	assert_near(student_cdf(-2.228, 10), 0.025, 0.0001);
}

TEST(medians)
{
	assert_near(median((double[]){9, 1, 5}, 3), 5, 0);
	assert_near(median((double[]){9, 1, 5, 2}, 4), 3.5, 0);
	assert_near(median(NULL, 0), 0, 0);
}

TEST(a_points_interval_covers_the_truth_95_times_in_100)
{
	for (unsigned trials = 2; trials <= ROUNDS; trials += 5) {
		unsigned covered = 0;

		for (int seed = 0; seed < REPEATS; seed++) {
			start_sweep(32, seed);
			struct point *point = add_noisy_point(&workload_randread, 1, 200, 0.05);

			point->trial_count = trials;
			point_summarise(point);
			covered += point->iops_low <= 200 && 200 <= point->iops_high;
		}
		assert_in_range(covered, 925, 975);
	}
}

/* `memory` is the correlation of each short piece of a load with the one before. */
static unsigned covered_by_batches(double memory)
{
	enum { PIECES = 600 };
	uint64_t random = 1;
	unsigned covered = 0;

	for (int repeat = 0; repeat < REPEATS; repeat++) {
		struct batches batches = {.length = 0.05};
		double wander = 0, commands = 0;

		for (int i = 0; i < PIECES; i++) {
			wander = memory * wander + random_normal(&random);
			commands += 100 + 3 * wander;
			batches_add(&batches, (struct batch){100 + 3 * wander, 0.1});
		}
		covered += fabs(commands - 100 * PIECES) <= commands * batches_margin(batches);
	}
	return covered;
}

TEST(a_lone_trials_margin_covers_the_truth_even_if_its_rate_wanders)
{
	assert_in_range(covered_by_batches(0), 925, 975);
	assert_in_range(covered_by_batches(0.9), 900, 975);
	assert_in_range(covered_by_batches(0.97), 800, 975);
	assert_near(batches_margin((struct batches){.open = {100, 1}}), 1, 0);
}

struct pair {
	struct point *point, *reference;
};

static struct pair made_up_pair(double ratio, uint64_t seed)
{
	start_sweep(32, seed);
	struct point *reference = add_noisy_point(&workload_randread, 1, 1000, 0.03);

	return (struct pair){add_noisy_point(&workload_randread, 2, 1000 * ratio, 0.03), reference};
}

TEST(each_bound_on_a_ratio_holds_95_times_in_100)
{
	unsigned above = 0, below = 0;

	for (int seed = 0; seed < REPEATS; seed++) {
		struct pair pair = made_up_pair(1.3, seed);
		struct comparison comparison =
			compare_rounds(pair.point, pair.reference, ALL_ROUNDS);

		above += ratio_at_least(comparison, 0.95) <= 1.3;
		below += ratio_at_most(comparison, 0.95) >= 1.3;
	}
	assert_in_range(above, 925, 975);
	assert_in_range(below, 925, 975);
}

TEST(drift_cancels_and_one_stall_decides_nothing)
{
	struct pair pair = made_up_pair(1, 1);

	for (unsigned round = 0; round < ROUNDS; round++)
		pair.point->trials[round].seconds = pair.reference->trials[round].seconds =
			10 + round;
	pair.point->trials[5].bytes /= 30;
	struct comparison comparison = compare_rounds(pair.point, pair.reference, ALL_ROUNDS);

	assert_near(ratio_at_least(comparison, 0.95), 1, 0.06);
	assert_near(ratio_at_most(comparison, 0.95), 1, 0.06);
}

TEST(only_sound_trials_of_the_same_round_are_paired)
{
	struct pair pair = made_up_pair(2, 1);

	assert_int_equal(compare_rounds(pair.point, pair.reference, CONFIRMING_ROUNDS).pairs,
			 ROUNDS - SCREENING_ROUNDS);
	pair.reference->trial_count = 2;
	pair.point->trials[0].faults.errors = pair.point->trials[0].sent / 2;
	struct comparison lone = compare_rounds(pair.point, pair.reference, ALL_ROUNDS);

	assert_int_equal(lone.pairs, 1);
	assert_true(ratio_at_least(lone, 0.95) == 0 && isinf(ratio_at_most(lone, 0.95)));
}

TEST(trials_that_agree_exactly_still_have_the_error_of_counting_whole_commands)
{
	start_sweep(32, 1);
	assert_near(point_margin(add_noisy_point(&workload_read, 1, 2, 0)), 0.0096, 0.0005);
}
