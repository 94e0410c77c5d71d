/* From constraints and curves to a verdict, a depth, remedies and alerts. */
#include "tests/unit/unit.h"

#include "judge/analysis/interval.h"
#include "output/report/explain.h"
#include "tests/unit/made_up.h"

static const struct recommendation *advice;

static void start(unsigned in_force, curve random_reads)
{
	start_sweep(in_force, 1);
	advice = &result->recommendation;
	add_curve(&workload_randread, random_reads);
}

enum { LEAVE, CHANGE };

#define expect(expected, why, tags, changes) \
	do { \
		analyse(result); \
		explain_result(result); \
		check(advice->decision.verdict == VERDICT_##expected && \
			      advice->cause == CAUSE_##why && advice->decision.depth == (tags) && \
			      advice->decision.change == (changes), \
		      "%s, depth %u: %s", cause_names[advice->cause], advice->decision.depth, \
		      advice->reason); \
	} while (0)
#define expect_no_depth(why) expect(INCONCLUSIVE, why, 0, LEAVE)

TEST(wrong_data_when_queued_means_no_queuing)
{
	start(32, rising);
	add_curve(&workload_randwrite, rising);
	add_faults(&workload_randwrite, 16, (struct faults){.wrong = 2});
	expect_no_depth(WRONG_SUSPECTED);
	assert_false(advice->remedies[0].confirmed);
	lengthen_controls();
	expect(HARMS, WRONG_QUEUED, 1, CHANGE);
	assert_int_equal(advice->remedies[0].value, 1);
}

TEST(wrong_data_at_depth_1_leaves_no_depth_even_beside_a_cap)
{
	start(32, falls_above_8);
	add_curve(&workload_randwrite, rising);
	add_faults(&workload_randwrite, 1, (struct faults){.wrong = 2});
	expect_no_depth(WRONG_UNQUEUED);
	assert_int_equal(advice->remedy_count, 0);
	assert_true(result->recommendation.judgement.fault);
}

TEST(errors_retries_and_starvation_cap_the_depth)
{
	start(32, rising);
	add_faults(&workload_randread, 9, (struct faults){.errors = 10});
	expect_no_depth(SUSPECTED);
	lengthen_controls();
	expect(HARMS, ERRORS_QUEUED, 8, CHANGE);
	assert_int_equal(advice->decision.limit.scope, SCOPE_ADAPTER);
	start(32, rising);
	add_faults(&workload_randread, 9, (struct faults){.retries = 500});
	lengthen_controls();
	expect(HELPS, TASK_SET_FULL, 8, CHANGE);
	start(32, rising);
	add_curve(&workload_bystander, flat);
	add_faults(&workload_bystander, 9, (struct faults){.overtakes = 4000});
	lengthen_controls();
	expect(HARMS, STARVED_READ, 8, CHANGE);
}

TEST(a_task_set_of_64_is_normal_and_one_of_63_is_a_cap)
{
	for (unsigned size = 63; size <= 64; size++) {
		start(254, rising);
		add_steady_point(&workload_randread, size, 240);
		add_steady_point(&workload_randread, size + 1, 240)->flags = FLAG_TASK_SET_FULL;
		add_faults(&workload_randread, size + 1, (struct faults){.retries = 500});
		lengthen_controls();
		analyse(result);
		analyse_trials(&result->run, &evidence);
		assert_int_equal(evidence.good_level, size == 63 ? 63 : MAX_DEPTH);
		assert_int_equal(advice->decision.capped, size == 63);
		assert_int_equal(result->recommendation.judgement.fault, size == 63);
	}
}

TEST(errors_that_depth_1_has_too_cap_nothing)
{
	start(32, rising);
	add_faults(&workload_randread, 1, (struct faults){.errors = 10});
	expect(HELPS, ERRORS_UNQUEUED, 32, LEAVE);
	start(32, rising);
	add_faults(&workload_randread, 9, (struct faults){.errors = 10, .media_errors = 10});
	lengthen_controls();
	expect(HELPS, BAD_MEDIA, 32, LEAVE);
	assert_true(result->recommendation.judgement.fault);
}

TEST(crc_errors_mean_a_bad_link_unless_depth_explains_them)
{
	for (unsigned from = 1; from <= 9; from += 8) {
		start(32, rising);
		add_faults(&workload_randread, from, (struct faults){.errors = 10});
		lengthen_controls();
		result->run.health_before.crc_errors = 3;
		result->run.health_after.crc_errors = 90;
		analyse(result);
		assert_int_equal(advice->alerts, from == 1 ? CAUSE_BIT(CAUSE_BAD_LINK) : 0);
	}
}

