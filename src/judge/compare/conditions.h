/* The conditions of a run that can explain a difference in speed. */
#pragma once

#include "core/measurement.h"

enum { MAX_CONDITIONS = 40 };

struct condition {
	const char *key; /* as in the result file */
	bool affects_speed; /* drives that differ in it are not compared as twins */
	char value[176]; /* empty if the result does not say */
};

struct condition_change {
	const char *key;
	char before[176], after[176];
};

/* Those that both results state, with different values. Returns their number. */
unsigned changed_conditions(const struct measurement *before, const struct measurement *after,
			    struct condition_change changes[MAX_CONDITIONS]);
/* A hash of those that affect speed. */
uint64_t conditions_digest(const struct measurement *run);

/* Seeks are shorter in a narrow range and outer tracks are faster, so other speeds say nothing. */
bool same_part_of_drive(const struct measurement *a, const struct measurement *b);
