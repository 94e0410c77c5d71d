/* Results as text. The verdict comes last, where a terminal leaves it in view. */
#include "judge/merge/applicable.h"
#include "output/report/overlay.h"
#include "output/report/sections.h"

static struct way_to_apply way_to_apply(const struct result *result, const char *file)
{
	return (struct way_to_apply){applicability_of(result) == APPLY_ACCEPTED, file};
}

static void show_end(struct page *page, const struct result *result, const char *file)
{
	show_notes(page, result);
	show_ending(page, result);
	show_verdict(page, result);
	show_action(page, result, way_to_apply(result, file));
	show_alternatives(page, &result->recommendation);
}

void report_brief(FILE *out, const struct result *result, const char *file)
{
	const struct recommendation *advice = &result->recommendation;
	struct page page = plain_page(out);

	page.brief = true;
	show_damage(&page, &result->run);
	show_header(&page, &result->run);
	if (!compares_depths(&result->run))
		show_point(&page, result);
	else if (advice->tests.stalls.outcome)
		show_remedy_tests(&page, &advice->tests);
	else if (advice->judgement.action != ACTION_RETURN)
		show_small_table(&page, result);
	show_findings_briefly(&page, result);
	if (advice->judgement.action == ACTION_RETURN)
		show_evidence_for_vendor(&page, result);
	show_reproducer(&page, &result->run);
	show_end(&page, result, file);
}

void report_text(FILE *out, const struct result *result, bool plot)
{
	struct page page = plain_page(out);

	show_damage(&page, &result->run);
	show_header(&page, &result->run);
	if (compares_depths(&result->run)) {
		show_tables(&page, result);
		if (plot)
			show_plot(&page, result);
	} else {
		show_point(&page, result);
	}
	show_profile(&page, &result->profile);
	show_findings(&page, result, FINDING_SKIPPED);
	show_findings(&page, result, FINDING_CLEAR);
	show_findings(&page, result, FINDING_OBSERVED);
	show_findings(&page, result, FINDING_INCONCLUSIVE);
	show_findings(&page, result, FINDING_FOUND);
	show_mismatches(&page, result);
	show_bad_reads(&page, &result->run);
	show_reproducer(&page, &result->run);
	show_end(&page, result, "RESULT");
}

void report_saved_text(FILE *out, const struct saved_result *saved, unsigned count, bool plot)
{
	struct page page = plain_page(out);
	struct setup setup;

	if (count == 1) {
		report_text(out, saved->result, plot);
		return;
	}
	struct overlay overlay = overlay_of(saved, count);

	for (unsigned i = 0; i < count; i++) {
		const struct result *result = saved[i].result;

		page_heading(&page, "%s %s   %s %s", overlay_label(i).text, saved[i].file.text,
			     result->run.command, result->run.started);
		show_damage(&page, &result->run);
		show_header(&page, &result->run);
		if (compares_depths(&result->run))
			show_legend(&page, result);
		else
			show_point(&page, result);
		show_mismatches(&page, result);
		show_bad_reads(&page, &result->run);
		show_findings(&page, result, FINDING_FOUND);
		show_reproducer(&page, &result->run);
		show_end(&page, result, "RESULT");
	}
	for (struct overlay_cursor cursor = {0}; next_workload(&overlay, &cursor, &setup);) {
		page_heading(&page, "%s, in %s", setup_title(&setup).text, rate_unit(&setup));
		show_side_by_side(&page, &overlay, &setup);
	}
	show_differences(&page, &overlay);
	overlay_free(&overlay);
}
