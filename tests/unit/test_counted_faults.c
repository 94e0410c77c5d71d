/* Errors, retries, wrong data and starvation: whether they depend on depth, and from where. */
#include "tests/unit/unit.h"

#include "judge/analysis/interval.h"
#include "tests/unit/made_up.h"

/* Steps 1 to 4 of a scale. */
static struct sample samples[5];

static void set(unsigned step, uint64_t events, double commands, bool confirming)
{
	sample_add(&samples[step], &(struct trial){.confirming = confirming},
		   (struct count){events, commands, commands, 1});
}

static void start(uint64_t control_events, double control_commands)
{
	memset(samples, 0, sizeof(samples));
	set(1, control_events, control_commands, false);
}

static struct onset onset(void)
{
	return find_onset(samples, 1, 4);
}

TEST(only_events_in_fresh_trials_show_a_fault_and_it_takes_enough_of_them)
{
	start(0, 3000);
	set(2, 50, 1000, false);
	assert_int_equal(onset().state, ONSET_SUSPECTED);
	set(2, 6, 1000, true);
	assert_int_equal(onset().state, ONSET_SUSPECTED);
	assert_int_equal(onset().wanted, 2);
	set(2, 1, 10, true);
	assert_int_equal(onset().state, ONSET_SHOWN);
}

TEST(the_control_must_have_had_as_many_chances)
{
	start(0, 500);
	set(2, 100, 1000, true);
	assert_int_equal(onset().state, ONSET_SUSPECTED);
	assert_int_equal(onset().wanted, 1);
}

TEST(a_fault_is_ten_times_as_frequent_as_events_in_the_control)
{
	start(40, 10000);
	set(2, 160, 10000, true);
	assert_int_equal(onset().state, ONSET_EVERYWHERE);
	set(2, 640, 0, true);
	assert_int_equal(onset().state, ONSET_SHOWN);
}

TEST(one_event_in_the_control_does_not_end_the_search)
{
	start(1, 500);
	set(2, 4, 1000, false);
	assert_int_equal(onset().state, ONSET_SUSPECTED);
}

/* Seven events are due in 700 commands, but a rate from 20 events may be too high. */
TEST(a_step_is_clean_once_the_fault_would_have_shown_there)
{
	start(0, 10000);
	set(3, 20, 2000, true);
	set(2, 0, 750, true);
	assert_int_equal(onset().good, 1);
	assert_int_equal(onset().wanted, 2);
	set(2, 0, 100, true);
	assert_int_equal(onset().good, 2);
	assert_int_equal(onset().wanted, 0);
}

TEST(a_fault_that_is_rarer_at_its_edge_needs_more_commands_below_it)
{
	start(0, 10000);
	set(4, 500, 1000, true);
	set(3, 2, 1000, true);
	set(2, 0, 1000, true);
	assert_int_equal(onset().wanted, 2);
}

TEST(a_control_that_is_no_better_for_its_bytes_is_no_control)
{
	memset(samples, 0, sizeof(samples));
	sample_add(&samples[1], &(struct trial){0}, (struct count){2, 1e5, 1e3, 1});
	sample_add(&samples[2], &(struct trial){.confirming = true},
		   (struct count){20, 1e3, 1e4, 1});
	assert_int_equal(onset().state, ONSET_EVERYWHERE);
}

TEST(events_are_not_given_up_before_their_worst_step_is_tried)
{
	start(0, 1e5);
	set(2, 50, 1000, false);
	set(2, 0, 2000, true);
	set(2, 0, 2000, true);
	assert_int_equal(onset().state, ONSET_UNREPEATED);
	set(4, 50, 1000, false);
	assert_int_equal(onset().state, ONSET_SUSPECTED);
	assert_int_equal(onset().wanted, 4);
}

TEST(events_of_other_series_are_sought_where_most_of_them_were)
{
	start(0, 1e5);
	samples[2].events_elsewhere = 1;
	samples[4].events_elsewhere = 900;
	assert_int_equal(onset().wanted, 4);
}

