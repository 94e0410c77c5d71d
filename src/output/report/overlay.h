/* Several results side by side, each set against the first. */
#pragma once

#include "output/report/report.h"
#include "output/report/sections.h"

struct overlay {
	const struct saved_result *saved;
	unsigned count;
	const char *const *names; /* for the keys of charts; NULL for [1], [2] and so on */
	struct regression_test test; /* of the later results against the first */
	unsigned shared_points; /* over all of them */
};

enum difference { DIFFERENCE_UNKNOWN, DIFFERENCE_NOISE, DIFFERENCE_REAL };

struct overlay_cursor {
	unsigned kind, result, series;
};

/* overlay.c */
struct overlay overlay_of(const struct saved_result *saved, unsigned count);
void overlay_free(struct overlay *overlay);
/* Steps through the series that any of the results has, of the workloads that a user can name. */
bool next_workload(const struct overlay *overlay, struct overlay_cursor *cursor,
		   struct setup *setup);
/* Of a point of the result with this index, from the first result's. `point` may be NULL. */
enum difference difference_of(const struct overlay *, unsigned index, const struct point *point);

/* differences.c */
struct phrase overlay_label(unsigned index);
void show_side_by_side(struct page *page, const struct overlay *overlay, const struct setup *setup);
/* Sums up how each result differs from the first. */
void show_differences(struct page *page, const struct overlay *overlay);
