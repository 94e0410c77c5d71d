/* Results merged by model and firmware. docs/recommend.md has the rules. */
#pragma once

#include <stddef.h>

#include "result/run.h"
#include "result/title.h"

enum { MAX_NAMES = 4 };

struct quirk {
	const char *probe;
	unsigned runs, drives;
	bool confirmed; /* false for a lone reset */
	bool not_queuing; /* in every run that saw it */
	bool uncured; /* by any limit, in some run that saw it */
};

/* A setting that the model needs, everywhere or only behind the link of `evidence`. */
struct limit {
	enum setting setting;
	unsigned value;
	enum scope scope;
	const struct run *evidence;
};

enum remark_kind {
	REMARK_NOTE,
	REMARK_FAULT, /* one that no limit cures */
	REMARK_TWINS,
	REMARK_ADAPTERS,
	REMARK_FIRMWARES,
	REMARK_RUNS,
	REMARK_CUT_NAME, /* matters only to a rule that matches the INQUIRY strings */
};

struct remark {
	enum remark_kind kind;
	char *text;
};

static inline bool is_disagreement(const struct remark *remark)
{
	return remark->kind >= REMARK_TWINS && remark->kind <= REMARK_RUNS;
}

struct model {
	struct drive drive; /* only what names it */
	struct run *runs;
	size_t run_count, run_room;
	unsigned drive_count;
	struct inquiry_name names[MAX_NAMES];
	unsigned name_count;

	const struct run *lead; /* the one that sets the depth; NULL if the row is inconclusive */
	enum verdict verdict;
	enum scope scope; /* of the depth, if it is a limit */
	double gain, price;
	uint32_t workloads;
	struct limit *limits;
	struct quirk *quirks;
	struct remark *remarks;
	unsigned limit_count, quirk_count, remark_count;
	bool out_of_memory;
};

/* Start with {0}. */
struct merge {
	struct model **models; /* after merge_finish: real before simulated, then by name */
	size_t model_count, model_room;
	size_t results, duplicates;
	unsigned unread; /* files, in whole or in part; for the caller to set */
	void *by_name, *digests; /* search trees */
};

/* merge.c. Keeps nothing of `result`, and may change it. */
int merge_add(struct merge *merge, struct result *result, struct error *error);
/* What it concludes does not depend on the order in which results were added. */
int merge_finish(struct merge *merge, struct error *error);
void merge_free(struct merge *merge);

static inline const struct run *end_of_runs(const struct model *model)
{
	return model->runs + model->run_count;
}

static inline unsigned model_depth(const struct model *model)
{
	return model->lead ? model->lead->depth : 0;
}

/* Whether the depth is one to set, and not just where the gain ends. */
static inline bool model_is_limited(const struct model *model)
{
	return model->lead && model->lead->limits[SETTING_DEPTH];
}

struct words {
	char text[256];
};

/* dissent.c */
struct words link_words(const struct link *link); /* adapter 1022:7901 (ahci) */
