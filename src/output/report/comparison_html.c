/* `compare` as a web page: the verdict, every drive at a glance, and the evidence for each. */
#include "output/report/charts.h"
#include "output/report/comparison.h"
#include "output/report/html.h"
#include "output/report/repeat.h"

/* Charts and a table take about 7 KB a drive, and nobody reads those of hundreds. */
enum { MOST_IN_FULL = 64 };

static bool is_first_objection_to(const struct changes *changes, unsigned index)
{
	const struct change *change = &changes->items[index];

	for (unsigned i = 0; i < index; i++)
		if (changes->items[i].setup.kind &&
		    same_series(&changes->items[i].setup, &change->setup))
			return false;
	/* A size that was cut has no curve in the baseline. */
	return change->grade && change->setup.kind && change->size_before == change->setup.size;
}

/* One chart for each workload that is objected to. */
static void write_charts(FILE *out, const struct pair *pair)
{
	const struct saved_result both[] = {*pair->before, *pair->after};
	const struct overlay overlay = {
		.saved = both, .count = 2, .names = (const char *const[]){"baseline", "new"}};

	fputs("<div class=\"charts\">", out);
	for (unsigned i = 0; i < pair->changes.count; i++) {
		const struct change *change = &pair->changes.items[i];

		if (is_first_objection_to(&pair->changes, i))
			(change->metric < METRIC_LONGEST_WAIT ? chart_throughput : chart_latency)(
				out, &overlay, &change->setup);
	}
	fputs("</div>\n", out);
}

static void write_evidence(struct page *page, const struct pair *pair, bool in_full)
{
	const struct change *worst = pair->changes.items;

	page_fact(page, TONE_PLAIN, "Result", "%s", pair->after->file.text);
	page_fact(page, TONE_PLAIN, "Baseline", "%s", pairing_text(pair).text);
	show_objections(page, pair);
	show_remarks(page, pair, 1);
	if (pair->changes.count && worst->grade) {
		show_repeat(page, &pair->after->result->run,
			    worst->finding ? worst->finding->probe : NULL,
			    worst->finding ? &worst->finding->setup : &worst->setup);
		if (in_full)
			write_charts(page->out, pair);
	}
	if (in_full)
		show_changes(page, pair);
}

static void write_pair(struct page *page, const struct pair *pair, bool open, bool in_full)
{
	const struct measurement *run = &pair->after->result->run;
	char title[900];

	TEXT_SET(title, "%s: %s, %s", grade_names[pair->grade], drive_label(run).text,
		 drive_title(&run->device).text);
	fprintf(page->out, "<details class=\"drive\"%s>", open ? " open=\"\"" : "");
	html_element(page->out, "summary", title);
	write_evidence(page, pair, in_full);
	fputs("</details>\n", page->out);
}

static void write_pairs(struct page *page, const struct regression_test *test)
{
	const struct pair *pair;

	html_section(page, "Each drive", "");
	if (test->new.count > MOST_IN_FULL)
		page_say(
			page, TONE_QUIET,
			"The first %d drives are shown in full. Of the others, only objections are "
			"shown; --format csv has every figure.",
			MOST_IN_FULL);
	for (unsigned cursor = 0, shown = 0; (pair = next_pair(test, &cursor)); shown++) {
		bool in_full = shown < MOST_IN_FULL;

		if (in_full || pair->grade)
			write_pair(page, pair, in_full && (pair->grade || test->new.count == 1),
				   in_full);
	}
	fputs("</section>\n", page->out);
}

void comparison_html(FILE *out, const struct regression_test *test)
{
	static const char *const moods[] = {"good", "unsure", "bad"};
	struct page page = html_page(out);

	html_begin(
		&page, "tagdepth compare",
		format_line("%s against a baseline", counted(test->new.count, "result").text).text,
		count_simulated(test->new.saved, test->new.count), test->new.count);
	fprintf(out, "<section class=\"verdict %s\"><div>", moods[test_grade(test)]);
	show_test_verdict(&page, test);
	fputs("</div></section>\n", out);
	html_section(&page, "At a glance", "");
	html_glance(&page, "grades", test->new.count);
	show_grades(&page, test);
	fputs("</div>", out);
	if (test->new.count > 1)
		show_remarks(&page, test->pairs, test->new.count);
	show_missing(&page, test);
	fputs("</section>\n", out);
	write_pairs(&page, test);
	html_end(&page);
}
