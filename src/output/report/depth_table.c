/* Builds the table of workloads against depths. */
#include <math.h>
#include <string.h>

#include "output/report/sections.h"

void levels_add(struct levels *levels, const struct series *series)
{
	for (unsigned i = 0; i < series->count && levels->count < MAX_LEVELS; i++) {
		unsigned level = level_of(series->points[i]), at = 0;

		while (at < levels->count && levels->values[at] < level)
			at++;
		if (at < levels->count && levels->values[at] == level)
			continue;
		memmove(&levels->values[at + 1], &levels->values[at],
			(levels->count++ - at) * sizeof(level));
		levels->values[at] = level;
	}
}

struct levels public_levels(const struct result *result)
{
	struct levels levels = {.count = 0};
	struct series series;

	for (unsigned cursor = 0; next_series(&result->run, &cursor, &series);)
		if (has_trait(&series.setup, TRAIT_PUBLIC))
			levels_add(&levels, &series);
	return levels;
}

unsigned advised_level(const struct result *result)
{
	const struct decision *decision = &result->recommendation.decision;
	const struct judgement *judgement = &result->recommendation.judgement;
	unsigned depth = decision->depth;
	bool outranked = judgement->action == ACTION_RETURN ||
			 (judgement->problem == PROBLEM_ALERT && !decision->capped);

	if (!depth || outranked || decision->step == DEPTH_NONE ||
	    decision->step == DEPTH_KEEP_UNMEASURED)
		return MAX_LEVELS;
	for (unsigned i = 0; i < result->run.point_count; i++)
		if (level_of(result->run.points[i]) == level_of_queue_depth(&result->run, depth))
			return level_of(result->run.points[i]);
	return depth;
}

const char *advice_word(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;

	if (advice->decision.change || advice->decision.depth == result->run.device.queue_depth)
		return "recommended";
	return advice->decision.capped ? "deepest safe" : "enough";
}

struct depth_table depth_table(struct page *page, struct levels levels)
{
	struct depth_table table = {page, levels, .cells = table_new("depth")};

	for (unsigned row = 0; row < levels.count; row++)
		table_cell(table.cells, row, 0, level_label(levels.values[row]).text);
	return table;
}

void show_depth_table(struct depth_table *table, const struct result *marked)
{
	unsigned advised = marked ? advised_level(marked) : MAX_LEVELS;
	unsigned in_force =
		advised == MAX_LEVELS
			? MAX_LEVELS
			: level_of_queue_depth(&marked->run, marked->run.device.queue_depth);

	table_column(table->cells, COLUMN_LEFT | COLUMN_MARGIN, "", "", "");
	for (unsigned row = 0; row < table->levels.count; row++) {
		bool chosen = table->levels.values[row] == advised;
		struct phrase mark = {""};

		if (chosen || table->levels.values[row] == in_force)
			TEXT_LIST(mark.text, "%s", chosen ? advice_word(marked) : "in force");
		/* A brief page has no legend for the mark of a fault. */
		if (table->page->brief && (table->has_errors[row] || table->has_wrong_data[row]))
			TEXT_LIST(mark.text, "%s",
				  table->has_wrong_data[row] ? "wrong data (!)" : "errors (!)");
		if (*mark.text)
			table_cell(table->cells, row, chosen ? CELL_CHOSEN : 0,
				   format_phrase("%s %s", table->page->arrow, mark.text).text);
	}
	page_gap(table->page);
	page_table(table->page, table->cells);
}

static struct phrase shares_text(const struct point *point)
{
	struct phrase phrase = {""};
	double least = 1, most = 0;

	for (unsigned i = 0; i < point->stream_count; i++) {
		TEXT_ADD(phrase.text, "%s%.0f", i ? ":" : "", 100 * point->streams[i].share);
		least = fmin(least, point->streams[i].share);
		most = fmax(most, point->streams[i].share);
	}
	if (point->stream_count > 4)
		TEXT_SET(phrase.text, "%.1f to %.1f", 100 * least, 100 * most);
	return phrase;
}

