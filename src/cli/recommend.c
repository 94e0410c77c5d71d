#include "cli/saved.h"
#include "export/export.h"
#include "result/read.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_UDEV, FORMAT_FREEBSD, FORMAT_LINUX };

static int (*const exporters[])(FILE *, const struct merge *) = {
	[FORMAT_TEXT] = export_text,   [FORMAT_JSON] = export_json,
	[FORMAT_UDEV] = export_udev,   [FORMAT_FREEBSD] = export_freebsd,
	[FORMAT_LINUX] = export_linux,
};

struct merging {
	struct merge merge;
	struct error error;
};

static void take(void *context, const char *source, struct result *result)
{
	struct merging *merging = context;

	(void)source;
	if (!merging->error.kind)
		merge_add(&merging->merge, result, &merging->error);
	result_free(result);
}

static int conclude(struct merging *merging, enum format format, struct output *output)
{
	struct merge *merge = &merging->merge;

	if (merging->error.kind || merge_finish(merge, &merging->error) ||
	    (exporters[format](output->stream, merge) && fail_no_memory(&merging->error))) {
		output_discard(output);
		return -1;
	}
	if (merge->duplicates)
		notice(NULL, "%zu duplicate result%s left out", merge->duplicates,
		       merge->duplicates > 1 ? "s were" : " was");
	return output_finish(output, &merging->error);
}

static int recommend(const struct options *options)
{
	struct merging merging = {0};
	struct output output;

	if (options->json && options->format > FORMAT_JSON) {
		notice(NULL, "--json and --format %s cannot both be met",
		       options->subcommand->formats[options->format]);
		return ERROR_USAGE;
	}
	if (open_output_for_saved(options, &output, &merging.error))
		return complain(NULL, &merging.error);
	int status = read_results(options->operands, options->operand_count,
				  &(struct result_sink){take, reject_saved, &merging},
				  &merging.merge.unread);

	if (!merging.merge.results && !merging.error.kind)
		output_discard(&output);
	else if (conclude(&merging, options->json ? FORMAT_JSON : options->format, &output))
		status = complain(NULL, &merging.error);
	merge_free(&merging.merge);
	return status;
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
