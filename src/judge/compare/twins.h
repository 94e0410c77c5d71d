/* What is typical of several drives of one model. */
#pragma once

#include "judge/compare/change.h"

struct typical {
	size_t index; /* of the run with the median speed, among those with the usual workloads and
			 depths */
	double spread[MAX_SERIES]; /* for an allowance, with that run as the earlier one */
	double age_limit; /* likewise */
};

/* Needs one run or more. */
void find_typical(const struct run_figures *const *runs, size_t count, struct typical *typical);
/* How many points of workloads that count for speed both runs have. */
unsigned shared_points(const struct run_figures *before, const struct run_figures *after);
/* The median of those that the runs show; 0 if none does. */
double usual_age_limit(const struct run_figures *const *runs, size_t count);
