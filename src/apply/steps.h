/* The writes to sysfs that one `apply` or `apply --undo` makes. */
#pragma once

#include "apply/targets.h"

struct apply_step {
	char attachment[64]; /* of its target */
	char file[64];
	/* `after` is empty for a file that another step resets, and that is to be left so. */
	char before[SAVED_VALUE_SIZE], after[SAVED_VALUE_SIZE];
};

/* A target's steps are in the order of writing, which is the same in both directions. */
struct apply_steps {
	struct apply_step *items;
	size_t count;
};

enum way { WAY_FORWARD, WAY_BACK };

void steps_add(struct apply_steps *steps, const struct target *target, const char *file,
	       const char *before, const char *after);
/* The setting that a file holds; SETTING_NONE for one that a new scheduler resets; and
 * SETTING_COUNT for a name that is neither, and must not be written. */
enum setting setting_of_file(const char *file);
/* Writes the values that differ, and then reads all of them back. It skips a target that is gone.
 * It tells of the first failure, and goes on after one only if `to_the_end`. */
int steps_take(const struct apply_steps *steps, const struct targets *targets, enum way way,
	       bool to_the_end, struct error *error);
