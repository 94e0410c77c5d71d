/* What the subcommands that read results share: their output, and those results. */
#pragma once

#include "cli/options.h"
#include "cli/output.h"
#include "judge/compare/compare.h"

/* Checks the operands, and opens --output unless it is one of them. */
int open_output_for_saved(const struct options *options, struct output *output,
			  struct error *error);
/* For a result_sink. */
void reject_saved(void *context, const char *source, const struct error *error);
/* Makes the choices of --with count, as far as the result offers them. */
void take_alternatives(struct result *result, const char *source, unsigned wanted);
/* The index of the format that --format and --json ask for. */
int choose_format(const struct options *options, struct error *error);

/* A whole result takes about 150 kB. */
enum { MAX_KEPT = 1000 };

/* Start with {0}. */
struct kept_results {
	struct saved_result *saved;
	unsigned count;
	bool too_many;
};

/* For a result_sink whose context is a kept_results. It puts the result into words. */
void keep_result(void *context, const char *source, struct result *result);
void kept_free(struct kept_results *kept);
