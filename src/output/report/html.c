/* The HTML report: one self-contained page, with no script and nothing fetched. */
#include "output/report/html.h"
#include "output/report/charts.h"
#include "output/report/repeat.h"
#include "output/report/svg.h"

static void begin_page(struct page *page, const struct overlay *overlay)
{
	const struct measurement *first = &overlay->saved->result->run;
	unsigned simulated = count_simulated(overlay->saved, overlay->count);

	if (overlay->count > 1)
		html_begin(page, "tagdepth report",
			   format_line("%u results side by side", overlay->count).text, simulated,
			   overlay->count);
	else
		html_begin(page,
			   format_line("tagdepth %s   %s", first->command, first->started).text,
			   drive_title(&first->device).text, simulated, 1);
}

static void name_result(struct page *page, const struct overlay *overlay, unsigned index)
{
	const struct drive *drive = &overlay->saved[index].result->run.device;
	char name[900];

	if (overlay->count == 1)
		return;
	TEXT_SET(name, "%s %s: %s%s", overlay_label(index).text, overlay->saved[index].file.text,
		 drive_title(drive).text, drive->simulated ? " (simulated)" : "");
	fputs("<h3>", page->out);
	figure_key(page->out, index, name);
	fputs("</h3>\n", page->out);
}

static const char *verdict_class(const struct result *result)
{
	const struct judgement *judgement = &result->recommendation.judgement;

	return judgement->trouble ? "bad" : judgement->unanswered ? "unsure" : "good";
}

static void write_depth(FILE *out, const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	unsigned in_force = result->run.device.queue_depth;
	bool leave = !advice->decision.change && in_force;
	unsigned depth = leave ? in_force : advice->decision.depth;

	if (advised_level(result) == MAX_LEVELS)
		return;
	if (level_of_queue_depth(&result->run, depth))
		fprintf(out, "<div class=\"depth\">%s<b>%u</b></div>",
			leave ? "keep depth" : "set depth to", depth);
	else
		fprintf(out, "<div class=\"depth\">%s NCQ<b>off</b></div>",
			leave ? "keep" : "turn");
}

static void write_verdict(struct page *page, const struct overlay *overlay, unsigned index)
{
	const struct result *result = overlay->saved[index].result;

	fprintf(page->out, "<section class=\"verdict %s\">", verdict_class(result));
	write_depth(page->out, result);
	fputs("<div>", page->out);
	name_result(page, overlay, index);
	show_damage(page, &result->run);
	if (!compares_depths(&result->run))
		show_point(page, result);
	show_verdict(page, result);
	show_action(page, result, (struct way_to_apply){0});
	show_alternatives(page, &result->recommendation);
	show_ending(page, result);

	char found[MAX_FINDINGS * 48] = "";

	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict == FINDING_FOUND)
			TEXT_LIST(found, "%s", result->findings[i].probe);
	if (*found)
		page_say(page, TONE_WARNING, "Found: %s. The evidence is below.", found);
	show_notes(page, result);
	if (overlay->count > 1 && compares_depths(&result->run))
		show_legend(page, result);
	fputs("</div></section>\n", page->out);
}

static void write_charts(FILE *out, const struct overlay *overlay,
			 bool (*chart)(FILE *, const struct overlay *, const struct setup *))
{
	struct setup setup;

	fputs("<div class=\"charts\">\n", out);
	for (struct overlay_cursor cursor = {0}; next_workload(overlay, &cursor, &setup);)
		chart(out, overlay, &setup);
	fputs("</div>\n", out);
}

static void write_comparison(struct page *page, const struct overlay *overlay)
{
	struct setup setup;

	for (struct overlay_cursor cursor = {0}; next_workload(overlay, &cursor, &setup);) {
		fputs("<div class=\"pair\">", page->out);
		if (!chart_throughput(page->out, overlay, &setup))
			page_heading(page, "%s, in %s", setup_title(&setup).text,
				     rate_unit(&setup));
		show_side_by_side(page, overlay, &setup);
		fputs("</div>\n", page->out);
	}
}

static void write_curves(struct page *page, const struct overlay *overlay)
{
	const struct result *first = overlay->saved->result;

	if (!next_workload(overlay, &(struct overlay_cursor){0}, &(struct setup){0}) ||
	    (overlay->count == 1 && !compares_depths(&first->run)))
		return;
	html_section(page, "Throughput",
		     overlay->count > 1
			     ? "Bars are 95% intervals. Dashed lines mark each result's advice."
			     : "Bars are 95% intervals.");
	if (overlay->count > 1) {
		write_comparison(page, overlay);
	} else {
		write_charts(page->out, overlay, chart_throughput);
		show_tables(page, first);
	}
	fputs("</section>\n", page->out);
	html_section(page, "Latency", "From sending a command to its completion.");
	write_charts(page->out, overlay, chart_latency);
	fputs("</section>\n", page->out);
}

