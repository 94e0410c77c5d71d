/* Where twins, adapters, firmwares or repeated runs disagree. */
#include <string.h>

#include "core/text.h"
#include "result/ruling.h"

/* Noise moves a saturation point by one doubling, and a gain by less than a third. */
enum { DEPTH_RATIO = 4 };
static const double gain_ratio = 4.0 / 3;

struct words link_words(const struct link *link)
{
	struct words words;

	TEXT_SET(words.text, "%s%s%s%s", *link->id ? "" : "an unnamed ", scope_names[link->kind],
		 *link->id ? " " : "", link->id);
	if (*link->driver)
		TEXT_ADD(words.text, " (%s)", link->driver);
	return words;
}

static bool is_faster(const struct run *run, const struct run *than)
{
	return run->depth >= DEPTH_RATIO * than->depth ||
	       (run->verdict == VERDICT_HELPS && than->verdict == VERDICT_NO_EFFECT) ||
	       (than->gain > 0 && run->depth == than->depth && run->gain > gain_ratio * than->gain);
}

/* A run can be called the slower one only if it had every chance to gain. */
static bool falls_short(const struct run *run, const struct run *of)
{
	return !run->at_least && !(of->workloads & ~run->workloads) && is_faster(of, run);
}

bool contradicts(const struct run *other, const struct run *lead)
{
	if (!other->depth || lead->by_latency || other->by_latency)
		return false;
	if (!lead->limits[SETTING_DEPTH])
		return !other->limits[SETTING_DEPTH] &&
		       (falls_short(other, lead) || falls_short(lead, other));
	return run_reach(other, lead->witness) > lead->edge &&
	       (!other->limits[SETTING_DEPTH] ||
		(other->edge > lead->edge && !(lead->data_fault && other->data_fault)));
}

/* Wrong data without queuing puts in doubt that queuing was the cause of it elsewhere. */
static bool disputes(const struct run *other, const struct run *lead)
{
	return (lead->data_fault && other->wrong_unqueued && !other->data_fault) ||
	       contradicts(other, lead);
}

static struct words stance(const struct run *run)
{
	struct words words;

	if (run->wrong_unqueued && !run->data_fault)
		return (struct words){"gives wrong data at depth 1 too, which no depth cures"};
	if (run->data_fault)
		TEXT_SET(words.text, "gives wrong data when queued");
	else if (run->limits[SETTING_DEPTH])
		TEXT_SET(words.text, "has a fault above depth %u", run->edge);
	else if (run->verdict == VERDICT_HELPS)
		TEXT_SET(words.text, "gains up to depth %u%s", run->depth,
			 run->at_least ? " or more" : "");
	else
		TEXT_SET(words.text, "gains nothing");
	if (!run->limits[SETTING_DEPTH] && run->verdict == VERDICT_HELPS && run->gain > 0)
		TEXT_ADD(words.text, " (%.2f times)", run->gain);
	if (!run->limits[SETTING_DEPTH])
		TEXT_ADD(words.text, ", with no fault to depth %u", run_reach(run, -1));
	return words;
}

static struct words party(const struct run *run, enum remark_kind kind)
{
	struct words words;

	TEXT_SET(words.text, "drive %s", *run->id ? run->id : "without an id");
	if (kind == REMARK_ADAPTERS)
		TEXT_ADD(words.text, " on %s", link_words(&run->link).text);
	else if (kind == REMARK_RUNS)
		TEXT_ADD(words.text, " with seed %ju", (uintmax_t)run->seed);
	return words;
}

static enum remark_kind what_differs(const struct run *one, const struct run *other)
{
	if (compare_links(&one->link, &other->link))
		return REMARK_ADAPTERS;
	return strcmp(one->id, other->id) != 0 ? REMARK_TWINS : REMARK_RUNS;
}

static void describe_dissent(struct model *model, enum remark_kind kind, const char *who)
{
	const struct run *lead = model->lead, *example = NULL;
	struct phrase more = {""};
	unsigned count = 0;

	for (const struct run *run = model->runs; run < end_of_runs(model); run++) {
		if (what_differs(run, lead) != kind || !disputes(run, lead))
			continue;
		if (!example || run->wrong_unqueued ||
		    (!example->wrong_unqueued && run->depth > example->depth))
			example = run;
		count++;
	}
	if (!example)
		return;
	if (count > 1)
		TEXT_SET(more.text, " In all, %u runs differ in this way.", count);
	model_remark(model, kind, "%s disagree: %s %s; %s %s.%s", who, party(lead, kind).text,
		     stance(lead).text, party(example, kind).text, stance(example).text, more.text);
}

void find_dissent(struct model *model)
{
	if (!model->lead)
		return;
	describe_dissent(model, REMARK_TWINS, "Twins");
	describe_dissent(model, REMARK_ADAPTERS, "Adapters");
	describe_dissent(model, REMARK_RUNS, "Runs");
}

static bool fares_worse(const struct model *model, const struct model *than)
{
	if (!model->lead || model->lead->by_latency)
		return false;
	if (!than || model_is_limited(model) != model_is_limited(than))
		return !than || model_is_limited(model);
	return model_depth(model) < model_depth(than);
}

static void set_against(struct model *model, const struct model *other)
{
	model_remark(model, REMARK_FIRMWARES, "Firmwares disagree: this one %s; %s %s.",
		     stance(model->lead).text, other->drive.firmware, stance(other->lead).text);
}

/* A row's lead may not have run the workload in question, though another of its runs did. */
static bool any_contradicts(const struct model *model, const struct run *lead)
{
	if (!model->lead || model_is_limited(model) || !lead->limits[SETTING_DEPTH])
		return model->lead && contradicts(model->lead, lead);
	for (const struct run *run = model->runs; run < end_of_runs(model); run++)
		if (contradicts(run, lead))
			return true;
	return false;
}

void compare_firmwares(struct model *const *family, size_t count)
{
	enum { MOST_NAMED = 4 };
	struct model *worst = NULL;
	unsigned named = 0;

	for (size_t i = 0; i < count; i++)
		if (fares_worse(family[i], worst))
			worst = family[i];
	for (size_t i = 0; worst && i < count; i++) {
		if (family[i] == worst || !any_contradicts(family[i], worst->lead))
			continue;
		set_against(family[i], worst);
		if (named++ < MOST_NAMED)
			set_against(worst, family[i]);
	}
}

void compare_namesakes(struct model *const *namesakes, size_t count)
{
	size_t unlimited = 0;

	while (unlimited < count && namesakes[unlimited]->limit_count)
		unlimited++;
	for (size_t i = 0; i < count; i++) {
		const struct model *other = namesakes[unlimited < count ? unlimited : !i];

		if (namesakes[i]->limit_count)
			model_remark(namesakes[i], REMARK_CUT_NAME,
				     "The INQUIRY strings also match %s, which %s.",
				     drive_title(&other->drive).text,
				     other->limit_count ? "has its own limit; the lower one wins"
							: "is not shown to need a limit");
	}
}
