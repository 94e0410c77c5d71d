/* What tests through the block layer do to the advice, and which layer a loss is put in. */
#include "tests/unit/unit.h"

#include "core/xalloc.h"
#include "judge/analysis/interval.h"
#include "judge/analysis/paths.h"
#include "judge/result/read.h"
#include "output/export/export.h"
#include "output/report/explain.h"
#include "output/report/report.h"
#include "tests/unit/made_up.h"

#define ADVICE (result->recommendation)
#define REQUESTS (ADVICE.tests.requests)

static struct point *measure(struct setup setup, double iops, struct faults faults)
{
	struct error error;
	struct point *point = add_point(&result->run, &setup, &error);

	for (unsigned round = 0; round < SCREENING_ROUNDS + FEWEST_ROUNDS; round++)
		add_trials(point, 1, iops * (1 + 0.01 * (round % 3)), faults);
	return point;
}

static const struct remedy *remedy_of(enum setting setting)
{
	for (unsigned i = 0; i < ADVICE.remedy_count; i++)
		if (ADVICE.remedies[i].setting == setting)
			return &ADVICE.remedies[i];
	fail_check(__FILE__, __LINE__, "a remedy", "none sets %s", setting_names[setting]);
}

/* Returns the setup with the remedy. */
static struct setup start_cliff(double before, double after)
{
	start_sweep(32, 1);
	add_curve(&workload_read, falls_above_8);
	analyse(result);
	assert_false(remedy_of(SETTING_QUEUE_DEPTH)->tested);
	assert_int_equal(REQUESTS.count, 2);
	measure(REQUESTS.setups[0], before, (struct faults){0});
	struct setup with = measure(REQUESTS.setups[1], after, (struct faults){0})->setup;

	analyse(result);
	return with;
}

TEST(a_cap_that_wins_back_the_loss_is_advised_as_tested)
{
	struct setup with = start_cliff(500, 880);

	assert_true(with.via == VIA_DIRECT && with.depth == 32 && with.settings.queue_depth == 8);
	assert_true(remedy_of(SETTING_QUEUE_DEPTH)->tested);
	assert_near(ADVICE.tests.rows[0].ratio.value, 880.0 / 500, 0.01);
	assert_int_equal(REQUESTS.count, 0);
}

TEST(a_cap_that_wins_back_little_is_not_advised)
{
	start_cliff(500, 550);
	assert_int_equal(ADVICE.remedy_count, 0);
	assert_int_equal(ADVICE.decision.depth, 0);
	assert_cause(ADVICE.cause, CAUSE_NOT_CURED);
	assert_true(result->recommendation.judgement.fault);
}

static void start_errors(void)
{
	start_sweep(32, 1);
	add_curve(&workload_read, flat);
	add_faults(&workload_read, 9, (struct faults){.errors = 50});
	lengthen_controls();
	analyse(result);
	assert_cause(ADVICE.cause, CAUSE_ERRORS_QUEUED);
}

TEST(errors_are_measured_only_with_the_remedy_in_place)
{
	start_errors();
	assert_int_equal(REQUESTS.count, 1);
	assert_int_equal(REQUESTS.setups[0].settings.queue_depth, 8);
	measure(REQUESTS.setups[0], 900, (struct faults){0});
	analyse(result);
	assert_true(remedy_of(SETTING_QUEUE_DEPTH)->tested);
	assert_false(ADVICE.tests.rows[0].before.known);

	start_errors();
	measure(REQUESTS.setups[0], 900, (struct faults){.errors = 5});
	analyse(result);
	assert_int_equal(ADVICE.remedy_count, 0);
	assert_true(ADVICE.tests.blocked);
}

TEST(errors_that_no_setting_can_avoid_allow_no_test)
{
	start_errors();
	assert_false(ADVICE.tests.blocked);
	result->run.path.depth_writable = false;
	analyse(result);
	assert_true(ADVICE.tests.blocked);
}

static void measure_plan(struct queue_settings settings, double wait_ms, double share)
{
	for (enum backlog load = 0; load < BACKLOG_COUNT; load++) {
		if (backlog_point(&result->run, load, settings))
			continue;
		struct point *point = measure(backlog_setup(&result->run, load, settings),
					      300 * share, (struct faults){0});

		if (load == BACKLOG_RANDOM)
			continue;
		point->stream_count = 2;
		point->streams = xcalloc(2, sizeof(*point->streams));
		point->streams[0].bytes_per_second = point->bytes_per_second;
		point->streams[BYSTANDER] =
			(struct stream){.latency = {.p99 = 1e3 * wait_ms, .max = 1e3 * wait_ms},
					.p99_high = 1e3 * wait_ms};
	}
}

/* At the drive, depth 16 meets the limit. */
static void start_stalls(double wait_ms)
{
	start_sweep(32, 1);
	result->run.conditions.max_latency_us = 300e3;
	result->run.path.read_ahead_kb = 2048;
	TEXT_SET(result->run.path.scheduler, "mq-deadline");
	add_curve(&workload_randread, rising);
	analyse(result);
	assert_int_equal(remedy_of(SETTING_QUEUE_DEPTH)->value, 16);
	measure_plan((struct queue_settings){0}, wait_ms, 1);
}

