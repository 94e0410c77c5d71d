/* Student's t, and intervals for rates. */
#pragma once

#include "core/measurement.h"

double student_cdf(double t, unsigned degrees);
/* For a probability from 0.5 up. */
double student_quantile(double probability, unsigned degrees);
/* Sorts `values`. 0 if there are none. */
double median(double *values, unsigned count);

/* One observation of a rate. */
struct batch {
	double commands, seconds;
};

enum { MAX_BATCHES = 32 };

/* Cuts a load of any length into a bounded number of equal batches. */
struct batches {
	struct batch closed[MAX_BATCHES], open;
	unsigned count;
	double length;
};

void batches_add(struct batches *batches, struct batch more);
/* Half the relative 95% interval, with batches lengthened until neighbours are uncorrelated. */
double batches_margin(struct batches batches);

/* The same, from the squared deviations of `count` observations about the overall rate. */
double margin_of(double squares, unsigned count, double commands);
