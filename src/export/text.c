/* One table of all models, and then what stands behind each row. */
#include "core/text.h"
#include "export/export.h"
#include "export/facts.h"
#include "report/page.h"

enum heading { MODEL, VERDICT, DEPTH, CHANGE, GAIN, PRICE, DRIVES, RUNS, HEADING_COUNT };

static bool is_disputed(const struct model *model)
{
	for (unsigned i = 0; i < model->remark_count; i++)
		if (is_disagreement(&model->remarks[i]))
			return true;
	return false;
}

static struct words cell_of(const struct model *model, enum heading heading)
{
	struct words cell = {"-"};

	if (heading == MODEL)
		TEXT_SET(cell.text, "%s", drive_title(&model->drive).text);
	else if (heading == VERDICT)
		TEXT_SET(cell.text, "%s%s", verdict_names[model->verdict],
			 is_disputed(model) ? ", disputed" : "");
	else if (heading == DEPTH && model->lead)
		TEXT_SET(cell.text, "%u%s", model_depth(model), model->lead->at_least ? "+" : "");
	else if (heading == CHANGE)
		TEXT_SET(cell.text, "%s",
			 model_is_limited(model) ? model->scope ? scope_names[model->scope] : "yes"
			 : model->limit_count	 ? "size"
						 : "no");
	else if (heading == GAIN && model->gain > 0)
		TEXT_SET(cell.text, "%.2fx", model->gain);
	else if (heading == PRICE && model->gain > 0 && model_is_limited(model))
		TEXT_SET(cell.text, "%.0f%%", 100 * model->price);
	else if (heading == DRIVES || heading == RUNS)
		TEXT_SET(cell.text, "%zu", heading == RUNS ? model->run_count : model->drive_count);
	return cell;
}

static void print_table(struct page *page, struct model *const *models, size_t count)
{
	static const char *const headings[HEADING_COUNT] = {
		"model and firmware",
		"verdict",
		"depth",
		"change",
		"gain",
		"price",
		"drives",
		"runs",
	};
	struct table table = {.row_count = count};

	for (int heading = 0; heading < HEADING_COUNT; heading++) {
		bool is_word = heading == MODEL || heading == VERDICT || heading == CHANGE;

		table_column(&table, (is_word ? COLUMN_LEFT : 0) | COLUMN_JOINED, headings[heading],
			     "", "");
		for (size_t row = 0; row < count; row++)
			table_cell(&table, row, "%s", cell_of(models[row], heading).text);
	}
	page_table(page, &table);
}

static void hear(void *page, const char *label, const char *text)
{
	struct phrase indented;

	TEXT_SET(indented.text, "  %s", label);
	page_fact(page, TONE_PLAIN, indented.text, "%s", text);
}

static void print_model(struct page *page, const struct model *model)
{
	struct listener listener = {hear, page};

	page_gap(page);
	page_heading(page, "%s%s", drive_title(&model->drive).text,
		     model->drive.simulated ? " (simulated)" : "");
	for (unsigned i = 0; i < model->limit_count; i++)
		hear(page, "Needs", limit_words(&model->limits[i]).text);
	if (*model_reason(model))
		hear(page, "Why", model_reason(model));
	tell_evidence(model, listener);
	tell_fixed_depth(model, listener);
	if (model->limit_count)
		tell_cut_names(model, listener);
}

static void print_section(struct page *page, struct model *const *models, size_t count)
{
	if (!count)
		return;
	page_gap(page);
	if (models[0]->drive.simulated)
		page_heading(page, "SIMULATED drives, which are no evidence about real ones:");
	print_table(page, models, count);
	for (size_t i = 0; i < count; i++)
		print_model(page, models[i]);
}

int export_text(FILE *out, const struct merge *merge)
{
	struct page page = plain_page(out);
	size_t real = 0, limits = 0;

	for (size_t i = 0; i < merge->model_count; i++) {
		real += !merge->models[i]->drive.simulated;
		limits += merge->models[i]->limit_count;
	}
	print_section(&page, merge->models, real);
	print_section(&page, merge->models + real, merge->model_count - real);
	page_gap(&page);
	page_say(&page, TONE_QUIET,
		 "Gain is that of random reads over depth 1, and price is what they give up at the "
		 "limit. A depth that needs no change is where the gain ends; \"+\" marks a lower "
		 "bound.%s",
		 limits ? " To apply the changes, see --format udev." : "");
	return 0;
}
