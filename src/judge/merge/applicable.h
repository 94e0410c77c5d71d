/* Which limits a udev rule can set, and so whether `tagdepth apply` takes a result. */
#pragma once

#include "judge/merge/merge.h"

/* Why a limit gets no rule. */
enum rule_obstacle {
	RULE_POSSIBLE,
	RULE_RESTRICTED,
	RULE_DEPTH_FIXED,
	RULE_LINK_UNNAMED,
	RULE_MODEL_UNNAMED,
};

/* Of several models, the first of these that any has counts. */
enum applicability {
	APPLY_SIMULATED,
	APPLY_ACCEPTED,
	APPLY_UNCONFIRMED, /* no rule, and a remedy that is not confirmed */
	APPLY_NO_RULE, /* its only remedies are of another kind, such as a boot parameter */
	APPLY_NOTHING_TO_SET,
};

enum rule_obstacle rule_obstacle_of(const struct model *model, const struct constraint *limit);
/* None of these looks at the machine, so the model may still prove not to be attached. */
enum applicability applicability_of_model(const struct model *model);
/* After merge_finish. */
enum applicability applicability_of_merge(const struct merge *merge);
enum applicability applicability_of(const struct result *result);
