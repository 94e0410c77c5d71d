/* Sets the paths side by side, with what the block layer really sent to the drive. */
#include "judge/analysis/paths.h"

#include "output/report/sections.h"

static void add_drive_load(struct depth_table *table, const struct series *series)
{
	for (int of_size = 0; of_size < 2; of_size++) {
		table_column(table->cells, COLUMN_JOINED, of_size ? "" : "at drive",
			     of_size ? "size" : "depth", of_size ? "KiB" : "");
		for (unsigned row = 0; row < table->levels.count; row++) {
			const struct point *point = series_at(series, table->levels.values[row]);

			if (point && point->drive_command_size > 0)
				table_cell(
					table->cells, row, 0,
					of_size ? number_text(point->drive_command_size / KIB).text
						: format_phrase("%.1f", point->drive_depth).text);
		}
	}
}

static void show_workload(struct page *page, const struct measurement *run, struct setup setup)
{
	struct series paths[VIA_COUNT];
	struct levels levels = {.count = 0};
	bool scratch = setup.scratch;

	for (setup.via = 0; setup.via < VIA_COUNT; setup.via++) {
		setup.scratch = scratch && setup.via != VIA_SG;
		series_like(run, &setup, &paths[setup.via]);
		levels_add(&levels, &paths[setup.via]);
	}
	struct depth_table table = depth_table(page, levels);

	setup.via = VIA_SG;
	page_heading(page, "%s, by path", setup_title(&setup).text);
	for (enum via via = 0; via < VIA_COUNT; via++) {
		if (!paths[via].count)
			continue;
		table_column(table.cells, 0, via_names[via], "", rate_unit(&setup));
		fill_rates(&table, &paths[via], rate_of);
		if (via != VIA_SG)
			add_drive_load(&table, &paths[via]);
	}
	show_depth_table(&table, NULL);
}

void show_paths(struct page *page, const struct result *result)
{
	const struct measurement *run = &result->run;
	struct series series, direct;
	bool any = false;

	for (unsigned cursor = 0; next_series_of_any_path(run, &cursor, &series);) {
		struct setup setup = series.setup;

		setup.via = VIA_DIRECT;
		series_like(run, &setup, &direct);
		if (series.setup.via != (direct.count ? VIA_DIRECT : VIA_BUFFERED) ||
		    !has_trait(&setup, TRAIT_PUBLIC))
			continue;
		show_workload(page, run, setup);
		any = true;
	}
	if (!any)
		return;
	page_gap(page);
	page_say(page, TONE_QUIET,
		 "Through the block layer, depth is the program's requests. A buffered stream has "
		 "one, and read-ahead or writeback sends the rest. \"At drive\" is the mean of the "
		 "kernel's counters, with %s.",
		 queue_text(&run->path).text);
}
