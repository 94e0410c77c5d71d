/* A row's facts in words, as the text, the JSON and the comments in exports all give them. */
#pragma once

#include "judge/merge/merge.h"
#include "output/report/explain.h"

#define NO_RULE_FOR_VOLUME \
	"a RAID volume, which bears its controller's name whatever its disks are, so no rule is " \
	"exported."

struct sentence {
	char text[2048];
};

/* Takes each fact with its label, such as "Warning". */
struct fact_sink {
	void (*take)(void *context, const char *label, const char *text);
	void *context;
};

static inline const struct run_summary *source_of(const struct model *model,
						  const struct constraint *limit)
{
	return &model->runs[limit->source];
}

struct line link_text(const struct link *link); /* adapter 1022:7901 (ahci) */
struct line limit_text(const struct model *,
		       const struct constraint *); /* depth 2, on adapter ... only */
struct sentence conflict_text(const struct model *model, const struct conflict *conflict);
/* Why the row has its depth, or has none. */
struct sentence model_reason(const struct model *model);
/* Why one depth limit is needed. */
struct sentence limit_reason(const struct model *model, const struct constraint *limit);
/* Those from `first` up to `end`. */
void list_caveats(const struct model *, enum caveat first, enum caveat end, struct fact_sink);
/* The caveats that outrank any depth, and so come first. */
void list_alerts(const struct model *model, struct fact_sink sink);
/* The runs, workloads, quirks, known quirks, other caveats and disagreements. */
void list_evidence(const struct model *model, struct fact_sink sink);
/* Why a rule that matches INQUIRY strings may be wider than what was tested. */
void list_cut_names(const struct model *model, struct fact_sink sink);
/* Where the depth cannot be written. */
void list_fixed_depth(const struct model *model, struct fact_sink sink);
