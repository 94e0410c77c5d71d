/* Merged results for people, scripts, udev and kernel tables. A failed write shows in ferror(). */
#pragma once

#include <stdio.h>

#include "judge/compare/compare.h"
#include "judge/merge/merge.h"
#include "output/report/page.h"

/* With a setting's name, the udev property that holds the limit which a rule has just set. */
#define LIMIT_PROPERTY ".tagdepth_"

void export_text(FILE *out, const struct merge *merge);
void export_json(FILE *out, const struct merge *merge);
void export_udev(FILE *out, const struct merge *merge);
void export_freebsd(FILE *out, const struct merge *merge);
void export_linux(FILE *out, const struct merge *merge);
void export_csv(FILE *out, const struct merge *merge);
/* `saved` has the results that were merged, in the order of adding, and put into words. */
void export_html(FILE *out, const struct merge *merge, const struct saved_result *saved);

/* text.c: what the text and the page share. */
void show_models(struct page *page, struct model *const *models, size_t count);
void show_model_facts(struct page *page, const struct model *model);
void show_models_legend(struct page *page, const struct merge *merge);
