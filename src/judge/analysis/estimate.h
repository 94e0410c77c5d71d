/* A point's speed, a ratio of speeds, and whether a point is evidence about the drive. */
#pragma once

#include "core/measurement.h"

/* A value with its 95% interval. */
struct estimate {
	bool known;
	bool cut_off; /* a wait that the end of its trial ended, and so a lower bound */
	double value, low, high;
};

/* In bytes a second; 0 for a trial that mostly failed, and so timed the error handling. */
double trial_rate(const struct trial *trial);
/* Whether it has a rate and no stall. */
bool trial_is_steady(const struct trial *trial);
/* False if stalls or failed commands set the point's speed. */
bool has_steady_speed(const struct point *point);
/*
 * Sets the fields of a point that follow from its trials. Each trial is one observation; a lone
 * trial has the margin of its own batches. A point that was saved without trials keeps its figures.
 */
void point_summarise(struct point *point);
/* Half the relative 95% interval. */
double point_margin(const struct point *point);
uint64_t point_sent(const struct point *point);
/* In bytes a second. Every table, export and comparison gives this one. */
struct estimate point_speed(const struct point *point);
/* Another figure that is in proportion to the point's speed. */
struct estimate scaled_speed(const struct point *point, double value);
/* Its interval spans all the ratios that the two intervals allow. */
struct estimate estimate_ratio(struct estimate of, struct estimate to);
struct estimate speed_ratio(const struct point *point, const struct point *reference);
/* False for NULL, and for a point with no speed or with any flag but the `allowed` ones. */
bool is_evidence(const struct point *point, unsigned allowed);