TEST(two_stalls_in_reads_are_freezes_but_one_is_not_nor_are_any_in_writes)
{
	start(32, rising);
	add_curve(&workload_write, flat);
	add_faults(&workload_write, 32, (struct faults){.stalls = 1});
	point_at(&workload_randread, 4)->faults.stalls = 1;
	expect(HELPS, GAIN, 32, LEAVE);
	point_at(&workload_randread, 8)->faults.stalls = 1;
	expect(HELPS, FREEZES, 32, LEAVE);
	assert_false(result->recommendation.judgement.fault);
	analyse_trials(&result->run, &evidence);
	assert_int_equal(find_alerts(&evidence, &(struct finding){.cause = CAUSE_LARGE_STALLS}, 1),
			 0);
}

TEST(a_cap_is_the_last_good_depth_and_has_its_price)
{
	start(32, rising);
	add_curve(&workload_write, falls_above_8);
	expect(HARMS, LOSS_STEP, 8, CHANGE);
	assert_near(advice->price, 1 - 160.0 / 210, 0.01);
	assert_near(advice->gain, 1.6, 0.02);
	assert_string_equal(advice->remedies[0].apply,
			    "echo 8 > /sys/block/sdb/device/queue_depth");
	assert_string_equal(advice->remedies[0].undo,
			    "echo 32 > /sys/block/sdb/device/queue_depth");
	start(32, saturates_at_4);
	add_curve(&workload_write, falls_above_8);
	expect(HARMS, LOSS_STEP, 8, CHANGE);
	assert_int_equal(advice->decision.saturation, 4);
}

TEST(an_unconfirmed_fault_below_a_confirmed_cap_leaves_no_depth)
{
	start(32, rising);
	add_curve(&workload_read, (curve){900, 900, 900, 900, 900, 900, 500});
	add_curve(&workload_bystander, flat);
	point_at(&workload_bystander, 4)->trials[0].faults.overtakes = 4000;
	point_at(&workload_bystander, 4)->trial_count = 1;
	point_at(&workload_bystander, 8)->trial_count = 1;
	for (unsigned depth = 9; depth <= 32; depth = depth == 9 ? 16 : 2 * depth)
		point_at(&workload_bystander, depth)->trial_count = 1;
	expect_no_depth(SUSPECTED);
	assert_int_equal(advice->remedies[0].value, 2);
	assert_false(advice->remedies[0].confirmed);
}

TEST(of_two_faults_with_one_limit_the_harmful_one_is_the_cause)
{
	struct constraint full = {CAUSE_TASK_SET_FULL, SETTING_QUEUE_DEPTH, 8, .confirmed = true};
	struct constraint loss = {CAUSE_LOSS_STEP, SETTING_QUEUE_DEPTH, 8, .confirmed = true};
	struct constraint reset = {CAUSE_RESET, SETTING_QUEUE_DEPTH, 8, .confirmed = false};

	assert_cause(decide((struct constraint[]){reset, full, loss}, 3, &(struct curves){0}).cause,
		     CAUSE_LOSS_STEP);
}

TEST(max_latency_holds_for_each_stream)
{
	start(32, rising);
	result->run.conditions.max_latency_us = 157000;
	expect(HELPS, MAX_LATENCY, 8, CHANGE);
	add_steady_point(&workload_bystander, 2, 900);
	set_wait(add_steady_point(&workload_bystander, 3, 900), 2);
	expect(HELPS, MAX_LATENCY, 2, CHANGE);
	result->run.conditions.max_latency_us = 1000;
	expect_no_depth(LATENCY_UNMET);
	add_curve(&workload_read, falls_above_8);
	expect(HARMS, LOSS_STEP, 8, CHANGE);
	analyse_trials(&result->run, &evidence);
	assert_int_equal(evidence.good_level, 8);
}

TEST(the_gain_ends_where_no_workload_adds_five_percent)
{
	start(32, saturates_at_4);
	expect(HELPS, GAIN, 4, LEAVE);
	add_curve(&workload_read, (curve){500, 600, 700, 800, 835, 865, 900});
	expect(HELPS, GAIN, 16, LEAVE);
	start(32, (curve){870, 900, 900, 900, 900, 900, 900});
	expect(NO_EFFECT, NO_GAIN, 1, LEAVE);
}

