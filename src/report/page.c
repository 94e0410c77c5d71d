#include "report/page.h"

#include <stdarg.h>

enum { LONGEST_TEXT = 2048 };

/* Declares `text`, and formats the enclosing function's arguments into it. */
#define FORMATTED(text, format) \
	char text[LONGEST_TEXT]; \
	va_list arguments; \
	va_start(arguments, format); \
	vsnprintf(text, sizeof(text), format, arguments); \
	va_end(arguments)

void page_heading(struct page *page, const char *format, ...)
{
	FORMATTED(text, format);
	page_gap(page);
	page->ops->heading(page, text);
}

void page_say(struct page *page, enum tone tone, const char *format, ...)
{
	FORMATTED(text, format);
	if (*text)
		page->ops->paragraph(page, tone, text);
}

void page_fact(struct page *page, enum tone tone, const char *label, const char *format, ...)
{
	FORMATTED(text, format);
	if (*text)
		page->ops->fact(page, tone, label, text);
}

void page_table(struct page *page, struct table *table)
{
	if (table->out_of_memory)
		page_say(page, TONE_WARNING, "A table is missing here: out of memory.");
	else if (table->row_count && table->column_count)
		page->ops->table(page, table);
	table_free(table);
}

void page_gap(struct page *page)
{
	page->wants_gap = page->started;
}
