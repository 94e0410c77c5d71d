/* Results and drives as people read them. A failed write shows in ferror(out). */
#pragma once

#include <stdio.h>

#include "judge/compare/compare.h"
#include "output/report/explain.h"

/* text.c: the answer, on one screen. `file` is where the result was saved, or NULL. */
void report_brief(FILE *out, const struct result *result, const char *file);
/* The whole text. `plot` adds a small chart, for terminals. */
void report_text(FILE *out, const struct result *result, bool plot);

enum { MAX_COMPARED = 64 };

/* Each takes 1 to MAX_COMPARED results, and sets the later ones against the first. */
void report_saved_text(FILE *out, const struct saved_result *saved, unsigned count, bool plot);
/* html.c */
void report_html(FILE *out, const struct saved_result *saved, unsigned count);

/* csv.c: a row for each point. */
void report_csv_head(FILE *out);
void report_csv(FILE *out, const struct saved_result *saved);

/* comparison.c, comparison_html.c and comparison_data.c. The results must have been explained. */
void comparison_text(FILE *out, const struct regression_test *test);
void comparison_html(FILE *out, const struct regression_test *test);
void comparison_json(FILE *out, const struct regression_test *test);
void comparison_csv(FILE *out, const struct regression_test *test);

/* list.c and drive_info.c */
/* Of the udev rules that tagdepth has made for a disk. */
struct rule_state {
	bool installed;
	char unmet[400]; /* the settings that are not as they want; empty if they are in force */
};

struct listed_drive {
	struct drive drive;
	struct path path;
	char users[400]; /* empty if it is not in use */
	struct rule_state rule;
};

void report_list(FILE *out, const struct listed_drive *drives, unsigned count);
/* `path` and `users` are NULL for a saved dump. */
void report_info(FILE *out, const struct drive *drive, const struct path *path,
		 const struct health *health, const char *users);
