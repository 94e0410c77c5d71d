#include "report/table.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/text.h"

void table_column(struct table *table, unsigned style, const char *name, const char *detail,
		  const char *unit)
{
	struct column *columns =
		reallocarray(table->columns, table->column_count + 1, sizeof(*columns));
	struct cell *cells = columns ? calloc(table->row_count + 1, sizeof(*cells)) : NULL;

	if (columns)
		table->columns = columns;
	if (!cells) {
		table->out_of_memory = true;
		return;
	}
	struct column *column = &columns[table->column_count++];

	*column = (struct column){.style = style, .cells = cells};
	TEXT_SET(column->head[0], "%s", name);
	TEXT_SET(column->head[1], "%s", detail);
	TEXT_SET(column->head[2], "%s", unit);
}

void table_cell(struct table *table, unsigned row, const char *format, ...)
{
	va_list arguments;
	char *text;

	if (table->out_of_memory)
		return;
	char **cell = &table->columns[table->column_count - 1].cells[row].text;

	va_start(arguments, format);
	table->out_of_memory = vasprintf(&text, format, arguments) < 0;
	va_end(arguments);
	free(*cell);
	*cell = table->out_of_memory ? NULL : text;
}

void table_stress(struct table *table, unsigned row)
{
	if (!table->out_of_memory)
		table->columns[table->column_count - 1].cells[row].stressed = true;
}

const char *table_text(const struct table *table, unsigned column, unsigned row)
{
	const char *text = table->columns[column].cells[row].text;

	return text ? text : "";
}

void table_free(struct table *table)
{
	for (unsigned i = 0; i < table->column_count; i++) {
		for (unsigned row = 0; row < table->row_count; row++)
			free(table->columns[i].cells[row].text);
		free(table->columns[i].cells);
	}
	free(table->columns);
}
