/* The closing comment of an export: the models and faults that it does not cover. */
#include "output/export/libata.h"

struct omissions {
	struct comment comment;
	struct line model;
	bool in_c, any;
};

static void add_omission(void *context, const char *label, const char *text)
{
	struct omissions *omissions = context;

	(void)label;
	if (!omissions->any)
		fputs(omissions->in_c ? "\n/*\n" : "\n", omissions->comment.out);
	omissions->any = true;
	comment_say(&omissions->comment, "%s%s", omissions->model.text, text);
}

void list_omissions(const struct model *model, cure_test *cures, struct fact_sink sink)
{
	struct line line;

	if (model->drive.raid_volume)
		sink.take(sink.context, NULL, NO_RULE_FOR_VOLUME);
	else if (model->decision.verdict == VERDICT_INCONCLUSIVE &&
		 !(model->lead->has_only_fault && needs_change(model)))
		sink.take(sink.context, NULL, "inconclusive, so it may need a limit.");
	for (const struct quirk *quirk = model->quirks;
	     quirk && quirk < model->quirks + model->quirk_count; quirk++) {
		TEXT_SET(line.text, "no limit is shown to cure %s%s.", quirk->probe,
			 quirk->confirmed ? "" : " (unconfirmed)");
		if (quirk->unsafe)
			TEXT_SET(line.text, "%s needs %s, which no rule can set.", quirk->probe,
				 unsafe_kinds[quirk->unsafe].limit);
		if (libata_cures(model, quirk->probe))
			TEXT_SET(line.text, "for %s, see --format linux.", quirk->probe);
		if (quirk->uncured && !model->drive.raid_volume &&
		    !(cures && cures(model, quirk->probe)))
			sink.take(sink.context, NULL, line.text);
	}
	list_caveats(model, 0, model->decision.capped ? CAVEAT_KNOWN_QUIRK : CAVEAT_INCOMPLETE,
		     sink);
}

bool print_omissions(FILE *out, const struct merge *merge, bool in_c, cure_test *cures)
{
	struct omissions omissions = {{out, in_c ? " * " : "# "}, .in_c = in_c};

	for (size_t i = 0; i < merge->model_count; i++) {
		const struct drive *drive = &merge->models[i]->drive;

		TEXT_SET(omissions.model.text, "%s%s: ", drive_title(drive).text,
			 drive->simulated ? " (simulated)" : "");
		list_omissions(merge->models[i], cures,
			       (struct fact_sink){add_omission, &omissions});
	}
	TEXT_SET(omissions.model.text, "%s", counted(merge->unread, "file").text);
	if (merge->unread)
		add_omission(&omissions, NULL,
			     " could not be read, in whole or in part, so limits may be missing.");
	if (omissions.any && in_c)
		fputs(" */\n", out);
	return omissions.any;
}

unsigned print_depth_rows(FILE *out, const struct model *model, row_printer *print)
{
	unsigned printed = 0;

	for (unsigned i = 0; i < model->fault_limits.count; i++)
		if (model->fault_limits.items[i].setting == SETTING_QUEUE_DEPTH)
			printed += print(out, model, &model->fault_limits.items[i]);
	return printed;
}

void print_kernel_rows(FILE *out, const struct merge *merge, model_printer *print, cure_test *cures,
		       const char *none_needed)
{
	size_t printed = 0, limits = 0;

	for (size_t i = 0; i < merge->model_count; i++) {
		const struct model *model = merge->models[i];
		size_t own = print(out, model);

		printed += own;
		limits += MAX(own, model->limits.count);
	}
	if (!print_omissions(out, merge, true, cures) && !printed)
		fprintf(out, "\n/* %s */\n", none_needed);
	if (limits > printed)
		fprintf(out, "\n/* These tables cannot hold %s; see --format udev. */\n",
			counted(limits - printed, "other limit").text);
}
