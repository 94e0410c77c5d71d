/* The results of several drives in order of their actions, grouped by model and problem. */
#pragma once

#include "judge/merge/merge.h"

struct shelf_row {
	const struct result *result;
	const struct run_summary *run; /* NULL for a drive that could not be opened */
	size_t index; /* among the results that were merged */
};

struct shelf {
	struct shelf_row *rows; /* for the caller to free */
	unsigned count;
};

/* Drives of one model with the same problem. The first has the lowest cap. */
struct shelf_group {
	const struct shelf_row *rows;
	unsigned count;
	/* Other drives of the model that were tested for that problem, and do not have it. */
	unsigned clear_twins; /* with the firmware of one in the group */
	const char *clear_firmware; /* set if the firmware is the common factor */
};

/* `results` has all that were added to the merge, in that order. Duplicates get no row. */
struct shelf shelf_of(const struct merge *merge, struct result *const *results);
/* Start with {0}. Each drive to return is a group of its own. */
bool next_group(const struct shelf *shelf, struct shelf_group *group);
