/* The text output of `recommend`: a table of models, then the evidence for each. */
#include "export/export.h"
#include "export/facts.h"
#include "report/page.h"

static void add_row(struct libscols_table *table, const struct model *model)
{
	const struct decision *decision = &model->decision;
	const char *scope = decision->limit.scope ? scope_names[decision->limit.scope] : "yes";
	char depth[16] = "-", gain[32] = "-", price[32] = "-";

	if (decision->depth)
		TEXT_SET(depth, "%u%s", decision->depth,
			 model->lead->caveats[CAVEAT_LOWER_BOUND] ? "+" : "");
	if (model->gain > 0)
		TEXT_SET(gain, "%.2fx", model->gain);
	if (model->gain > 0 && decision->capped)
		TEXT_SET(price, "%.0f%%", 100 * model->price);
	table_row(table, "%s\t%s%s\t%s\t%s\t%s\t%s\t%u\t%zu", drive_title(&model->drive).text,
		  verdict_names[decision->verdict], model->conflict_count ? ", disputed" : "",
		  depth,
		  decision->capped	? scope
		  : model->limits.count ? "size"
					: "no",
		  gain, price, model->drive_count, model->run_count);
}

static void take_fact(void *page, const char *label, const char *text)
{
	struct phrase indented = format_phrase("  %s", label);

	page_fact(page, TONE_PLAIN, indented.text, "%s", text);
}

static void print_model(struct page *page, const struct model *model)
{
	struct fact_sink sink = {take_fact, page};

	page_gap(page);
	page_heading(page, "%s%s", drive_title(&model->drive).text,
		     model->drive.simulated ? " (simulated)" : "");
	list_alerts(model, sink);
	for (unsigned i = 0; i < model->limits.count; i++)
		take_fact(page, "Needs", limit_text(model, &model->limits.items[i]).text);
	take_fact(page, "Why", model_reason(model).text);
	list_evidence(model, sink);
	list_fixed_depth(model, sink);
	if (model->limits.count)
		list_cut_names(model, sink);
}

static void print_section(struct page *page, struct model *const *models, size_t count)
{
	if (!count)
		return;
	page_gap(page);
	if (models[0]->drive.simulated)
		page_heading(page, "SIMULATED drives, which are no evidence about real ones:");
	struct libscols_table *table = table_new(
		"<model and firmware\t<verdict\tdepth\t<change\tgain\tprice\tdrives\truns");

	for (size_t i = 0; i < count; i++)
		add_row(table, models[i]);
	page_table(page, table);
	for (size_t i = 0; i < count; i++)
		print_model(page, models[i]);
}

void export_text(FILE *out, const struct merge *merge)
{
	struct page page = plain_page(out);
	size_t real = 0, limits = 0;

	for (size_t i = 0; i < merge->model_count; i++) {
		real += !merge->models[i]->drive.simulated;
		limits += merge->models[i]->limits.count;
	}
	print_section(&page, merge->models, real);
	print_section(&page, merge->models + real, merge->model_count - real);
	page_gap(&page);
	page_say(&page, TONE_QUIET,
		 "Gain is that of random reads over depth 1, and price is what they give up by the "
		 "change. A depth that needs no change is where the gain ends; \"+\" marks a lower "
		 "bound.%s",
		 limits ? " To apply the changes, see --format udev." : "");
}
