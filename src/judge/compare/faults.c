/* Compares the wrong data, failed commands and stalls of two runs. */
#include <math.h>

#include "judge/compare/change.h"
#include "judge/compare/thresholds.h"

/* The chance that `after` or more of all the events fall in the later run, if each does so with
 * the chance `share`. It is an upper bound, from the first term of the binomial tail. */
static double chance_of_more(double before, double after, double share)
{
	double next = before / (after + 1) * share / (1 - share);

	if (!(share > 0 && share < 1) || next >= 1)
		return 1;
	return fmin(1, exp(lgamma(before + after + 1) - lgamma(before + 1) - lgamma(after + 1) +
			   after * log(share) + before * log(1 - share)) /
			       (1 - next));
}

/* The counts are set against how much each run measured. */
static struct change counted_change(enum metric metric, uint64_t before, uint64_t after,
				    double volume_before, double volume_after)
{
	struct change change = {.metric = metric, .before = (double)before, .after = (double)after};

	change.chance = chance_of_more(change.before, change.after,
				       volume_after / fmax(volume_before + volume_after, 1e-9));
	if (after &&
	    change.after * volume_before >= MORE_FREQUENT_RATIO * change.before * volume_after)
		change.if_real = GRADE_FAIL;
	return change;
}

/* A sound drive has none of these, so the first one is no matter of chance. */
static void compare_count(struct changes *changes, enum metric metric, uint64_t before,
			  uint64_t after, uint64_t sent_before, uint64_t sent_after)
{
	struct change change =
		counted_change(metric, before, after, (double)sent_before, (double)sent_after);

	change.chance = before ? change.chance : 0;
	if (before || after)
		add_change(changes, change);
}

static void compare_stalls(struct changes *changes, const struct run_figures *before,
			   const struct run_figures *after)
{
	struct change count = counted_change(METRIC_STALLS, before->stalls, after->stalls,
					     before->reading_seconds, after->reading_seconds);
	bool recorded = before->longest_stall > 0 && after->longest_stall > 0;
	struct change length = {
		.metric = METRIC_LONGEST_STALL,
		.before = recorded ? before->longest_stall : before->longest_stalled_wait,
		.after = recorded ? after->longest_stall : after->longest_stalled_wait,
		.if_real = GRADE_FAIL};

	if (!before->stalls) {
		count.allowed = FALSE_NEW_STALLS;
		count.if_noise = after->stalls >= FEWEST_FREEZES ? GRADE_INCONCLUSIVE : GRADE_PASS;
	}
	if (before->stalls || after->stalls)
		add_change(changes, count);
	length.chance = length.after < LONGER_RATIO * length.before;
	if (length.before > 0 && length.after > 0)
		add_change(changes, length);
}

void compare_faults(struct changes *changes, const struct run_figures *before,
		    const struct run_figures *after)
{
	compare_count(changes, METRIC_WRONG_DATA, before->wrong, after->wrong, before->sent,
		      after->sent);
	compare_count(changes, METRIC_ERRORS, before->errors, after->errors, before->sent,
		      after->sent);
	compare_stalls(changes, before, after);
}
