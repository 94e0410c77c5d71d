/* Losses of throughput with depth: their size, their shape, and the trials that settle them. */
#include "tests/unit/unit.h"

#include "judge/analysis/interval.h"
#include "tests/unit/made_up.h"

static const struct loss *const loss = &evidence.read_loss;
static const struct trial_requests *const requests = &evidence.requests[CHECK_READ_LOSS];

static void start(curve reads)
{
	start_sweep(32, 1);
	add_curve(&workload_read, reads);
}

#define expect(why, last_good) \
	do { \
		analyse_trials(&result->run, &evidence); \
		check(loss->cause == CAUSE_##why && (!(last_good) || loss->good == (last_good)), \
		      "%s at %u", cause_names[loss->cause], loss->good); \
	} while (0)

static void start_step(double ratio)
{
	double slow = 900 * ratio;

	start((curve){900, 900, 900, 900, slow, slow, slow});
}

static bool is_requested(const struct trial_requests *among, unsigned depth)
{
	for (unsigned i = 0; i < among->count; i++)
		if (among->setups[i].depth == depth)
			return true;
	return false;
}

TEST(a_fifth_is_a_fault_a_tenth_a_trade_off_and_less_is_no_loss)
{
	start_step(0.79);
	expect(LOSS_STEP, 8);
	assert_near(ratio_estimate(loss->comparison), 0.79, 0.005);
	assert_int_equal(requests->count, 0);
	start_step(0.82);
	expect(TRADE_OFF, 8);
	assert_int_equal(evidence.good_level, MAX_DEPTH);
	start_step(0.92);
	expect(NO_LOSS, 0);
}

TEST(a_loss_is_measured_from_the_best_shallower_depth_or_from_queuing_off)
{
	start((curve){100, 115, 135, 160, 120, 120, 120});
	expect(LOSS_STEP, 8);
	start(flat);
	add_steady_point(&workload_read, 0, 1200);
	assert_int_equal(conclusion_of(&probe_read_collapse).depth, 1);
}

TEST(a_slope_has_no_edge_and_is_capped_where_it_has_lost_a_tenth)
{
	start((curve){1000, 960, 920, 860, 850, 770, 700});
	expect(LOSS_SLOPE, 4);
	assert_int_equal(requests->count, 0);
	start((curve){1000, 980, 950, 920, 915, 890, 860});
	expect(TRADE_OFF, 0);
}

TEST(a_depth_that_only_bisection_measured_is_not_the_cap_of_a_slope)
{
	start((curve){1000, 960, 920, 860, 850, 770, 700});
	struct point *extra = add_steady_point(&workload_read, 5, 905);

	for (unsigned i = 0; i < ROUNDS; i++)
		extra->trials[i].confirming = true;
	expect(LOSS_SLOPE, 4);
}

TEST(a_step_from_a_depth_that_has_lost_much_already_is_no_cap)
{
	start((curve){900, 900, 900, 900, 0, 420, 420});
	struct point *edge = add_steady_point(&workload_read, 15, 660);

	for (unsigned i = 0; i < ROUNDS; i++)
		edge->trials[i].confirming = true;
	expect(LOSS_SLOPE, 8);
}

TEST(a_step_is_bisected_unless_the_middle_depth_is_unusable)
{
	start((curve){900, 900, 900, 900, 900, 900, 500});
	expect(LOSS_STEP, 16);
	assert_true(is_requested(requests, 23));
	add_steady_point(&workload_read, 23, 900)->flags = FLAG_FOREIGN_IO;
	expect(LOSS_STEP, 16);
	assert_int_equal(requests->count, 0);
}

TEST(a_gain_up_to_the_edge_counts_in_the_size_of_the_loss)
{
	start((curve){100, 115, 135, 160, 0, 100, 100});
	struct point *edge = add_steady_point(&workload_read, 15, 185);

	for (unsigned i = 0; i < ROUNDS; i++)
		edge->trials[i].confirming = true;
	expect(LOSS_STEP, 15);
	assert_near(ratio_estimate(loss->comparison), 100.0 / 185, 0.01);
}

