/* A row's facts in words, as the text and the comments in exports both give them. */
#pragma once

#include "result/merge.h"

struct sentence {
	char text[2048];
};

struct listener {
	void (*hear)(void *context, const char *label, const char *text);
	void *context;
};

/* One user's --max-latency is no reason for a kernel to limit a model. */
static inline bool is_for_kernels(const struct limit *limit)
{
	return limit->setting == SETTING_DEPTH && !limit->evidence->by_latency;
}

struct sentence limit_words(const struct limit *limit); /* depth 2, on adapter ... only */
/* Why the row has its depth, or has none. */
const char *model_reason(const struct model *model);
/* Tells the runs, workloads, quirks, known quirks, disagreements and notes. */
void tell_evidence(const struct model *model, struct listener listener);
/* Tells why a rule that matches INQUIRY strings may be wider than what was tested. */
void tell_cut_names(const struct model *model, struct listener listener);
/* Tells where the depth cannot be written. */
void tell_fixed_depth(const struct model *model, struct listener listener);
