/* Takes the input for a result file, and then analyses, merges and prints it in every format. */
#include "judge/result/read.h"
#include "judge/result/result.h"
#include "output/export/export.h"
#include "output/report/report.h"
#include "output/report/summary.h"
#include "tests/fuzz/fuzz.h"

enum { MOST_KEPT = 3 };

struct reading {
	struct saved_result kept[MOST_KEPT];
	unsigned count;
};

static void take(void *context, const char *source, struct result *result)
{
	struct reading *reading = context;

	assert(is_printable(source));
	if (reading->count < MOST_KEPT)
		reading->kept[reading->count++] = (struct saved_result){{"input"}, result};
	else
		result_free(result);
}

static void reject(void *context, const char *source, const struct error *error)
{
	(void)context;
	assert(is_printable(source) && is_printable(error->message));
}

static void print_reports(FILE *out, const struct reading *reading)
{
	for (unsigned i = 0; i < reading->count; i++) {
		json_object *document = result_json(reading->kept[i].result);

		fputs(json_line(document), out);
		json_object_put(document);
		report_csv(out, &reading->kept[i]);
		report_brief(out, reading->kept[i].result, "input");
	}
	report_saved_text(out, reading->kept, reading->count, true);
	report_html(out, reading->kept, reading->count);
}

static void print_comparison(FILE *out, const struct reading *reading)
{
	struct regression_test test = compare_with_baseline(
		reading->kept, MAX(reading->count - 1, 1), reading->kept, reading->count, -1);

	comparison_text(out, &test);
	comparison_json(out, &test);
	comparison_csv(out, &test);
	comparison_html(out, &test);
	regression_free(&test);
}

static void print_merged(FILE *out, const struct reading *reading)
{
	struct merge merge = {0};

	for (unsigned i = 0; i < reading->count; i++)
		merge_add(&merge, reading->kept[i].result);
	for (unsigned i = 0; i < reading->count; i++)
		explain_result(reading->kept[i].result);
	if (!merge.results)
		return;
	merge_finish(&merge);
	export_text(out, &merge);
	export_json(out, &merge);
	export_udev(out, &merge);
	export_freebsd(out, &merge);
	export_linux(out, &merge);
	export_csv(out, &merge);
	export_html(out, &merge, reading->kept);
	struct result **results = results_of(reading->kept, reading->count);

	report_shelf(out, &merge, results, "input");
	free(results);
	merge_free(&merge);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct reading reading = {0};
	size_t length;
	char *text;

	parse_results("input", (const char *)data, size,
		      &(struct result_sink){take, reject, &reading});
	if (!reading.count)
		return 0;
	FILE *out = open_memstream(&text, &length);

	print_merged(out, &reading);
	print_reports(out, &reading);
	print_comparison(out, &reading);
	fclose(out);
	/* No control code may reach a terminal. */
	for (size_t i = 0; i < length; i++)
		assert((unsigned char)text[i] >= ' ' || text[i] == '\n' || text[i] == '\r' ||
		       text[i] == '\t');
	free(text);
	while (reading.count)
		result_free(reading.kept[--reading.count].result);
	return 0;
}
