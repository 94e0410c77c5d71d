/* The published experiments, each in the rows, columns and units of its original. */
#include <math.h>
#include <string.h>

#include "report/sections.h"

/* A suite's table in the making. Its rows are queuing off, one tag, two, and all. */
struct sheet {
	struct page *page;
	const struct result *result;
	struct levels levels;
	struct table table;
};

static void start_table(struct sheet *sheet)
{
	sheet->table = (struct table){.row_count = sheet->levels.count};
	table_column(&sheet->table, COLUMN_LEFT, "tags", "", "");
	for (unsigned row = 0; row < sheet->levels.count; row++) {
		unsigned level = sheet->levels.values[row];

		if (level <= 2)
			table_cell(&sheet->table, row, "%s", level_text(level).text);
		else if (level < sheet->result->path.depth_limit)
			table_cell(&sheet->table, row, "%u", level);
		else
			table_cell(&sheet->table, row, "all (%u)", level);
	}
}

static void finish_table(struct sheet *sheet)
{
	/* A depth that is merely enough was chosen without the readers, and would mislead here. */
	if (sheet->result->recommendation.change)
		mark_levels(sheet->page, &sheet->table, &sheet->levels, sheet->result);
	page_gap(sheet->page);
	page_table(sheet->page, &sheet->table);
}

static void add_rates(struct sheet *sheet, const struct series *series, const char *name,
		      const char *unit, double (*figure)(const struct point *))
{
	workload_column(&sheet->table, &series->setup, name, unit);
	fill_rates(sheet->page, &sheet->table, &sheet->levels, series, figure);
}

/* A column for each size and state of the cache. */
static void add_workload(struct sheet *sheet, const struct workload_kind *kind, const char *name,
			 const char *unit, double (*figure)(const struct point *))
{
	struct series series;

	for (unsigned cursor = 0; next_series(sheet->result, &cursor, &series);) {
		if (series.setup.kind != kind)
			continue;
		add_rates(sheet, &series, name, unit, figure);
		if (has_trait(&series.setup, TRAIT_COUNTS_STREAMS))
			add_shares(&sheet->table, &sheet->levels, &series);
	}
}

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

static void show_bonnie(struct sheet *sheet)
{
	start_table(sheet);
	add_workload(sheet, &workload_write, "block write", "KiB/s", kibibytes);
	add_workload(sheet, &workload_rewrite, "rewrite", "KiB/s", kibibytes_read);
	add_workload(sheet, &workload_read, "block read", "KiB/s", kibibytes);
	add_workload(sheet, &workload_seeks, "seeks", "a second", reads);
	finish_table(sheet);
}

static void show_iozone(struct sheet *sheet)
{
	start_table(sheet);
	add_workload(sheet, &workload_write, NULL, "MB/s", megabytes);
	add_workload(sheet, &workload_read, NULL, "MB/s", megabytes);
	finish_table(sheet);
}

static void show_dbench(struct sheet *sheet)
{
	start_table(sheet);
	add_workload(sheet, &workload_clients, NULL, "MB/s", megabytes);
	finish_table(sheet);
}

static void lone_reader(const struct result *result, const struct setup *readers,
			struct series *alone)
{
	for (unsigned cursor = 0; next_series(result, &cursor, alone);)
		if (alone->setup.kind == &workload_read && alone->setup.size == readers->size)
			return;
	alone->count = 0;
}

static void show_lmdd(struct sheet *sheet)
{
	struct series together, alone;

	start_table(sheet);
	for (unsigned cursor = 0; next_series(sheet->result, &cursor, &together);) {
		if (together.setup.kind != &workload_readers)
			continue;
		lone_reader(sheet->result, &together.setup, &alone);
		if (alone.count)
			add_rates(sheet, &alone, "1 reader", "KiB/s", kibibytes);
		/* The heading says that the blocks are the same. */
		together.setup.same_blocks = false;
		add_rates(sheet, &together, NULL, "KiB/s each", kibibytes_each);
		if (alone.count && !sheet->table.out_of_memory)
			sheet->table.columns[sheet->table.column_count - 1].style |= COLUMN_JOINED;
	}
	finish_table(sheet);
}

/* When each of two readers would finish its file. The slower has the drive to itself at the end. */
static bool finishing_times(const struct point *together, const struct point *alone,
			    double seconds[2])
{
	const double file = 32.0 * MIB;

	if (!together || !alone || together->stream_count != 2 || is_refused(together) ||
	    together->iops <= 0 || alone->iops <= 0)
		return false;
	double a = together->streams[0].bytes_per_second, b = together->streams[1].bytes_per_second;

	seconds[0] = file / fmax(a, b);
	seconds[1] = seconds[0] + (file - fmin(a, b) * seconds[0]) / alone->bytes_per_second;
	return isfinite(seconds[1]);
}

static void add_two_readers(struct sheet *sheet, const struct series *together)
{
	static const char *const names[] = {"first reader", "second reader"};
	struct series alone;
	double seconds[2];

	lone_reader(sheet->result, &together->setup, &alone);
	for (size_t reader = 0; reader < COUNT_OF(names); reader++) {
		table_column(&sheet->table, 0, names[reader], "ends", "");
		for (unsigned row = 0; row < sheet->levels.count; row++) {
			unsigned level = sheet->levels.values[row];

			if (finishing_times(series_at(together, level), series_at(&alone, level),
					    seconds))
				table_cell(&sheet->table, row, "%s s",
					   number_text(seconds[reader]).text);
		}
	}
	add_rates(sheet, together, "total rate", "MB/s", megabytes);
	add_shares(&sheet->table, &sheet->levels, together);
	if (alone.count)
		add_rates(sheet, &alone, "one alone", "MB/s", megabytes);
}

static void show_two_readers(struct sheet *sheet)
{
	struct series together;

	for (unsigned cursor = 0; next_series(sheet->result, &cursor, &together);) {
		if (together.setup.kind != &workload_readers)
			continue;
		start_table(sheet);
		add_two_readers(sheet, &together);
		finish_table(sheet);
	}
}

static const struct {
	const char *name, *heading;
	void (*show)(struct sheet *);
} layouts[] = {
	{"two-readers", "Two readers of 32 MiB each; the times follow from the measured rates",
	 show_two_readers},
	{"bonnie", "Bonnie's block tests, as commands to the drive", show_bonnie},
	{"iozone", "iozone's write and read, as commands to the drive", show_iozone},
	{"lmdd", "lmdd: one reader, and several on the same blocks", show_lmdd},
	{"dbench", "A load like dbench's", show_dbench},
};

unsigned show_suite(struct page *page, const struct result *result)
{
	struct sheet sheet = {.page = page, .result = result, .levels = public_levels(result)};
	struct levels *levels = &sheet.levels;
	unsigned kept = 0;

	for (unsigned i = 0; i < levels->count; i++)
		if (levels->values[i] <= 2 || i == levels->count - 1)
			levels->values[kept++] = levels->values[i];
	levels->count = kept;
	for (size_t i = 0; i < COUNT_OF(layouts) && kept; i++) {
		if (strcmp(layouts[i].name, result->suite) != 0)
			continue;
		page_heading(page, "%s", layouts[i].heading);
		layouts[i].show(&sheet);
		return kept;
	}
	return 0;
}
