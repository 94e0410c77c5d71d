/* `compare` as JSON and as CSV. tagdepth-result(5) lists the keys and the columns. */
#include "core/xalloc.h"
#include "judge/result/builder.h"
#include "output/report/comparison.h"
#include "output/report/csv.h"
#include "output/report/report.h"

static const char *unit_of(enum metric metric)
{
	static const char *const units[METRIC_COUNT] = {
		[METRIC_HEALTH] = "rank",
		[METRIC_FINDING] = "depth",
		[METRIC_LONGEST_STALL] = "us",
		[METRIC_THROUGHPUT] = "bytes_per_second",
		[METRIC_DEPTH_LIMIT] = "bytes_per_second",
		[METRIC_LONGEST_WAIT] = "us",
		[METRIC_P99] = "us",
		[METRIC_READER_WAIT] = "us",
	};

	return units[metric] ? units[metric] : "count";
}

static void add_identity(json_object *row, const struct saved_result *saved)
{
	const struct measurement *run = &saved->result->run;

	build_text(row, "file", saved->file.text);
	build_text(row, "node", run->path.node);
	build_text(row, "id", run->device.id);
	if (*run->serial)
		build_text(row, "serial", run->serial);
	build_text(row, "vendor", run->device.vendor);
	build_text(row, "model", run->device.model);
	build_text(row, "firmware", run->device.firmware);
	build_bool(row, "simulated", run->device.simulated);
}

static void add_change_json(json_object *list, const struct change *change)
{
	json_object *item = build_object(list, NULL);

	build_text(item, "metric", metric_names[change->metric]);
	build_text(item, "grade", grade_names[change->grade]);
	if (change->setup.kind) {
		build_load(item, &change->setup);
		build_count(item, "baseline_size", change->size_before);
		build_count(item, "first_depth", change->first);
		build_count(item, "last_depth", change->last);
	}
	if (change->finding) {
		build_text(item, "probe", change->finding->probe);
		build_text(item, "cause", cause_names[change->finding->cause]);
	}
	if (change->metric == METRIC_KERNEL_EVENTS)
		build_text(item, "event", kernel_event_names[change->event]);
	if (change->advised)
		build_bool(item, "advised", true);
	build_real(item, "baseline", change->before);
	build_real(item, "new", change->after);
	build_text(item, "unit", unit_of(change->metric));
	build_text(item, "summary", change_text(change, "the baseline").text);
}

static unsigned conditions_of(const struct pair *pair, struct condition_change *conditions)
{
	return pair->before ? changed_conditions(&pair->before->result->run,
						 &pair->after->result->run, conditions)
			    : 0;
}

static json_object *pair_json(const struct pair *pair)
{
	json_object *row = xcheck(json_object_new_object()), *list;
	struct condition_change conditions[MAX_CONDITIONS];

	build_text(row, "grade", grade_names[pair->grade]);
	add_identity(row, pair->after);
	build_text(row, "pairing", pairing_names[pair->pairing]);
	if (pair->before)
		add_identity(build_object(row, "baseline"), pair->before);
	else
		build_null(row, "baseline");
	list = build_list(row, "changes");
	for (unsigned i = 0; i < pair->changes.count; i++)
		add_change_json(list, &pair->changes.items[i]);
	list = build_list(row, "conditions");
	for (unsigned i = 0, count = conditions_of(pair, conditions); i < count; i++) {
		json_object *item = build_object(list, NULL);

		build_text(item, "key", conditions[i].key);
		build_text(item, "baseline", conditions[i].before);
		build_text(item, "new", conditions[i].after);
	}
	list = build_list(row, "not_compared");
	for (unsigned i = 0; i < pair->gap_count; i++) {
		json_object *item = build_object(list, NULL);

		build_text(item, "cause", gap_names[pair->gaps[i].kind]);
		build_text(item, "grade", grade_names[pair->gaps[i].grade]);
		if (pair->gaps[i].setup.kind)
			build_load(item, &pair->gaps[i].setup);
		build_text(item, "summary", gap_text(&pair->gaps[i], pair).text);
	}
	return row;
}

