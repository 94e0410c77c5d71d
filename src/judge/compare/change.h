/* How one run differs from another, and whether that fails it. docs/results.md has the rules. */
#pragma once

#include "judge/compare/figures.h"
#include "judge/result/result.h"

/* In order of severity, the most severe first. */
enum metric {
	METRIC_WRONG_DATA,
	METRIC_HEALTH,
	METRIC_BAD_SECTORS,
	METRIC_ERRORS,
	METRIC_CRC_ERRORS,
	METRIC_KERNEL_EVENTS,
	METRIC_RECOVERED,
	METRIC_FINDING,
	METRIC_STALLS,
	METRIC_LONGEST_STALL,
	METRIC_THROUGHPUT,
	METRIC_DEPTH_LIMIT, /* throughput at the deepest queue that each path allows */
	METRIC_LONGEST_WAIT,
	METRIC_P99,
	METRIC_READER_WAIT, /* beside a stream, with the settings in force */
	METRIC_COUNT,
};

enum grade { GRADE_PASS, GRADE_INCONCLUSIVE, GRADE_FAIL };

/* NULL-terminated, in the order of each enum. */
extern const char *const metric_names[], *const grade_names[];

struct change {
	enum metric metric;
	struct setup setup; /* the later run's load; its kind is NULL for the run as a whole */
	unsigned size_before; /* differs from that of `setup` where a path cut one of them */
	unsigned first, last; /* the levels that it covers; for a depth limit, before and after */
	double before, after; /* bytes a second, microseconds, a count, or a finding's depth */
	const struct finding *finding;
	bool not_tested_in_baseline; /* of a finding */
	enum kernel_event event; /* with METRIC_KERNEL_EVENTS */
	bool advised; /* it follows from a remedy that the baseline advised */

	double chance; /* the p-value; 0 for a change that noise cannot cause */
	double allowed; /* the significance level, for all changes of the metric together */
	enum grade if_real, if_noise;
	/* Set by grade_changes. */
	bool real;
	enum grade grade;
};

/* Start with {0}. */
struct changes {
	struct change *items;
	unsigned count;
};

/* How much two runs may differ and still pass. */
struct allowance {
	double tolerance; /* a share of the throughput */
	/* Between drives of the model, the variance of the logarithm of each of the earlier run's
	 * series, in their order. NULL for two runs of one drive. */
	const double *spread;
	double age_limit; /* that the earlier run's twins show, in microseconds; 0 if none does */
};

/* change.c */
void add_change(struct changes *changes, struct change change);
/* Counts each metric's tests in `tests`, so that several lists can be graded together. */
void count_tests(const struct changes *changes, unsigned tests[METRIC_COUNT]);
/* Sorts the changes, worst first, and returns the worst grade. */
enum grade grade_changes(struct changes *changes, const unsigned tests[METRIC_COUNT]);

/* throughput.c */
void compare_throughput(struct changes *, const struct run_figures *before,
			const struct run_figures *after, struct allowance);
/* Whether the deepest queue loses more than the tolerance, beyond what a slower host explains. */
bool loss_exceeds_host_delay(const struct series_figures *before,
			     const struct series_figures *after, double tolerance);
/* The two-sided p-value of the difference at one depth; -1 if it cannot be compared. */
double chance_at_level(const struct run_figures *before, const struct run_figures *after,
		       const struct setup *setup);
/* The mean logarithm of the ratio of speeds at shared depths. Returns how many those are. */
unsigned mean_log_ratio(const struct series_figures *before, const struct series_figures *after,
			double *log_ratio);

/* latency.c: p99 and the longest wait. */
void compare_latency(struct changes *, const struct run_figures *before,
		     const struct run_figures *after, struct allowance);

/* The drive's age limit, as the waits of competing streams show it; 0 if they do not. */
double age_limit_of(const struct run_figures *run);

/* faults.c: wrong data, failed commands and stalls. */
void compare_faults(struct changes *, const struct run_figures *before,
		    const struct run_figures *after);

/* remedies.c: what applying the baseline's remedies cost and cured. It follows the others. */
void compare_remedies(struct changes *, const struct result *before, const struct result *after);

/* findings.c */
void compare_findings(struct changes *, const struct result *before, const struct result *after);
void compare_health(struct changes *, const struct measurement *before,
		    const struct measurement *after, bool same_drive);
