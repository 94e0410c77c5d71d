/* Bars for a terminal: random reads, and the workload that loses most with depth. */
#include <math.h>

#include "report/sections.h"

enum { BAR_WIDTH = 24 };

static double best_rate(const struct series *series)
{
	double best = 0;

	for (unsigned i = 0; i < series->count; i++)
		best = fmax(best, rate_of(series->points[i]));
	return best;
}

static void add_bars(struct table *table, const struct levels *levels, const struct series *series)
{
	static const char bar[BAR_WIDTH + 1] = "########################";
	double best = best_rate(series);

	table_column(table, COLUMN_LEFT, setup_title(&series->setup).text, "", "");
	for (unsigned row = 0; row < levels->count && best > 0; row++) {
		const struct point *point = series_at(series, levels->values[row]);

		if (point)
			table_cell(table, row, "%.*s %s",
				   (int)lround(BAR_WIDTH * fmax(0, rate_of(point)) / best), bar,
				   number_text(rate_of(point)).text);
	}
}

void show_plot(struct page *page, const struct result *result)
{
	struct series series, first = {.count = 0}, worst = {.count = 0};
	struct levels levels = {.count = 0};
	double worst_kept = 0.9;

	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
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
	struct table table = level_table(&levels);

	add_bars(&table, &levels, &first);
	if (worst.count)
		add_bars(&table, &levels, &worst);
	mark_levels(page, &table, &levels, result);
	page_gap(page);
	page_table(page, &table);
}
