/* Several results side by side, each set against the first. */
#pragma once

#include "report/report.h"
#include "report/sections.h"

struct overlay {
	const struct saved_result *saved;
	unsigned count;
	double threshold; /* a difference is real if its chance is no more than this */
};

enum difference { DIFFERENCE_UNKNOWN, DIFFERENCE_NOISE, DIFFERENCE_REAL };

struct overlay_cursor {
	unsigned kind, result, series;
};

/* overlay.c */
struct overlay overlay_of(const struct saved_result *saved, unsigned count);
/* Steps through the series that any of the results has, of the workloads that a user can name. */
bool next_workload(const struct overlay *overlay, struct overlay_cursor *cursor,
		   struct setup *setup);
/* The first result's point for the same experiment, if both are evidence; otherwise NULL. */
const struct point *counterpart(const struct overlay *overlay, const struct point *point);
enum difference difference_of(const struct overlay *overlay, const struct point *point);

/* differences.c */
struct phrase overlay_label(unsigned index);
void show_side_by_side(struct page *page, const struct overlay *overlay, const struct setup *setup);
/* Sums up how each result differs from the first. */
void show_differences(struct page *page, const struct overlay *overlay);
