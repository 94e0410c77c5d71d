/* Points as CSV. tagdepth-result(5) lists the columns. */
#include "output/report/csv.h"

#include <string.h>

#include "judge/analysis/interval.h"
#include "output/report/report.h"
#include "output/report/sections.h"

/* A spreadsheet would run a formula even inside quotes. */
void csv_text(FILE *out, const char *text)
{
	char first = text[strspn(text, " ")];

	fputs(first && strchr("=+-@", first) ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', out);
		fputc(*text, out);
	}
	fputc('"', out);
}

static const char *truth(bool value)
{
	return value ? "true" : "false";
}

void csv_attribute_names(FILE *out, enum load_attribute first, enum load_attribute end)
{
	for (enum load_attribute attribute = first; attribute < end; attribute++)
		fprintf(out, ",%s", attribute_kinds[attribute].column);
}

void csv_attributes(FILE *out, const struct setup *setup, enum load_attribute first,
		    enum load_attribute end)
{
	for (enum load_attribute attribute = first; attribute < end; attribute++) {
		const struct attribute_kind *kind = &attribute_kinds[attribute];
		/* Neither word of such a flag is true of a workload that it does not apply to. */
		bool known = setup && (kind->type != TYPE_FLAG || !kind->choices ||
				       attribute_applies(setup->kind, attribute));

		fprintf(out, ",%s",
			known ? attribute_word(attribute, attribute_of(setup, attribute)).text
			      : "");
	}
}

void report_csv_head(FILE *out)
{
	fputs("file,vendor,model,firmware,id,command,started,simulated,complete,verdict,"
	      "recommended_depth,workload",
	      out);
	csv_attribute_names(out, 0, ATTRIBUTE_VIA);
	fputs(",depth,queuing,achieved_depth,iops,iops_low,iops_high,bytes_per_second,"
	      "mean_us,p50_us,p99_us,max_us,bystander_max_us,shares,"
	      "trials,commands,errors,retries,checked,wrong,flags",
	      out);
	csv_attribute_names(out, ATTRIBUTE_VIA, ATTRIBUTE_VIA + 1);
	fputs(",drive_depth,drive_command_size", out);
	csv_attribute_names(out, ATTRIBUTE_VIA + 1, ATTRIBUTE_COUNT);
	fputc('\n', out);
}

static void put_result(FILE *out, const struct saved_result *saved)
{
	const struct result *result = saved->result;
	const struct drive *drive = &result->run.device;
	const char *const texts[] = {saved->file.text,	 drive->vendor, drive->model,
				     drive->firmware,	 drive->id,	result->run.command,
				     result->run.started};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		csv_text(out, texts[i]);
		fputc(',', out);
	}
	fprintf(out, "%s,%s,%s,", truth(drive->simulated), truth(result->run.complete),
		verdict_names[result->recommendation.decision.verdict]);
	if (result->recommendation.decision.depth)
		fprintf(out, "%u", result->recommendation.decision.depth);
}

void csv_figure(FILE *out, bool known, int decimals, double value)
{
	fputc(',', out);
	if (known)
		fprintf(out, "%.*f", decimals, value);
}

static void put_point(FILE *out, const struct point *point)
{
	const struct setup *setup = &point->setup;
	const struct latency *latency = &point->latency;
	const double waits[] = {latency->mean, latency->p50, latency->p99, latency->max};
	const struct faults *faults = &point->faults;

	fprintf(out, ",%s", setup->kind->name);
	csv_attributes(out, setup, 0, ATTRIBUTE_VIA);
	fprintf(out, ",%u,%s", setup->depth, truth(setup->queuing));
	csv_figure(out, point->achieved_depth > 0, 2, point->achieved_depth);
	csv_figure(out, point->iops > 0 || point->trial_count, 3, point->iops);
	csv_figure(out, has_interval(point), 3, point->iops_low);
	csv_figure(out, has_interval(point), 3, point->iops_high);
	csv_figure(out, point->iops > 0 || point->trial_count, 0, point->bytes_per_second);
	for (size_t i = 0; i < COUNT_OF(waits); i++)
		csv_figure(out, waits[i] > 0, 1, waits[i]);
	fputc(',', out);
	if (has_bystander(setup))
		fprintf(out, "%.1f", 1e6 * bystander_wait(point));
	fputc(',', out);
	for (unsigned i = 0; i < point->stream_count; i++)
		fprintf(out, "%s%.4f", i ? " " : "", point->streams[i].share);
	fprintf(out, ",%u", point->trial_count);
	csv_figure(out, point->trial_count, 0, (double)point_sent(point));
	fprintf(out, ",%ju,%ju,%ju,%ju,", (uintmax_t)faults->errors, (uintmax_t)faults->retries,
		(uintmax_t)faults->checked, (uintmax_t)faults->wrong);
	for (unsigned bit = 0; flag_names[bit]; bit++)
		if (point->flags & 1U << bit)
			fprintf(out, "%s%s", point->flags & ((1U << bit) - 1) ? " " : "",
				flag_names[bit]);
	csv_attributes(out, setup, ATTRIBUTE_VIA, ATTRIBUTE_VIA + 1);
	csv_figure(out, point->drive_depth > 0, 2, point->drive_depth);
	csv_figure(out, point->drive_command_size > 0, 0, point->drive_command_size);
	csv_attributes(out, setup, ATTRIBUTE_VIA + 1, ATTRIBUTE_COUNT);
	fputc('\n', out);
}

void report_csv(FILE *out, const struct saved_result *saved)
{
	struct series series;

	for (unsigned cursor = 0; next_series_of_any_path(&saved->result->run, &cursor, &series);) {
		for (unsigned i = 0; i < series.count; i++) {
			put_result(out, saved);
			put_point(out, series.points[i]);
		}
	}
}
