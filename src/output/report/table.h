/* A table of text, before it is laid out for a terminal or a browser. libsmartcols holds it. */
#pragma once

#include <libsmartcols.h>
#include <stdbool.h>

#include "core/util.h"

/* The first lines of a table are its head: a name, a detail and a unit for each column. */
enum { HEAD_LINES = 3 };

/* Of a column, as the style of its first cell, or of a cell. */
enum style {
	COLUMN_LEFT = 1 << 0,
	COLUMN_JOINED = 1 << 1, /* a split never parts it from the one before */
	COLUMN_MARGIN = 1 << 2, /* the last one; like the first, it is in every part of a split */
	CELL_STRESSED = 1 << 3,
	CELL_CHOSEN = 1 << 4, /* in the last column, it marks the whole row */
};

/* `names` has a name for each first column, with tabs between; one that starts with < is
 * set left. */
struct libscols_table *table_new(const char *names);
/* Adds a row, with tabs between its cells. */
void table_row(struct libscols_table *table, const char *format, ...) PRINTF_LIKE(2, 3);
void table_column(struct libscols_table *table, unsigned style, const char *name,
		  const char *detail, const char *unit);
/* Sets a cell of the newest column. */
void table_cell(struct libscols_table *table, unsigned row, unsigned style, const char *text);
/* A table that is too wide is split between columns. Each part has the first column, those from
 * `first` up to `end`, and the margin. */
struct table_part {
	unsigned first, end;
};

bool part_has_column(struct libscols_table *table, struct table_part part, unsigned column);
/* Start with {0}. A part is as wide as `fits` allows, or as narrow as its joined columns allow. */
bool next_table_part(struct libscols_table *table, struct table_part *part,
		     bool (*fits)(struct libscols_table *, struct table_part));
/* Lines count from the top of the head. */
const char *table_text(struct libscols_table *table, unsigned column, unsigned line);
unsigned table_style(struct libscols_table *table, unsigned column, unsigned line);
