/* A workload's points in order of depth, and what an analysis would like measured next. */
#pragma once

#include "workload/workload.h"

enum { MAX_LEVELS = MAX_DEPTH + 1, MAX_WISHES = 16 };

struct series {
	struct setup setup;
	const struct point *points[MAX_LEVELS];
	unsigned count;
};

/* For qsort on pointers to points: by series, then by level. */
int compare_points(const void *a, const void *b);
/* Steps through a result's series, by workload and then by size, whatever order they were measured
 * in. `cursor` starts at 0. Points with no trial are left out. */
bool next_series(const struct result *result, unsigned *cursor, struct series *series);
void series_like(const struct result *result, const struct setup *like, struct series *series);
/* The first series of a workload; false if there is none. */
bool series_of(const struct result *result, const struct workload_kind *kind,
	       struct series *series);
/* Keeps the points below a level whose speed is evidence about the drive. */
void series_keep_evidence(struct series *series, unsigned below);
const struct point *series_at(const struct series *series, unsigned level);
/* The deepest point that is no deeper than `level`, or NULL. */
const struct point *series_up_to(const struct series *series, unsigned level);

/* What gains are measured from: one queued command, or else the shallowest point. */
const struct point *series_base(const struct series *series);

static inline unsigned level_of(const struct point *point)
{
	return setup_level(&point->setup);
}

/* Such as "random read 4 KiB" or "2 readers 64 KiB, cache off". */
struct title {
	char text[96];
};

struct title setup_title(const struct setup *setup);

/* Setups to be measured together in fresh rounds. */
struct wishes {
	struct setup setups[MAX_WISHES];
	unsigned count, rounds;
	bool minor; /* the answer would move by one step at most */
};

void wish_for(struct wishes *wishes, const struct setup *like, unsigned level, unsigned rounds);
/* Looks come after 3, 5, 8, 16 and 24 rounds: stopping whenever it suits would find too much. */
unsigned rounds_to_next_look(unsigned pairs);
/* The level to try between a good and a bad one that are not neighbours. */
unsigned level_between(unsigned good, unsigned bad);