TEST(a_gain_is_claimed_only_if_its_interval_leaves_out_1)
{
	start(32, flat);
	add_curve(&workload_read, (curve){196, 205, 205, 215, 215, 215, 215});
	for (unsigned round = 0; round < ROUNDS; round++)
		for (unsigned i = DEPTHS; i < 2 * DEPTHS; i++)
			scale_trial(result->run.points[i], round, round % 2 ? 1.4 : 0.7);
	expect(NO_EFFECT, NO_GAIN, 1, LEAVE);
}

TEST(a_stall_changes_neither_the_gain_nor_the_price)
{
	start(32, rising);
	struct point *stalled = point_at(&workload_randread, 32);

	stalled->trials[1].faults.stalls = 1;
	scale_trial(stalled, 1, 0.05);
	expect(HELPS, GAIN, 32, LEAVE);
	assert_near(result->curves.gain.value, 2.1, 0.02);
	assert_near(advice->gain, 2.1, 0.02);
}

TEST(no_effect_needs_depth_8)
{
	start(32, (curve){900, 900, 900});
	expect_no_depth(TOO_SHALLOW);
	add_steady_point(&workload_randread, 8, 900);
	expect(NO_EFFECT, NO_GAIN, 1, LEAVE);
}

TEST(a_safe_depth_in_force_is_left_alone)
{
	start(8, rising);
	add_curve(&workload_write, falls_above_8);
	expect(HARMS, LOSS_STEP, 8, LEAVE);
	assert_int_equal(advice->remedy_count, 0);
}

TEST(raising_needs_a_gain_write_results_and_no_known_quirk)
{
	start(2, rising);
	expect(HELPS, GAIN, 2, LEAVE);
	assert_int_equal(advice->decision.step, DEPTH_KEEP_NO_WRITES);
	add_curve(&workload_write, flat);
	expect(HELPS, GAIN, 32, CHANGE);
	TEXT_SET(result->run.device.vendor, "SEAGATE");
	TEXT_SET(result->run.device.inquiry_model, "ST34520N");
	expect(HELPS, GAIN, 2, LEAVE);
	assert_int_equal(advice->decision.step, DEPTH_KEEP_KNOWN_QUIRK);
	start(4, saturates_at_4);
	add_curve(&workload_write, falls_above_8);
	expect(HARMS, LOSS_STEP, 8, LEAVE);
	assert_int_equal(advice->decision.step, DEPTH_KEEP_NOT_SLOWER);
}

TEST(the_speed_of_readers_and_bystander_decides_nothing)
{
	start(32, saturates_at_4);
	add_curve(&workload_readers, falls_above_8);
	add_curve(&workload_bystander, rising);
	expect(HELPS, GAIN, 4, LEAVE);
	assert_string_equal(advice->workloads, "randread");
}

static void flag(const struct workload_kind *kind, unsigned from, unsigned to)
{
	for (unsigned i = 0; i < result->run.point_count; i++) {
		struct point *point = result->run.points[i];

		if (point->setup.kind == kind && point->setup.depth >= from &&
		    point->setup.depth <= to)
			point->flags = FLAG_CACHED;
	}
}

TEST(flagged_reads_leave_no_depth_and_flagged_writes_leave_that_of_the_reads)
{
	start(32, rising);
	flag(&workload_randread, 32, 32);
	expect_no_depth(NO_EVIDENCE);
	start(32, rising);
	flag(&workload_randread, 1, 8);
	expect_no_depth(NO_EVIDENCE);
	start(32, rising);
	add_curve(&workload_write, falls_above_8);
	flag(&workload_write, 1, 32);
	expect(HELPS, GAIN, 32, LEAVE);
	assert_contains(advice->reason, "The writes could not be judged");
}

TEST(thin_noisy_or_unfinished_evidence_is_inconclusive)
{
	start(32, rising);
	keep_trials(1);
	expect_no_depth(OUT_OF_TIME);
	start(32, rising);
	result->run.complete = false;
	expect_no_depth(INCOMPLETE);
	start(32, flat);
	add_noisy_curve(&workload_read, flat, 0.3);
	analyse(result);
	assert_int_equal(advice->decision.verdict, VERDICT_INCONCLUSIVE);
}

TEST(a_remedy_is_one_that_the_path_accepts_and_is_safe_to_paste)
{
	start(32, falls_above_8);
	TEXT_SET(result->run.path.block, "sdb; echo");
	expect(HARMS, LOSS_STEP, 8, CHANGE);
	assert_contains(advice->remedies[0].apply, "/sys/block/sdX/");
	result->run.path = (struct path){.bus = BUS_UAS, .bridge = "152d:0578", .depth_limit = 30};
	expect(HARMS, LOSS_STEP, 8, CHANGE);
	assert_int_equal(advice->remedies[0].scope, SCOPE_BRIDGE);
	assert_contains(advice->remedies[0].apply, "152d:0578:u");
}

