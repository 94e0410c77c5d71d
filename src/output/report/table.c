/* Fills in and reads a libsmartcols table. */
#include "output/report/table.h"

#include "core/text.h"
#include "core/xalloc.h"

static struct libscols_cell *cell_at(struct libscols_table *table, unsigned column, unsigned line)
{
	while (scols_table_get_nlines(table) <= line)
		xcheck(scols_table_new_line(table, NULL));
	return scols_line_get_cell(scols_table_get_line(table, line), column);
}

static void set_cell(struct libscols_table *table, unsigned column, unsigned line, unsigned style,
		     const char *text)
{
	xcheck_status(scols_cell_set_data(cell_at(table, column, line), text));
	scols_cell_set_flags(cell_at(table, column, line), (int)style << 8);
}

struct libscols_table *table_new(const char *names)
{
	struct libscols_table *table = xcheck(scols_new_table());
	char copy[LONGEST_TEXT], *rest = copy;

	TEXT_SET(copy, "%s", names);
	for (char *name; (name = strsep(&rest, "\t"));)
		table_column(table, *name == '<' ? COLUMN_LEFT : 0, name + (*name == '<'), "", "");
	return table;
}

void table_row(struct libscols_table *table, const char *format, ...)
{
	unsigned line = scols_table_get_nlines(table), column = 0;

	FORMATTED(text, format);
	for (char *rest = text, *cell; (cell = strsep(&rest, "\t"));)
		set_cell(table, column++, line, 0, cell);
}

void table_column(struct libscols_table *table, unsigned style, const char *name,
		  const char *detail, const char *unit)
{
	unsigned column = scols_table_get_ncols(table);

	xcheck(scols_table_new_column(table, "", 0, style & COLUMN_LEFT ? 0 : SCOLS_FL_RIGHT));
	set_cell(table, column, 0, style, name);
	set_cell(table, column, 1, 0, detail);
	set_cell(table, column, 2, 0, unit);
}

void table_cell(struct libscols_table *table, unsigned row, unsigned style, const char *text)
{
	set_cell(table, scols_table_get_ncols(table) - 1, HEAD_LINES + row, style, text);
}

const char *table_text(struct libscols_table *table, unsigned column, unsigned line)
{
	const char *text = scols_cell_get_data(cell_at(table, column, line));

	return text ? text : "";
}

/* libsmartcols uses the low bits of a cell's flags for alignment. */
unsigned table_style(struct libscols_table *table, unsigned column, unsigned line)
{
	return (unsigned)scols_cell_get_flags(cell_at(table, column, line)) >> 8;
}

bool part_has_column(struct libscols_table *table, struct table_part part, unsigned column)
{
	return !column || (column >= part.first && column < part.end) ||
	       (table_style(table, column, 0) & COLUMN_MARGIN);
}

bool next_table_part(struct libscols_table *table, struct table_part *part,
		     bool (*fits)(struct libscols_table *, struct table_part))
{
	unsigned count = scols_table_get_ncols(table), first = MAX(part->end, 1);

	if (part->end >= count)
		return false;
	*part = (struct table_part){first, first};
	for (unsigned next = first + 1; next <= count; next++) {
		if (next < count && (table_style(table, next, 0) & (COLUMN_JOINED | COLUMN_MARGIN)))
			continue;
		if (part->end > first && !fits(table, (struct table_part){first, next}))
			break;
		part->end = next;
	}
	return true;
}