TEST(events_that_do_not_come_again_are_given_up)
{
	start(0, 1e5);
	set(2, 2, 1000, false);
	set(2, 0, 2000, true);
	set(2, 0, 2000, true);
	assert_int_equal(onset().state, ONSET_SUSPECTED);
	set(2, 0, 2000, true);
	assert_int_equal(onset().state, ONSET_UNREPEATED);
	set(2, 1, 2000, true);
	assert_int_equal(onset().state, ONSET_SUSPECTED);
	for (int trial = 0; trial < 100; trial++)
		set(2, 0, 10, true);
	assert_int_equal(onset().state, ONSET_UNREPEATED);
}

TEST(a_few_retries_may_be_another_users_errors)
{
	assert_int_equal(
		fault_events(CHECK_RETRIES, &(struct trial){.sent = 100, .faults.retries = 4}), 0);
	assert_int_equal(
		fault_events(CHECK_RETRIES, &(struct trial){.sent = 100, .faults.retries = 5}), 5);
	assert_int_equal(
		fault_events(CHECK_RETRIES, &(struct trial){.sent = 5000, .faults.retries = 40}),
		0);
}

TEST(a_read_that_waits_behind_retries_is_not_starved)
{
	struct trial trial = {.sent = 100, .faults = {.overtakes = 900, .retries = 50}};

	assert_int_equal(fault_events(CHECK_STARVATION, &trial), 0);
}

TEST(one_trial_with_many_overtakes_is_one_chance)
{
	start_sweep(32, 1);
	add_curve(&workload_bystander, (curve){900, 900});
	add_trials(add_empty_point(&workload_bystander, 3, 0), 1, 900,
		   (struct faults){.overtakes = 4000});
	point_at(&workload_bystander, 3)->trials[0].confirming = true;
	point_at(&workload_bystander, 1)->trial_count = 1;
	scale_trial(point_at(&workload_bystander, 1), 0, 1);
	point_at(&workload_bystander, 1)->trials[0].sent = 40;
	assert_cause(conclusion_of(&probe_starvation).cause, CAUSE_STARVED_READ);
}

TEST(starvation_between_readers_is_bisected_with_a_lone_reader)
{
	start_sweep(32, 1);
	add_curve(&workload_readers, flat);
	add_faults(&workload_readers, 8, (struct faults){.overtakes = 4000});
	analyse_trials(&result->run, &evidence);
	assert_ptr_equal(evidence.requests[CHECK_STARVATION].setups[0].kind, &workload_bystander);
}

TEST(a_long_wait_below_the_starving_depth_is_not_clean)
{
	start_sweep(32, 1);
	add_curve(&workload_bystander, (curve){900, 900, 900, 900, 900});
	add_faults(&workload_bystander, 9, (struct faults){.overtakes = 4000});
	lengthen_controls();
	set_wait(point_at(&workload_bystander, 8), 3);
	assert_int_equal(conclusion_of(&probe_starvation).depth, 4);
}

TEST(errors_are_bisected_in_the_workload_whose_control_is_quickest)
{
	start_sweep(32, 1);
	add_curve(&workload_randread, rising);
	add_curve(&workload_read, flat);
	add_faults(&workload_randread, 9, (struct faults){.errors = 3});
	add_faults(&workload_read, 9, (struct faults){.errors = 2});
	analyse_trials(&result->run, &evidence);
	assert_ptr_equal(evidence.faults[CHECK_ERRORS].setup.kind, &workload_read);
}