TEST(the_lowest_of_two_steps_is_the_cap)
{
	start((curve){900, 900, 700, 700, 700, 700, 200});
	expect(LOSS_STEP, 2);
}

TEST(neighbouring_depths_show_a_step_before_any_round_has_confirmed_it)
{
	start(falls_above_8);
	keep_trials(2);
	expect(LOSS_STEP, 8);
	assert_int_equal(requests->rounds, FEWEST_ROUNDS);
	keep_trials(1);
	expect(UNCONFIRMED, 0);
}

TEST(a_dip_in_screening_that_fresh_rounds_do_not_repeat_is_no_loss)
{
	start(flat);
	for (unsigned round = 0; round < SCREENING_ROUNDS; round++)
		scale_trial(point_at(&workload_read, 32), round, 0.5);
	keep_trials(SCREENING_ROUNDS + 3);
	expect(NO_LOSS, 0);
}

TEST(screening_that_fresh_rounds_contradict_does_not_move_the_edge)
{
	start(falls_above_8);
	for (unsigned round = 0; round < SCREENING_ROUNDS; round++)
		scale_trial(point_at(&workload_read, 8), round, 0.5);
	keep_trials(SCREENING_ROUNDS + 3);
	expect(LOSS_STEP, 8);
}

/* Depths 1 and 2 alone, whose ratio swings about `ratio` from round to round. */
static void start_swinging(double ratio, double swing, unsigned fresh_rounds)
{
	start_sweep(32, 1);
	add_trials(add_empty_point(&workload_read, 1, 0), SCREENING_ROUNDS + fresh_rounds, 900,
		   (struct faults){0});
	struct point *two = add_empty_point(&workload_read, 2, 0);

	for (unsigned round = 0; round < SCREENING_ROUNDS + fresh_rounds; round++)
		add_trials(two, 1, 900 * ratio * (round % 2 ? swing : 1 / swing),
			   (struct faults){0});
}

TEST(an_accusation_needs_more_than_the_usual_confidence)
{
	start_swinging(0.75, 1.2, 4);
	expect(UNCONFIRMED, 0);
	assert_true(is_requested(requests, 2));
	start_swinging(0.75, 1.2, 24);
	expect(LOSS_STEP, 1);
}

TEST(a_loss_near_the_threshold_gets_more_rounds_but_not_for_ever)
{
	start_swinging(0.8, 1.03, 8);
	expect(LOSS_STEP, 1);
	assert_int_equal(requests->rounds, 8);
	start_swinging(0.8, 1.03, 24);
	expect(LOSS_STEP, 1);
	assert_int_equal(requests->count, 0);
}

TEST(rounds_go_on_until_a_fifth_is_shown_with_the_confidence_of_an_accusation)
{
	start_swinging(0.78, 1.03, 8);
	expect(LOSS_STEP, 1);
	assert_true(ratio_at_most(loss->comparison, 0.95) < 0.805);
	assert_int_equal(requests->rounds, 8);
}

TEST(a_stall_in_one_round_decides_nothing)
{
	start(falls_above_8);
	scale_trial(point_at(&workload_read, 8), ROUNDS - 1, 0.001);
	expect(LOSS_STEP, 8);
	assert_near(ratio_estimate(loss->comparison), 500.0 / 900, 0.01);
	assert_near(ratio_estimate(compare_rounds(point_at(&workload_read, 8),
						  point_at(&workload_read, 1), ALL_ROUNDS)),
		    1, 0.01);
}

static void stall(struct point *point, unsigned trial)
{
	point->trials[trial].faults.stalls = 1;
	scale_trial(point, trial, 0.03);
}

