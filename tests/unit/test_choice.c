/* Each step of the rule that chooses the depth. */
#include "tests/unit/unit.h"

#include <stdlib.h>

#include "analysis/choice.h"
#include "analysis/interval.h"
#include "tests/unit/made_up.h"

enum { DEPTHS = 7 };

static const unsigned depths[DEPTHS] = {1, 2, 4, 8, 9, 16, 32};

/* IOPS at each of those depths. */
typedef const double curve[DEPTHS];

static curve gains = {100, 115, 135, 160, 164, 185, 210};
static curve saturates_at_4 = {100, 130, 197, 200, 200, 200, 200};
static curve flat = {900, 900, 900, 900, 900, 900, 900};
static curve falls_above_8 = {900, 900, 900, 900, 500, 500, 500};

static struct result *result;
static const struct recommendation *advice;

static void add_curve(const struct workload_kind *kind, curve iops, double noise)
{
	for (unsigned i = 0; i < DEPTHS; i++)
		add_point(result, kind, depths[i], iops[i], noise);
}

static void start(unsigned in_force, curve random_reads)
{
	result = made_up_sweep(in_force, 1);
	advice = &result->recommendation;
	add_curve(&workload_randread, random_reads, 0.005);
}

/* Gives every trial of a workload these faults, from some depth up. */
static void add_faults(const struct workload_kind *kind, unsigned from, struct faults faults)
{
	for (unsigned i = 0; i < result->point_count; i++) {
		struct point *point = result->points[i];

		if (point->setup.kind != kind || point->setup.depth < from)
			continue;
		for (unsigned trial = 0; trial < point->trial_count; trial++)
			faults_add(&point->trials[trial].faults, &faults);
		point_summarise(point);
	}
}

static void for_each_point(void (*change)(struct point *))
{
	for (unsigned i = 0; i < result->point_count; i++) {
		change(result->points[i]);
		point_summarise(result->points[i]);
	}
}

enum { LEAVE, CHANGE };

static void expect(enum verdict verdict, unsigned depth, bool change)
{
	choose_depth(result);
	check(advice->verdict == verdict && advice->depth == depth && advice->change == change,
	      "%s, depth %u, change %d: %s", verdict_names[advice->verdict], advice->depth,
	      advice->change, advice->reason);
	assert_int_equal(advice->remedy_count, change && result->path.depth_writable);
}

TEST(step_1_wrong_data_at_any_depth_means_no_queuing)
{
	start(32, gains);
	add_curve(&workload_randwrite, gains, 0.005);
	add_faults(&workload_randwrite, 16, (struct faults){.wrong = 2});
	expect(VERDICT_HARMS, 1, CHANGE);
	assert_contains(advice->reason, "wrong data");
	add_faults(&workload_randwrite, 1, (struct faults){.wrong = 2});
	expect(VERDICT_INCONCLUSIVE, 0, LEAVE);
	assert_contains(advice->reason, "not caused by queuing");
	assert_true(found_trouble(result));
}

/* A fault is put down to depth only once depth 1 has had as many chances to show it. */
static void lengthen_control(struct point *point)
{
	struct trial trial = point->trials[ROUNDS - 1];
	struct error error;

	while (point->setup.depth == 1 && ++trial.round < 6 * ROUNDS)
		assert_false(point_add_trial(point, &trial, &error));
}

TEST(step_2_errors_retries_and_starvation_drop_their_depth_and_all_above)
{
	start(32, gains);
	add_faults(&workload_randread, 9, (struct faults){.errors = 10});
	expect(VERDICT_INCONCLUSIVE, 0, LEAVE);
	for_each_point(lengthen_control);
	expect(VERDICT_HARMS, 8, CHANGE);
	start(32, gains);
	add_faults(&workload_randread, 9, (struct faults){.retries = 500});
	for_each_point(lengthen_control);
	expect(VERDICT_HELPS, 8, CHANGE);
	assert_contains(advice->reason, "TASK SET FULL");
	start(32, gains);
	add_curve(&workload_bystander, flat, 0.005);
	add_faults(&workload_bystander, 9, (struct faults){.overtakes = 4000});
	for_each_point(lengthen_control);
	expect(VERDICT_HARMS, 8, CHANGE);
}

