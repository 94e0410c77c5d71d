/* The figures behind the findings. */
#include <math.h>
#include <string.h>

#include "analysis/interval.h"
#include "report/sections.h"

static void show_figures(struct page *page, const struct finding *finding)
{
	char text[800] = "";

	for (unsigned i = 0; i < finding->figure_count; i++) {
		double value = finding->figures[i].value;

		TEXT_LIST(text, "%s = ", finding->figures[i].name);
		if (value == floor(value))
			TEXT_ADD(text, "%.0f", value);
		else
			TEXT_ADD(text, "%s", number_text(value).text);
	}
	for (char *bar; (bar = strchr(text, '_'));)
		*bar = ' ';
	if (*text)
		page_fact(page, TONE_QUIET, "", "Figures: %s.", text);
}

enum count { SENT, FAILED, BAD_MEDIA, RETRIED, CHECKED, WRONG, COUNT_KINDS };

static uint64_t count_at(const struct result *result, unsigned level, enum count kind)
{
	uint64_t sum = 0;

	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];
		const struct faults *faults = &point->faults;

		if (level_of(point) == level)
			sum += (uint64_t[]){
				[SENT] = point_sent(point),	    [FAILED] = faults->errors,
				[BAD_MEDIA] = faults->media_errors, [RETRIED] = faults->retries,
				[CHECKED] = faults->checked,	    [WRONG] = faults->wrong}[kind];
	}
	return sum;
}

static void show_counts(struct page *page, const struct result *result)
{
	static const char *const names[] = {"commands", "failed",  "on bad media",
					    "retried",	"checked", "wrong data"};
	struct levels levels = {.count = 0};
	struct series series;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);)
		levels_add(&levels, &series);
	struct table table = level_table(&levels);

	for (int kind = 0; kind < COUNT_KINDS; kind++) {
		uint64_t counts[MAX_LEVELS], any = 0;

		for (unsigned row = 0; row < levels.count; row++)
			any |= counts[row] = count_at(result, levels.values[row], kind);
		if (!any)
			continue;
		table_column(&table, 0, names[kind], "", "");
		for (unsigned row = 0; row < levels.count; row++)
			table_cell(&table, row, "%ju", (uintmax_t)counts[row]);
	}
	page_table(page, &table);
}

void show_evidence(struct page *page, const struct result *result, const struct finding *finding)
{
	static const char *const counted[] = {"depth-ceiling", "queued-errors", "wrong-data", NULL};

	show_figures(page, finding);
	/* A soak's one point pools all its depths. */
	if (finding->verdict == FINDING_FOUND && name_index(counted, finding->probe) >= 0 &&
	    compares_depths(result))
		show_counts(page, result);
}

enum field { LOAD, DEPTH, IOPS, LONGEST, COMMANDS, FAILURES, MISMATCHES, FIELD_COUNT };

static void put_field(struct page *page, struct table *table, unsigned row,
		      const struct point *point, enum field field)
{
	const uint64_t counts[] = {[COMMANDS] = point_sent(point),
				   [FAILURES] = point->faults.errors,
				   [MISMATCHES] = point->faults.wrong};

	if (field == LOAD)
		table_cell(table, row, "%s", setup_title(&point->setup).text);
	else if (field == DEPTH)
		table_cell(table, row, "%s", level_text(level_of(point)).text);
	else if (field == IOPS)
		table_cell(table, row, "%s", measure_text(page, point, point->iops).text);
	else if (field == LONGEST)
		table_cell(table, row, "%s", latency_text(point->latency.max).text);
	else
		table_cell(table, row, "%ju", (uintmax_t)counts[field]);
}

bool has_probe_points(const struct result *result)
{
	for (unsigned i = 0; i < result->point_count; i++)
		if (!has_trait(&result->points[i]->setup, TRAIT_PUBLIC))
			return true;
	return false;
}

void show_probe_points(struct page *page, const struct result *result)
{
	static const char *const names[] = {"load",	"depth",  "IOPS",      "longest",
					    "commands", "failed", "wrong data"};
	const struct point *points[MAX_POINTS];
	struct series series;
	unsigned count = 0;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);)
		for (unsigned i = 0; i < series.count; i++)
			if (!has_trait(&series.setup, TRAIT_PUBLIC))
				points[count++] = series.points[i];
	struct table table = {.row_count = count};

	for (int field = 0; field < FIELD_COUNT; field++) {
		table_column(&table, field == LOAD ? COLUMN_LEFT : 0, names[field], "", "");
		for (unsigned row = 0; row < count; row++)
			put_field(page, &table, row, points[row], field);
	}
	page_table(page, &table);
}
