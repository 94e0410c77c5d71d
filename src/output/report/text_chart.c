/* Draws text bars for a terminal: random reads, and the workload that loses most with depth. */
#include <math.h>

#include "output/report/sections.h"

enum { BAR_WIDTH = 24 };

static double best_rate(const struct series *series)
{
	double best = 0;

	for (unsigned i = 0; i < series->count; i++)
		best = fmax(best, rate_of(series->points[i]));
	return best;
}

static void add_bars(struct depth_table *table, const struct series *series)
{
	static const char full[BAR_WIDTH + 1] = "########################";
	double best = best_rate(series);
	struct phrase bar;

	table_column(table->cells, COLUMN_LEFT, setup_title(&series->setup).text, "", "");
	for (unsigned row = 0; row < table->levels.count && best > 0; row++) {
		const struct point *point = series_at(series, table->levels.values[row]);

		if (!point)
			continue;
		TEXT_SET(bar.text, "%.*s %s",
			 (int)lround(BAR_WIDTH * fmax(0, rate_of(point)) / best), full,
			 number_text(rate_of(point)).text);
		table_cell(table->cells, row, 0, bar.text);
	}
}

void show_plot(struct page *page, const struct result *result)
{
	struct series series, first = {.count = 0}, worst = {.count = 0};
	struct levels levels = {.count = 0};
	double worst_kept = 0.9;

	for (unsigned cursor = 0; next_series(&result->run, &cursor, &series);) {
		series_keep_evidence(&series, MAX_LEVELS);
		if (!has_trait(&series.setup, TRAIT_SPEED_COUNTS) || series.count < 2)
			continue;
		double kept = rate_of(series.points[series.count - 1]) / best_rate(&series);

		if (!first.count) {
			first = series;
		} else if (kept < worst_kept) {
			worst = series;
			worst_kept = kept;
		}
	}
	if (!first.count)
		return;
	levels_add(&levels, &first);
	levels_add(&levels, &worst);
	struct depth_table table = depth_table(page, levels);

	add_bars(&table, &first);
	if (worst.count)
		add_bars(&table, &worst);
	show_depth_table(&table, result);
}
