/* Keeps the subcommands that read results from writing over one, and holds what they read. */
#include "cli/result_files.h"

#include <sys/stat.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "judge/result/read.h"
#include "output/report/explain.h"

static void note_result(void *found, const char *source, struct result *result)
{
	(void)source;
	*(bool *)found = true;
	result_free(result);
}

static void ignore(void *context, const char *source, const struct error *error)
{
	(void)context;
	(void)source;
	(void)error;
}

/* Not only an operand: a result may be read through its folder, or follow --output by mistake. */
static bool would_replace_result(const struct options *options)
{
	struct stat status;
	char path[PATH_MAX];
	bool found = false;

	if (output_is_stdout(options->output) || stat(options->output, &status) ||
	    !S_ISREG(status.st_mode))
		return false;
	for (unsigned i = 0; i < options->operand_count; i++)
		if (output_same_file(options->operands[i], options->output))
			return true;
	TEXT_SET(path, "%s", options->output);
	read_results((char *[]){path}, 1, &(struct result_sink){note_result, ignore, &found}, NULL);
	return found;
}

int open_output_for_saved(const struct options *options, struct output *output, struct error *error)
{
	if (options_count_operands(options, 1, UINT_MAX, error))
		return -1;
	if (would_replace_result(options))
		return fail(error, ERROR_USAGE,
			    "--output would replace a result; give it a name of its own");
	return output_open(output, options->output, error);
}

void reject_saved(void *context, const char *source, const struct error *error)
{
	(void)context;
	print_error(source, error);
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
