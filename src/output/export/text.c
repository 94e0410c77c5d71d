/* The text output of `recommend`: a table of models, then the evidence for each. */
#include "output/export/export.h"
#include "output/export/facts.h"
#include "output/export/speeds.h"
#include "output/report/comparison.h"
#include "output/report/sections.h"

static struct line change_column(const struct model *model)
{
	const struct constraint *limit = &model->decision.limit;
	struct line line = {""};

	if (model->decision.capped)
		TEXT_SET(line.text, "%s", limit->scope ? scope_names[limit->scope] : "yes");
	else if (model->limits.count)
		TEXT_SET(line.text, "%s",
			 model->limits.items->setting == SETTING_MAX_SECTORS ? "size" : "other");
	for_each_unsafe (command, model)
		TEXT_LIST(line.text, "%s", unsafe_kinds[command].parameter);
	return *line.text ? line : (struct line){"no"};
}

static struct line drives_to(const struct model *model, enum action action, unsigned *count)
{
	enum { MOST_NAMED = 8 };
	const char *last = NULL;
	struct line line = {""};

	*count = 0;
	for_each_run (run, model) {
		if (run->judgement.action != action || run->judgement.problem == PROBLEM_TWINS ||
		    (last && !strcmp(last, run->id)))
			continue;
		last = run->id;
		if ((*count)++ < MOST_NAMED)
			TEXT_LIST(line.text, "%s",
				  label_of(run->node, *run->serial ? run->serial : run->id).text);
	}
	if (*count > MOST_NAMED)
		TEXT_LIST(line.text, "and %u more", *count - MOST_NAMED);
	return line;
}

/* What the verdict alone would hide. */
static struct phrase verdict_remark(const struct model *model)
{
	unsigned faulty;

	drives_to(model, ACTION_RETURN, &faulty);
	if (faulty)
		return format_phrase(", %u to return", faulty);
	for (unsigned i = 0; i < model->conflict_count; i++)
		if (model->conflicts[i].kind != CONFLICT_FIRMWARES)
			return (struct phrase){", runs differ"};
	return (struct phrase){""};
}

static void add_row(struct libscols_table *table, const struct model *model)
{
	const struct decision *decision = &model->decision;
	char depth[16] = "-", gain[32] = "-", price[32] = "-";

	if (decision->depth)
		TEXT_SET(depth, "%u%s", decision->depth,
			 model->lead->caveats[CAVEAT_LOWER_BOUND] ? "+" : "");
	if (model->gain > 0)
		TEXT_SET(gain, "%.2fx", model->gain);
	if (model->gain > 0 && decision->capped)
		TEXT_SET(price, "%.0f%%", 100 * model->price);
	table_row(table, "%s\t%s%s\t%s\t%s\t%s\t%s\t%u\t%zu", drive_title(&model->drive).text,
		  verdict_names[decision->verdict], verdict_remark(model).text, depth,
		  change_column(model).text, gain, price, model->drive_count, model->run_count);
}

static void take_fact(void *page, const char *label, const char *text)
{
	struct phrase indented = format_phrase("  %s", label);

	page_fact(page, TONE_PLAIN, indented.text, "%s", text);
}

void show_model_facts(struct page *page, const struct model *model)
{
	enum { MOST_NAMED = 20 };
	struct fact_sink sink = {take_fact, page};
	unsigned count;

	list_alerts(model, sink);
	page_fact(page, TONE_WARNING, "  Return", "%s",
		  drives_to(model, ACTION_RETURN, &count).text);
	page_fact(page, TONE_PLAIN, "  Retest", "%s", drives_to(model, ACTION_RETEST, &count).text);
	for (unsigned i = 0; i < MIN(model->odd_count, MOST_NAMED); i++)
		page_fact(page, TONE_WARNING, "  Odd one out", "%s",
			  odd_drive_text(&model->odd_drives[i]).text);
	if (model->odd_count > MOST_NAMED)
		page_fact(page, TONE_WARNING, "  Odd one out", "%u more, which --json names.",
			  model->odd_count - MOST_NAMED);
	for (unsigned i = 0; i < model->limits.count; i++)
		take_fact(page, "Needs", limit_text(model, &model->limits.items[i]).text);
	for_each_unsafe (command, model)
		page_fact(page, TONE_PLAIN, "  Needs", "%s%s", unsafe_kinds[command].limit,
			  model->drive.ata ? "; see --format linux" : "");
	take_fact(page, "Why", model_reason(model).text);
	for (unsigned i = 0; i < model->speed_count; i++)
		take_fact(page, i ? "" : "Speed", model_speed_text(&model->speeds[i]).text);
	list_evidence(model, sink);
	list_fixed_depth(model, sink);
	if (model->limits.count)
		list_cut_names(model, sink);
}