static const struct queue_settings cure = {
	.queue_depth = 2, .read_ahead_kb = 128, .scheduler = SCHEDULER_BFQ};

TEST(the_cheapest_plan_that_holds_replaces_the_depth_from_the_drive)
{
	start_stalls(2000);
	measure_plan((struct queue_settings){.queue_depth = 16}, 1900, 0.95);
	measure_plan((struct queue_settings){.queue_depth = 4}, 290, 0.9);
	measure_plan((struct queue_settings){.queue_depth = 1}, 50, 0.3);
	measure_plan(cure, 100, 0.6);
	analyse(result);
	assert_int_equal(ADVICE.remedy_count, 3);
	assert_int_equal(ADVICE.decision.depth, 2);
	assert_true(remedy_of(SETTING_READ_AHEAD)->tested);
	assert_near(ADVICE.price, 0.4, 0.01);
	explain_result(result);
	assert_contains(remedy_of(SETTING_SCHEDULER)->apply, "echo bfq > /sys/block/sdb/queue/");
	assert_contains(remedy_of(SETTING_SCHEDULER)->undo, "echo mq-deadline > ");
	assert_contains(remedy_of(SETTING_READ_AHEAD)->undo, "echo 2048 > ");
	assert_contains(ADVICE.reason, "sync_speed_max");
}

TEST(a_plan_that_lasts_is_preferred_to_a_slightly_cheaper_read_ahead)
{
	start_stalls(2000);
	measure_plan((struct queue_settings){.queue_depth = 4, .read_ahead_kb = 32}, 100, 0.68);
	measure_plan((struct queue_settings){.queue_depth = 2, .read_ahead_kb = 256}, 100, 0.64);
	analyse(result);
	assert_int_equal(remedy_of(SETTING_READ_AHEAD)->value, 256);
	measure_plan((struct queue_settings){.queue_depth = 1}, 100, 0.6);
	analyse(result);
	assert_int_equal(ADVICE.remedy_count, 1);
	result->run.path.read_ahead =
		(struct read_ahead_sources){{{"md0", 2048, true}}, .count = 1};
	analyse(result);
	assert_int_equal(remedy_of(SETTING_READ_AHEAD)->value, 32);
}

TEST(read_ahead_is_lowered_where_files_take_it_from_and_never_raised)
{
	start_stalls(2000);
	result->run.path.read_ahead_kb = 64;
	result->run.path.read_ahead = (struct read_ahead_sources){{{"dm-1", 512, false},
								   {"dm-2", 32, false},
								   {"x;reboot", 512, false},
								   {"btrfs-1", 4096, true}},
								  .count = 4,
								  .largest_kb = 4096};
	measure_plan(cure, 100, 0.6);
	analyse(result);
	explain_result(result);
	assert_string_equal(remedy_of(SETTING_READ_AHEAD)->apply,
			    "echo 128 > /sys/block/dm-1/queue/read_ahead_kb; "
			    "[ $(cat /sys/class/bdi/btrfs-1/read_ahead_kb) -le 128 ] || "
			    "echo 128 > /sys/class/bdi/btrfs-1/read_ahead_kb");
	assert_string_equal(remedy_of(SETTING_READ_AHEAD)->undo,
			    "echo 512 > /sys/block/dm-1/queue/read_ahead_kb; "
			    "echo 4096 > /sys/class/bdi/btrfs-1/read_ahead_kb");
}

TEST(a_saved_plan_with_a_barred_setting_is_not_advised)
{
	for (enum restriction restriction = 0; restriction < RESTRICTION_COUNT; restriction++) {
		start_stalls(2000);
		result->run.path.whole_requests = restriction == RESTRICTION_WHOLE_REQUESTS;
		result->run.path.read_ahead.out_of_reach =
			restriction == RESTRICTION_OWN_READ_AHEAD;
		if (restriction == RESTRICTION_ZONES)
			result->run.device.zoning = ZONING_HOST_MANAGED;
		measure_plan(cure, 100, 0.9);
		measure_plan((struct queue_settings){.queue_depth = 1}, 50, 0.3);
		analyse(result);
		assert_int_equal(ADVICE.remedy_count, 1);
		assert_int_equal(ADVICE.decision.depth, 1);
	}
}

TEST(a_plan_that_misses_the_limit_is_shown_and_not_advised)
{
	start_stalls(2000);
	measure_plan(cure, 400, 0.6);
	analyse(result);
	assert_false(remedy_of(SETTING_QUEUE_DEPTH)->tested);
	result->run.searched_all_plans = true;
	analyse(result);
	assert_int_equal(ADVICE.remedy_count, 0);
	assert_cause(ADVICE.cause, CAUSE_LATENCY_UNMET);
	assert_true(same_settings(&ADVICE.tests.stalls.settings, &cure));
}

TEST(nothing_is_changed_where_the_block_layer_meets_the_limit)
{
	start_stalls(100);
	analyse(result);
	assert_int_equal(ADVICE.remedy_count, 0);
	assert_int_equal(ADVICE.decision.verdict, VERDICT_HELPS);
	result->run.remedy_points[0]->flags = FLAG_CACHED;
	analyse(result);
	assert_int_equal(remedy_of(SETTING_QUEUE_DEPTH)->value, 16);
}

