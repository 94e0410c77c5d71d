/* Comments in exported files. No text can end one, or carry it on to the next line. */
#pragma once

#include <stdio.h>

#include "output/export/facts.h"

struct comment {
	FILE *out;
	const char *margin; /* starts each line */
};

void comment_say(struct comment *comment, const char *format, ...) PRINTF_LIKE(2, 3);
struct fact_sink comment_sink(struct comment *comment);
/* Names the model and the limit, and gives the evidence. */
void comment_on_limit(struct comment *comment, const struct model *model,
		      const struct constraint *limit);
/* The same under another title. */
void comment_on_fault(struct comment *comment, const struct model *model,
		      const struct constraint *limit, const char *title);
/* Returns whether `name` is empty, having said so. */
bool explain_no_model(struct comment *comment, const char *name);
/* Prints a C string literal. */
void print_c_string(FILE *out, const char *text);

/* omissions.c */
/* Whether an export cures what this probe found, by something other than the model's limits. */
typedef bool cure_test(const struct model *model, const char *probe);
/* What an export leaves open for one model. `cures` may be NULL. */
void list_omissions(const struct model *model, cure_test *cures, struct fact_sink sink);
/* Names the inconclusive models and the faults that no limit cures, and counts the unread files.
 * Returns whether there were any. `cures` may be NULL. */
bool print_omissions(FILE *out, const struct merge *merge, bool in_c, cure_test *cures);
/* Returns whether the kernel's tables can hold this depth limit, having printed it if so. */
typedef bool row_printer(FILE *out, const struct model *model, const struct constraint *limit);
/* These two return the number of limits that they printed. */
unsigned print_depth_rows(FILE *out, const struct model *model, row_printer *print);
typedef unsigned model_printer(FILE *out, const struct model *model);
void print_kernel_rows(FILE *out, const struct merge *merge, model_printer *print, cure_test *cures,
		       const char *none_needed);