static void add_speeds(struct libscols_table *table, struct model *const *models, size_t count,
		       const struct workload_kind *kind)
{
	struct setup setup = {.kind = kind};

	table_column(table, 0, kind->title, "", rate_unit(&setup));
	for (size_t i = 0; i < count; i++) {
		const struct speed *speed = speed_of(models[i], kind);

		table_cell(table, i, 0, speed ? speed_figure(speed, speed->median).text : "-");
	}
	table_column(table, COLUMN_JOINED, "", "", "spread");
	for (size_t i = 0; i < count; i++) {
		const struct speed *speed = speed_of(models[i], kind);

		table_cell(table, i, 0,
			   speed && speed->drives > 1
				   ? format_phrase("%.0f%%", 100 * speed_spread(speed)).text
				   : "-");
	}
}

void show_models(struct page *page, struct model *const *models, size_t count)
{
	struct libscols_table *advice = table_new(
		"<model and firmware\t<verdict\tdepth\t<change\tgain\tprice\tdrives\truns");
	struct libscols_table *speeds = table_new("<speed of");

	for (size_t i = 0; i < count; i++) {
		add_row(advice, models[i]);
		table_row(speeds, "%s", drive_title(&models[i]->drive).text);
	}
	add_speeds(speeds, models, count, &workload_randread);
	add_speeds(speeds, models, count, &workload_read);
	table_column(speeds, 0, "odd", "", "drives");
	for (size_t i = 0; i < count; i++)
		table_cell(speeds, i, models[i]->odd_count ? CELL_STRESSED : 0,
			   format_phrase("%u", models[i]->odd_count).text);
	page_table(page, advice);
	page_gap(page);
	page_table(page, speeds);
}

static void print_section(struct page *page, struct model *const *models, size_t count)
{
	if (!count)
		return;
	page_gap(page);
	if (models[0]->drive.simulated)
		page_heading(page, "SIMULATED drives, which are no evidence about real ones:");
	show_models(page, models, count);
	for (size_t i = 0; i < count; i++) {
		page_heading(page, "%s%s", drive_title(&models[i]->drive).text,
			     models[i]->drive.simulated ? " (simulated)" : "");
		show_model_facts(page, models[i]);
	}
}

void show_models_legend(struct page *page, const struct merge *merge)
{
	size_t limits = 0;

	for (size_t i = 0; i < merge->model_count; i++)
		limits += merge->models[i]->limits.count;
	page_gap(page);
	page_say(page, TONE_QUIET,
		 "Gain is that of random reads over depth 1, and price is what they give up by the "
		 "change. A depth that needs no change is where the gain ends; \"+\" marks a lower "
		 "bound. Speed is the median drive's at that depth, and spread is from the slowest "
		 "drive to the fastest. An odd drive is clearly worse than its twins.%s",
		 limits ? " To apply the changes, see --format udev." : "");
}

void export_text(FILE *out, const struct merge *merge)
{
	struct page page = plain_page(out);
	size_t real = 0;

	for (size_t i = 0; i < merge->model_count; i++)
		real += !merge->models[i]->drive.simulated;
	print_section(&page, merge->models, real);
	print_section(&page, merge->models + real, merge->model_count - real);
	show_models_legend(&page, merge);
}