/* tagdepth stops the stream to end a starved read's wait, or a trial on a disk in use. Such a wait
 * is a lower bound. */
static void fill_waits(struct depth_table *table, const struct measurement *run,
		       const struct series *series)
{
	for (unsigned row = 0; row < table->levels.count; row++) {
		const struct point *point = series_at(series, table->levels.values[row]);

		if (point && !is_refused(point) && bystander_wait(point) > 0)
			table_cell(table->cells, row, 0,
				   format_phrase("%s%s",
						 point->faults.overtakes || is_cut_off(run, point)
							 ? "over "
							 : "",
						 duration_text(bystander_wait(point)).text)
					   .text);
	}
}

static struct phrase p99_text(const struct point *point)
{
	return point->iops > 0 && point->latency.p99 > 0 ? latency_text(point->latency.p99)
							 : (struct phrase){""};
}

static void fill(struct depth_table *table, const struct series *series,
		 struct phrase (*text_of)(const struct point *))
{
	for (unsigned row = 0; row < table->levels.count; row++) {
		const struct point *point = series_at(series, table->levels.values[row]);

		if (point && !is_refused(point))
			table_cell(table->cells, row, 0, text_of(point).text);
	}
}

void fill_rates(struct depth_table *table, const struct series *series,
		double (*figure)(const struct point *))
{
	for (unsigned row = 0; row < table->levels.count; row++) {
		const struct point *point = series_at(series, table->levels.values[row]);

		if (!point)
			continue;
		table->has_errors[row] |= point->faults.errors > 0;
		table->has_wrong_data[row] |= point->faults.wrong > 0;
		table_cell(table->cells, row,
			   point->flags || point->faults.errors || point->faults.wrong
				   ? CELL_STRESSED
				   : 0,
			   measure_text(table->page, point, figure(point)).text);
	}
}

void add_rates(struct depth_table *table, const struct series *series, const char *name,
	       const char *unit, double (*figure)(const struct point *))
{
	struct line title = setup_title(&series->setup);
	const char *kind = series->setup.kind->title;
	char *detail = strstr(title.text, kind) + strlen(kind);

	*detail++ = '\0';
	table_column(table->cells, 0, name ? name : title.text, detail, unit);
	fill_rates(table, series, figure);
}

void add_shares(struct depth_table *table, const struct series *series)
{
	if (!has_trait(&series->setup, TRAIT_COUNTS_STREAMS) || series->setup.streams < 2)
		return;
	table_column(table->cells, COLUMN_JOINED, "", "shares", "%");
	fill(table, series, shares_text);
}

void add_series(struct depth_table *table, const struct measurement *run,
		const struct series *series)
{
	const struct setup *setup = &series->setup;
	bool first = scols_table_get_ncols(table->cells) == 1;

	add_rates(table, series, NULL, rate_unit(setup), rate_of);
	add_shares(table, series);
	if (has_bystander(setup)) {
		table_column(table->cells, COLUMN_JOINED, "", "longest", "wait");
		fill_waits(table, run, series);
	} else if (setup->streams < 2 &&
		   (first || (has_trait(setup, TRAIT_SHOWS_ORDER) && !table->page->brief))) {
		table_column(table->cells, COLUMN_JOINED, "", "", "p99");
		fill(table, series, p99_text);
	}
}

static void show_depths(struct page *page, const struct result *result)
{
	struct depth_table table = depth_table(page, public_levels(result));
	struct series series;

	for (unsigned cursor = 0; next_series(&result->run, &cursor, &series);)
		if (has_trait(&series.setup, TRAIT_PUBLIC))
			add_series(&table, &result->run, &series);
	show_depth_table(&table, result);
}

void show_tables(struct page *page, const struct result *result)
{
	unsigned shown = show_suite(page, result);

	if (shown < public_levels(result).count) {
		if (shown)
			page_heading(page, "All the depths measured");
		show_depths(page, result);
	}
	show_paths(page, result);
	show_legend(page, result);
}