TEST(step_2_errors_that_depth_1_has_too_drop_nothing)
{
	start(32, gains);
	add_faults(&workload_randread, 1, (struct faults){.errors = 10});
	expect(VERDICT_HELPS, 32, LEAVE);
	start(32, gains);
	add_faults(&workload_randread, 9, (struct faults){.errors = 10, .media_errors = 10});
	for_each_point(lengthen_control);
	expect(VERDICT_HELPS, 32, LEAVE);
	assert_true(found_trouble(result));
}

TEST(step_3_a_loss_is_harm_that_no_gain_buys_back)
{
	start(32, gains);
	add_curve(&workload_write, falls_above_8, 0.005);
	expect(VERDICT_HARMS, 8, CHANGE);
	assert_near(advice->price, 1 - 160.0 / 210, 0.01);
	assert_near(advice->gain, 1.6, 0.02);
	assert_string_equal(advice->workloads, "randread, write");
	assert_string_equal(advice->remedies[0].apply,
			    "echo 8 > /sys/block/sdb/device/queue_depth");
	assert_string_equal(advice->remedies[0].undo,
			    "echo 32 > /sys/block/sdb/device/queue_depth");
}

TEST(step_3_compares_with_any_shallower_depth_and_with_queuing_off)
{
	start(32, (curve){100, 115, 135, 160, 130, 130, 130});
	expect(VERDICT_HARMS, 8, CHANGE);
	start(32, flat);
	add_point(result, &workload_randread, 0, 1200, 0.005);
	expect(VERDICT_HARMS, 1, CHANGE);
}

TEST(step_3_a_loss_under_a_tenth_is_no_harm)
{
	start(32, gains);
	add_curve(&workload_read, (curve){900, 900, 900, 900, 870, 870, 870}, 0.005);
	expect(VERDICT_HELPS, 32, LEAVE);
	assert_false(found_trouble(result));
}

static void keep_screening_only(struct point *point)
{
	point->trial_count = SCREENING_ROUNDS;
}

TEST(step_3_a_loss_that_fresh_rounds_have_not_confirmed_accuses_nobody)
{
	start(32, gains);
	add_curve(&workload_read, falls_above_8, 0.005);
	for_each_point(keep_screening_only);
	expect(VERDICT_INCONCLUSIVE, 0, LEAVE);
	assert_contains(advice->reason, "not confirmed");
}

TEST(step_4_max_latency_holds_for_each_stream)
{
	start(32, gains);
	result->conditions.max_latency_us = 155000;
	expect(VERDICT_HELPS, 8, CHANGE);
	add_point(result, &workload_bystander, 2, 900, 0.005);
	struct point *stalled = add_point(result, &workload_bystander, 3, 900, 0.005);

	stalled->streams = calloc(2, sizeof(struct stream));
	check(stalled->streams, "out of memory");
	stalled->stream_count = 2;
	stalled->streams[BYSTANDER].latency.p99 = 2e6;
	expect(VERDICT_HELPS, 2, CHANGE);
	result->conditions.max_latency_us = 1000;
	expect(VERDICT_INCONCLUSIVE, 0, LEAVE);
	assert_contains(advice->reason, "No depth meets");
}

TEST(step_5_takes_the_smallest_depth_near_the_best_on_every_workload)
{
	start(32, saturates_at_4);
	expect(VERDICT_HELPS, 4, LEAVE);
	assert_contains(advice->reason, "Leave it at 32; it saturates at 4");
	add_curve(&workload_read, (curve){500, 600, 700, 800, 810, 890, 900}, 0.005);
	expect(VERDICT_HELPS, 16, LEAVE);
	start(32, flat);
	expect(VERDICT_NO_EFFECT, 1, LEAVE);
}

