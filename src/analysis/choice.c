#include "analysis/choice.h"

#include <math.h>
#include <string.h>

#include "core/known.h"
#include "core/text.h"

/* The depth above which something is wrong, and what that is. */
struct cap {
	unsigned depth; /* MAX_DEPTH if nothing is */
	bool harms;
	enum scope scope;
	char cause[640];
};

const char *flag_explanation(unsigned flags)
{
	if (flags & FLAG_CACHED)
		return "commands were answered without the medium, from the cache or from "
		       "unwritten "
		       "shingles; use a wider --range, over blocks that have been written";
	if (flags & FLAG_UNWRITTEN)
		return "the blocks read are unwritten, so the drive need not look at its medium; "
		       "fill "
		       "it, or use --range on a part that holds data";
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

static bool lower_cap(struct cap *cap, unsigned depth, bool harms)
{
	depth = MAX(depth, 1);
	cap->harms |= harms;
	if (depth >= cap->depth)
		return false;
	cap->depth = depth;
	cap->scope = SCOPE_MODEL;
	return true;
}

static void cap_by_collapse(const struct collapse *collapse, struct cap *cap)
{
	if (collapse->state != COLLAPSE_SHOWN || !lower_cap(cap, collapse->good, true))
		return;
	if (collapse->good)
		TEXT_SET(cap->cause, "above %u tag%s", collapse->good,
			 collapse->good > 1 ? "s" : "");
	else
		TEXT_SET(cap->cause, "with NCQ on");
	TEXT_ADD(cap->cause, ", %s loses %.0f%%", setup_title(&collapse->setup).text,
		 100 * (1 - ratio_estimate(collapse->comparison)));
}

/* 0 if there was none. */
static unsigned shallowest_with_wrong_data(const struct result *result)
{
	unsigned depth = 0;

	for (unsigned i = 0; i < result->point_count; i++)
		if (result->points[i]->faults.wrong &&
		    (!depth || result->points[i]->setup.depth < depth))
			depth = result->points[i]->setup.depth;
	return depth;
}

static void cap_by_evidence(const struct result *result, const struct evidence *evidence,
			    struct cap *cap)
{
	static const char *const symptoms[] = {
		[HAZARD_RETRIES] = "the drive answers TASK SET FULL, and the kernel retries unseen",
		[HAZARD_ERRORS] = "commands fail that succeed at depth 1",
		[HAZARD_STARVATION] = "a distant read waits for as long as a stream lasts",
	};
	unsigned wrong_at = shallowest_with_wrong_data(result);

	if (wrong_at && lower_cap(cap, 1, true))
		TEXT_SET(cap->cause, "it gave wrong data at depth %u, so no queuing is safe",
			 wrong_at);
	for (int kind = 0; kind < HAZARD_COUNT; kind++) {
		const struct onset *onset = &evidence->hazards[kind].onset;

		if (!symptoms[kind] || onset->state != ONSET_SHOWN ||
		    !lower_cap(cap, onset->good, kind != HAZARD_RETRIES))
			continue;
		TEXT_SET(cap->cause, "above %u tag%s, %s", onset->good, onset->good > 1 ? "s" : "",
			 symptoms[kind]);
		/* Such errors usually belong to the pair of drive and controller. */
		if (kind == HAZARD_ERRORS)
			cap->scope = SCOPE_ADAPTER;
	}
	cap_by_collapse(&evidence->read_collapse, cap);
	cap_by_collapse(&evidence->write_collapse, cap);
	if (evidence->latency_bad < MAX_LEVELS && lower_cap(cap, evidence->latency_good, false))
		TEXT_SET(cap->cause, "at depth %u, the p99 of %s is over --max-latency %s",
			 evidence->latency_bad, setup_title(&evidence->latency_setup).text,
			 duration_text(result->conditions.max_latency_us / 1e6).text);
}

static void cap_by_findings(const struct result *result, struct cap *cap)
{
	for (unsigned i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		bool data_fault =
			finding->fix == FIX_NO_QUEUING || !strcmp(finding->probe, "wrong-data");

		if (finding->verdict != FINDING_FOUND || finding->not_queuing ||
		    (!data_fault && (finding->fix != FIX_DEPTH || !finding->depth)))
			continue;
		if (lower_cap(cap, data_fault ? 1 : finding->depth, data_fault))
			TEXT_SET(cap->cause, "%s was found", finding->probe);
	}
	if (path_is_usb(&result->path))
		cap->scope = SCOPE_BRIDGE;
}

/* The flags that spoil a deciding workload: on its deepest point, or on most of them. */
static unsigned spoiling_flags(const struct result *result, unsigned good_level)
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

/* Reasons for which not even a confirmed fault gives a depth. */
static bool gives_no_depth(const struct result *result, const struct evidence *evidence, char *why,
			   size_t size)
{
	if (result->conditions.stripe_blocks)
		text_set(why, size, "A stripe gives no recommendation; sweep each drive for that.");
	else if (shallowest_with_wrong_data(result) == 1)
		text_set(why, size,
			 "The drive gives wrong data at depth 1 too. That is not caused by "
			 "queuing, and "
			 "no depth helps: do not trust it with data.");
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

/* Reasons for which a drive with no confirmed fault cannot be called good either. */
static bool is_in_doubt(const struct result *result, const struct evidence *evidence, char *why,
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
			 "readers "
			 "and bystander, and the time to measure them.");
	else if (evidence->saturation.thin)
		text_set(why, size,
			 "Inconclusive: there was time for too few rounds; allow more --time.");
	else if (suspect)
		text_set(why, size,
			 "Inconclusive: %s looks wrong at depth %u, but that is not confirmed; "
			 "allow "
			 "more --time.",
			 setup_title(suspect).text, level);
	return *why;
}

static bool helps(const struct saturation *saturation)
{
	double bound = ratio_at_least(saturation->gain, 0.95);

	return bound > 1.05 ||
	       (bound > 1 && ratio_estimate(saturation->gain) > 1.05 && saturation->level > 2);
}

static void count_cost(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	struct series series;

	series_of(result, &workload_randread, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	const struct point *one = series_at(&series, 1),
			   *chosen = series_at(&series, advice->depth);
	const struct point *in_force = series_up_to(&series, result->device.queue_depth);

	if (one && chosen)
		advice->gain = chosen->iops / one->iops;
	if (!chosen || !in_force || !advice->change || in_force->setup.depth <= advice->depth)
		return;
	advice->price = fmax(0, 1 - chosen->iops / in_force->iops);
	TEXT_ADD(advice->reason, " It costs random reads %.0f%% against depth %u.",
		 100 * advice->price, in_force->setup.depth);
}

static bool is_shown_slower(const struct result *result, unsigned level, unsigned than,
			    bool *has_writes)
{
	struct series series;
	bool slower = false;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		const struct point *own = series_up_to(&series, level),
				   *other = series_at(&series, than);

		if (!has_trait(&series.setup, TRAIT_DECIDES) || !own || !other)
			continue;
		*has_writes |= has_trait(&series.setup, TRAIT_WRITES);
		slower |= ratio_at_most(compare_rounds(own, other, ALL_ROUNDS), 0.95) < 0.95;
	}
	return slower;
}

/* A lowered queue_depth may be guarding against a fault that reads do not show. */
static void consider_raising(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	unsigned in_force = result->device.queue_depth;
	bool has_writes = false,
	     slower = is_shown_slower(result, in_force, advice->depth, &has_writes);
	bool allowed = advice->depth <= known_depth_limit(&result->device, &result->path);

	advice->change = slower && has_writes && allowed;
	if (advice->change) {
		TEXT_ADD(advice->reason, " Recommended depth: %u, up from %u.", advice->depth,
			 in_force);
		return;
	}
	TEXT_ADD(advice->reason, " Leave it at %u: %s.", in_force,
		 !slower ? "it is not shown to be slower"
		 : !allowed
			 ? "the known-quirk table limits this model"
			 : "it may be guarding against a write fault, and no writes were measured");
	advice->depth = in_force;
}

static void advise(struct result *result, const struct cap *cap,
		   const struct saturation *saturation)
{
	struct recommendation *advice = &result->recommendation;
	unsigned in_force = result->device.queue_depth;

	if (in_force && advice->depth > in_force) {
		consider_raising(result);
	} else if (in_force > cap->depth) {
		advice->change = true;
		TEXT_ADD(advice->reason, " Recommended depth: %u%s.", advice->depth,
			 advice->depth == 1 && result->path.libata ? ", which turns NCQ off" : "");
	} else if (advice->capped) {
		TEXT_ADD(advice->reason, " Leave it at %u, which is safe.", in_force);
	} else if (advice->depth < saturation->deepest) {
		TEXT_ADD(advice->reason, " Leave it at %u; it saturates at %u.", in_force,
			 advice->depth);
	} else {
		TEXT_ADD(advice->reason,
			 " Leave it at %u; nothing shallower than %u is shown to be within 5%% of "
			 "the "
			 "best.",
			 in_force, advice->depth);
	}
	count_cost(result);
}

static void state_verdict(struct recommendation *advice, const struct cap *cap,
			  const struct saturation *saturation)
{
	if (advice->verdict == VERDICT_HARMS) {
		TEXT_SET(advice->reason, "Queuing harms this drive: %s.", cap->cause);
		return;
	}
	if (advice->verdict == VERDICT_HELPS)
		TEXT_SET(advice->reason, "Queuing helps: %s gains %.2f times over depth %u.",
			 setup_title(&saturation->best_gainer).text,
			 ratio_estimate(saturation->gain), saturation->shallowest);
	else
		TEXT_SET(advice->reason, "Queuing has no effect on this drive's speed%s.",
			 advice->capped ? " at the depths allowed" : "");
	if (advice->capped)
		TEXT_ADD(advice->reason, " But %s.", cap->cause);
}

static enum verdict verdict_of(const struct cap *cap, const struct saturation *saturation)
{
	bool capped = cap->depth < MAX_DEPTH;

	if (cap->harms || (capped && !saturation->series_count))
		return VERDICT_HARMS;
	if (helps(saturation))
		return VERDICT_HELPS;
	if (capped || (saturation->level && saturation->level < saturation->deepest))
		return VERDICT_NO_EFFECT;
	return VERDICT_INCONCLUSIVE;
}

static void decide(struct result *result, const struct evidence *evidence)
{
	struct recommendation *advice = &result->recommendation;
	const struct saturation *saturation = &evidence->saturation;
	struct cap cap = {.depth = MAX_DEPTH};

	if (gives_no_depth(result, evidence, advice->reason, sizeof(advice->reason)))
		return;
	cap_by_evidence(result, evidence, &cap);
	cap_by_findings(result, &cap);
	advice->capped = cap.depth < MAX_DEPTH;
	if (!advice->capped &&
	    is_in_doubt(result, evidence, advice->reason, sizeof(advice->reason)))
		return;
	advice->verdict = verdict_of(&cap, saturation);
	if (advice->verdict == VERDICT_INCONCLUSIVE) {
		TEXT_SET(advice->reason, "Inconclusive: the depths differ by less than the noise, "
					 "and yet are not shown "
					 "to be equal; allow more --time, on an idle machine.");
		return;
	}
	bool saturates = saturation->level && (!advice->capped || result->complete) &&
			 !spoiling_flags(result, evidence->good_level);

	advice->scope = cap.scope;
	advice->depth = saturates	 ? MIN(saturation->level, cap.depth)
			: advice->capped ? cap.depth
					 : saturation->deepest;
	state_verdict(advice, &cap, saturation);
	advise(result, &cap, saturation);
}

void choose_depth(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	struct evidence evidence;
	struct series series;

	*advice = (struct recommendation){0};
	weigh(result, &evidence);
	decide(result, &evidence);
	for (const struct workload_kind *const *kind = workload_kinds; *kind; kind++) {
		if (!((*kind)->traits & TRAIT_DECIDES) || !series_of(result, *kind, &series))
			continue;
		series_keep_evidence(&series, MAX_LEVELS);
		if (series.count > 1)
			TEXT_LIST(advice->workloads, "%s", (*kind)->name);
	}
	describe_trade(result, advice->trade, sizeof(advice->trade));
	find_remedies(result);
}

bool found_trouble(const struct result *result)
{
	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict == FINDING_FOUND)
			return true;
	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];

		if (point->faults.errors || point->faults.wrong ||
		    (point->flags & FLAG_TASK_SET_FULL))
			return true;
	}
	return result->recommendation.verdict == VERDICT_HARMS;
}
