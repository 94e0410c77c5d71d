/* The output of a report. Each section is written once, and comes out as text or as HTML. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "output/report/table.h"

enum { PAGE_WIDTH = 100, LABEL_WIDTH = 18, COLUMN_GAP = 2 };

enum tone { TONE_PLAIN, TONE_QUIET, TONE_STRONG, TONE_WARNING };

struct page;

/* All text is taken as text: a page escapes what its medium needs escaped. */
struct page_ops {
	void (*heading)(struct page *, const char *text);
	void (*paragraph)(struct page *, enum tone, const char *text);
	void (*fact)(struct page *, enum tone, const char *label, const char *text);
	void (*command)(struct page *, const char *label, const char *command);
	void (*listing)(struct page *, const char *lines);
	void (*table)(struct page *, struct libscols_table *);
};

struct page {
	const struct page_ops *ops;
	FILE *out;
	const char *plus_minus, *arrow;
	bool brief; /* sections leave out what does not bear on the answer */
	bool wraps; /* at PAGE_WIDTH */
	bool started, wants_gap;
};

/* text_page.c */
struct page plain_page(FILE *out);

/* html_page.c */
struct page html_page(FILE *out);
void html_escape(FILE *out, const char *text);
/* `tag` may go on with attributes, which are not escaped. */
void html_element(FILE *out, const char *tag, const char *text);

/* page.c */
void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);
void page_say(struct page *page, enum tone tone, const char *format, ...) PRINTF_LIKE(3, 4);
void page_fact(struct page *page, enum tone tone, const char *label, const char *format, ...)
	PRINTF_LIKE(4, 5);
/* Shows the table, and frees it. */
void page_table(struct page *page, struct libscols_table *table);
/* Puts a blank line between what came before and what follows, if both exist. */
void page_gap(struct page *page);
/* The same, but not on a brief page. */
void page_part(struct page *page);
