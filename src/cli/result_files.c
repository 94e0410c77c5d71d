/* Opens the output of the subcommands that read results, and holds what they read. */
#include "cli/result_files.h"

#include "core/text.h"
#include "core/xalloc.h"
#include "output/report/explain.h"

int open_output_for_saved(const struct options *options, struct output *output, struct error *error)
{
	if (options_count_operands(options, 1, UINT_MAX, error) ||
	    check_inputs_kept(options, options->output, error))
		return -1;
	return output_open(output, options->output, FILE_REPORT, error);
}

void reject_saved(void *context, const char *source, const struct error *error)
{
	(void)context;
	print_error(source, error);
}

void take_alternatives(struct result *result, const char *source, unsigned wanted)
{
	for (enum alternative_kind kind = 0; kind < ALTERNATIVE_COUNT; kind++) {
		if (alternative_of(result, kind))
			result->chosen |= wanted & 1U << kind;
		else if (wanted & 1U << kind)
			print_message(source,
				      "this result does not offer %s, so its own advice stands",
				      alternative_names[kind]);
	}
	if (result->chosen)
		analyse(result);
}

void keep_result(void *context, const char *source, struct result *result)
{
	struct kept_results *kept = context;

	if (kept->count == MAX_KEPT) {
		kept->too_many = true;
		result_free(result);
		return;
	}
	explain_result(result);
	/* Nearly all of a result is room for findings, remedies and notes that it does not have. */
	release_zero_pages(result, sizeof(*result));
	kept->saved = xgrow(kept->saved, kept->count);
	kept->saved[kept->count++] = (struct saved_result){format_line("%s", source), result};
}

void kept_free(struct kept_results *kept)
{
	for (unsigned i = 0; i < kept->count; i++)
		result_free(kept->saved[i].result);
	free(kept->saved);
}

int choose_format(const struct options *options, struct error *error)
{
	const char *const *formats = options->subcommand->formats;
	int json = name_index(formats, "json");

	if (options->json && options->format && (int)options->format != json)
		return fail(error, ERROR_USAGE, "--json and --format %s cannot both be met",
			    formats[options->format]);
	return options->json ? json : (int)options->format;
}
