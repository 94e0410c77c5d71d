/* The tag manager on the simulator, watched from the transport's side. */
#include "tests/unit/unit.h"

#include "judge/analysis/order.h"
#include "tests/unit/rig.h"

static void random_reads(unsigned depth, uint64_t count)
{
	struct setup setup = setup_of(&workload_randread, depth);

	rig_run(&setup, count);
}

static unsigned window_seen(void)
{
	return read_order(&(struct order){rig.stats->ranks, MAX_DEPTH, rig.stats->ties}).window;
}

TEST(exactly_n_commands_are_outstanding_at_every_wait)
{
	static const unsigned depths[] = {1, 2, 17, 32, 100, 256};

	rig_open("sim:hdd,queue_depth=256", ":", false, 1);
	for (size_t i = 0; i < COUNT_OF(depths); i++) {
		struct setup setup = setup_of(&workload_randread, depths[i]);

		rig_start(&setup, UINT64_MAX);
		uint64_t start = rig.tags.now;

		tags_run(&rig.tags, NEVER, 500);
		assert_int_equal(rig.spy.most_in_flight, depths[i]);
		assert_int_equal(rig.spy.full_waits, rig.spy.waits);
		assert_near(ratio_of(tags_command_time(&rig.tags), rig.tags.now - start), depths[i],
			    0.01 * depths[i]);
		tags_drain(&rig.tags);
		assert_int_equal(rig.spy.in_flight, 0);
		assert_int_equal(rig.stats->finished, rig.spy.reads);
	}
	rig_close();
}

TEST(throughput_counts_only_while_measuring_and_latency_in_the_drain_too)
{
	struct setup setup = setup_of(&workload_randread, 8);
	uint64_t timed = 0;

	rig_open("sim:hdd", ":", false, 1);
	rig_start(&setup, UINT64_MAX);
	rig.tags.phase = PHASE_WARMING;
	tags_run(&rig.tags, NEVER, 20);
	rig.tags.phase = PHASE_MEASURING;
	tags_run(&rig.tags, NEVER, 120);
	rig.tags.phase = PHASE_DRAINING;
	tags_drain(&rig.tags);
	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
		timed += rig.stats->streams[0].latencies.counts[i];
	assert_int_equal(rig.stats->commands, 100);
	assert_int_equal(io_stats_blocks(rig.stats), 800);
	assert_int_equal(timed, 108);
	rig_close();
}

TEST(the_order_of_completions_shows_the_drives_window)
{
	for (unsigned window = 1; window <= 7; window += 3) {
		char name[32];

		TEXT_SET(name, "sim:hdd,window=%u", window);
		rig_open(name, ":", false, 1);
		random_reads(16, 1000);
		assert_int_equal(window_seen(), window);
		rig_close();
	}
}

/* The spy fails the test at an overlap, and eight places for 32 tags give it every chance. */
TEST(a_write_waits_for_whatever_overlaps_it_and_reads_do_not)
{
	struct setup setup = setup_of(&workload_randrw, 32);

	rig_open("sim:hdd", "0:32k", true, 1);
	rig_run(&setup, 2000);
	assert_int_equal(rig.stats->commands, 2000);
	assert_in_range(rig.spy.writes, 900, 1100);
	assert_true(rig.spy.overlapping_reads > 0);
	rig_close();
}

TEST(a_unit_attention_is_sent_again_and_is_no_error)
{
	rig_open("sim:hdd,attention_rate=0.05,recovered_rate=0.05", ":", false, 1);
	random_reads(8, 1000);
	assert_int_equal(rig.stats->commands, 1000);
	assert_int_equal(rig.stats->errors, 0);
	assert_in_range(rig.stats->recovered, 25, 80);
	assert_in_range(rig.spy.reads, 1025, 1080);
	rig_close();
}

TEST(failed_and_short_commands_are_errors_and_not_throughput)
{
	static const char *const drives[] = {"sim:hdd,short_rate=0.1",
					     "sim:hdd,bad_from=0.4,bad_to=0.5"};

	for (size_t i = 0; i < COUNT_OF(drives); i++) {
		rig_open(drives[i], ":", false, 1);
		random_reads(4, 1000);
		assert_in_range(rig.stats->errors, 60, 140);
		assert_int_equal(rig.stats->commands, 1000 - rig.stats->errors);
		assert_false(rig.tags.failed);
		rig_close();
	}
}

TEST(nothing_is_sent_after_a_time_out_a_reset_or_a_removal)
{
	static const struct {
		const char *name;
		enum outcome outcome;
	} cases[] = {{"sim:hdd,hang_above=4", OUTCOME_TIMEOUT},
		     {"sim:hdd,reset_above=4", OUTCOME_RESET},
		     {"sim:hdd,vanish_s=3", OUTCOME_GONE}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		rig_open(cases[i].name, ":", false, 1);
		random_reads(8, 100000);
		check(rig.tags.failed && rig.tags.fatal == cases[i].outcome, "%s ends with %s",
		      cases[i].name, outcome_name(rig.tags.fatal));
		assert_int_equal(rig.spy.in_flight, 0);
		random_reads(1, 10);
		assert_int_equal(rig.spy.reads, 0);
		rig_close();
	}
}

TEST(a_source_that_writes_without_consent_is_stopped_by_the_guard)
{
	struct setup setup = setup_of(&workload_write, 4);

	rig_open("sim:hdd", ":", false, 1);
	rig_run(&setup, 100);
	assert_int_equal(rig.spy.writes, 0);
	assert_contains(rig.tags.error.message, "no consent");
	rig_close();
}

TEST(only_an_operation_of_the_table_is_sent_and_only_with_the_consent_that_it_needs)
{
	struct error error;

	rig_open("sim:sata", ":", false, 1);
	assert_int_equal(volume_reserve(&rig.volume, 1, 4096, &error), 0);
	assert_int_equal(volume_send(&rig.volume, 0,
				     &(struct request){.blocks = 8, .operation = OP_COUNT}, &error),
			 -1);
	for (enum operation operation = 0; operation < OP_COUNT; operation++) {
		struct request request = {.blocks = 8 * operation_kind(operation)->has_range,
					  .operation = operation};

		if (needs_consent(operation))
			assert_int_equal(volume_send(&rig.volume, 0, &request, &error), -1);
	}
	assert_int_equal(rig.spy.in_flight, 0);
	rig_close();
}

TEST(an_operation_without_a_block_layer_form_is_refused_there)
{
	struct setup direct = setup_of(&workload_randread, 1);
	struct error error;

	rig_open("sim:sata", ":", false, 1);
	direct.via = VIA_DIRECT;
	assert_int_equal(volume_select(&rig.volume, &direct, 0, &error), 0);
	assert_int_equal(
		volume_send(&rig.volume, 0, &(struct request){.operation = OP_SMART}, &error), -1);
	assert_non_null(strstr(error.message, "no such request"));
	volume_close(&rig.volume);
	rig_close();
}
