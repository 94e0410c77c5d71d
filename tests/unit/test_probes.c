/* What each probe concludes, just on either side of its thresholds. */
#include "tests/unit/unit.h"

#include "core/xalloc.h"
#include "judge/analysis/interval.h"
#include "tests/unit/made_up.h"

#define expect(probe, why) assert_cause(conclusion_of(&probe_##probe).cause, CAUSE_##why)

static const struct faults none;

/* Completions at each depth, as if the drive chose freely among its `window` oldest commands. */
static void set_window(unsigned window, uint64_t completions)
{
	for (unsigned i = 0; i < result->run.point_count; i++) {
		struct point *point = result->run.points[i];
		unsigned ranks = MIN(window, point->setup.depth);

		free(point->order.ranks);
		point->order = (struct order){.ranks = xcalloc(MAX_DEPTH, sizeof(uint64_t)),
					      .rank_count = point->setup.depth};
		for (unsigned rank = 0; rank < ranks; rank++)
			point->order.ranks[rank] = completions / ranks;
	}
}

static void start(curve random_reads, unsigned window)
{
	start_sweep(32, 1);
	add_curve(&workload_randread, random_reads);
	set_window(window, 4000);
}

TEST(a_queue_is_inert_if_it_keeps_the_order_and_gains_nothing)
{
	start((curve){50, 100, 100, 100, 100, 110, 110}, 1);
	expect(inert_queue, NO_REORDERING);
	expect(reorder_window, FOLLOWS_FROM);
	start((curve){100, 100, 100, 100, 100, 115, 115}, 1);
	expect(inert_queue, REORDERS);
	start(flat, 2);
	expect(inert_queue, REORDERS);
	start(flat, 1);
	for (unsigned rank = 1; rank < 16; rank++)
		point_at(&workload_randread, 16)->order.ranks[rank] = 34;
	expect(inert_queue, REORDERS);
}

TEST(few_or_tied_completions_show_no_order)
{
	start(flat, 1);
	set_window(1, 90);
	expect(inert_queue, UNCONFIRMED);
	set_window(1, 4000);
	point_at(&workload_randread, 16)->order.ties = 1200;
	expect(inert_queue, UNCONFIRMED);
}

TEST(a_window_is_narrow_if_two_depths_show_it_and_its_mean_rank_agrees)
{
	start(rising, 6);
	point_at(&workload_randread, 32)->order.ranks[20] = 2;
	assert_int_equal(conclusion_of(&probe_reorder_window).depth, 6);
	keep_trials(SCREENING_ROUNDS);
	expect(reorder_window, UNCONFIRMED);
	start(rising, 32);
	expect(reorder_window, WIDE_WINDOW);
	start(rising, 6);
	for (unsigned i = 0; i < DEPTHS; i++)
		result->run.points[i]->order.ranks[0] *= 8;
	expect(reorder_window, WIDE_WINDOW);
}

static void start_streams(unsigned window, curve readers)
{
	start(rising, window);
	add_curve(&workload_read, flat);
	add_curve(&workload_readers, readers);
}

TEST(two_streams_collapse_under_half_of_one_given_enough_tags_and_a_wide_window)
{
	start_streams(32, (curve){50, 50, 50, 50, 50, 400, 430});
	expect(stream_collapse, SLOW_STREAMS);
	start_streams(32, (curve){50, 50, 50, 50, 50, 400, 470});
	expect(stream_collapse, FAST_STREAMS);
	start_streams(2, (curve){50, 50, 50, 50, 50, 50, 50});
	expect(stream_collapse, FOLLOWS_FROM);
	start_streams(32, (curve){50, 50, 50, 50, 50});
	expect(stream_collapse, TOO_SHALLOW);
	result->run.device.tagged = false;
	expect(stream_collapse, SLOW_STREAMS);
}

TEST(random_writes_that_slow_down_with_random_reads_are_one_fault)
{
	start(falls_above_8, 32);
	add_curve(&workload_randwrite, falls_above_8);
	expect(write_collapse, FOLLOWS_FROM);
	start(falls_above_8, 32);
	add_curve(&workload_write, falls_above_8);
	expect(write_collapse, LOSS_STEP);
}