static void write_bars(struct page *page, const struct overlay *overlay, const char *title,
		       const char *lead, bool (*charts)(FILE *, const struct overlay *))
{
	if (!charts(NULL, overlay))
		return;
	html_section(page, title, lead);
	fputs("<div class=\"charts\">\n", page->out);
	charts(page->out, overlay);
	fputs("</div></section>\n", page->out);
}

static void write_findings_of(struct page *page, const struct saved_result *saved,
			      enum finding_verdict verdict)
{
	const struct result *result = saved->result;

	for (const struct finding *finding = result->findings;
	     finding < result->findings + result->finding_count; finding++) {
		if (finding->verdict != verdict)
			continue;
		fprintf(page->out, "<div class=\"finding %s\">", finding_verdict_names[verdict]);
		show_finding(page, finding);
		show_evidence(page, result, finding);
		if (verdict == FINDING_FOUND) {
			show_repeat(page, &result->run, finding->probe, &finding->setup);
			fputs("<div class=\"charts\">", page->out);
			chart_finding(page->out, saved, finding);
			fputs("</div>", page->out);
		}
		fputs("</div>\n", page->out);
	}
}

static bool has_findings(const struct result *result)
{
	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict != FINDING_CLEAR &&
		    result->findings[i].verdict != FINDING_SKIPPED)
			return true;
	return result->run.mismatch_count || result->run.bad_read_count ||
	       result->run.reproducer.fault;
}

static void write_findings(struct page *page, const struct saved_result *saved)
{
	write_findings_of(page, saved, FINDING_FOUND);
	show_mismatches(page, saved->result);
	show_bad_reads(page, &saved->result->run);
	show_reproducer(page, &saved->result->run);
	write_findings_of(page, saved, FINDING_INCONCLUSIVE);
	write_findings_of(page, saved, FINDING_OBSERVED);
}

static bool has_other_probes(const struct result *result)
{
	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict == FINDING_CLEAR ||
		    result->findings[i].verdict == FINDING_SKIPPED)
			return true;
	return result->finding_count && (has_profile(&result->profile) || has_probe_points(result));
}

static void write_other_probes(struct page *page, const struct saved_result *saved)
{
	write_findings_of(page, saved, FINDING_CLEAR);
	write_findings_of(page, saved, FINDING_SKIPPED);
	show_profile(page, &saved->result->profile);
	if (compares_depths(&saved->result->run) && has_probe_points(saved->result)) {
		fputs("<details><summary>The probes' own measurements</summary>", page->out);
		show_probe_points(page, saved->result);
		fputs("</details>\n", page->out);
	}
}

/* A section with a part for each result that has one. */
static void write_for_each(struct page *page, const struct overlay *overlay, const char *title,
			   bool (*has)(const struct result *),
			   void (*write)(struct page *, const struct saved_result *))
{
	bool any = false;

	for (unsigned i = 0; i < overlay->count; i++) {
		if (!has(overlay->saved[i].result))
			continue;
		if (!any)
			html_section(page, title, "");
		any = true;
		name_result(page, overlay, i);
		write(page, &overlay->saved[i]);
	}
	if (any)
		fputs("</section>\n", page->out);
}

static void write_conditions(struct page *page, const struct overlay *overlay)
{
	html_section(page, "Conditions", "");
	for (unsigned i = 0; i < overlay->count; i++) {
		name_result(page, overlay, i);
		show_header(page, &overlay->saved[i].result->run);
		show_conditions(page, &overlay->saved[i].result->run);
	}
	fputs("</section>\n", page->out);
}

void report_html(FILE *out, const struct saved_result *saved, unsigned count)
{
	struct page page = html_page(out);
	struct overlay overlay = overlay_of(saved, count);

	begin_page(&page, &overlay);
	for (unsigned i = 0; i < count; i++)
		write_verdict(&page, &overlay, i);
	if (count > 1) {
		fputs("<section class=\"verdict\"><div>", out);
		show_differences(&page, &overlay);
		fputs("</div></section>\n", out);
	}
	write_for_each(&page, &overlay, "Findings", has_findings, write_findings);
	write_curves(&page, &overlay);
	write_bars(&page, &overlay, "Each stream's share",
		   "A total can rise because one stream starves the others.", chart_shares);
	write_bars(&page, &overlay, "Completion order",
		   "How many older commands each completion overtook. A drive that serves in order "
		   "has all at 0; one that chooses among W has none at W or above.",
		   chart_order);
	write_for_each(&page, &overlay, "Other probes", has_other_probes, write_other_probes);
	write_conditions(&page, &overlay);
	overlay_free(&overlay);
	html_end(&page);
}