TEST(a_stall_does_not_move_the_ratio_however_few_the_rounds)
{
	for (unsigned rounds = 1; rounds <= 6; rounds++) {
		start(falls_above_8);
		struct point *fast = point_at(&workload_read, 8);
		struct point *slow = point_at(&workload_read, 9);

		stall(fast, 0);
		stall(fast, 2);
		slow->trial_count = rounds;
		assert_near(ratio_estimate(compare_rounds(slow, fast, ALL_ROUNDS)), 500.0 / 900,
			    0.01);
		assert_near(ratio_estimate(compare_rounds(fast, slow, ALL_ROUNDS)), 900.0 / 500,
			    0.03);
	}
}

TEST(a_depth_that_stalls_in_most_trials_is_slow)
{
	start(flat);
	for (unsigned round = 1; round < ROUNDS; round++)
		stall(point_at(&workload_read, 32), round);
	expect(LOSS_STEP, 16);
}

/* A depth on the slow side of the edge, which only bisection measured, from round `first` on. */
static void add_bisected(unsigned depth, unsigned first, unsigned rounds)
{
	struct point *point = add_empty_point(&workload_read, depth, 0);

	add_trials(point, rounds, 500, (struct faults){0});
	for (unsigned i = 0; i < rounds; i++) {
		point->trials[i].round = first + i;
		point->trials[i].confirming = true;
	}
}

/* The best depth has one slow trial, in the round that depth 9 has and depth 10 has not. */
static void start_false_edge(unsigned rounds)
{
	start((curve){0, 0, 0, 900, 0, 0, 500});
	scale_trial(point_at(&workload_read, 8), SCREENING_ROUNDS, 0.1);
	add_bisected(9, SCREENING_ROUNDS, rounds + 1);
	add_bisected(10, SCREENING_ROUNDS + 1, rounds);
}

TEST(a_step_that_its_two_sides_do_not_show_gets_more_rounds)
{
	start_false_edge(3);
	analyse_trials(&result->run, &evidence);
	assert_true(is_requested(requests, 9));
	start_false_edge(3 + requests->rounds);
	expect(LOSS_STEP, 8);
	assert_int_equal(requests->count, 0);
}

TEST(a_slow_depth_that_shares_no_round_with_the_best_is_not_the_cap)
{
	start((curve){0, 0, 0, 900, 0, 500, 500});
	add_bisected(11, ROUNDS, 1);
	expect(LOSS_STEP, 8);
}

TEST(trials_that_mostly_failed_are_no_loss)
{
	start(falls_above_8);
	add_faults(&workload_read, 9, (struct faults){.errors = 2000, .media_errors = 2000});
	expect(NO_LOSS, 0);
}

TEST(flagged_points_are_never_clear)
{
	start(flat);
	point_at(&workload_read, 32)->flags = FLAG_SIBLING_BOUND;
	expect(NO_EVIDENCE, 0);
}

TEST(the_end_of_the_gain_gets_fewer_rounds_and_none_for_the_last_doubling_or_under_a_cap)
{
	const struct trial_requests *more = &evidence.requests[CHECK_SATURATION];

	for (int rounds = 8; rounds <= 12; rounds += 4) {
		start_swinging(1.04, 1.25, rounds);
		result->run.points[1]->setup.depth = 32;
		analyse_trials(&result->run, &evidence);
		assert_int_equal(more->count > 0, rounds == 8);
	}
	start_swinging(1.04, 1.25, 8);
	analyse_trials(&result->run, &evidence);
	assert_int_equal(more->count, 0);
	result->run.points[1]->setup.depth = 4;
	add_curve(&workload_randread, falls_above_8);
	analyse_trials(&result->run, &evidence);
	assert_int_equal(more->count, 0);
}

TEST(an_outlier_in_screening_does_not_move_the_end_of_the_gain)
{
	start(saturates_at_4);
	for (unsigned round = 0; round < SCREENING_ROUNDS; round++)
		scale_trial(point_at(&workload_read, 32), round, 1.2);
	keep_trials(SCREENING_ROUNDS + 3);
	analyse(result);
	assert_int_equal(result->recommendation.decision.depth, 4);
}