/* In writes a rotation, at 6,000 rpm. 0 leaves a kind out. */
static void start_durable(double with_fua, double flushed)
{
	start_sweep(32, 1);
	result->run.device.rpm = 6000;
	if (with_fua > 0)
		add_steady_point(&workload_one_block_write, 1, 100 * with_fua);
	add_steady_point(&workload_one_block_flush, 1, 100 * flushed);
}

TEST(an_early_completion_is_a_fault_only_if_the_other_kind_of_write_waits)
{
	start_durable(1, 1.4);
	expect(early_ack, WAITS_FOR_MEDIUM);
	start_durable(1, 1.6);
	expect(early_ack, EARLY_COMPLETION);
	keep_trials(2);
	expect(early_ack, UNCONFIRMED);
	start_durable(30, 30);
	expect(early_ack, LIKE_NV_CACHE);
	start_durable(0, 30);
	expect(early_ack, LIKE_NV_CACHE);
}

TEST(a_drive_that_turns_faster_than_it_says_is_not_accused)
{
	start_durable(2, 2);
	add_steady_point(&workload_one_block_read, 1, 200);
	expect(early_ack, WAITS_FOR_MEDIUM);
}

TEST(the_rotation_period_is_the_mean_unless_reads_missed_a_rotation_or_hit_the_cache)
{
	start_sweep(32, 1);
	struct point *point = add_noisy_point(&workload_one_block_read, 1, 100, 0);

	point->latency.p50 = 10200;
	assert_near(rotation_period(&result->run), 0.01, 1e-6);
	point->latency.p50 = 9000;
	assert_near(rotation_period(&result->run), 0.009, 1e-6);
	point->latency.p50 = 100;
	assert_near(rotation_period(&result->run), 0, 0);
}

TEST(a_cache_slows_flushed_writes_only_beyond_a_few_percent)
{
	for (int iops = 110; iops <= 120; iops += 10) {
		start_sweep(32, 1);
		add_steady_point(&workload_durable, 1, 100)->setup.write_cache = CACHE_ON;
		add_steady_point(&workload_durable, 1, iops)->setup.write_cache = CACHE_OFF;
		assert_cause(conclusion_of(&probe_cache_inversion).cause,
			     iops == 110 ? CAUSE_CACHE_NO_SLOWER : CAUSE_CACHE_SLOWS);
	}
}

static void start_sustained(double small_writes, double late, unsigned slow_trials, double unqueued)
{
	start(rising, 32);
	add_steady_point(&workload_randwrite, 16, 185 * small_writes);
	struct point *point = add_empty_point(&workload_sustained, 4, 0);

	add_trials(point, 6, 1000, none);
	add_trials(point, slow_trials, late, none);
	add_steady_point(&workload_sustained, 1, unqueued);
}

TEST(a_media_cache_is_full_if_writes_stay_slow_at_any_depth_and_the_drive_looks_shingled)
{
	start_sustained(6, 300, 4, 300);
	expect(smr_cliff, MEDIA_CACHE_FULL);
	start_sustained(6, 400, 4, 400);
	expect(smr_cliff, NO_SLOWDOWN);
	scale_trial(point_at(&workload_sustained, 4), 2, 5);
	expect(smr_cliff, NO_SLOWDOWN);
	start_sustained(6, 300, 3, 300);
	expect(smr_cliff, SLOWDOWN);
	start_sustained(6, 300, 4, 900);
	expect(smr_cliff, SLOWDOWN);
	start_sustained(4, 300, 4, 300);
	expect(smr_cliff, SLOWDOWN);
	result->run.device.zoning = ZONING_DRIVE_MANAGED;
	expect(smr_cliff, MEDIA_CACHE_FULL);
}

static struct point *start_mixed(uint64_t unqueued)
{
	start_sweep(32, 1);
	struct point *point = add_empty_point(&workload_with_smart, 16, 0);

	add_trials(point, SCREENING_ROUNDS, 50, none);
	point->trials[0].unqueued = unqueued;
	return point;
}

TEST(mixed_commands_are_clear_after_fifty_unqueued_ones_despite_a_single_stall)
{
	start_mixed(49);
	expect(mixed_commands, OUT_OF_TIME);
	struct point *point = start_mixed(50);

	add_trials(point, 1, 50, (struct faults){.stalls = 1});
	expect(mixed_commands, NO_MIXED_FAULT);
	add_trials(point, 1, 50, (struct faults){.stalls = 1});
	expect(mixed_commands, UNCONFIRMED);
}

