/* Counts the commands at each depth, and bounds the rate of a fault that did not come there. */
#include "judge/analysis/clean.h"

#include <math.h>

#include "judge/analysis/thresholds.h"

static uint64_t events_in(const struct point *point, enum check check)
{
	uint64_t events = check == CHECK_ERRORS ? point->faults.fatal : 0;

	for (unsigned i = 0; i < point->trial_count; i++)
		events += fault_events(check, &point->trials[i]);
	return events;
}

static void add_commands(const struct measurement *run, const struct point *point, enum check check,
			 uint64_t commands[MAX_LEVELS])
{
	if (!has_trait(&point->setup, TRAIT_MIXES_DEPTHS))
		commands[point->setup.depth] +=
			check == CHECK_WRONG_DATA ? point->faults.checked : point_sent(point);
	else if (check != CHECK_WRONG_DATA)
		for (unsigned i = 0; i < run->soaked_depth_count; i++)
			commands[i + 1] += run->sent_by_depth[i];
}

/*
 * Another load may not provoke the fault at all, so only the failing one's commands count. A depth
 * is taken to be no worse than a deeper one.
 */
struct clean_depth find_clean_depth(const struct measurement *run, const struct setup *failing,
				    enum check check)
{
	uint64_t commands[MAX_LEVELS] = {0}, events = 0, with = 0, without = 0;
	struct clean_depth clean = {.depth = 1, .chance_at_1 = 1};
	unsigned bad = failing->depth;

	for (unsigned i = 0; i < run->point_count; i++) {
		const struct point *point = run->points[i];
		bool sums_up = has_trait(&point->setup, TRAIT_MIXES_DEPTHS);

		if (events_in(point, check) && !sums_up)
			bad = MIN(bad, point->setup.depth);
		if (!sums_up && !same_series(&point->setup, failing))
			continue;
		events += events_in(point, check);
		add_commands(run, point, check, commands);
	}
	for (unsigned depth = bad; depth <= MAX_DEPTH; depth++)
		with += commands[depth];
	for (unsigned depth = bad - 1; depth && with && events; depth--) {
		without += commands[depth];
		clean.chance_at_1 = chance_of_missing(events, (double)with, (double)without);
		if (clean.commands || clean.chance_at_1 > FALSE_DEPTH_TO_TRY)
			continue;
		clean.depth = depth;
		clean.commands = without;
	}
	return clean;
}

unsigned deepest_loaded(const struct measurement *run, enum check check, unsigned up_to,
			uint64_t *commands)
{
	uint64_t at[MAX_LEVELS] = {0};
	unsigned depth = MIN(up_to, MAX_DEPTH);

	for (unsigned i = 0; i < run->point_count; i++)
		if (has_trait(&run->points[i]->setup, TRAIT_BY_DEPTH | TRAIT_MIXES_DEPTHS))
			add_commands(run, run->points[i], check, at);
	while (depth && !at[depth])
		depth--;
	*commands = at[depth];
	return depth;
}

/* Rounded down to two figures. */
uint64_t clean_bound(uint64_t commands)
{
	uint64_t bound = (uint64_t)((double)commands / -log(1 - USUAL_CONFIDENCE)), unit = 1;

	while (bound / unit >= 100)
		unit *= 10;
	return bound - bound % unit;
}