void comparison_json(FILE *out, const struct regression_test *test)
{
	json_object *document = xcheck(json_object_new_object()), *list;
	const struct pair *pair;

	/* By these first two keys, a walk through a folder knows that the file is no result. */
	build_text(document, "grade", grade_names[test_grade(test)]);
	build_real(document, "tolerance", test->tolerance);
	build_count(document, "unread", test->unread);
	list = build_list(document, "drives");
	for (unsigned cursor = 0; (pair = next_pair(test, &cursor));)
		build(list, NULL, pair_json(pair));
	list = build_list(document, "missing");
	for (unsigned i = 0; i < test->baseline.count; i++)
		if (test->missing[i])
			add_identity(build_object(list, NULL), &test->baseline.saved[i]);
	fprintf(out, "%s\n", json_line(document));
	json_object_put(document);
}

/* The columns up to `grade`. `pair` is NULL for a result that only the baseline has. */
static void begin_row(FILE *out, const struct saved_result *saved, const struct pair *pair,
		      const char *metric, enum grade grade)
{
	const struct measurement *run = &saved->result->run;
	const char *const texts[] = {pair ? saved->file.text : "",
				     !pair	    ? saved->file.text
				     : pair->before ? pair->before->file.text
						    : "",
				     run->path.node,
				     run->device.id,
				     run->serial,
				     run->device.vendor,
				     run->device.model,
				     run->device.firmware};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		csv_text(out, texts[i]);
		fputc(',', out);
	}
	fprintf(out, "%s,%s,%s,%s,%s", run->device.simulated ? "true" : "false",
		pair ? pairing_names[pair->pairing] : "", pair ? grade_names[pair->grade] : "",
		metric, pair ? grade_names[grade] : "");
}

static void end_row(FILE *out, const struct change *change, struct line summary)
{
	bool has_load = change && change->setup.kind;

	fprintf(out, ",%s", has_load ? change->setup.kind->name : "");
	csv_figure(out, has_load, 0, has_load ? change->setup.size : 0);
	csv_figure(out, has_load, 0, has_load ? change->first : 0);
	csv_figure(out, has_load, 0, has_load ? change->last : 0);
	csv_figure(out, change, 0, change ? change->before : 0);
	csv_figure(out, change, 0, change ? change->after : 0);
	fprintf(out, ",%s,", change ? unit_of(change->metric) : "");
	csv_text(out, summary.text);
	csv_attributes(out, has_load ? &change->setup : NULL, ATTRIBUTE_SIZE + 1, ATTRIBUTE_COUNT);
	fputc('\n', out);
}

static void put_pair(FILE *out, const struct pair *pair)
{
	struct condition_change conditions[MAX_CONDITIONS];

	for (unsigned i = 0; i < pair->changes.count; i++) {
		const struct change *change = &pair->changes.items[i];

		begin_row(out, pair->after, pair, metric_names[change->metric], change->grade);
		end_row(out, change, change_text(change, "the baseline"));
	}
	for (unsigned i = 0, count = conditions_of(pair, conditions); i < count; i++) {
		begin_row(out, pair->after, pair, "condition", GRADE_PASS);
		end_row(out, NULL, condition_text(&conditions[i]));
	}
	for (unsigned i = 0; i < pair->gap_count; i++) {
		begin_row(out, pair->after, pair, "not-compared", pair->gaps[i].grade);
		end_row(out, NULL, gap_text(&pair->gaps[i], pair));
	}
	/* Two clean soaks have nothing else to list. */
	if (!pair->changes.count) {
		begin_row(out, pair->after, pair, "", pair->grade);
		end_row(out, NULL, (struct line){""});
	}
}

void comparison_csv(FILE *out, const struct regression_test *test)
{
	const struct pair *pair;

	fputs("file,baseline_file,node,id,serial,vendor,model,firmware,simulated,pairing,"
	      "drive_grade,metric,grade,workload,size,first_depth,last_depth,baseline,new,unit,"
	      "summary",
	      out);
	csv_attribute_names(out, ATTRIBUTE_SIZE + 1, ATTRIBUTE_COUNT);
	fputc('\n', out);
	for (unsigned cursor = 0; (pair = next_pair(test, &cursor));)
		put_pair(out, pair);
	for (unsigned i = 0; i < test->baseline.count; i++) {
		if (!test->missing[i])
			continue;
		begin_row(out, &test->baseline.saved[i], NULL, "missing", GRADE_PASS);
		end_row(out, NULL, (struct line){"only the baseline has this result."});
	}
}
