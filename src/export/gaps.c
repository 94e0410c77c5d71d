#include "export/gaps.h"

#include "core/text.h"

struct gaps {
	struct comment comment;
	const char *opening;
	bool any;
};

static struct comment *next_gap(struct gaps *gaps)
{
	if (!gaps->any)
		fputs(gaps->opening, gaps->comment.out);
	gaps->any = true;
	return &gaps->comment;
}

static void tell_gaps(struct gaps *gaps, const struct model *model)
{
	struct line name = drive_title(&model->drive);

	if (model->drive.simulated)
		TEXT_ADD(name.text, " (simulated)");
	if (model->verdict == VERDICT_INCONCLUSIVE)
		comment_say(next_gap(gaps), "%s is inconclusive, so it may need a limit.",
			    name.text);
	for (unsigned i = 0; i < model->quirk_count; i++)
		if (model->quirks[i].uncured)
			comment_say(next_gap(gaps), "%s: no limit is shown to cure %s%s.",
				    name.text, model->quirks[i].probe,
				    model->quirks[i].confirmed
					    ? ""
					    : " (one time-out or reset, unconfirmed)");
	for (unsigned i = 0; i < model->remark_count; i++)
		if (model->remarks[i].kind == REMARK_FAULT)
			comment_say(next_gap(gaps), "%s: %s", name.text, model->remarks[i].text);
}

bool print_gaps(FILE *out, const struct merge *merge, bool in_c)
{
	struct gaps gaps = {{out, in_c ? " * " : "# "}, in_c ? "\n/*\n" : "\n", false};

	for (size_t i = 0; i < merge->model_count; i++)
		tell_gaps(&gaps, merge->models[i]);
	if (merge->unread)
		comment_say(next_gap(&gaps),
			    "%u file%s could not be read, in whole or in part, so limits may be "
			    "missing.",
			    merge->unread, merge->unread > 1 ? "s" : "");
	if (gaps.any && in_c)
		fputs(" */\n", out);
	return gaps.any;
}

void count_other_limits(FILE *out, size_t count)
{
	if (count)
		fprintf(out,
			"\n/* These tables cannot hold %zu other limit%s; see --format udev. */\n",
			count, count > 1 ? "s" : "");
}
