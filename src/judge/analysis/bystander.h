/* How long a lone reader waits beside a stream, and what a shorter wait would cost. */
#pragma once

#include "judge/analysis/evidence.h"

struct wait_trade {
	double wait; /* the longest, in seconds; 0 if the bystander was not measured */
	unsigned depth; /* of that wait */
	bool cut_off; /* tagdepth ended the wait, so it is a lower bound */
	unsigned short_depth; /* the deepest without a long wait; 0 if none is needed or found */
	double short_wait;
	double stream_loss, random_loss; /* shares, at `short_depth` */
	unsigned against; /* the depth that `random_loss` is measured from */
};

/* In seconds; 0 if the point has no bystander. */
double bystander_wait(const struct point *point);
/* Whether some command waited far longer than its place in the queue explains. */
bool has_long_wait(const struct point *point);
/* On a disk in use, a trial ends without waiting for a reader that is being passed over. */
bool is_cut_off(const struct measurement *run, const struct point *point);
bool has_cut_off_wait(const struct measurement *run, unsigned up_to);
/* `advised` is the depth that the user will have. */
struct wait_trade find_wait_trade(const struct measurement *run, unsigned advised);
