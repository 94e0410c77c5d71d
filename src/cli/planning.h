/* What `run` and `sweep` share: the options that shape a plan. */
#pragma once

#include "cli/campaign.h"

#define PLANNING_OPTIONS \
	"workload", "size", "streams", "layout", "fua", "write-cache", "no-verify", "stripe"

/* Fails where an option would have no effect on any workload of a complete plan. */
int check_options_apply(const struct plan *plan, struct error *error);
