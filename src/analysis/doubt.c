/* Why a run may give no depth, and what would settle it. */
#include <string.h>

#include "analysis/decision.h"
#include "core/text.h"

const char *flag_explanation(unsigned flags)
{
	if (flags & FLAG_CACHED)
		return "commands were answered without the medium, from the cache or from "
		       "unwritten shingles; use a wider --range, over blocks that have been "
		       "written, and for writes --write-cache off";
	if (flags & FLAG_UNWRITTEN)
		return "the blocks read are unwritten, so the drive need not look at its medium; "
		       "fill it, or use --range on a part that holds data";
	if (flags & FLAG_CPU_BOUND)
		return "this machine's CPU set the pace, not the drive; use a faster or idler "
		       "machine";
	if (flags & FLAG_SIBLING_BOUND)
		return "a sibling on the same adapter set the pace; measure this drive alone";
	if (flags & FLAG_FOREIGN_IO)
		return "other users' commands disturbed it; measure when the disk is idle";
	return "the drive refused some of the commands and the kernel retried them, so that depth "
	       "never reached it; use fewer tags";
}

unsigned spoiling_flags(const struct result *result, unsigned good_level)
{
	struct series series;
	unsigned flags = 0;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		const struct point *deepest = series_up_to(&series, good_level);
		unsigned flagged = 0, seen = 0;

		if (!has_trait(&series.setup, TRAIT_DECIDES) || !deepest)
			continue;
		for (unsigned i = 0; i < series.count && level_of(series.points[i]) <= good_level;
		     i++) {
			flagged += series.points[i]->flags != 0;
			seen |= series.points[i]->flags;
		}
		flags |= deepest->flags || 2 * flagged > series.count ? seen : 0;
	}
	return flags;
}

bool gives_no_depth(const struct result *result, const struct evidence *evidence, char *why,
		    size_t size)
{
	if (result->conditions.stripe_blocks)
		text_set(why, size, "A stripe gives no recommendation; sweep each drive for that.");
	else if (shallowest_with_wrong_data(result) == 1)
		text_set(why, size,
			 "The drive gives wrong data at depth 1 too. That is not caused by "
			 "queuing, and no depth helps: do not trust it with data.");
	else if (evidence->latency_bad < MAX_LEVELS && !evidence->latency_good)
		text_set(why, size,
			 "No depth meets --max-latency: at depth %u, %s is already over it.",
			 evidence->latency_bad, setup_title(&evidence->latency_setup).text);
	return *why;
}

static const struct setup *open_suspicion(const struct evidence *evidence, unsigned *level)
{
	const struct collapse *collapses[] = {&evidence->read_collapse, &evidence->write_collapse};

	for (int kind = 0; kind < HAZARD_COUNT; kind++) {
		*level = evidence->hazards[kind].onset.bad;
		if (evidence->hazards[kind].onset.state == ONSET_SUSPECTED)
			return &evidence->hazards[kind].setup;
	}
	for (size_t i = 0; i < COUNT_OF(collapses); i++) {
		*level = collapses[i]->bad;
		if (collapses[i]->state == COLLAPSE_SUSPECTED)
			return &collapses[i]->setup;
	}
	return NULL;
}

bool is_in_doubt(const struct result *result, const struct evidence *evidence, char *why,
		 size_t size)
{
	unsigned flags = spoiling_flags(result, evidence->good_level), level;
	const struct setup *suspect = open_suspicion(evidence, &level);

	if (!result->complete)
		text_set(why, size, "No recommendation: the run did not finish.");
	else if (!strcmp(result->command, "run") || !strcmp(result->command, "soak"))
		text_set(why, size, "This compares no depths; 'tagdepth sweep' recommends one.");
	else if (result->path.depth_limit == 1)
		text_set(why, size, "There is nothing to compare: the limit is 1, set by %s.",
			 result->path.limited_by);
	else if (flags)
		text_set(why, size, "Inconclusive: %s.", flag_explanation(flags));
	else if (!evidence->saturation.series_count)
		text_set(why, size,
			 "Inconclusive: that takes two or more depths of a workload other than "
			 "readers and bystander, and the time to measure them.");
	else if (evidence->saturation.thin)
		text_set(why, size,
			 "Inconclusive: there was time for too few rounds; allow more --time.");
	else if (suspect)
		text_set(why, size,
			 "Inconclusive: %s looks wrong at depth %u, but that is not confirmed; "
			 "allow more --time.",
			 setup_title(suspect).text, level);
	return *why;
}
