/* Fills a finding's figures into the sentences of its cause. */
#include "judge/analysis/clean.h"
#include "output/report/explain.h"
#include "output/report/repeat.h"

enum { SUMMARY, ADVICE };

static struct phrase figure_text(double value, char form)
{
	uint64_t bytes = (uint64_t)MIN(MAX(value, 0), 1e18);

	if (form == '%' || form == 'l') /* a share, or the loss that a ratio stands for */
		return format_phrase("%.0f%%", 100 * (form == 'l' ? 1 - value : value));
	if (form == 'x')
		return counted(bytes, "time");
	if (form == 't') /* milliseconds */
		return duration_text(value / 1e3);
	if (form == 's' || form == 'c') /* a size or a capacity */
		return form == 's' ? size_text(bytes) : capacity_text(bytes);
	if (form == 'k') /* bytes, as KiB */
		return number_text(value / KIB);
	if (form == 'm') /* bytes a second, as MB/s */
		return number_text(value / 1e6);
	return format_phrase(form == 'r' ? "%.2f" : "%.0f", value); /* a ratio, or a count */
}

/* The operations that have a figure of 0. */
static struct line left_out_text(const struct finding *finding)
{
	struct line list = {""};

	for (enum operation operation = 0; operation < OP_COUNT; operation++)
		for (const struct figure *figure = finding->figures;
		     figure < finding->figures + finding->figure_count; figure++)
			if (figure->value <= 0 &&
			    !strcmp(figure->name, operation_kind(operation)->name))
				TEXT_LIST(list.text, "%s%s", figure->name,
					  needs_consent(operation) ? " (it needs --destroy-data)"
								   : "");
	return *list.text ? format_line(" Not sent, and so not tested: %s.", list.text) : list;
}

/* The figures of the actuators alone, and the sentences that need a figure which may be missing. */
static bool feature_text(const char *name, const struct finding *finding, struct line *text)
{
	double by_scheduler = figure_of(finding, "scheduler_alone_p99_ms"),
	       bfq = figure_of(finding, "bfq_p50_ms");

	if (!strcmp(name, "scheduler_share")) {
		if (by_scheduler > 0)
			TEXT_SET(text->text,
				 " That is the drive's share: by the scheduler alone, a marked "
				 "reader's p99 beside the stream is %s.",
				 figure_text(by_scheduler, 't').text);
	} else if (!strcmp(name, "cut_off")) {
		if (figure_of(finding, "starved") > 0)
			TEXT_SET(text->text,
				 " The stream starved a read, so waits of 7 s are lower bounds.");
	} else if (!strcmp(name, "under_bfq")) {
		if (bfq > 0)
			TEXT_SET(text->text, " Under bfq it waits %s.", figure_text(bfq, 't').text);
	} else if (!strcmp(name, "actuator_iops")) {
		for (unsigned i = 0; i < finding->figure_count; i++)
			if (!strncmp(finding->figures[i].name, "actuator_", strlen("actuator_")))
				TEXT_ADD(text->text, "%s%.0f", *text->text ? " and " : "",
					 finding->figures[i].value);
	} else {
		return false;
	}
	return true;
}

static struct line value_of(const char *name, char form, const struct finding *finding)
{
	const struct setup *setup = &finding->setup;
	double reference = figure_of(finding, "reference_depth");
	struct line list = {""};

	if (feature_text(name, finding, &list))
		return list;
	/* The cause may come from a file, without the load that its sentence names. */
	if (!strcmp(name, "load"))
		return setup->kind ? load_text(setup) : (struct line){"an unknown load"};
	if (!strcmp(name, "kind"))
		return format_line("%s", setup->kind ? setup->kind->title : "an unknown load");
	if (!strcmp(name, "related"))
		return format_line("%s", finding->related);
	if (!strcmp(name, "at") || !strcmp(name, "depth"))
		return format_line("%u", *name == 'a' ? setup->depth : finding->depth);
	if (!strcmp(name, "load_size"))
		return format_line("%s", size_text(setup->size).text);

