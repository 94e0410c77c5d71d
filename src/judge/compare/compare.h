/* New results against a baseline: pass or fail. docs/results.md has the rules. */
#pragma once

#include "judge/compare/change.h"

struct saved_result {
	struct line file; /* printable ASCII, like all text in a result */
	struct result *result;
};

enum pairing { PAIRED_NOT, PAIRED_DRIVE, PAIRED_MODEL, PAIRED_OTHER_FIRMWARE, PAIRED_AS_GIVEN };

/* What could not be compared. */
enum gap_kind {
	GAP_NO_BASELINE,
	GAP_INCOMPLETE,
	GAP_NOTHING_SHARED,
	GAP_NOT_MEASURED, /* a series of the baseline, in the new run */
	GAP_FLAGGED, /* likewise, though it was run */
	GAP_DEPTHS, /* the deep end of such a series */
	GAP_ONLY_NEW, /* a series for which the baseline has no evidence */
	GAP_BASELINE_INCOMPLETE,
	GAP_HEALTH,
	GAP_RANGE, /* the runs used different parts of the drive */
};

/* NULL-terminated, in the order of each enum. */
extern const char *const pairing_names[], *const gap_names[];

struct gap {
	enum gap_kind kind;
	struct setup setup; /* its kind may be NULL */
	unsigned level; /* for GAP_DEPTHS, the deepest that was compared */
	unsigned flags; /* for GAP_FLAGGED */
	enum grade grade;
};

struct pair {
	const struct saved_result *before, *after; /* `before` is NULL with PAIRED_NOT */
	const struct run_figures *figures_before, *figures_after;
	enum pairing pairing;
	unsigned twins; /* how many of the baseline's results `before` is the median of */
	struct changes changes; /* worst first */
	struct gap *gaps; /* likewise */
	unsigned gap_count;
	enum grade grade;
};

struct side {
	const struct saved_result *saved;
	struct run_figures *figures;
	unsigned count;
};

struct regression_test {
	struct side baseline, new;
	double tolerance;
	struct pair *pairs; /* one for each new result, in their order */
	/* For each of the baseline's results, whether NEW lacks its drive or model. */
	bool *missing;
	unsigned graded[GRADE_FAIL + 1]; /* how many pairs have each grade */
	unsigned unread; /* files, in whole or in part; for the caller to set */
};

/* compare.c. The test points into the results, which must outlast it. A negative tolerance is the
 * default one. */
struct regression_test compare_with_baseline(const struct saved_result *baseline,
					     unsigned baseline_count,
					     const struct saved_result *new, unsigned new_count,
					     double tolerance);
/* Sets each later result against the first, whatever their drives. */
struct regression_test compare_with_first(const struct saved_result *saved, unsigned count);
enum grade test_grade(const struct regression_test *test);
void regression_free(struct regression_test *test);

/* pairing.c. Chooses `before` for a pair that has its `after`, and fills in `spread` for it. */
void choose_baseline(const struct side *baseline, struct pair *pair, double spread[MAX_SERIES]);
bool same_drive(const struct measurement *a, const struct measurement *b);
void find_missing(struct regression_test *test);

/* gaps.c */
void find_gaps(struct pair *pair);
