/* The steps of choose_depth, for those who need one of them alone. */
#pragma once

#include "analysis/choice.h"

/* The depth above which something is wrong, and what that is. */
struct cap {
	unsigned depth; /* MAX_DEPTH if nothing is */
	bool harms;
	enum scope scope;
	char cause[640];
};

/* cap.c */
struct cap find_cap(const struct result *, const struct evidence *);
/* 0 if there was none. */
unsigned shallowest_with_wrong_data(const struct result *);

/* doubt.c */
/* The flags that spoil a deciding workload: on its deepest point, or on most of them. */
unsigned spoiling_flags(const struct result *, unsigned good_level);
/* Reasons for which not even a confirmed fault gives a depth. */
bool gives_no_depth(const struct result *, char *why, size_t size);
/* If so, adds that to `why`. */
bool no_depth_is_quick_enough(const struct evidence *, char *why, size_t size);
/* On a disk in use, a trial does not wait for a reader that is being passed over. */
bool has_cut_off_wait(const struct result *, unsigned up_to);
/* Reasons for which a drive with no confirmed fault cannot be called good either. */
bool is_in_doubt(const struct result *, const struct evidence *, char *why, size_t size);

/* advice.c */
/* What the workload that gains most does so by, from the same rates as the table shows. */
double gain_at(const struct result *, const struct saturation *, unsigned depth);
/* The deepest at which every deciding workload was measured. */
unsigned common_reach(const struct result *);
/* Given the verdict and the best depth, decides on a change, and gives the reason. */
void advise(struct result *, const struct cap *, const struct saturation *);
