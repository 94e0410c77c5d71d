/* Shows how each compared result differs from the first. */
#include <math.h>

#include "output/report/comparison.h"
#include "output/report/overlay.h"

struct phrase overlay_label(unsigned index)
{
	return format_phrase("[%u]", index + 1);
}

static double percent_change(const struct overlay *overlay, const struct point *point)
{
	const struct point *first = find_point(&overlay->saved->result->run, &point->setup);

	return 100 * (speed_ratio(point, first).value - 1);
}

static void add_changes(struct depth_table *table, const struct overlay *overlay, unsigned index,
			const struct series *series)
{
	table_column(table->cells, COLUMN_JOINED, "against [1]", "", "");
	for (unsigned row = 0; row < table->levels.count; row++) {
		const struct point *point = series_at(series, table->levels.values[row]);
		enum difference difference = difference_of(overlay, index, point);
		struct phrase change;

		if (difference == DIFFERENCE_UNKNOWN)
			continue;
		/* Adding zero turns a rounded -0 into 0. */
		TEXT_SET(change.text, "%+.1f%% %s",
			 round(10 * percent_change(overlay, point)) / 10 + 0.0,
			 difference == DIFFERENCE_REAL ? " REAL" : "noise");
		table_cell(table->cells, row, difference == DIFFERENCE_REAL ? CELL_STRESSED : 0,
			   change.text);
	}
}

void show_side_by_side(struct page *page, const struct overlay *overlay, const struct setup *setup)
{
	struct levels levels = {.count = 0};
	struct series series, first;

	for (unsigned i = 0; i < overlay->count; i++) {
		series_like(&overlay->saved[i].result->run, setup, &series);
		levels_add(&levels, &series);
	}
	struct depth_table table = depth_table(page, levels);

	series_like(&overlay->saved->result->run, setup, &first);
	for (unsigned i = 0; i < overlay->count; i++) {
		const struct result *result = overlay->saved[i].result;

		series_like(&result->run, setup, &series);
		if (!series.count)
			continue;
		table_column(table.cells, 0, overlay_label(i).text,
			     result->run.device.simulated ? "simulated" : "", "");
		fill_rates(&table, &series, rate_of);
		if (i && first.count)
			add_changes(&table, overlay, i, &series);
	}
	page_table(page, table.cells);
}

static void sum_up_points(struct page *page, const struct overlay *overlay, unsigned index)
{
	const struct result *result = overlay->saved[index].result;
	const struct point *largest = NULL;
	unsigned compared = 0, real = 0;

	for (unsigned i = 0; i < result->run.point_count; i++) {
		const struct point *point = result->run.points[i];
		enum difference difference = difference_of(overlay, index, point);

		compared += difference != DIFFERENCE_UNKNOWN;
		real += difference == DIFFERENCE_REAL;
		if (difference == DIFFERENCE_REAL &&
		    (!largest ||
		     fabs(percent_change(overlay, point)) > fabs(percent_change(overlay, largest))))
			largest = point;
	}
	if (largest)
		page_say(
			page, TONE_PLAIN,
			"Its throughput differs at %u of %u shared points, most in %s %s: %+.0f%%.",
			real, compared, setup_title(&largest->setup).text,
			at_level_text(level_of(largest)).text, percent_change(overlay, largest));
	else if (compared && overlay->test.pairs[index - 1].grade == GRADE_PASS)
		page_say(page, TONE_PLAIN, "Its throughput is within noise at %s.",
			 counted(compared, "shared point").text);
}

static void sum_up(struct page *page, const struct overlay *overlay, unsigned index)
{
	static const char *const verdicts[] = {
		[GRADE_PASS] = "is no worse than [1]",
		[GRADE_INCONCLUSIVE] = "is not shown to be worse than [1], or to be as good",
		[GRADE_FAIL] = "is worse than [1]"};
	const struct pair *pair = &overlay->test.pairs[index - 1];

	page_gap(page);
	page_say(page, TONE_STRONG, "%s %s.", overlay_label(index).text, verdicts[pair->grade]);
	show_objections(page, pair);
	show_remarks(page, pair, 1);
	sum_up_points(page, overlay, index);
}

void show_differences(struct page *page, const struct overlay *overlay)
{
	for (unsigned i = 1; i < overlay->count; i++)
		sum_up(page, overlay, i);
	page_gap(page);
	page_say(page, TONE_QUIET,
		 "[1] is the baseline, as in 'tagdepth compare' with a tolerance of %g%%. REAL "
		 "means "
		 "beyond the noise of both runs, allowing for the number of comparisons.",
		 100 * overlay->test.tolerance);
}
