/* The verdict and the depth. docs/method.md has the rule. */
#pragma once

#include "analysis/evidence.h"

/* What it takes to see whether a drive gains from queuing. */
enum { TELLING_DEPTH = 8 };

/* Fills in `result->recommendation` from the trials and the findings. */
void choose_depth(struct result *result);
/* Whether the run saw anything wrong: a quirk, harm, failed commands or wrong data. */
bool found_trouble(const struct result *result);
/* Why a point with these flags is not evidence, and what would make it so. */
const char *flag_explanation(unsigned flags);

/* cap.c: whether queuing was found to lose or change data. */
bool is_data_fault(const struct finding *finding);

/* advice.c: fills in the gain and the price of the recommended depth, from random reads. */
void count_cost(struct result *result);

/* trade.c */
/* The bystander's longest wait in seconds, or 0 if the point has none. */
double bystander_wait(const struct point *point);
/* The deepest point at which the bystander is not held back as it is at `held`, or NULL. */
const struct point *depth_without_stalls(const struct series *series, const struct point *held);
bool is_held_back(const struct point *point);
void describe_trade(const struct result *result, char *text, size_t size);

/* remedy.c */
void find_remedies(struct result *result);
/* Whether text is of the form 1d6b:0002, and so is safe in a command or a rule. */
bool is_hardware_id(const char *text);
