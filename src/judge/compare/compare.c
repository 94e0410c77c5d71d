/* Compares each new result with its baseline, and grades them all together. */
#include "judge/compare/compare.h"

#include "core/xalloc.h"
#include "judge/compare/conditions.h"
#include "judge/compare/thresholds.h"
#include "judge/compare/twins.h"

static struct side side_of(const struct saved_result *saved, unsigned count)
{
	struct side side = {saved, xcalloc(count + 1, sizeof(*side.figures)), count};

	for (unsigned i = 0; i < count; i++)
		side.figures[i] = figures_of(&saved[i].result->run);
	return side;
}

static struct regression_test test_of(struct side baseline, struct side new, double tolerance)
{
	struct regression_test test = {.baseline = baseline,
				       .new = new,
				       .tolerance = tolerance < 0 ? DEFAULT_TOLERANCE : tolerance,
				       .pairs = xcalloc(new.count + 1, sizeof(*test.pairs)),
				       .missing = xcalloc(baseline.count, sizeof(*test.missing))};

	for (unsigned i = 0; i < new.count; i++)
		test.pairs[i] =
			(struct pair){.after = &new.saved[i], .figures_after = &new.figures[i]};
	return test;
}

static void compare_pair(struct pair *pair, struct allowance allowance)
{
	if (pair->before) {
		const struct result *before = pair->before->result, *after = pair->after->result;

		compare_faults(&pair->changes, pair->figures_before, pair->figures_after);
		compare_health(&pair->changes, &before->run, &after->run,
			       same_drive(&before->run, &after->run));
		compare_findings(&pair->changes, before, after);
	}
	if (pair->before &&
	    same_part_of_drive(&pair->before->result->run, &pair->after->result->run)) {
		compare_throughput(&pair->changes, pair->figures_before, pair->figures_after,
				   allowance);
		compare_latency(&pair->changes, pair->figures_before, pair->figures_after,
				allowance);
		compare_remedies(&pair->changes, pair->before->result, pair->after->result);
	}
	find_gaps(pair);
}

/* An age limit is set by the firmware, so any twin of `run` can show it. `run` may be NULL. */
static double age_limit_among(const struct side *side, const struct run_figures *run)
{
	const struct run_figures **twins = xcalloc(side->count, sizeof(struct run_figures *));
	unsigned count = 0;

	for (unsigned i = 0; run && i < side->count; i++)
		if (side->figures[i].conditions == run->conditions)
			twins[count++] = &side->figures[i];
	double limit = usual_age_limit(twins, count);

	free(twins);
	return limit;
}

static void grade_pairs(struct regression_test *test)
{
	struct pair *end = test->pairs + test->new.count;
	unsigned tests[METRIC_COUNT] = {0};

	for (struct pair *pair = test->pairs; pair < end; pair++)
		count_tests(&pair->changes, tests);
	for (struct pair *pair = test->pairs; pair < end; pair++) {
		pair->grade = grade_changes(&pair->changes, tests);
		if (pair->gap_count)
			pair->grade = MAX(pair->grade, pair->gaps->grade);
		test->graded[pair->grade]++;
	}
}

struct regression_test compare_with_baseline(const struct saved_result *baseline,
					     unsigned baseline_count,
					     const struct saved_result *new, unsigned new_count,
					     double tolerance)
{
	struct regression_test test =
		test_of(side_of(baseline, baseline_count), side_of(new, new_count), tolerance);

	for (unsigned i = 0; i < new_count; i++) {
		double spread[MAX_SERIES] = {0};

		choose_baseline(&test.baseline, &test.pairs[i], spread);
		compare_pair(&test.pairs[i],
			     (struct allowance){test.tolerance, spread,
						age_limit_among(&test.baseline,
								test.pairs[i].figures_before)});
	}
	find_missing(&test);
	grade_pairs(&test);
	return test;
}

struct regression_test compare_with_first(const struct saved_result *saved, unsigned count)
{
	struct regression_test test = test_of(side_of(saved, 1), side_of(saved + 1, count - 1), -1);

	for (struct pair *pair = test.pairs; pair < test.pairs + test.new.count; pair++) {
		pair->before = saved;
		pair->figures_before = test.baseline.figures;
		pair->pairing = PAIRED_AS_GIVEN;
		compare_pair(pair, (struct allowance){.tolerance = test.tolerance});
	}
	grade_pairs(&test);
	return test;
}

enum grade test_grade(const struct regression_test *test)
{
	if (test->graded[GRADE_FAIL])
		return GRADE_FAIL;
	return test->graded[GRADE_INCONCLUSIVE] || test->unread ? GRADE_INCONCLUSIVE : GRADE_PASS;
}

static void side_free(struct side *side)
{
	for (unsigned i = 0; i < side->count; i++)
		figures_free(&side->figures[i]);
	free(side->figures);
}

void regression_free(struct regression_test *test)
{
	for (unsigned i = 0; i < test->new.count; i++) {
		free(test->pairs[i].changes.items);
		free(test->pairs[i].gaps);
	}
	side_free(&test->baseline);
	side_free(&test->new);
	free(test->pairs);
	free(test->missing);
}
