/* Compares the p99 and the longest wait of two runs, one workload at a time. */
#include <math.h>

#include "judge/analysis/interval.h"
#include "judge/compare/change.h"
#include "judge/compare/thresholds.h"

/* Averages over all shared depths, since one point's p99 rests on a few commands. */
static void compare_p99(struct changes *changes, const struct series_figures *before,
			const struct series_figures *after, double tolerance, double common)
{
	enum { MANY_DEGREES = 200 };
	struct change change = {
		.metric = METRIC_P99, .setup = after->setup, .size_before = before->setup.size};
	double sum_before = 0, sum = 0, squares = 0, variance = 0;
	unsigned count = 0, degrees = MANY_DEGREES;
	bool beyond_a_rotation = false;

	for (const struct point_figures *old = before->points; old < before->points + before->count;
	     old++) {
		const struct point_figures *new = figures_point(after, old->level);

		if (!new || old->p99 <= 0 || new->p99 <= 0)
			continue;
		double growth = log((double)new->p99 / old->p99);

		change.first = count++ ? change.first : old->level;
		change.last = old->level;
		sum_before += log((double)old->p99);
		sum += growth;
		squares += growth * growth;
		variance += old->p99_variance + new->p99_variance;
		/* When about one command in a hundred misses a rotation, chance decides whether
		 * p99 includes it. */
		beyond_a_rotation |=
			(new->p99 - after->missed_rotation) * (1 - tolerance) > old->p99;
	}
	if (!count)
		return;
	/* Where the depths disagree by more than was expected, their scatter is the noise. */
	double scatter = count > 1 ? (squares - sum * sum / count) / (count - 1) * count : 0;

	degrees = scatter > variance ? 2 * count : degrees;
	double error = sqrt(fmax(variance, scatter)) / count, growth = sum / count;

	change.before = exp(sum_before / count);
	change.after = change.before * exp(growth);
	change.chance = student_cdf(-fabs(growth) / sqrt(error * error + common), degrees);
	if (beyond_a_rotation && growth >= log(LONGER_RATIO) &&
	    growth - ERRORS_BEYOND_TOLERANCE * error > -log(1 - tolerance))
		change.if_real = GRADE_FAIL;
	add_change(changes, change);
}

static bool has_grown(double before, double after, double ratio)
{
	return after >= ratio * before && after - before >= LONG_WAIT_SECONDS * 1e6;
}

/* The longest wait of each series, at the depths that both have. Returns how many those are. */
static unsigned find_longest(struct change *change, const struct series_figures *before,
			     const struct series_figures *after)
{
	unsigned count = 0;

	*change = (struct change){.metric = METRIC_LONGEST_WAIT,
				  .setup = after->setup,
				  .size_before = before->setup.size,
				  .if_real = GRADE_FAIL};
	for (const struct point_figures *old = before->points; old < before->points + before->count;
	     old++) {
		const struct point_figures *new = figures_point(after, old->level);

		if (!new || old->longest <= 0 || new->longest <= 0)
			continue;
		change->first = count++ ? change->first : old->level;
		change->last = old->level;
		change->before = fmax(change->before, old->longest);
		change->after = fmax(change->after, new->longest);
	}
	return count;
}

/* The difference between the longest waits of two like runs has a logistic distribution. One long
 * wait may be the host's, so it takes two depths to fail. */
static void compare_longest(struct changes *changes, const struct series_figures *before,
			    const struct series_figures *after)
{
	struct change change;
	unsigned count = find_longest(&change, before, after);
	double least = 1, second = 1, bound = 0, tail = 1;

	for (const struct point_figures *old = before->points; old < before->points + before->count;
	     old++) {
		const struct point_figures *new = figures_point(after, old->level);

		/* A shallower queue waits no longer, so its waits bound those of this one too. */
		bound = fmax(bound, old->longest);
		tail = fmax(tail, old->tail);
		if (!new || old->longest <= 0 || !has_grown(bound, new->longest, LONGER_RATIO))
			continue;
		double chance = 1 / (1 + exp(fmin((new->longest - bound) / tail, 100)));

		second = fmin(second, fmax(least, chance));
		least = fmin(least, chance);
	}
	change.chance = fmin(1, count == 1 ? least : pow(second * count, 2));
	if (!has_grown(change.before, change.after, LONGER_RATIO))
		change.chance = 1;
	if (count == 1)
		change.if_real = GRADE_INCONCLUSIVE;
	if (count)
		add_change(changes, change);
}

