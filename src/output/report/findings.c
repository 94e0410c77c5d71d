/* The probes' answers, and the profile of the drive's scheduler. */
#include "output/report/sections.h"

/* The probe is clear of a fault of queuing, but the drive has another. */
static bool is_alert(const struct finding *finding)
{
	return finding->verdict == FINDING_CLEAR && finding->cause &&
	       finding->cause <= CAUSE_FREEZES;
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
		found || is_alert(finding) ? TONE_WARNING
		: finding->verdict == FINDING_INCONCLUSIVE || finding->verdict == FINDING_OBSERVED
			? TONE_PLAIN
			: TONE_QUIET;
	struct phrase verdict =
		format_phrase("%s: ", found ? "FOUND" : finding_verdict_names[finding->verdict]);
	bool says_verdict =
		page->brief && !strncmp(finding->summary, "Unconfirmed", strlen("Unconfirmed"));
	const char *lead = is_alert(finding) || says_verdict ? "" : verdict.text;
	/* Nearly every fault is of the drive or its path. */
	const char *layer =
		page->brief && finding->layer == LAYER_PATH ? "" : layers[finding->layer];
	const char *blank = *layer && *finding->advice ? " " : "";

	if (page->brief) {
		page_fact(page, tone, finding->probe, "%s%s %s%s%s", lead, finding->summary, layer,
			  blank, finding->advice);
		return;
	}
	page_fact(page, tone, finding->probe, "%s%s", lead, finding->summary);
	page_fact(page, TONE_PLAIN, "", "%s%s%s", layer, blank, finding->advice);
}

void show_findings(struct page *page, const struct result *result, enum finding_verdict verdict)
{
	page_gap(page);
	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict == verdict)
			show_finding(page, &result->findings[i]);
}

/* Several probes on one line: by name if that fits, and otherwise by number. */
struct probe_list {
	struct line names;
	unsigned count;
};

static void list_probe(struct probe_list *list, const struct finding *finding)
{
	TEXT_LIST(list->names.text, "%s", finding->probe);
	list->count++;
}

static void show_list(struct page *page, const char *label, const struct probe_list *list,
		      const char *remark)
{
	bool fits = LABEL_WIDTH + strlen(list->names.text) + strlen(remark) <= PAGE_WIDTH;

	if (list->count)
		page_fact(page, TONE_QUIET, label, "%s%s",
			  fits ? list->names.text : format_phrase("%u", list->count).text, remark);
}

/* These causes are the same for every probe, and have no figures. */
static bool is_unfinished(const struct finding *finding)
{
	return finding->cause == CAUSE_INCOMPLETE || finding->cause == CAUSE_OUT_OF_TIME ||
	       finding->cause == CAUSE_NO_EVIDENCE;
}

/* The action says what to do about a fault that ended the load. */
static void show_brief_finding(struct page *page, const struct result *result,
			       const struct finding *finding)
{
	struct finding shown = *finding;

	if (finding->cause == result->failure.cause)
		*shown.advice = '\0';
	show_finding(page, &shown);
}

void show_findings_briefly(struct page *page, const struct result *result)
{
	static const enum finding_verdict order[] = {FINDING_SKIPPED, FINDING_CLEAR,
						     FINDING_OBSERVED, FINDING_INCONCLUSIVE,
						     FINDING_FOUND};
	const struct finding *end = result->findings + result->finding_count;
	struct probe_list clear = {0}, skipped = {0}, unfinished = {0};
	bool shown[MAX_FINDINGS], lacks_time = false;
	unsigned need_writes = 0;

	for (const struct finding *each = result->findings; each < end; each++) {
		struct probe_list *list = each->verdict == FINDING_CLEAR     ? &clear
					  : each->verdict == FINDING_SKIPPED ? &skipped
					  : is_unfinished(each)		     ? &unfinished
									     : NULL;
		/* The verdict states an alert, and another finding the fault that one follows from.
		 */
		bool said_elsewhere = is_alert(each) || each->cause == CAUSE_FOLLOWS_FROM;
		bool listed = list && result->run.probe_count && !names_probes(&result->run);

		shown[each - result->findings] = !said_elsewhere && !listed;
		if (said_elsewhere || !listed)
			continue;
		list_probe(list, each);
		need_writes += each->cause == CAUSE_NEEDS_WRITES;
		lacks_time |= each->cause == CAUSE_OUT_OF_TIME;
	}
	page_gap(page);
	/* What else a faulty unit has or lacks changes nothing. */
	if (result->recommendation.judgement.action == ACTION_RETURN)
		clear.count = skipped.count = unfinished.count = 0;
	show_list(page, "Probes clear", &clear, "; --verbose has their figures");
	show_list(page, "Probes not run", &skipped,
		  need_writes ? format_phrase("; --destroy-data would add %u", need_writes).text
			      : "");
	show_list(page, "Probes unfinished", &unfinished, lacks_time ? "; allow more --time" : "");
	for (size_t i = 0; i < COUNT_OF(order); i++)
		for (const struct finding *each = result->findings; each < end; each++)
			if (each->verdict == order[i] && shown[each - result->findings])
				show_brief_finding(page, result, each);
}

bool has_profile(const struct scheduler_profile *profile)
{
	return profile->window || profile->age_limit_ms > 0 || profile->rotation_ms > 0 ||
	       profile->sorted_gain > 0;
}

void show_profile(struct page *page, const struct scheduler_profile *profile)
{
	if (!has_profile(profile))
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
