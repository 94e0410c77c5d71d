/* A table with a row for each depth, filled one column at a time. */
#pragma once

#include "judge/result/result.h"
#include "output/report/page.h"

struct levels {
	unsigned values[MAX_LEVELS], count;
};

struct depth_table {
	struct page *page;
	struct levels levels;
	struct libscols_table *cells;
	bool has_errors[MAX_LEVELS], has_wrong_data[MAX_LEVELS]; /* by row */
};

void levels_add(struct levels *levels, const struct series *series);
/* Those at which any workload that a user can name was measured. */
struct levels public_levels(const struct result *result);
/* The level that the advice amounts to; MAX_LEVELS if none is to be marked. */
unsigned advised_level(const struct result *result);
/* "recommended"; or "enough" or "deepest safe" where the depth in force is to be left. */
const char *advice_word(const struct result *result);
/* So far it has only the column that names the depths. */
struct depth_table depth_table(struct page *page, struct levels levels);
/* Fills the newest column with a figure that is in proportion to each point's throughput. */
void fill_rates(struct depth_table *table, const struct series *series,
		double (*figure)(const struct point *));
/* The same in a new column, headed by the workload's name if `name` is NULL. */
void add_rates(struct depth_table *table, const struct series *series, const char *name,
	       const char *unit, double (*figure)(const struct point *));
void add_shares(struct depth_table *table, const struct series *series);
/* A workload's rates, and what goes with them: shares, the longest wait or the p99. */
void add_series(struct depth_table *table, const struct measurement *run,
		const struct series *series);
/* Shows the table, with the advice of `marked` and its depth in force, unless that is NULL. */
void show_depth_table(struct depth_table *table, const struct result *marked);
