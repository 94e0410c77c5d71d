/* Estimates the reordering window from the ranks of completions. */
#include "judge/analysis/order.h"

#include "judge/analysis/thresholds.h"

struct ordering read_order(const struct order *order)
{
	/* A rank recurs if it has an eighth of what free choice up to it would give. */
	enum { FEWEST = 3, SHARE = 8 };
	struct ordering ordering = {.window = 1};
	double rank_sum = 0;

	for (unsigned rank = 0; rank < order->rank_count; rank++) {
		ordering.completions += order->ranks[rank];
		rank_sum += (double)rank * (double)order->ranks[rank];
	}
	if (!ordering.completions)
		return ordering;
	for (unsigned rank = 1; rank < order->rank_count; rank++)
		if (order->ranks[rank] >= MAX(FEWEST, ordering.completions / SHARE / (rank + 1)))
			ordering.window = rank + 1;
	ordering.tied = ratio_of(order->ties, ordering.completions);
	ordering.in_order = ratio_of(order->ranks[0], ordering.completions);
	ordering.window_by_mean = 2 * rank_sum / (double)ordering.completions + 1;
	return ordering;
}

bool order_is_readable(const struct ordering *ordering)
{
	return ordering->completions >= FEWEST_COMPLETIONS && ordering->tied < MOST_TIED_SHARE;
}