static unsigned waits_over(const struct series_figures *series, double least)
{
	unsigned count = 0;

	for (unsigned i = 0; i < series->count; i++)
		count += (series->points[i].longest >= least) +
			 (series->points[i].next_longest >= least);
	return count;
}

/* Waits that the drive's age limit ends are all equally long. A late host also ends waits, at
 * random. If there are such waits, two must agree more closely to show a limit. */
static bool shows_age_limit(const struct series_figures *series, double longest)
{
	unsigned alike = waits_over(series, SAME_WAIT_RATIO * longest);

	if (alike == waits_over(series, LONG_WAIT_SECONDS * 1e6))
		return alike > 1;
	return waits_over(series, VERY_SAME_WAIT_RATIO * longest) > 1;
}

static double longest_of_run(const struct run_figures *run)
{
	double longest = 0;

	for_each_series (series, run)
		for (unsigned i = 0; !has_trait(&series->setup, TRAIT_WRITES) && i < series->count;
		     i++)
			longest = fmax(longest, series->points[i].longest);
	return longest;
}

/* Equal waits below the run's maximum do not show an age limit. */
static bool is_near_longest_wait(const struct run_figures *run, double wait)
{
	return wait >= BOUNDING_WAIT_RATIO * longest_of_run(run);
}

double age_limit_of(const struct run_figures *run)
{
	double limit = 0;

	for_each_series (series, run) {
		double longest = 0;

		for (unsigned i = 0; i < series->count; i++)
			longest = fmax(longest, series->points[i].longest);
		if (has_trait(&series->setup, TRAIT_TAKES_TURNS) &&
		    longest > LONG_WAIT_SECONDS * 1e6 && shows_age_limit(series, longest))
			limit = fmax(limit, longest);
	}
	return is_near_longest_wait(run, limit) ? limit : 0;
}

/* Competing streams wait until the drive's age limit, so a longer wait at one depth fails the run.
 * That holds only if the baseline or its twins showed their limit; otherwise it is inconclusive. */
static void compare_turns(struct changes *changes, const struct run_figures *run_before,
			  const struct series_figures *before, const struct series_figures *after,
			  double limit_of_twins)
{
	struct change change;

	if (!find_longest(&change, before, after))
		return;
	double bound = change.before;
	bool was_short = bound < LONG_WAIT_SECONDS * 1e6;
	/* If the baseline had no long wait, the new run has to show an age limit. */
	bool shown =
		was_short ? shows_age_limit(after, change.after) : shows_age_limit(before, bound);

	if (!shown || (!was_short && !is_near_longest_wait(run_before, bound)))
		bound = longest_of_run(run_before);
	/* Two waits of one run can be equal by chance, so the twins' age limit is a lower bound. */
	bound = fmax(bound, limit_of_twins);
	if (!shown && limit_of_twins <= 0)
		change.if_real = GRADE_INCONCLUSIVE;
	change.chance = !has_grown(bound, change.after, LONGER_RATIO);
	add_change(changes, change);
}

void compare_latency(struct changes *changes, const struct run_figures *before,
		     const struct run_figures *after, struct allowance allowance)
{
	for_each_series (old, before) {
		const struct series_figures *new = figures_series(after, &old->setup);

		if (!new)
			continue;
		if (has_trait(&old->setup, TRAIT_TAKES_TURNS))
			compare_turns(changes, before, old, new, allowance.age_limit);
		else
			compare_longest(changes, old, new);
		compare_p99(
			changes, old, new, allowance.tolerance,
			before->drift + after->drift +
				(allowance.spread ? allowance.spread[old - before->series] : 0));
	}
}
