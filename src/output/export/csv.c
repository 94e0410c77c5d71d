/* The CSV output of `recommend`: a row for each model. tagdepth-result(5) lists the columns. */
#include "output/report/csv.h"

#include "core/xalloc.h"
#include "output/export/export.h"
#include "output/export/speeds.h"

static const struct workload_kind *const quoted[] = {&workload_randread, &workload_read,
						     &workload_randwrite, &workload_write};

static const char *truth(bool value)
{
	return value ? "true" : "false";
}

static void put_speed(FILE *out, const struct speed *speed)
{
	double unit = speed && has_trait(&speed->setup, TRAIT_RANDOM) ? speed->setup.size : 1;

	csv_figure(out, speed, 0, speed ? speed->setup.size : 0);
	csv_figure(out, speed, 0, speed ? speed->setup.depth : 0);
	csv_figure(out, speed, 1, speed ? speed->median / unit : 0);
	csv_figure(out, speed && speed->drives > 1, 4, speed ? speed_spread(speed) : 0);
}

static void put_odd_drives(FILE *out, const struct model *model)
{
	char *names = NULL;
	size_t length;
	FILE *list = xcheck(open_memstream(&names, &length));

	for (unsigned i = 0; i < model->odd_count; i++)
		fprintf(list, "%s%s", i ? " " : "", odd_identity(&model->odd_drives[i]));
	xcheck_status(fclose(list));
	fputc(',', out);
	csv_text(out, names);
	free(names);
}

static void put_model(FILE *out, const struct model *model)
{
	const struct decision *decision = &model->decision;
	const char *const names[] = {model->drive.vendor, model->drive.model,
				     model->drive.firmware};
	char quirks[LONGEST_TEXT] = "";

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		csv_text(out, names[i]);
		fputc(',', out);
	}
	fprintf(out, "%s,%s,%s", truth(model->drive.simulated), verdict_names[decision->verdict],
		cause_names[decision->cause]);
	csv_figure(out, decision->depth, 0, decision->depth);
	fprintf(out, ",%s,%s,%s", truth(model->lead->caveats[CAVEAT_LOWER_BOUND]),
		truth(needs_change(model)), truth(model->conflict_count));
	csv_figure(out, model->gain > 0, 3, model->gain);
	csv_figure(out, model->gain > 0, 3, model->price);
	fprintf(out, ",%u,%zu", model->drive_count, model->run_count);
	for (size_t i = 0; i < COUNT_OF(quoted); i++)
		put_speed(out, speed_of(model, quoted[i]));
	put_odd_drives(out, model);
	for (unsigned i = 0; i < model->quirk_count; i++)
		TEXT_ADD(quirks, "%s%s", i ? " " : "", model->quirks[i].probe);
	fputc(',', out);
	csv_text(out, quirks);
	fputc(',', out);
	csv_text(out, model_reason(model).text);
	fputc('\n', out);
}

void export_csv(FILE *out, const struct merge *merge)
{
	fputs("vendor,model,firmware,simulated,verdict,cause,depth,lower_bound,change,disputed,"
	      "gain,"
	      "price,drives,runs",
	      out);
	for (size_t i = 0; i < COUNT_OF(quoted); i++) {
		const char *name = quoted[i]->name;

		fprintf(out, ",%s_size,%s_depth,%s_%s,%s_spread", name, name, name,
			quoted[i]->traits & TRAIT_RANDOM ? "iops" : "bytes_per_second", name);
	}
	fputs(",odd_drives,quirks,reason\n", out);
	for (size_t i = 0; i < merge->model_count; i++)
		put_model(out, merge->models[i]);
}
