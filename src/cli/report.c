/* `tagdepth report`: shows saved results. */
#include <stdlib.h>
#include <unistd.h>

#include "cli/result_files.h"
#include "core/text.h"
#include "judge/result/read.h"
#include "output/report/report.h"
#include "output/report/summary.h"

enum format { FORMAT_TEXT, FORMAT_CSV, FORMAT_HTML };

struct reading {
	enum format format;
	FILE *out;
	struct saved_result kept[MAX_COMPARED];
	unsigned kept_count;
	size_t count;
};

/* CSV goes out at once, so that it takes any number of results. */
static void take(void *context, const char *source, struct result *result)
{
	struct reading *reading = context;
	struct saved_result saved = {.result = result};

	explain_result(result);
	TEXT_SET(saved.file.text, "%s", source);
	if (reading->format == FORMAT_CSV) {
		if (!reading->count)
			report_csv_head(reading->out);
		report_csv(reading->out, &saved);
	}
	reading->count++;
	if (reading->format == FORMAT_CSV || reading->kept_count == MAX_COMPARED)
		result_free(result);
	else
		reading->kept[reading->kept_count++] = saved;
}

/* Several drives are compared with their twins, and as text they end with the table of actions. */
static void print_kept(const struct reading *reading, const char *path)
{
	struct result **results = results_of(reading->kept, reading->kept_count);
	struct merge merge = {0};

	for (unsigned i = 0; i < reading->kept_count; i++)
		merge_add(&merge, results[i]);
	if (merge.results)
		merge_finish(&merge);
	mark_odd_drives(&merge, results);

	if (reading->format == FORMAT_HTML)
		report_html(reading->out, reading->kept, reading->kept_count);
	else
		report_saved_text(reading->out, reading->kept, reading->kept_count,
				  isatty(fileno(reading->out)));
	if (reading->format == FORMAT_TEXT && merge_drive_count(&merge) > 1) {
		fputc('\n', reading->out);
		report_shelf(reading->out, &merge, results, path);
	}
	merge_free(&merge);
	free(results);
}

static int report(const struct options *options)
{
	struct output output;
	struct error error;

	if (open_output_for_saved(options, &output, &error))
		return print_error(NULL, &error);
	struct reading reading = {.format = options->format, .out = output.stream};
	int status = read_results(options->operands, options->operand_count,
				  &(struct result_sink){take, reject_saved, &reading}, NULL);
	bool too_many = reading.format != FORMAT_CSV && reading.count > MAX_COMPARED;

	if (too_many) {
		print_message(
			NULL,
			"%zu results are too many to set side by side; name at most %d, or use "
			"--format csv, or 'tagdepth recommend --format html' for one page of them "
			"all",
			reading.count, MAX_COMPARED);
		status = ERROR_USAGE;
	} else if (reading.kept_count) {
		bool one_path = options->operand_count == 1 && strcmp(*options->operands, "-") != 0;

		print_kept(&reading, one_path ? *options->operands : NULL);
	}
	if (!reading.count || too_many)
		output_discard(&output);
	else if (output_finish(&output, &error))
		status = print_error(NULL, &error);
	for (unsigned i = 0; i < reading.kept_count; i++)
		result_free(reading.kept[i].result);
	return status;
}

const struct subcommand subcommand_report = {
	.name = "report",
	.operands = "RESULT...",
	.summary = "Show saved results as text, CSV or a web page; several go side by side",
	.options = (const char *const[]){"format", "output", NULL},
	.formats = (const char *const[]){"text", "csv", "html", NULL},
	.examples = "  tagdepth report disk.json\n"
		    "  tagdepth report before.json after.json --format html --output page.html\n"
		    "  tagdepth report results/ --format csv\n",
	.main = report,
};
