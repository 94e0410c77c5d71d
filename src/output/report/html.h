/* The frame of every web page: one self-contained file, with no script and nothing fetched. */
#pragma once

#include "judge/compare/compare.h"
#include "output/report/page.h"

/* `source` stands above the title. `simulated` of the page's `count` results are simulated. */
void html_begin(struct page *page, const char *source, const char *title, unsigned simulated,
		unsigned count);
/* The caller closes the section. */
void html_section(struct page *page, const char *title, const char *lead);
/* Opens a div for a table with a row for each drive, which scrolls if it is long. */
void html_glance(struct page *page, const char *class, unsigned rows);
void html_end(struct page *page);
unsigned count_simulated(const struct saved_result *saved, unsigned count);
