/* The words and sections of a comparison, which `compare`, `report` and `recommend` share. */
#pragma once

#include "judge/compare/compare.h"
#include "judge/compare/conditions.h"
#include "output/report/sections.h"

/* change_text.c */
/* A drive's serial number where the result holds it, and otherwise its id. */
const char *drive_identity(const struct measurement *run);
/* A simulated drive's name can fill a line. */
struct phrase short_node(const char *node);
/* Its node, and that identity. */
struct line label_of(const char *node, const char *identity);
struct line drive_label(const struct measurement *run);
const char *metric_title(enum metric metric);
/* Such as "read 64 KiB, depths 1 to 64"; empty for a change of the run as a whole. */
struct line change_load(const struct change *change);
/* Its `before` or `after`, with the unit. */
struct phrase change_figure(const struct change *change, double value);
/* One sentence. `reference` names what the run was compared with, such as "the baseline". */
struct line change_text(const struct change *change, const char *reference);
struct line gap_text(const struct gap *gap, const struct pair *pair);
struct line condition_text(const struct condition_change *change);
struct line pairing_text(const struct pair *pair);

/* comparison.c */
/* What keeps a pair from passing. */
void show_objections(struct page *page, const struct pair *pair);
/* What else is to be known about some pairs, with what several have in common said once. */
void show_remarks(struct page *page, const struct pair *pairs, unsigned count);
/* Every figure that was compared. */
void show_changes(struct page *page, const struct pair *pair);
void show_missing(struct page *page, const struct regression_test *test);
/* A row for each pair, worst first. */
void show_grades(struct page *page, const struct regression_test *test);
void show_test_verdict(struct page *page, const struct regression_test *test);
/* Steps through the pairs, worst first. `cursor` starts at 0. Returns NULL at the end. */
const struct pair *next_pair(const struct regression_test *test, unsigned *cursor);
