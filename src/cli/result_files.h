/* Opens the output of `report` and `recommend`, and reports the files that they cannot read. */
#pragma once

#include "cli/options.h"
#include "cli/output.h"

/* Checks the operands, and opens --output unless it is one of them. */
int open_output_for_saved(const struct options *options, struct output *output,
			  struct error *error);
/* For a result_sink. */
void reject_saved(void *context, const char *source, const struct error *error);
