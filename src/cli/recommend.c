/* `tagdepth recommend`: merges saved results and exports the advice. */
#include "cli/result_files.h"
#include "export/export.h"
#include "result/read.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_UDEV, FORMAT_FREEBSD, FORMAT_LINUX };

static void (*const exporters[])(FILE *, const struct merge *) = {
	[FORMAT_TEXT] = export_text,   [FORMAT_JSON] = export_json,
	[FORMAT_UDEV] = export_udev,   [FORMAT_FREEBSD] = export_freebsd,
	[FORMAT_LINUX] = export_linux,
};

static void take(void *merge, const char *source, struct result *result)
{
	(void)source;
	merge_add(merge, result);
	result_free(result);
}

static int recommend(const struct options *options)
{
	struct merge merge = {0};
	struct output output;
	struct error error;

	if (options->json && options->format > FORMAT_JSON) {
		print_message(NULL, "--json and --format %s cannot both be met",
			      options->subcommand->formats[options->format]);
		return ERROR_USAGE;
	}
	if (open_output_for_saved(options, &output, &error))
		return print_error(NULL, &error);
	int status = read_results(options->operands, options->operand_count,
				  &(struct result_sink){take, reject_saved, &merge}, &merge.unread);

	if (!merge.results) {
		output_discard(&output);
		return status;
	}
	merge_finish(&merge);
	exporters[options->json ? FORMAT_JSON : options->format](output.stream, &merge);
	if (merge.duplicates)
		print_message(NULL, "%zu duplicate result%s left out", merge.duplicates,
			      merge.duplicates > 1 ? "s were" : " was");
	merge_free(&merge);
	return output_finish(&output, &error) ? print_error(NULL, &error) : status;
}

const struct subcommand subcommand_recommend = {
	.name = "recommend",
	.operands = "PATH...",
	.summary = "Merge saved results by model, and export rules that set the depth",
	.options = (const char *const[]){"format", "json", "output", NULL},
	.formats = (const char *const[]){"text", "json", "udev", "freebsd", "linux", NULL},
	.examples = "  tagdepth recommend results/\n"
		    "  tagdepth recommend disk.json --format udev --output 99-tagdepth.rules\n"
		    "  tagdepth recommend results/ --json | jq '.models[] | select(.change)'\n",
	.main = recommend,
};
