/* The table of workloads against depths. */
#include <math.h>
#include <string.h>

#include "analysis/decision.h"
#include "report/sections.h"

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

	for (unsigned cursor = 0; next_series(result, &cursor, &series);)
		if (has_trait(&series.setup, TRAIT_PUBLIC))
			levels_add(&levels, &series);
	return levels;
}

static bool measured_depth_in_force(const struct result *result)
{
	unsigned in_force = result->device.queue_depth, allowed = result->path.depth_limit;

	return in_force && common_reach(result) >= (allowed ? MIN(in_force, allowed) : in_force);
}

unsigned advised_level(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	unsigned depth = advice->depth;

	if (!depth || !gives_advice(result) ||
	    (!advice->change && !advice->capped && !measured_depth_in_force(result)))
		return MAX_LEVELS;
	/* Under libata, a queue_depth of 1 turns NCQ off. */
	for (unsigned i = 0; depth == 1 && i < result->point_count; i++)
		if (!result->points[i]->setup.queuing)
			return 0;
	return depth;
}

const char *advice_word(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;

	return advice->change || advice->depth >= result->device.queue_depth ? "recommended"
									     : "enough";
}

struct table level_table(const struct levels *levels)
{
	struct table table = {.row_count = levels->count};

	table_column(&table, 0, "depth", "", "");
	for (unsigned row = 0; row < levels->count; row++)
		table_cell(&table, row, "%s", level_text(levels->values[row]).text);
	return table;
}

void mark_levels(const struct page *page, struct table *table, const struct levels *levels,
		 const struct result *result)
{
	unsigned advised = advised_level(result);

	if (advised == MAX_LEVELS)
		return;
	table_column(table, COLUMN_LEFT | COLUMN_MARGIN, "", "", "");
	for (unsigned row = 0; row < levels->count; row++) {
		if (levels->values[row] == advised) {
			table_cell(table, row, "%s %s", page->arrow, advice_word(result));
			table->has_chosen_row = true;
			table->chosen_row = row;
		} else if (levels->values[row] == result->device.queue_depth) {
			table_cell(table, row, "%s in force", page->arrow);
		}
	}
}

void workload_column(struct table *table, const struct setup *setup, const char *name,
		     const char *unit)
{
	struct title title = setup_title(setup);
	char *detail = strstr(title.text, setup->kind->title) + strlen(setup->kind->title);

	*detail++ = '\0';
	table_column(table, 0, name ? name : title.text, detail, unit);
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

static struct phrase wait_text(const struct point *point)
{
	struct phrase phrase = {""};

	/* A starved command is rescued before the drive would have served it. */
	if (bystander_wait(point) > 0)
		TEXT_SET(phrase.text, "%s%s", point->faults.overtakes ? "over " : "",
			 duration_text(bystander_wait(point)).text);
	return phrase;
}

static struct phrase p99_text(const struct point *point)
{
	return point->iops > 0 && point->latency.p99 > 0 ? latency_text(point->latency.p99)
							 : (struct phrase){""};
}

static void fill(struct table *table, const struct levels *levels, const struct series *series,
		 struct phrase (*text_of)(const struct point *))
{
	for (unsigned row = 0; row < levels->count; row++) {
		const struct point *point = series_at(series, levels->values[row]);

		if (point && !is_refused(point))
			table_cell(table, row, "%s", text_of(point).text);
	}
}

void fill_rates(const struct page *page, struct table *table, const struct levels *levels,
		const struct series *series, double (*figure)(const struct point *))
{
	for (unsigned row = 0; row < levels->count; row++) {
		const struct point *point = series_at(series, levels->values[row]);

		if (!point)
			continue;
		table_cell(table, row, "%s", measure_text(page, point, figure(point)).text);
		if (point->flags || point->faults.errors || point->faults.wrong)
			table_stress(table, row);
	}
}

void add_shares(struct table *table, const struct levels *levels, const struct series *series)
{
	table_column(table, COLUMN_JOINED, "", "shares", "%");
	fill(table, levels, series, shares_text);
}

static void add_series(struct page *page, struct table *table, const struct levels *levels,
		       const struct series *series, bool with_latency)
{
	const struct setup *setup = &series->setup;

	workload_column(table, setup, NULL, rate_unit(setup));
	fill_rates(page, table, levels, series, rate_of);
	if (setup->kind == &workload_bystander) {
		table_column(table, COLUMN_JOINED, "", "longest", "wait");
		fill(table, levels, series, wait_text);
	} else if (has_trait(setup, TRAIT_COUNTS_STREAMS) && setup->streams > 1) {
		add_shares(table, levels, series);
	} else if (with_latency) {
		table_column(table, COLUMN_JOINED, "", "", "p99");
		fill(table, levels, series, p99_text);
	}
}

static void show_depths(struct page *page, const struct result *result)
{
	struct levels levels = public_levels(result);
	struct table table = level_table(&levels);
	struct series series;

	for (const struct workload_kind *const *kind = workload_kinds; *kind; kind++)
		for (unsigned cursor = 0; next_series(result, &cursor, &series);)
			if (series.setup.kind == *kind && has_trait(&series.setup, TRAIT_PUBLIC))
				add_series(page, &table, &levels, &series,
					   table.column_count == 1 || *kind == &workload_randread);
	mark_levels(page, &table, &levels, result);
	page_gap(page);
	page_table(page, &table);
}

void show_tables(struct page *page, const struct result *result)
{
	unsigned shown = show_suite(page, result);

	if (shown < public_levels(result).count) {
		if (shown)
			page_heading(page, "All the depths measured");
		show_depths(page, result);
	}
	show_legend(page, result);
}
