/* Wrong data, the probes' answers, and the profile of the drive's scheduler. */
#include "output/report/sections.h"

void show_mismatches(struct page *page, const struct result *result)
{
	static const char *const meanings[] = {
		[MISMATCH_STALE] = "it holds what was there before",
		[MISMATCH_MISPLACED] = "it holds another address's data",
		[MISMATCH_TORN] = "only part of the write arrived",
		[MISMATCH_DAMAGED] = "its bytes are changed",
	};

	page_gap(page);
	for (unsigned i = 0; i < result->run.mismatch_count; i++) {
		const struct mismatch *mismatch = &result->run.mismatches[i];

		page_fact(page, TONE_WARNING, i ? "" : "Wrong data",
			  "block %ju is %s: %s (%s at depth %u)", (uintmax_t)mismatch->lba,
			  mismatch_names[mismatch->kind],
			  mismatch->on_read ? "a read returned what the medium does not hold"
					    : meanings[mismatch->kind],
			  mismatch->workload, mismatch->depth);
	}
}

void show_finding(struct page *page, const struct finding *finding)
{
	static const char *const layers[] = {
		[LAYER_NONE] = "",
		[LAYER_DRIVE] = "Layer: the drive.",
		[LAYER_PATH] = "Layer: the drive or its path. To tell, try another adapter.",
		[LAYER_ADAPTER] = "Layer: the adapter.",
		[LAYER_BRIDGE] = "Layer: the bridge.",
		[LAYER_BLOCK] = "Layer: the block layer.",
	};
	bool found = finding->verdict == FINDING_FOUND;
	enum tone tone =
		found ? TONE_WARNING
		: finding->verdict == FINDING_INCONCLUSIVE || finding->verdict == FINDING_OBSERVED
			? TONE_PLAIN
			: TONE_QUIET;

	page_fact(page, tone, finding->probe, "%s: %s",
		  found ? "FOUND" : finding_verdict_names[finding->verdict], finding->summary);
	page_fact(page, TONE_PLAIN, "", "%s%s%s", layers[finding->layer],
		  finding->layer && *finding->advice ? " " : "", finding->advice);
}

void show_findings(struct page *page, const struct result *result, enum finding_verdict verdict)
{
	page_gap(page);
	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict == verdict)
			show_finding(page, &result->findings[i]);
}

void show_profile(struct page *page, const struct scheduler_profile *profile)
{
	if (!profile->window && profile->age_limit_ms <= 0 && profile->rotation_ms <= 0 &&
	    profile->sorted_gain <= 0)
		return;
	page_heading(page, "The drive's scheduler");
	if (profile->window == 1)
		page_fact(page, TONE_PLAIN, "Reordering window", "1: it serves commands in order");
	else if (profile->window)
		page_fact(page, TONE_PLAIN, "Reordering window", "%s%u commands",
			  profile->window_is_lower_bound ? "at least " : "", profile->window);
	if (profile->age_limit_ms > 0)
		page_fact(page, TONE_PLAIN, "Age limit", "about %s",
			  duration_text(profile->age_limit_ms / 1e3).text);
	if (profile->rotation_ms > 0)
		page_fact(page, TONE_PLAIN, "Rotation", "%.2f ms a turn, or %.0f rpm",
			  profile->rotation_ms, 60e3 / profile->rotation_ms);
	if (profile->sorted_gain <= 0)
		return;
	char queued[80] = "";

	if (profile->queued_gain > 0)
		TEXT_SET(queued, "; the drive's own queue gives %.2f", profile->queued_gain);
	page_fact(page, TONE_PLAIN, "Host sorting",
		  "sorting %u random reads in the host gives %.2f times depth 1%s",
		  profile->sorted_depth, profile->sorted_gain, queued);
}
