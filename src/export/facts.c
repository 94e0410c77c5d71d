#include "export/facts.h"

#include <string.h>

#include "core/known.h"
#include "core/text.h"
#include "workload/workload.h"

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void tell(struct listener listener, const char *label, const struct sentence *sentence)
{
	if (*sentence->text)
		listener.hear(listener.context, label, sentence->text);
}

struct sentence limit_words(const struct limit *limit)
{
	struct sentence words;

	if (limit->setting == SETTING_SIZE)
		TEXT_SET(words.text, "commands of at most %s", size_text(limit->value * KIB).text);
	else
		TEXT_SET(words.text, "depth %u%s", limit->value,
			 limit->value == 1 ? " (no queuing)" : "");
	if (limit->scope != SCOPE_MODEL)
		TEXT_ADD(words.text, ", on %s only", link_words(&limit->evidence->link).text);
	return words;
}

const char *model_reason(const struct model *model)
{
	if (model->lead)
		return model->lead->reason;
	for (const struct run *run = model->runs; run < end_of_runs(model); run++)
		if (run->at_least)
			return "Inconclusive: no run went deep enough to show that queuing has no "
			       "effect; use an adapter that allows more, or --raise-depth.";
	return model->runs->reason;
}

static void tell_runs(const struct model *model, struct listener listener)
{
	struct sentence words, names = {""};

	for (unsigned i = 0; i < MAX_KINDS && workload_kinds[i]; i++)
		if (model->workloads & 1U << i)
			TEXT_LIST(names.text, "%s", workload_kinds[i]->name);
	TEXT_SET(words.text, "%zu run%s on %u %sdrive%s%s%s", model->run_count,
		 plural(model->run_count), model->drive_count,
		 model->drive.simulated ? "simulated " : "", plural(model->drive_count),
		 *names.text ? "; workloads: " : "", names.text);
	tell(listener, "Evidence", &words);
}

static void tell_quirks(const struct model *model, struct listener listener)
{
	for (unsigned i = 0; i < model->quirk_count; i++) {
		const struct quirk *quirk = &model->quirks[i];
		struct sentence words;

		TEXT_SET(words.text, "%s, in %u run%s on %u drive%s%s%s", quirk->probe, quirk->runs,
			 plural(quirk->runs), quirk->drives, plural(quirk->drives),
			 quirk->confirmed ? "" : "; unconfirmed: one time-out or reset",
			 quirk->not_queuing ? "; not caused by queuing, and no depth helps" : "");
		tell(listener, "Quirk", &words);
	}
}

static void tell_known(const struct model *model, struct listener listener)
{
	const struct known_quirk *found[MAX_KNOWN];
	unsigned count = known_quirks(&model->drive, found);

	for (unsigned i = 0; i < count; i++) {
		struct sentence words;

		TEXT_SET(words.text, "%s", found[i]->effect);
		if (found[i]->max_tags > 0)
			TEXT_ADD(words.text, ", at most %d tags", found[i]->max_tags);
		if (strcmp(found[i]->adapter, "*") != 0)
			TEXT_ADD(words.text, ", on adapter %s", found[i]->adapter);
		TEXT_ADD(words.text, ": %s (%s)", found[i]->reason, found[i]->source);
		tell(listener, "Known quirk", &words);
	}
}

void tell_evidence(const struct model *model, struct listener listener)
{
	tell_runs(model, listener);
	tell_quirks(model, listener);
	tell_known(model, listener);
	for (const struct remark *remark = model->remarks;
	     remark && remark < model->remarks + model->remark_count; remark++)
		if (remark->kind != REMARK_CUT_NAME)
			listener.hear(listener.context,
				      remark->kind == REMARK_NOTE ? "Note" : "Warning",
				      remark->text);
}

void tell_cut_names(const struct model *model, struct listener listener)
{
	const struct drive *drive = &model->drive;
	struct sentence words;

	for (unsigned i = 0; i < model->name_count; i++) {
		const struct inquiry_name *name = &model->names[i];
		/* An ATA name that just fills the field is also the start of longer ones. */
		bool fills = drive->ata && strlen(name->model) + 2 >= sizeof(name->model);

		if (!fills && !strcmp(name->model, drive->model) &&
		    !strcmp(name->firmware, drive->firmware))
			continue;
		TEXT_SET(words.text,
			 "INQUIRY cuts the names to model \"%s\" and firmware \"%s\", which may "
			 "match more drives than were tested.",
			 name->model, name->firmware);
		tell(listener, "Warning", &words);
	}
	for (unsigned i = 0; i < model->remark_count; i++)
		if (model->remarks[i].kind == REMARK_CUT_NAME)
			listener.hear(listener.context, "Warning", model->remarks[i].text);
}

void tell_fixed_depth(const struct model *model, struct listener listener)
{
	const struct run *fixed = NULL;
	struct sentence words;

	if (!model_is_limited(model))
		return;
	for (const struct run *run = model->runs; run < end_of_runs(model); run++)
		if (!run->depth_writable &&
		    (run->limits[SETTING_DEPTH] || (!fixed && model->scope == SCOPE_MODEL)))
			fixed = run;
	if (!fixed)
		return;
	TEXT_SET(words.text, "The depth cannot be set on %s%s.", link_words(&fixed->link).text,
		 fixed->link.kind == SCOPE_BRIDGE ? ": queue_depth is read-only on USB" : "");
	tell(listener, "Warning", &words);
}
