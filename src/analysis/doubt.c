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

		if (!has_trait(&series.setup, TRAIT_SPEED_COUNTS) || !deepest)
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

bool gives_no_depth(const struct result *result, char *why, size_t size)
{
	if (result->conditions.stripe_blocks)
		text_set(why, size, "A stripe gives no recommendation; sweep each drive for that.");
	else if (shallowest_with_wrong_data(result) == 1)
		text_set(why, size,
			 "The drive gives wrong data at depth 1 too. That is not caused by "
			 "queuing, and no depth helps: do not trust it with data.");
	return *why;
}

bool no_depth_is_quick_enough(const struct evidence *evidence, char *why, size_t size)
{
	if (evidence->latency_bad == MAX_LEVELS || evidence->latency_good)
		return false;
	text_add(why, size, "%sNo depth meets --max-latency: at depth %u, %s is already over it.",
		 *why ? " " : "", evidence->latency_bad,
		 setup_title(&evidence->latency_setup).text);
	return true;
}

bool has_cut_off_wait(const struct result *result, unsigned up_to)
{
	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];

		if (result->conditions.in_use && !result->conditions.allow_stalls &&
		    has_trait(&point->setup, TRAIT_TAKES_TURNS) && level_of(point) <= up_to &&
		    point->trial_count && is_held_back(point) &&
		    point->latency.max / 1e6 > 0.75 * point->trials[0].seconds)
			return true;
	}
	return false;
}

/* Whether time ran out before some deciding workload had been compared across depths. */
static bool lacks_a_workload(const struct result *result)
{
	const struct finding *collapses[] = {result_finding(result, "read-collapse"),
					     result_finding(result, "write-collapse")};
	struct series series;

	for (size_t i = 0; i < COUNT_OF(collapses); i++)
		if (collapses[i] && collapses[i]->verdict == FINDING_INCONCLUSIVE)
			return true;
	for (unsigned cursor = 0; next_series(result, &cursor, &series);)
		if (has_trait(&series.setup, TRAIT_SPEED_COUNTS) && series.count < 2)
			return true;
	return false;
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
	else if (no_depth_is_quick_enough(evidence, why, size))
		return true;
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
	else if (lacks_a_workload(result))
		text_set(why, size,
			 "Inconclusive: there was no time for every workload; allow more --time.");
	else if (result->conditions.max_latency_us > 0 && has_cut_off_wait(result, MAX_DEPTH))
		text_set(why, size, "Inconclusive: --max-latency could not be checked.");
	return *why;
}