TEST(noise_alone_is_never_called_harm_and_seldom_help)
{
	unsigned harms = 0, helps = 0;

	for (int seed = 0; seed < 300; seed++) {
		start_sweep(32, seed);
		add_noisy_curve(&workload_randread, flat, 0.01 * (1 + seed % 10));
		add_noisy_curve(&workload_write, flat, 0.01 * (1 + seed % 10));
		analyse(result);
		harms += result->recommendation.decision.verdict == VERDICT_HARMS;
		helps += result->recommendation.decision.verdict == VERDICT_HELPS;
	}
	assert_int_equal(harms, 0);
	assert_in_range(helps, 0, 15);
}

TEST(a_depth_far_below_the_best_gets_no_rounds_however_noisy)
{
	start_swinging(1.3, 2, 4);
	result->run.points[1]->setup.depth = 32;
	analyse_trials(&result->run, &evidence);
	assert_int_equal(evidence.requests[CHECK_SATURATION].count, 2);
	assert_int_equal(evidence.requests[CHECK_SATURATION].setups[0].depth, 32);
}

TEST(a_gain_that_is_not_shown_gets_more_rounds_and_is_not_called_no_effect)
{
	start_swinging(1.07, 1.4, 4);
	result->run.points[1]->setup.depth = 8;
	add_trials(result->run.points[0], 24, 900, (struct faults){0});
	for (unsigned round = 0; round < 24; round++)
		add_trials(result->run.points[1], 1, round % 2 ? 1350 : 580, (struct faults){0});
	analyse(result);
	assert_cause(result->recommendation.cause, CAUSE_NOISE);
	start((curve){0, 0, 900, 1200, 1200, 1200, 1200});
	for (unsigned round = 0; round < ROUNDS; round++)
		for (unsigned i = 0; i < result->run.point_count; i++)
			scale_trial(result->run.points[i], round, round % 2 ? 3 : 0.5);
	keep_trials(8);
	analyse_trials(&result->run, &evidence);
	assert_true(is_requested(&evidence.requests[CHECK_SATURATION], 8));
	analyse(result);
	assert_cause(result->recommendation.cause, CAUSE_NOISE);
}

/* Three rounds at each depth up to 32, and one trial at `deep` with that relative margin. */
static void screen_deep_once(curve reads, unsigned deep, double iops, double margin)
{
	start(reads);
	keep_trials(FEWEST_ROUNDS);
	struct point *point = add_empty_point(&workload_read, deep, 0);

	result->run.path.depth_limit = deep;
	add_trials(point, 1, iops, (struct faults){0});
	point->trials->margin = margin;
	point_summarise(point);
}

TEST(a_lone_deep_trial_is_set_against_its_own_round)
{
	/* The drive was a third faster in the first round, which would hide the loss at 64. */
	screen_deep_once(flat, 64, 900, 0.01);
	expect(NO_LOSS, 0);
	for (unsigned i = 0; i < DEPTHS; i++)
		scale_trial(result->run.points[i], 0, 1.33);
	expect(UNCONFIRMED, 0);
	assert_true(is_requested(requests, 64));
}

TEST(a_lone_deep_trial_gets_rounds_only_if_the_end_of_the_gain_is_in_doubt)
{
	static const struct {
		double iops, margin;
		bool in_doubt;
	} cases[] = {{212, 0.02, false}, {212, 0.2, true}, {226, 0.2, true}, {240, 0.2, false}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		screen_deep_once((curve){100, 110, 120, 130, 135, 150, 210}, 128, cases[i].iops,
				 cases[i].margin);
		expect(NO_LOSS, 0);
		assert_int_equal(is_requested(&evidence.requests[CHECK_SATURATION], 128),
				 cases[i].in_doubt);
	}
}