TEST(uas_is_not_given_up_if_depth_1_is_as_slow_as_the_fault)
{
	start(32, (curve){100, 115, 135, 160, 105, 105, 105});
	result->run.path = (struct path){.bus = BUS_UAS, .bridge = "152d:0578", .depth_limit = 30};
	expect(HARMS, LOSS_STEP, 8, CHANGE);
	assert_int_equal(advice->remedy_count, 0);
}

TEST(a_size_under_a_page_is_no_remedy)
{
	struct finding finding = {.size = 2048};

	finding_set_cause(&finding, CAUSE_LARGE_ERRORS);
	assert_int_equal(constraint_of(&finding, &(struct link){0}).setting, SETTING_NONE);
	finding.size = 4096;
	assert_int_equal(constraint_of(&finding, &(struct link){0}).setting, SETTING_MAX_SECTORS);
}

TEST(a_wait_is_long_if_the_queue_and_the_hosts_delays_do_not_explain_it)
{
	static const struct {
		double iops, wait;
		bool is_long;
	} cases[] = {{1e5, 0.1, false}, {1e5, 0.2, true}, {100, 1.0, false}, {100, 1.2, true}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		start_sweep(32, 1);
		struct point *point = add_steady_point(&workload_bystander, 32, cases[i].iops);

		set_wait(point, cases[i].wait);
		check(has_long_wait(point) == cases[i].is_long, "case %zu", i);
	}
}

TEST(on_a_disk_in_use_only_a_wait_as_long_as_its_trial_was_cut_off)
{
	start(32, rising);
	result->run.conditions.in_use = true;
	set_wait(add_steady_point(&workload_bystander, 32, 900), 0.5 * TRIAL_SECONDS);
	assert_false(has_cut_off_wait(&result->run, MAX_DEPTH));
	set_wait(point_at(&workload_bystander, 32), TRIAL_SECONDS);
	assert_true(has_cut_off_wait(&result->run, MAX_DEPTH));
	result->run.conditions.allow_stalls = true;
	assert_false(has_cut_off_wait(&result->run, MAX_DEPTH));
}

TEST(a_wait_behind_the_kernels_retries_is_not_the_drives)
{
	start(32, rising);
	set_wait(add_steady_point(&workload_bystander, 8, 900), 1);
	set_wait(add_steady_point(&workload_bystander, 16, 900), 5);
	point_at(&workload_bystander, 16)->flags = FLAG_TASK_SET_FULL;
	assert_int_equal(find_wait_trade(&result->run, 8).depth, 8);
}

TEST(uas_is_given_up_for_max_latency_but_not_for_retries)
{
	struct link link = {SCOPE_BRIDGE, "152d:0578", .uas = true};
	struct constraint limit = {CAUSE_MAX_LATENCY, SETTING_QUEUE_DEPTH, 2, .cured_at_1 = true};

	assert_int_equal(remedy_for(&limit, &link).setting, SETTING_USB_QUIRK);
	limit.cause = CAUSE_TASK_SET_FULL;
	assert_int_equal(remedy_for(&limit, &link).setting, SETTING_NONE);
}

TEST(a_cap_is_a_change_where_the_depth_in_force_is_unknown)
{
	start(0, falls_above_8);
	expect(HARMS, LOSS_STEP, 8, CHANGE);
}

TEST(a_gain_that_a_shallower_depth_shows_counts_if_the_deepest_is_noisy)
{
	start(32, rising);
	for (unsigned round = 0; round < ROUNDS; round++)
		scale_trial(point_at(&workload_randread, 32), round, round % 2 ? 8 : 0.7);
	keep_trials(SCREENING_ROUNDS);
	analyse(result);
	assert_int_equal(advice->decision.verdict, VERDICT_HELPS);
	assert_int_equal(result->curves.gainer.depth, 16);
}

TEST(a_fault_that_was_seen_and_not_confirmed_is_a_reason_to_retest)
{
	start(32, rising);
	analyse(result);
	assert_int_equal(judge_drive(result).action, ACTION_KEEP);
	finding_set_cause(&result->findings[result->finding_count++], CAUSE_UNCONFIRMED);
	assert_int_equal(judge_drive(result).action, ACTION_RETEST);
}
