/* Which depth has had enough commands to be called clean of a fault, and how clean it is. */
#pragma once

#include "judge/analysis/evidence.h"

struct clean_depth {
	unsigned depth; /* the one to try: the deepest that is clean, or else 1 */
	uint64_t commands; /* without the fault, from that depth up; 0 if it is not clean */
	/* If depth 1 had the fault too, the chance that it would have come only where it did. */
	double chance_at_1;
};

/* For a fault that came in this load, at its depth, and that was not provoked until it was shown.
 */
struct clean_depth find_clean_depth(const struct measurement *, const struct setup *failing,
				    enum check);
/* The deepest depth that sent commands. With CHECK_WRONG_DATA, only compared ones count. */
unsigned deepest_loaded(const struct measurement *run, enum check check, unsigned up_to,
			uint64_t *commands);
/* After so many commands without a fault, fewer than 1 in this many has it, with 95% confidence. */
uint64_t clean_bound(uint64_t commands);
