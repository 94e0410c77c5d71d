/* Checks that the options of `run` and `sweep` apply to the chosen workloads. */
#pragma once

#include "cli/jobs.h"

#define PLANNING_OPTIONS \
	"workload", "size", "streams", "layout", "fua", "write-cache", "no-verify", "stripe", \
		"via", "scratch"

/* Fails where an option would have no effect on any workload of a complete plan. */
int check_options_apply(const struct plan *plan, struct error *error);
