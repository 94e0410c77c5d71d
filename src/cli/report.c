#include <unistd.h>

#include "cli/saved.h"
#include "core/text.h"
#include "report/report.h"
#include "result/read.h"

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

static int show(const struct reading *reading, struct error *error)
{
	if (reading->format == FORMAT_CSV)
		return 0;
	if (reading->count > MAX_COMPARED)
		return fail(error, ERROR_USAGE,
			    "%zu results are too many to set side by side; name at most %d, or use "
			    "--format csv or 'tagdepth recommend'",
			    reading->count, MAX_COMPARED);
	if (reading->format == FORMAT_HTML)
		return report_html(reading->out, reading->kept, reading->kept_count, error);
	return report_saved_text(reading->out, reading->kept, reading->kept_count,
				 isatty(fileno(reading->out)), error);
}

static int report(const struct options *options)
{
	struct output output;
	struct error error;

	if (open_output_for_saved(options, &output, &error))
		return complain(NULL, &error);
	struct reading reading = {.format = options->format, .out = output.stream};
	int status = read_results(options->operands, options->operand_count,
				  &(struct result_sink){take, reject_saved, &reading}, NULL);

	if (!reading.count) {
		output_discard(&output);
	} else if (show(&reading, &error)) {
		output_discard(&output);
		status = complain(NULL, &error);
	} else if (output_finish(&output, &error)) {
		status = complain(NULL, &error);
	}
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
