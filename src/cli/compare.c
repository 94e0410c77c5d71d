/* `tagdepth compare`: passes or fails new results against a baseline. */
#include "cli/result_files.h"
#include "judge/result/read.h"
#include "output/report/report.h"

static void (*const printers[])(FILE *, const struct regression_test *) = {
	comparison_text, comparison_json, comparison_csv, comparison_html};

static int read_side(char *const *path, struct kept_results *kept, unsigned *unread)
{
	unsigned own = 0;
	int status =
		read_results(path, 1, &(struct result_sink){keep_result, reject_saved, kept}, &own);

	*unread += own;
	if (!kept->too_many)
		return status;
	print_message(NULL, "each side takes at most %d results; compare the folders in parts",
		      MAX_KEPT);
	return ERROR_USAGE;
}

static bool is_usable(const struct kept_results *side)
{
	return side->count && !side->too_many;
}

static int compare(const struct options *options)
{
	static const int statuses[] = {[GRADE_PASS] = EXIT_CLEAN,
				       [GRADE_INCONCLUSIVE] = EXIT_NO_ANSWER,
				       [GRADE_FAIL] = EXIT_TROUBLE};
	struct kept_results baseline = {0}, new = {0};
	struct output output;
	struct error error;
	unsigned unread = 0;
	int format = choose_format(options, &error);

	if (format < 0 || options_count_operands(options, 2, 2, &error) ||
	    open_output_for_saved(options, &output, &error))
		return print_error(NULL, &error);
	int baseline_status = read_side(&options->operands[0], &baseline, &unread);
	int new_status = read_side(&options->operands[1], &new, &unread);
	int status = MAX(baseline_status, new_status);

	if (is_usable(&baseline) && is_usable(&new)) {
		struct regression_test test = compare_with_baseline(
			baseline.saved, baseline.count, new.saved, new.count, options->tolerance);

		test.unread = unread;
		printers[format](output.stream, &test);
		status = status ? status : statuses[test_grade(&test)];
		regression_free(&test);
		if (output_finish(&output, &error))
			status = print_error(NULL, &error);
	} else {
		output_discard(&output);
		status = MAX(status, ERROR_USAGE);
	}
	kept_free(&baseline);
	kept_free(&new);
	return status;
}

const struct subcommand subcommand_compare = {
	.name = "compare",
	.operands = "BASELINE NEW",
	.summary = "Pass or fail new results against a baseline",
	.options = (const char *const[]){"tolerance", "format", "json", "output", NULL},
	.formats = (const char *const[]){"text", "json", "csv", "html", NULL},
	.examples =
		"  # Each side is a file or a folder. Exit status: 0 pass, 1 fail, 5 no answer.\n"
		"  tagdepth compare baseline/ new/\n"
		"  tagdepth compare before.json after.json --tolerance 5%\n"
		"  tagdepth compare baseline/ new/ --format html --output new.html\n",
	.main = compare,
};