TEST(wrong_data_counts_above_a_ceiling_and_starvation_leaves_its_depths_safe_to_load)
{
	start_sweep(32, 1);
	add_curve(&workload_write, flat);
	add_faults(&workload_write, 9, (struct faults){.retries = 500});
	add_faults(&workload_write, 32, (struct faults){.wrong = 5});
	add_curve(&workload_bystander, flat);
	add_faults(&workload_bystander, 4, (struct faults){.overtakes = 4000});
	lengthen_controls();
	assert_cause(conclusion_of(&probe_wrong_data).cause, CAUSE_WRONG_QUEUED);
	assert_int_equal(evidence.safe_level, 8);
	assert_int_equal(evidence.good_level, 2);
}

TEST(a_soak_tells_the_depth_of_wrong_data_by_its_mismatches)
{
	start_sweep(32, 1);
	add_trials(add_empty_point(&workload_soak, 32, 0), 1, 100, (struct faults){.wrong = 1});
	result->run.mismatches[result->run.mismatch_count++].depth = 8;
	assert_cause(conclusion_of(&probe_wrong_data).cause, CAUSE_WRONG_UNKNOWN);
	result->run.mismatches[0].depth = 1;
	assert_cause(conclusion_of(&probe_wrong_data).cause, CAUSE_WRONG_UNQUEUED);
}

TEST(a_depth_is_clean_of_a_time_out_only_after_enough_commands_of_its_load)
{
	start_sweep(32, 1);
	add_curve(&workload_randread, rising);
	add_curve(&workload_read, (curve){900, 900, 900});
	struct point *hung = add_empty_point(&workload_read, 16, 0);
	uint64_t at_4 = point_sent(point_at(&workload_read, 4));

	add_trials(hung, 1, 900, (struct faults){.errors = 1, .fatal = 1});
	result->run.failure = (struct failure){CAUSE_TIMEOUT, hung->setup, .probe = ""};
	hung->trials->sent = at_4 / 100;
	assert_int_equal(conclude_failure(&result->run).depth, 4);
	hung->trials->sent = at_4 / 60;
	assert_int_equal(conclude_failure(&result->run).depth, 2);
	hung->trials->sent = at_4;
	assert_int_equal(conclude_failure(&result->run).depth, 1);
	/* Seven separate time-outs give the rate well enough. */
	hung->trials->faults.errors = hung->trials->faults.fatal = 7;
	point_summarise(hung);
	assert_int_equal(conclude_failure(&result->run).depth, 4);
	add_faults(&workload_randread, 4, (struct faults){.errors = 1});
	assert_true(conclude_failure(&result->run).depth < 4);
	result->run.failure.setup.kind = &workload_with_smart;
	assert_int_equal(conclude_failure(&result->run).depth, 0);
}

TEST(bisection_finishes_a_step_that_it_has_begun)
{
	struct sample scale[33] = {{.events_elsewhere = 0}};
	struct trial fresh = {.confirming = true};

	sample_add(&scale[1], &fresh, (struct count){0, 1e4, 1e4, 1});
	sample_add(&scale[16], &fresh, (struct count){0, 100, 100, 1});
	sample_add(&scale[32], &fresh, (struct count){20, 2000, 2000, 1});
	assert_int_equal(find_onset(scale, 1, 32).wanted, 16);
}

TEST(a_time_out_at_depth_1_has_no_fix)
{
	start_sweep(32, 1);
	result->run.failure = (struct failure){
		CAUSE_TIMEOUT, add_steady_point(&workload_read, 1, 900)->setup, .probe = ""};
	assert_int_equal(conclude_failure(&result->run).fix, FIX_NONE);
}

TEST(starvation_is_bisected_beside_the_largest_commands_that_show_it)
{
	start_sweep(32, 1);
	add_trials(add_empty_point(&workload_bystander, 8, 65536), 1, 900,
		   (struct faults){.overtakes = 4000});
	add_trials(add_empty_point(&workload_bystander, 8, MIB), 1, 90,
		   (struct faults){.overtakes = 400});
	analyse_trials(&result->run, &evidence);
	assert_int_equal(evidence.faults[CHECK_STARVATION].setup.size, MIB);
}
