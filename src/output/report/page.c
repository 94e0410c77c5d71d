/* Formats text, and hands it to the page. */
#include "output/report/page.h"

#include "core/text.h"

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

void page_table(struct page *page, struct libscols_table *table)
{
	if (scols_table_get_nlines(table) > HEAD_LINES)
		page->ops->table(page, table);
	scols_unref_table(table);
}

void page_gap(struct page *page)
{
	page->wants_gap = page->started;
}

void page_part(struct page *page)
{
	if (!page->brief)
		page_gap(page);
}