TEST(step_5_stops_short_of_the_edge_if_nothing_gains_towards_it)
{
	start(32, saturates_at_4);
	add_curve(&workload_write, falls_above_8, 0.005);
	expect(VERDICT_HARMS, 4, CHANGE);
}

TEST(step_5_asks_for_the_depths_that_would_make_the_edge_exact)
{
	struct evidence evidence;

	start(32, gains);
	add_curve(&workload_write, (curve){900, 900, 900, 900, 900, 900, 500}, 0.005);
	weigh(result, &evidence);
	assert_int_equal(evidence.good_level, 16);
	assert_in_range(evidence.wishes[TOPIC_WRITE_COLLAPSE].setups[0].depth, 17, 31);
}

TEST(step_6_a_safe_depth_in_force_is_left_alone)
{
	start(8, gains);
	add_curve(&workload_write, falls_above_8, 0.005);
	expect(VERDICT_HARMS, 8, LEAVE);
}

TEST(step_6_raising_needs_write_results_and_the_tables_leave)
{
	start(2, gains);
	expect(VERDICT_HELPS, 2, LEAVE);
	assert_contains(advice->reason, "no writes");
	add_curve(&workload_write, flat, 0.005);
	expect(VERDICT_HELPS, 32, CHANGE);
	TEXT_SET(result->device.vendor, "SEAGATE");
	TEXT_SET(result->device.inquiry_model, "ST34520N");
	expect(VERDICT_HELPS, 2, LEAVE);
	assert_contains(advice->reason, "known-quirk");
}

TEST(readers_and_bystander_stay_out_of_steps_3_and_5)
{
	start(32, saturates_at_4);
	add_curve(&workload_readers, falls_above_8, 0.005);
	add_curve(&workload_bystander, gains, 0.005);
	expect(VERDICT_HELPS, 4, LEAVE);
	assert_string_equal(advice->workloads, "randread");
}

static void keep_one_trial(struct point *point)
{
	point->trial_count = 1;
}

static void flag_as_cached(struct point *point)
{
	point->flags = FLAG_CACHED;
}

TEST(thin_noisy_flagged_or_unfinished_evidence_is_inconclusive)
{
	start(32, gains);
	for_each_point(keep_one_trial);
	expect(VERDICT_INCONCLUSIVE, 0, LEAVE);
	assert_contains(advice->reason, "--time");
	start(32, falls_above_8);
	for_each_point(flag_as_cached);
	expect(VERDICT_INCONCLUSIVE, 0, LEAVE);
	assert_contains(advice->reason, "cache");
	start(32, gains);
	result->complete = false;
	expect(VERDICT_INCONCLUSIVE, 0, LEAVE);
	start(32, flat);
	add_curve(&workload_read, flat, 0.3);
	expect(VERDICT_INCONCLUSIVE, 0, LEAVE);
}

TEST(a_remedy_is_one_that_the_path_accepts_and_is_safe_to_paste)
{
	start(32, falls_above_8);
	TEXT_SET(result->path.block, "sdb; echo");
	choose_depth(result);
	assert_contains(advice->remedies[0].apply, "/sys/block/sdX/");
	result->path = (struct path){.bus = BUS_UAS, .bridge = "152d:0578", .depth_limit = 30};
	choose_depth(result);
	assert_int_equal(advice->remedies[0].scope, SCOPE_BRIDGE);
	assert_contains(advice->remedies[0].apply, "152d:0578:u");
}

TEST(noise_alone_is_hardly_ever_called_harm_or_help)
{
	unsigned harms = 0, helps = 0;

	for (int seed = 0; seed < 300; seed++) {
		result = made_up_sweep(32, seed);
		add_curve(&workload_randread, flat, 0.01 * (1 + seed % 10));
		add_curve(&workload_write, flat, 0.01 * (1 + seed % 10));
		choose_depth(result);
		harms += result->recommendation.verdict == VERDICT_HARMS;
		helps += result->recommendation.verdict == VERDICT_HELPS;
	}
	assert_in_range(harms, 0, 3);
	assert_in_range(helps, 0, 15);
}
