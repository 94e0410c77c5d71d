/* Compares the wrong data, failed and recovered commands, kernel events and stalls of two runs. */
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

/* Compares the rates: each count over the commands or the seconds of its run. */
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

/* A sound drive recovers an error now and then, and a link is reset after a resume. */
static void compare_rare_count(struct changes *changes, struct change change)
{
	if (change.before > 0 || change.after > 0)
		add_change(changes, change);
}

/* A sound drive has none of these, so the first one is a failure. */
static void compare_count(struct changes *changes, struct change change)
{
	change.chance = change.before > 0 ? change.chance : 0;
	compare_rare_count(changes, change);
}

static void compare_stalls(struct changes *changes, const struct run_figures *before,
			   const struct run_figures *after)
{
	/* No stall can begin during another, and each lasts over a second. Where both runs stalled,
	 * that time is left in, as a margin for stalls that come in bursts. */
	double stalled = before->stalls ? 0 : (double)after->stalls;
	struct change count =
		counted_change(METRIC_STALLS, before->stalls, after->stalls,
			       before->reading_seconds, fmax(0, after->reading_seconds - stalled));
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
	double old = (double)before->sent, new = (double)after->sent;

	compare_count(changes,
		      counted_change(METRIC_WRONG_DATA, before->wrong, after->wrong, old, new));
	/* A run whose commands timed out in place of failing has not passed this. */
	if (after->errors || !after->fatal)
		compare_count(changes, counted_change(METRIC_ERRORS, before->errors, after->errors,
						      old, new));
	compare_rare_count(changes, counted_change(METRIC_RECOVERED, before->recovered,
						   after->recovered, old, new));
	for (enum kernel_event event = 0; event < EVENT_COUNT; event++) {
		struct change change =
			counted_change(METRIC_KERNEL_EVENTS, before->kernel_counts.of[event],
				       after->kernel_counts.of[event], old, new);

		change.event = event;
		(event_is_fault(event) ? compare_count : compare_rare_count)(changes, change);
	}
	compare_stalls(changes, before, after);
}