	if (!strcmp(name, "reference"))
		return format_line(reference > 0 ? "at depth %.0f" : "with NCQ off", reference);
	if (!strcmp(name, "bound"))
		return bound_text((uint64_t)figure_of(finding, "clean_commands"));
	if (!strcmp(name, "clean") && figure_of(finding, "clean_commands") > 0)
		return format_line(" At depth %u it comes in %s.", finding->depth,
				   bound_text((uint64_t)figure_of(finding, "clean_commands")).text);
	if (!strcmp(name, "clean") && finding->depth)
		return (struct line){" No depth above 1 had enough commands to be called clean, so "
				     "try without queuing."};
	if (!strcmp(name, "clean"))
		return format_line("%s",
				   finding->not_queuing ? " That is not caused by queuing." : "");
	if (!strcmp(name, "avoid") && setup->kind && setup->kind->operation == OP_FLUSH)
		return (struct line){"File systems need flushes: look for new firmware, or try "
				     "without queuing."};
	if (!strcmp(name, "avoid"))
		return (struct line){
			"Keep smartd, hdparm and the like from this drive while it is busy."};
	if (!strcmp(name, "fault"))
		return format_line("%s", fault_text(finding->fault));
	if (!strcmp(name, "queue"))
		return format_line("%s", setup->depth == 1 ? "in an idle queue too"
							   : "only in a busy queue");
	if (!strcmp(name, "not_trimmed"))
		return format_line(
			"%s%s",
			figure_of(finding, "unqueued_only") > 0
				? " Queued ATA TRIM was not tested: "
				  "the drive or its path lacks it."
				: "",
			figure_of(finding, "first_block") > 0
				? " The start of the disk is outside --range, and was not checked."
				: "");
	if (!strcmp(name, "left_out"))
		return left_out_text(finding);
	if (strcmp(name, "figures") != 0)
		return format_line("%s", figure_text(figure_of(finding, name), form).text);
	for (unsigned i = 0; i < finding->figure_count; i++)
		if (finding->figures[i].value > 0)
			TEXT_LIST(list.text, "%.0f %s", finding->figures[i].value,
				  finding->figures[i].name);
	return list;
}

static void add_command(char *text, size_t size, const char *lead, struct command_line command)
{
	if (*command.text)
		text_add(text, size, "%s%s", lead, command.text);
}

static void expand(char *text, size_t size, const char *template, const struct finding *finding,
		   const struct measurement *run)
{
	for (const char *brace; template && (brace = strchr(template, '{'));
	     template = strchr(brace, '}') + 1) {
		int length = (int)strcspn(brace + 1, ":}");
		struct phrase name = format_phrase("%.*s", length, brace + 1);
		char form = brace[length + (brace[length + 1] == ':' ? 2 : 1)];

		text_add(text, size, "%.*s", (int)(brace - template), template);
		if (!strcmp(name.text, "repeat"))
			add_command(text, size, " To repeat it: ",
				    repeat_command(run, (struct repeat){.probe = finding->probe,
									.load = &finding->setup}));

		else if (!strcmp(name.text, "soak"))
			add_command(text, size, "A soak tightens that bound: ",
				    soak_command(run, (unsigned)figure_of(finding, "deepest")));
		else
			text_add(text, size, "%s", value_of(name.text, form, finding).text);
	}
	text_add(text, size, "%s", template ? template : "");
}

/* The summary or the advice of both its causes. */
static void expand_causes(char *text, size_t size, int part, const struct finding *finding,
			  const struct measurement *run)
{
	expand(text, size, cause_texts[finding->cause][part], finding, run);
	text_add(text, size, "%s", *text && cause_texts[finding->also][part] ? " " : "");
	expand(text, size, cause_texts[finding->also][part], finding, run);
}

/* No summary names a command, so none needs the run. */
struct summary finding_summary(const struct finding *finding)
{
	struct summary summary = {""};

	if (finding->recorded)
		TEXT_SET(summary.text, "%s", finding->summary);
	else
		expand_causes(summary.text, sizeof(summary.text), SUMMARY, finding, NULL);
	return summary;
}

void explain_finding(struct finding *finding, const struct measurement *run)
{
	if (finding->recorded)
		return;
	TEXT_SET(finding->summary, "%s", finding_summary(finding).text);
	expand_causes(finding->advice, sizeof(finding->advice), ADVICE, finding, run);
}
