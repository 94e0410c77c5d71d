/* A probe's answer: a cause and numbers. */
#pragma once

#include "core/measurement.h"
#include "judge/analysis/estimate.h"

enum { MAX_FINDINGS = 32, MAX_FIGURES = 16 };

enum finding_verdict {
	FINDING_CLEAR,
	FINDING_FOUND,
	FINDING_INCONCLUSIVE,
	FINDING_SKIPPED,
	FINDING_OBSERVED,
};
enum layer { LAYER_NONE, LAYER_DRIVE, LAYER_PATH, LAYER_ADAPTER, LAYER_BRIDGE, LAYER_BLOCK };
enum fix {
	FIX_NONE,
	FIX_DEPTH,
	FIX_NO_QUEUING,
	FIX_SIZE,
	FIX_WRITE_THROUGH,
	FIX_NO_QUEUED_TRIM,
	FIX_NO_TRIM
};

enum cause_trait {
	HARMS = 1 << 0, /* it makes the verdict `harms` */
	NOT_QUEUING = 1 << 1, /* it is there at depth 1 too */
	OF_ADAPTER = 1 << 2, /* its limit holds for the pair of drive and adapter */
	IN_DRIVE = 1 << 3, /* no other layer can cause it */
	UNCONFIRMED = 1 << 4,
	REPEAT_CONFIRMS = 1 << 5, /* it is confirmed if a second run of the model meets it */
	ENDANGERS = 1 << 6, /* unless it is avoided, commands fail or stall, or data is lost */
	IN_BLOCK_LAYER = 1 << 12, /* pass-through does not show it */
	ONE_ERROR = HARMS | OF_ADAPTER | UNCONFIRMED,
	RECOVERY = ONE_ERROR | REPEAT_CONFIRMS, /* the kernel's error handling stepped in */
};

struct cause_kind {
	enum finding_verdict verdict;
	enum fix fix;
	unsigned traits;
};

extern const struct cause_kind cause_kinds[CAUSE_COUNT];

static inline bool cause_has(enum cause cause, enum cause_trait trait)
{
	return cause_kinds[cause].traits & trait;
}

struct figure {
	char name[40];
	double value;
};

struct finding {
	char probe[40];
	enum cause cause;
	enum cause also; /* the answer to a second question, which leaves the verdict as it is */
	unsigned depth; /* the last good depth, or the window; 0 where that means nothing */
	unsigned size; /* the largest good command */
	unsigned reset_depth; /* a time-out or reset came at this depth, and was not repeated */
	enum fault_kind fault; /* of one that a sequence repeated */
	struct setup setup; /* the load that the figures are from; its kind may be NULL */
	char related[40]; /* the probe whose fault explains this one */
	struct figure figures[MAX_FIGURES];
	unsigned figure_count;
	bool recorded; /* it is taken from a file, with its words */
	/* These follow from the cause. */
	enum finding_verdict verdict;
	enum layer layer;
	enum fix fix;
	bool not_queuing;
	char summary[800], advice[1024];
};

/* The drive's scheduler; 0 is a figure that could not be had. */
struct scheduler_profile {
	bool taken;
	unsigned window;
	bool window_is_lower_bound;
	double age_limit_ms, rotation_ms;
	unsigned sorted_depth;
	double queued_gain, sorted_gain;
};

/* NULL-terminated, in the order of each enum. */
extern const char *const finding_verdict_names[], *const layer_names[], *const fix_names[];

void finding_set_cause(struct finding *finding, enum cause cause);
void add_figure(struct finding *finding, const char *name, double value);
/* Adds the figures ratio, ratio_low and ratio_high. */
void add_ratio(struct finding *finding, struct estimate ratio);
/* 0 if the finding has no such figure. */
double figure_of(const struct finding *finding, const char *name);