TEST(a_command_that_stalls_an_idle_queue_too_is_no_mixed_fault)
{
	add_trials(start_mixed(100), 8, 50, (struct faults){.stalls = 2});
	add_steady_point(&workload_unmixed, 16, 200);
	expect(mixed_commands, UNCONFIRMED);
	struct point *idle = add_steady_point(&workload_with_smart, 1, 50);

	expect(mixed_commands, MIXED_STALLS);
	add_trials(idle, 8, 50, (struct faults){.stalls = 4});
	expect(mixed_commands, NO_MIXED_FAULT);
}

/* Reads at depth 1 of every size, which move the same bytes, with faults from some size up. */
static void start_sizes(unsigned from, struct faults faults)
{
	start_sweep(32, 1);
	for (unsigned size = 4096; size <= MIB; size *= 2)
		add_trials(add_empty_point(&workload_sized_read, 1, size), size == 4096 ? 100 : 8,
			   1e8 / size, size >= from ? faults : none);
}

TEST(if_every_size_above_the_smallest_fails_it_is_no_size_fault)
{
	start_sizes(16384, (struct faults){.errors = 5});
	assert_int_equal(conclusion_of(&probe_size_fault).size, 8192);
	start_sizes(8192, (struct faults){.errors = 5});
	expect(size_fault, UNCONFIRMED);
}

TEST(stray_stalls_at_smaller_sizes_do_not_move_the_edge)
{
	start_sizes(262144, (struct faults){.stalls = 2});
	result->run.points[2]->trials[0].faults.stalls = 1;
	result->run.points[3]->trials[0].faults.stalls = 2;
	assert_int_equal(conclusion_of(&probe_size_fault).size, 131072);
	start_sizes(2 * MIB, none);
	result->run.points[8]->trials[0].faults.stalls = 1;
	expect(size_fault, NO_LARGE_FAULT);
}

TEST(a_drive_that_stalls_in_random_reads_too_has_no_size_fault)
{
	start_sizes(262144, (struct faults){.stalls = 1});
	add_trials(result->run.points[5], 8, 1e8 / 131072, none);
	expect(size_fault, LARGE_STALLS);
	add_curve(&workload_randread, rising);
	add_faults(&workload_randread, 1, (struct faults){.stalls = 1});
	expect(size_fault, NO_LARGE_FAULT);
}

TEST(wrong_data_of_large_writes_follows_from_the_size_fault)
{
	start_sizes(262144, (struct faults){.wrong = 5});
	expect(wrong_data, FOLLOWS_FROM);
}

TEST(the_age_limit_is_the_wait_beside_the_largest_commands_unless_the_drive_stalled)
{
	start_sweep(32, 1);
	set_wait(add_steady_point(&workload_bystander, 32, 900), 1);
	struct point *large = add_empty_point(&workload_bystander, 32, MIB);

	add_trials(large, 1, 200, none);
	set_wait(large, 2);
	expect(starvation, AGE_LIMIT);
	assert_near(age_limit(&evidence), 2, 0);
	large->faults.stalls = 1;
	assert_near(age_limit(&evidence), 1, 0);
}

TEST(a_queue_that_seldom_swaps_neighbours_is_not_inert)
{
	start(flat, 1);
	point_at(&workload_randread, 16)->order.ranks[1] = 350;
	expect(inert_queue, REORDERS);
}

TEST(errors_at_a_depth_that_fails_anyway_are_no_mixed_fault)
{
	add_trials(start_mixed(100), 8, 50, (struct faults){.errors = 10});
	add_steady_point(&workload_unmixed, 8, 200);
	add_steady_point(&workload_with_smart, 1, 50);
	expect(mixed_commands, MIXED_ERRORS);
	add_curve(&workload_randread, rising);
	add_faults(&workload_randread, 9, (struct faults){.errors = 10});
	lengthen_controls();
	expect(mixed_commands, NEEDS_UNQUEUED);
}

TEST(the_stalls_of_a_size_are_not_its_time_at_risk)
{
	start_sweep(32, 1);
	add_trials(add_empty_point(&workload_sized_read, 1, 4096), 1, 200, none);
	add_trials(add_empty_point(&workload_sized_read, 1, 8192), 1, 200, none);
	add_trials(add_empty_point(&workload_sized_read, 1, 16384), 8, 0.1,
		   (struct faults){.stalls = 1});
	expect(size_fault, LARGE_STALLS);
}
