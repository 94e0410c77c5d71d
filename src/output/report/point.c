/* Shows the throughput, latency and error counts of a `run`, `soak` or `replay`. */
#include "judge/analysis/clean.h"
#include "judge/analysis/interval.h"
#include "output/report/sections.h"

static void show_throughput(struct page *page, const struct point *point, double seconds)
{
	if (point->iops <= 0) {
		page_fact(page, TONE_WARNING, "Throughput", "%s",
			  seconds > 0 ? "no command succeeded in the timed part" : "not measured");
		return;
	}
	struct line interval = {""};

	if (has_interval(point))
		TEXT_SET(interval.text, " (95%% interval %s to %s)",
			 number_text(point->iops_low).text, number_text(point->iops_high).text);
	page_fact(page, TONE_PLAIN, "Throughput", "%s IOPS%s, %s MB/s",
		  number_text(point->iops).text, interval.text,
		  number_text(point->bytes_per_second / 1e6).text);
	if (point->achieved_depth > 0)
		page_fact(page, TONE_PLAIN, "Achieved depth", "%.2f", point->achieved_depth);
	if (point->drive_command_size > 0)
		page_fact(page, TONE_PLAIN, "At the drive", "depth %.2f, commands of %s KiB",
			  point->drive_depth, number_text(point->drive_command_size / KIB).text);
	page_fact(page, TONE_PLAIN, "Latency", "mean %s, p50 %s, p99 %s, max %s",
		  latency_text(point->latency.mean).text, latency_text(point->latency.p50).text,
		  latency_text(point->latency.p99).text, latency_text(point->latency.max).text);
}

static void show_counts(struct page *page, const struct point *point)
{
	const struct faults *faults = &point->faults;
	const struct {
		uint64_t count;
		const char *what;
	} others[] = {
		{faults->media_errors, "of those on bad media"},
		{faults->fatal, "of those by a time-out or a reset"},
		{faults->recovered, "recovered by the drive"},
		{faults->overwritten, "changed while another user was active"},
		{faults->retries, "retried by the kernel"},
		{faults->foreign, "more from other users"},
	};
	char sent[120] = "", text[400] = "";

	if (point->trial_count)
		TEXT_SET(sent, "%ju sent, ", (uintmax_t)point_sent(point));
	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (others[i].count)
			TEXT_ADD(text, ", %ju %s", (uintmax_t)others[i].count, others[i].what);
	if (faults->wrong)
		TEXT_ADD(sent, "%ju with wrong data", (uintmax_t)faults->wrong);
	if (faults->errors || !faults->wrong)
		TEXT_ADD(sent, "%s%s", faults->wrong ? ", " : "",
			 counted(faults->errors, "error").text);
	page_fact(page, faults->errors || faults->wrong ? TONE_WARNING : TONE_PLAIN, "Commands",
		  "%s%s", sent, text);
	if (faults->checked)
		page_fact(page, faults->wrong ? TONE_WARNING : TONE_PLAIN, "Data",
			  "%ju commands checked, %ju wrong", (uintmax_t)faults->checked,
			  (uintmax_t)faults->wrong);
	for (unsigned bit = 0; flag_names[bit]; bit++)
		if (point->flags & 1U << bit)
			page_fact(page, TONE_WARNING,
				  1U << bit == FLAG_TASK_SET_FULL ? "Queue full" : "Not evidence",
				  "%s", flag_explanation(1U << bit));
}

static void show_streams(struct page *page, const struct point *point)
{
	struct libscols_table *table =
		table_new("<stream\tshare %\tIOPS\tMB/s\tmean\tp50\tp99\tmax");

	for (unsigned i = 0; i < point->stream_count; i++) {
		const struct stream *stream = &point->streams[i];

		table_row(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s",
			  stream_name(&point->setup, i).text, number_text(100 * stream->share).text,
			  number_text(stream->iops).text,
			  number_text(stream->bytes_per_second / 1e6).text,
			  latency_text(stream->latency.mean).text,
			  latency_text(stream->latency.p50).text,
			  latency_text(stream->latency.p99).text,
			  latency_text(stream->latency.max).text);
	}
	page_gap(page);
	page_table(page, table);
}

/* A short soak ends before it reaches the depth of its setup. */
static unsigned deepest_soaked(const struct measurement *run, const struct setup *setup)
{
	unsigned depth = run->soaked_depth_count;

	while (depth && !run->sent_by_depth[depth - 1])
		depth--;
	return depth ? depth : setup->depth;
}

static void show_one(struct page *page, const struct measurement *run, const struct point *point)
{
	const struct setup *setup = &point->setup;
	struct line timed = {""};
	double seconds = 0;

	for (unsigned i = 0; i < point->trial_count; i++)
		seconds += point->trials[i].seconds;
	if (seconds > 0)
		TEXT_SET(timed.text, ", timed for %s", duration_text(seconds).text);
	if (has_trait(setup, TRAIT_MIXES_DEPTHS))
		page_heading(page, "soak: mixed commands at depths up to %u%s",
			     deepest_soaked(run, setup), timed.text);
	else
		page_heading(page, "%s at depth %u%s%s", setup_title(setup).text, setup->depth,
			     setup->queuing ? "" : " with NCQ off", timed.text);
	show_throughput(page, point, seconds);
	show_counts(page, point);
	show_streams(page, point);
}

/* There is a second point only if a fault came while data was being read back. */
void show_point(struct page *page, const struct result *result)
{
	const struct measurement *run = &result->run;
	uint64_t commands;
	unsigned deepest = deepest_loaded(run, CHECK_ERRORS, MAX_DEPTH, &commands);

	/* The speed of the moments before a soak's fault says nothing about that fault. */
	bool has_speed =
		is_soak(run) ? !page->brief || !run->reproducer.fault : run->rates.count < 2;

	for (unsigned i = 0; i < run->point_count && has_speed; i++)
		show_one(page, run, run->points[i]);
	if (!run->point_count && run->complete) {
		page_gap(page);
		page_say(page, TONE_WARNING, "Nothing was measured; allow more --time.");
	}
	if (run->soaked_depth_count && !result->recommendation.judgement.fault) {
		if (clean_bound(commands) > 1)
			page_fact(page, TONE_PLAIN, "Bound", "at depth %u, %s fail or hang",
				  deepest, bound_text(commands).text);
		show_coverage(page, run);
	}
	show_rates(page, run);
}
