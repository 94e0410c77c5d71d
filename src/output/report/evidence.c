/* Shows the figures and counts behind the findings, in the HTML report. */
#include <math.h>
#include <string.h>

#include "judge/analysis/interval.h"
#include "output/report/sections.h"

static void show_figures(struct page *page, const struct finding *finding)
{
	char text[800] = "";

	for (unsigned i = 0; i < finding->figure_count; i++) {
		double value = finding->figures[i].value;

		if (!isfinite(value))
			continue;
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

static void show_counts(struct page *page, const struct result *result)
{
	struct libscols_table *table =
		table_new("depth\tcommands\tfailed\ton bad media\tretried\tchecked\twrong data");

	for (unsigned level = 0; level < MAX_LEVELS; level++) {
		struct faults sum = {.errors = 0};
		uintmax_t sent = 0;

		for (unsigned i = 0; i < result->run.point_count; i++) {
			if (level_of(result->run.points[i]) != level)
				continue;
			sent += point_sent(result->run.points[i]);
			faults_add(&sum, &result->run.points[i]->faults);
		}
		if (sent)
			table_row(table, "%s\t%ju\t%ju\t%ju\t%ju\t%ju\t%ju",
				  level_label(level).text, sent, sum.errors, sum.media_errors,
				  sum.retries, sum.checked, sum.wrong);
	}
	page_table(page, table);
}

void show_evidence(struct page *page, const struct result *result, const struct finding *finding)
{
	show_figures(page, finding);
	/* A soak adds all its depths into one point, so it has no such table. */
	if (finding->verdict == FINDING_FOUND && figure_of(finding, "control_commands") > 0 &&
	    finding->setup.kind && has_trait(&finding->setup, TRAIT_BY_DEPTH) &&
	    compares_depths(&result->run))
		show_counts(page, result);
}

bool has_probe_points(const struct result *result)
{
	for (unsigned i = 0; i < result->run.point_count; i++)
		if (!has_trait(&result->run.points[i]->setup, TRAIT_PUBLIC))
			return true;
	return false;
}

void show_probe_points(struct page *page, const struct result *result)
{
	struct libscols_table *table =
		table_new("<load\tdepth\tIOPS\tlongest\tcommands\tfailed\twrong data");
	struct series series;

	for (unsigned cursor = 0; next_series(&result->run, &cursor, &series);) {
		for (unsigned i = 0; i < series.count && !has_trait(&series.setup, TRAIT_PUBLIC);
		     i++) {
			const struct point *point = series.points[i];

			table_row(table, "%s\t%s\t%s\t%s\t%ju\t%ju\t%ju",
				  setup_title(&point->setup).text,
				  level_label(level_of(point)).text,
				  measure_text(page, point, point->iops).text,
				  latency_text(point->latency.max).text, point_sent(point),
				  point->faults.errors, point->faults.wrong);
		}
	}
	page_table(page, table);
}
