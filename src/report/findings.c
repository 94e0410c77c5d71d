/* Wrong data, the probes' answers, and the portrait of the scheduler. */
#include "report/sections.h"

void show_mismatches(struct page *page, const struct result *result)
{
	static const char *const meanings[] = {
		[MISMATCH_STALE] = "it holds what was there before",
		[MISMATCH_MISPLACED] = "it holds another address's data",
		[MISMATCH_TORN] = "only part of the write arrived",
		[MISMATCH_DAMAGED] = "its bytes are changed",
	};

	page_gap(page);
	for (unsigned i = 0; i < result->mismatch_count; i++) {
		const struct mismatch *mismatch = &result->mismatches[i];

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
		[LAYER_PATH] = "Layer: the drive or the path to it.",
		[LAYER_ADAPTER] = "Layer: the adapter.",
		[LAYER_BRIDGE] = "Layer: the bridge.",
	};
	bool found = finding->verdict == FINDING_FOUND;
	enum tone tone = found					    ? TONE_WARNING
			 : finding->verdict == FINDING_INCONCLUSIVE ? TONE_PLAIN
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

void show_portrait(struct page *page, const struct portrait *portrait)
{
	if (!portrait->window && portrait->age_limit_ms <= 0 && portrait->rotation_ms <= 0 &&
	    portrait->sorted_gain <= 0)
		return;
	page_heading(page, "The drive's scheduler");
	if (portrait->window == 1)
		page_fact(page, TONE_PLAIN, "Reordering window", "1: it serves commands in order");
	else if (portrait->window)
		page_fact(page, TONE_PLAIN, "Reordering window", "%s%u commands",
			  portrait->window_is_lower_bound ? "at least " : "", portrait->window);
	if (portrait->age_limit_ms > 0)
		page_fact(page, TONE_PLAIN, "Age limit", "about %s",
			  duration_text(portrait->age_limit_ms / 1e3).text);
	if (portrait->rotation_ms > 0)
		page_fact(page, TONE_PLAIN, "Rotation", "%.2f ms a turn, or %.0f rpm",
			  portrait->rotation_ms, 60e3 / portrait->rotation_ms);
	if (portrait->sorted_gain <= 0)
		return;
	char queued[80] = "";

	if (portrait->queued_gain > 0)
		TEXT_SET(queued, "; the drive's own queue gives %.2f", portrait->queued_gain);
	page_fact(page, TONE_PLAIN, "Host sorting",
		  "sorting %u random reads in the host gives %.2f times depth 1%s",
		  portrait->sorted_depth, portrait->sorted_gain, queued);
}
