/* Whether a loss is in the drive's path or in the block layer. */
#pragma once

#include "judge/analysis/evidence.h"
#include "judge/analysis/finding.h"

/* The finding's name. It is about the host, and so no quirk of a model. */
#define PATHS_FINDING "block-layer"

/* Whether some workload ran both by pass-through and through the block layer. */
bool compares_paths(const struct measurement *run);
/* The trials that would settle a loss that is not shown yet. */
void request_path_trials(const struct measurement *run, struct trial_requests *requests);
struct finding conclude_paths(const struct evidence *evidence);
