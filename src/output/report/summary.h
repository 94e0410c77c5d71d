/* Several drives in one table, and what to do about each problem among them. */
#pragma once

#include "judge/compare/compare.h"
#include "judge/merge/shelf.h"
#include "output/report/page.h"

/* summary.c */
/* Enters in a result that its drive is worse than its twins, which can change its action. `results`
 * has all that were added to the merge, in that order. */
void mark_odd_drives(const struct merge *merge, struct result *const *results);
/* For the caller to free. */
struct result **results_of(const struct saved_result *saved, size_t count);
/* The model and firmware of all the drives; empty if they differ. */
struct line common_model(const struct shelf *shelf);
/* A row for each drive. As text it has no column for a common model. The results must have been
 * explained. */
void show_shelf(struct page *page, const struct shelf *shelf);

/* shelf_actions.c */
/* How many drives have each action. */
struct line shelf_tally(const struct shelf *shelf);
/* Each once for its model, without the commands of their remedies. */
void show_worst_problems(struct page *page, const struct shelf *shelf);
/* The tally, the table and the actions. `path` holds the results, or is NULL. */
void report_shelf(FILE *out, const struct merge *merge, struct result *const *results,
		  const char *path);
