/* `tagdepth recommend`: merges saved results and exports the advice. */
#include "cli/result_files.h"
#include "judge/result/read.h"
#include "output/export/export.h"

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_UDEV,
	FORMAT_FREEBSD,
	FORMAT_LINUX,
	FORMAT_CSV,
	FORMAT_HTML
};

static void (*const exporters[])(FILE *, const struct merge *) = {
	[FORMAT_TEXT] = export_text,   [FORMAT_JSON] = export_json,
	[FORMAT_UDEV] = export_udev,   [FORMAT_FREEBSD] = export_freebsd,
	[FORMAT_LINUX] = export_linux, [FORMAT_CSV] = export_csv,
};

struct reading {
	int format;
	unsigned alternatives;
	struct merge merge;
	struct kept_results kept; /* only the page needs more than a summary of each result */
};

static void take(void *context, const char *source, struct result *result)
{
	struct reading *reading = context;

	take_alternatives(result, source, reading->alternatives);
	merge_add(&reading->merge, result);
	if (reading->format == FORMAT_HTML)
		keep_result(&reading->kept, source, result);
	else
		result_free(result);
}

static void print_merged(FILE *out, struct reading *reading)
{
	struct merge *merge = &reading->merge;

	merge_finish(merge);
	if (reading->format == FORMAT_HTML)
		export_html(out, merge, reading->kept.saved);
	else
		exporters[reading->format](out, merge);
	if (merge->duplicates)
		print_message(NULL, "%zu duplicate result%s left out", merge->duplicates,
			      merge->duplicates > 1 ? "s were" : " was");
}

static int recommend(const struct options *options)
{
	struct output output;
	struct error error;
	struct reading reading = {.format = choose_format(options, &error),
				  .alternatives = options->alternatives};

	if (reading.format < 0 || open_output_for_saved(options, &output, &error))
		return print_error(NULL, &error);
	int status = read_results(options->operands, options->operand_count,
				  &(struct result_sink){take, reject_saved, &reading},
				  &reading.merge.unread);

	if (reading.kept.too_many) {
		print_message(NULL,
			      "a page holds at most %d results; name fewer, or use --format csv",
			      MAX_KEPT);
		status = ERROR_USAGE;
	}
	if (reading.merge.unopened)
		print_message(NULL, "left out of the models: %s that could not be opened",
			      counted(reading.merge.unopened, "drive").text);
	if (!reading.merge.results || reading.kept.too_many) {
		output_discard(&output);
		status = MAX(status, ERROR_USAGE);
	} else {
		print_merged(output.stream, &reading);
		status = output_finish(&output, &error) ? print_error(NULL, &error) : status;
	}
	merge_free(&reading.merge);
	kept_free(&reading.kept);
	return status;
}

const struct subcommand subcommand_recommend = {
	.name = "recommend",
	.operands = "PATH...",
	.summary = "Merge saved results by model, and export rules that set the depth",
	.options = (const char *const[]){"with", "format", "json", "output", NULL},
	.formats = (const char *const[]){"text", "json", "udev", "freebsd", "linux", "csv", "html",
					 NULL},
	.examples = "  tagdepth recommend results/\n"
		    "  tagdepth recommend shelf/ --format html --output shelf.html\n"
		    "  tagdepth recommend disk.json --format udev --output 99-tagdepth.rules\n"
		    "  tagdepth recommend results/ --json | jq '.models[] | select(.change)'\n",
	.main = recommend,
};
