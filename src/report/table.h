/* A table of text, before it is laid out for a terminal or a browser. */
#pragma once

#include <stdbool.h>

#include "core/util.h"

enum { HEAD_LINES = 3 };

enum column_style {
	COLUMN_LEFT = 1 << 0,
	COLUMN_JOINED = 1 << 1, /* a split never parts it from the one before */
	COLUMN_MARGIN = 1 << 2, /* the last one; like the first, it is in every part of a split */
};

struct cell {
	char *text; /* NULL if it is empty */
	bool stressed;
};

struct column {
	char head[HEAD_LINES][64];
	unsigned style;
	struct cell *cells;
};

/* Start with {.row_count = N}. */
struct table {
	unsigned row_count, column_count;
	struct column *columns;
	bool has_chosen_row, out_of_memory;
	unsigned chosen_row;
};

void table_column(struct table *table, unsigned style, const char *name, const char *detail,
		  const char *unit);
/* These two act on a cell of the newest column. */
void table_cell(struct table *table, unsigned row, const char *format, ...) PRINTF_LIKE(3, 4);
void table_stress(struct table *table, unsigned row);
const char *table_text(const struct table *table, unsigned column, unsigned row);
void table_free(struct table *table);
