/* Shows a --suite result in the rows, columns and units of the published experiment. */
#include <math.h>
#include <string.h>

#include "judge/analysis/paths.h"
#include "output/report/sections.h"

static double megabytes(const struct point *point)
{
	return point->bytes_per_second / 1e6;
}

static double kibibytes(const struct point *point)
{
	return point->bytes_per_second / (double)KIB;
}

static double kibibytes_each(const struct point *point)
{
	return kibibytes(point) / MAX(1, point->stream_count);
}

/* Bonnie counts a block that it reads and writes back once. */
static double kibibytes_read(const struct point *point)
{
	return point->stream_count ? point->streams[0].bytes_per_second / (double)KIB : 0;
}

static double reads(const struct point *point)
{
	return point->stream_count ? point->streams[0].iops : 0;
}

static struct series lone_reader(const struct result *result, const struct series *readers)
{
	struct series alone;

	for (unsigned cursor = 0; next_series(&result->run, &cursor, &alone);)
		if (is_read_stream(&alone.setup) && alone.setup.size == readers->setup.size)
			return alone;
	return (struct series){.count = 0};
}

static bool has_buffered_row(const struct measurement *run)
{
	for (unsigned i = 0; i < run->point_count; i++)
		if (run->points[i]->setup.via == VIA_BUFFERED)
			return compares_paths(run);
	return false;
}

/* The row after those of the depths, if the table has it. */
static void fill_buffered_row(struct depth_table *table, const struct measurement *run,
			      struct setup setup, double (*figure)(const struct point *))
{
	struct series series;

	setup.via = VIA_BUFFERED;
	series_like(run, &setup, &series);
	if (series.count && has_buffered_row(run))
		table_cell(
			table->cells, table->levels.count, 0,
			measure_text(table->page, series.points[0], figure(series.points[0])).text);
}

static void add_lmdd(struct depth_table *table, const struct measurement *run,
		     struct series *together, const struct series *alone)
{
	struct setup readers = together->setup;

	if (alone->count) {
		add_rates(table, alone, "1 reader", "KiB/s", kibibytes);
		fill_buffered_row(table, run, alone->setup, kibibytes);
	}
	/* The heading says that the blocks are the same. */
	together->setup.same_blocks = false;
	add_rates(table, together, NULL, "KiB/s each", kibibytes_each);
	fill_buffered_row(table, run, readers, kibibytes_each);
}

/* When one of two readers would finish its file. The slower has the drive to itself at the end. */
static double finishing_time(const struct point *together, const struct point *alone, bool slower)
{
	const double file = 32.0 * MIB;

	if (!together || !alone || together->stream_count != 2 || is_refused(together) ||
	    alone->iops <= 0)
		return NAN;
	double a = together->streams[0].bytes_per_second, b = together->streams[1].bytes_per_second;
	double first = file / fmax(a, b);

	return slower ? first + (file - fmin(a, b) * first) / alone->bytes_per_second : first;
}

static void add_two_readers(struct depth_table *table, const struct measurement *run,
			    struct series *together, const struct series *alone)
{
	(void)run;
	for (int slower = 0; slower < 2; slower++) {
		table_column(table->cells, 0, slower ? "second reader" : "first reader", "ends",
			     "");
		for (unsigned row = 0; row < table->levels.count; row++) {
			unsigned level = table->levels.values[row];
			double seconds = finishing_time(series_at(together, level),
							series_at(alone, level), slower);
			struct phrase ends = number_text(seconds);

			TEXT_ADD(ends.text, " s");
			table_cell(table->cells, row, 0, isfinite(seconds) ? ends.text : "");
		}
	}
	add_rates(table, together, "total rate", "MB/s", megabytes);
	add_shares(table, together);
	if (alone->count)
		add_rates(table, alone, "one alone", "MB/s", megabytes);
}

/* Each entry of `columns` gives a column for every size and cache setting of its workload. */
static const struct layout {
	const char *name, *heading;
	void (*add_readers)(struct depth_table *, const struct measurement *,
			    struct series *together, const struct series *alone);
	struct column {
		const struct workload_kind *kind;
		const char *name, *unit;
		double (*figure)(const struct point *);
	} columns[5];
} layouts[] = {
	{"two-readers", "Two readers of 32 MiB each; the times follow from the measured rates",
	 .add_readers = add_two_readers},
	{"lmdd", "lmdd: one reader, and several on the same blocks", .add_readers = add_lmdd},
	{"bonnie", "Bonnie's block tests, as commands to the drive",
	 .columns = {{&workload_write, "block write", "KiB/s", kibibytes},
		     {&workload_rewrite, "rewrite", "KiB/s", kibibytes_read},
		     {&workload_read, "block read", "KiB/s", kibibytes},
		     {&workload_seeks, "seeks", "a second", reads}}},
	{"iozone", "iozone's write and read, as commands to the drive",
	 .columns = {{&workload_write, NULL, "MB/s", megabytes},
		     {&workload_read, NULL, "MB/s", megabytes}}},
	{"dbench", "A load like dbench's",
	 .columns = {{&workload_clients, NULL, "MB/s", megabytes}}},
};

/* The rows are queuing off, one tag, two, and all. */
static struct depth_table suite_table(struct page *page, const struct result *result)
{
	struct depth_table table = {.page = page, .cells = table_new("<tags")};
	struct levels measured = public_levels(result);

	for (unsigned i = 0; i < measured.count; i++) {
		unsigned level = measured.values[i];
		bool all = level > 2 && level >= result->run.path.depth_limit;

		if (level > 2 && i < measured.count - 1)
			continue;
		table.levels.values[table.levels.count++] = level;
		table_row(table.cells, all ? "all (%s)" : "%s", level_label(level).text);
	}
	return table;
}

static unsigned show_layout(struct page *page, const struct layout *layout,
			    const struct result *result)
{
	/* A depth that is merely enough was chosen without the readers, and would mislead here. */
	const struct result *marked = result->recommendation.decision.change ? result : NULL;
	struct depth_table table = suite_table(page, result);
	struct series series;

	page_heading(page, "%s", layout->heading);
	if (layout->add_readers == add_lmdd && has_buffered_row(&result->run))
		table_row(table.cells, "buffered");

	for (const struct column *column = layout->columns; column->kind; column++) {
		for (unsigned cursor = 0; next_series(&result->run, &cursor, &series);) {
			if (series.setup.kind != column->kind)
				continue;
			add_rates(&table, &series, column->name, column->unit, column->figure);
			add_shares(&table, &series);
		}
	}
	for (unsigned cursor = 0; next_series(&result->run, &cursor, &series);) {
		struct series alone = lone_reader(result, &series);

		if (!layout->add_readers || !has_trait(&series.setup, TRAIT_EQUAL_READERS))
			continue;
		/* Each size of the two readers has a table of its own. */
		if (layout->add_readers == add_two_readers &&
		    scols_table_get_ncols(table.cells) > 1) {
			show_depth_table(&table, marked);
			table = suite_table(page, result);
		}
		layout->add_readers(&table, &result->run, &series, &alone);
	}
	show_depth_table(&table, marked);
	return table.levels.count;
}

unsigned show_suite(struct page *page, const struct result *result)
{
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (!strcmp(layouts[i].name, result->run.suite))
			return show_layout(page, &layouts[i], result);
	return 0;
}
