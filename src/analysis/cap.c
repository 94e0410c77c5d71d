/* The depth above which the trials or the findings show something wrong. */
#include <string.h>

#include "analysis/decision.h"
#include "core/text.h"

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

static void state_edge(struct cap *cap, unsigned good, unsigned bad)
{
	if (good + 1 == bad)
		TEXT_SET(cap->cause, "above %u tag%s", good, good > 1 ? "s" : "");
	else
		TEXT_SET(cap->cause, "from %u tags, and perhaps from %u", bad, good + 1);
}

static void cap_by_collapse(const struct collapse *collapse, struct cap *cap)
{
	if (collapse->state != COLLAPSE_SHOWN || !lower_cap(cap, collapse->good, true))
		return;
	if (collapse->bad > 1)
		state_edge(cap, collapse->good, collapse->bad);
	else
		TEXT_SET(cap->cause, "with NCQ on");
	TEXT_ADD(cap->cause, ", %s loses %.0f%%", setup_title(&collapse->setup).text,
		 100 * (1 - ratio_estimate(collapse->comparison)));
}

unsigned shallowest_with_wrong_data(const struct result *result)
{
	unsigned depth = 0;

	for (unsigned i = 0; i < result->point_count; i++)
		if (result->points[i]->faults.wrong &&
		    (!depth || result->points[i]->setup.depth < depth))
			depth = result->points[i]->setup.depth;
	/* A soak adds all its depths into one point, so only its mismatches tell them apart. */
	for (unsigned i = 0; i < result->mismatch_count; i++)
		depth = MIN(depth, MAX(result->mismatches[i].depth, 1));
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
		state_edge(cap, onset->good, onset->bad);
		TEXT_ADD(cap->cause, ", %s", symptoms[kind]);
		/* Such errors usually belong to the pair of drive and controller. */
		if (kind == HAZARD_ERRORS)
			cap->scope = SCOPE_ADAPTER;
	}
	cap_by_collapse(&evidence->read_collapse, cap);
	cap_by_collapse(&evidence->write_collapse, cap);
	if (evidence->latency_good && lower_cap(cap, evidence->latency_good, false))
		TEXT_SET(cap->cause, "at depth %u, the p99 of %s is over --max-latency %s",
			 evidence->latency_bad, setup_title(&evidence->latency_setup).text,
			 duration_text(result->conditions.max_latency_us / 1e6).text);
}

bool is_data_fault(const struct finding *finding)
{
	return finding->verdict == FINDING_FOUND && !finding->not_queuing &&
	       (finding->fix == FIX_NO_QUEUING || !strcmp(finding->probe, "wrong-data"));
}

static void cap_by_findings(const struct result *result, struct cap *cap)
{
	for (unsigned i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		bool data_fault = is_data_fault(finding);

		if (finding->verdict != FINDING_FOUND || finding->not_queuing ||
		    (!data_fault && (finding->fix != FIX_DEPTH || !finding->depth)))
			continue;
		if (lower_cap(cap, data_fault ? 1 : finding->depth, data_fault))
			TEXT_SET(cap->cause, "%s was found", finding->probe);
	}
	if (path_is_usb(&result->path))
		cap->scope = SCOPE_BRIDGE;
}

struct cap find_cap(const struct result *result, const struct evidence *evidence)
{
	struct cap cap = {.depth = MAX_DEPTH};

	cap_by_evidence(result, evidence, &cap);
	cap_by_findings(result, &cap);
	return cap;
}