TEST(wrong_data_in_a_test_is_the_worst_news_and_ends_the_tests)
{
	start_cliff(500, 880);
	add_trials(result->run.remedy_points[0], 1, 500, (struct faults){.wrong = 1});
	analyse(result);
	assert_true(is_wrong_data(ADVICE.cause) && ADVICE.tests.blocked);
	assert_int_equal(ADVICE.remedy_count, 0);
}

TEST(a_buffered_writer_is_no_control_at_depth_1)
{
	struct setup setup = {&workload_write, 65536,		1,
			      .depth = 1,      .queuing = true, .via = VIA_BUFFERED};

	start_sweep(32, 1);
	measure(setup, 500, (struct faults){.wrong = 1});
	analyse(result);
	assert_cause(ADVICE.cause, CAUSE_WRONG_UNKNOWN);
}

TEST(a_saved_plan_gives_the_same_rules_and_no_hostile_command)
{
	struct merge merge = {0};
	struct error error;
	char *rules;
	size_t length;

	start_stalls(2000);
	measure_plan(cure, 100, 0.6);
	TEXT_SET(result->run.path.scheduler, "$(reboot)");
	analyse(result);
	json_object *made = result_json(result), *saved = json_tokener_parse(json_line(made));

	result_free(result);
	result = load_result(saved, &error);
	check(result, "%s", error.message);
	FILE *out = open_memstream(&rules, &length);

	merge_add(&merge, result);
	merge_finish(&merge);
	export_udev(out, &merge);
	fclose(out);
	assert_contains(rules, "ATTR{device/queue_depth}=\"2\"");
	assert_contains(rules, "ATTR{queue/scheduler}=\"bfq\"");
	assert_contains(rules, "ATTR{queue/read_ahead_kb}=\"128\"");
	explain_result(result);
	assert_int_equal(*remedy_of(SETTING_SCHEDULER)->undo, '#');
	free(rules);
	merge_free(&merge);
	json_object_put(made);
	json_object_put(saved);
}

static enum cause paths_cause(curve at_drive, double direct, unsigned max_sectors_kb)
{
	start_sweep(32, 1);
	result->run.path.max_sectors_kb = max_sectors_kb;
	add_curve(&workload_read, at_drive);
	struct setup setup = point_at(&workload_read, 4)->setup;

	setup.via = VIA_DIRECT;
	measure(setup, direct, (struct faults){0})->drive_command_size =
		MIN(setup.size, max_sectors_kb * 1024);
	analyse(result);
	const struct finding *last = &result->findings[result->finding_count - 1];

	assert_string_equal(last->probe, PATHS_FINDING);
	return last->cause;
}

TEST(a_loss_is_put_in_the_layer_that_shows_it)
{
	assert_cause(paths_cause(flat, 850, 4), CAUSE_PATHS_AGREE);
	assert_cause(paths_cause(falls_above_8, 900, 1280), CAUSE_LOSS_BELOW_BLOCK_LAYER);
	assert_cause(paths_cause(flat, 300, 1280), CAUSE_BLOCK_LAYER_LOSS);
	assert_false(result->recommendation.judgement.fault);
	assert_cause(paths_cause(flat, 300, 4), CAUSE_SPLIT_REQUESTS);
	explain_result(result);
	char *text;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	report_text(out, result, false);
	fclose(out);
	assert_contains(text, "max_sectors_kb is 4");
	assert_null(strstr(text, "(null)"));
	free(text);
	/* The verdict and the exports are the drive's. */
	assert_int_equal(ADVICE.decision.verdict, VERDICT_NO_EFFECT);
	assert_int_equal(result->constraint_count, 0);
}

TEST(a_loss_that_noise_may_explain_gets_more_trials)
{
	struct trial_requests requests;

	paths_cause(flat, 700, 1280);
	struct point *direct = result->run.points[result->run.point_count - 1];

	assert_int_equal(direct->setup.via, VIA_DIRECT);
	scale_trial(direct, 0, 0.4);
	scale_trial(direct, 1, 3);
	analyse(result);
	assert_cause(result->findings[result->finding_count - 1].cause, CAUSE_UNCONFIRMED);
	request_path_trials(&result->run, &requests);
	assert_int_equal(requests.count, 2);
}

TEST(read_ahead_that_passes_the_drives_cliff_is_not_the_block_layers_loss)
{
	paths_cause(falls_above_8, 900, 1280);
	struct setup setup = point_at(&workload_read, 1)->setup;

	setup.via = VIA_BUFFERED;
	struct point *buffered = measure(setup, 520, (struct faults){0});

	buffered->drive_depth = 9;
	analyse(result);
	assert_cause(result->findings[result->finding_count - 1].cause,
		     CAUSE_LOSS_BELOW_BLOCK_LAYER);
	buffered->drive_depth = 3;
	analyse(result);
	assert_cause(result->findings[result->finding_count - 1].cause, CAUSE_BLOCK_LAYER_LOSS);
}
