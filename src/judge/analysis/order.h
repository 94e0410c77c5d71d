/* What the order of completions says about a drive's scheduler. */
#pragma once

#include "core/measurement.h"

struct ordering {
	uint64_t completions;
	double tied; /* the share whose order is unknown */
	double in_order; /* the share that left no older command waiting */
	unsigned window; /* one more than the highest rank that recurs */
	double window_by_mean; /* free choice among W has a mean rank of (W - 1) / 2 */
};

struct ordering read_order(const struct order *order);
/* Whether there are enough completions, and few enough ties, to go by. */
bool order_is_readable(const struct ordering *ordering);
