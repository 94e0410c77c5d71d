/* The sections of a comparison, and `compare` as text. The verdict comes last, where a terminal
 * leaves it in view. */
#include "output/report/comparison.h"

#include <math.h>

#include "core/xalloc.h"
#include "output/report/report.h"

static const char *const grade_words[] = {"pass", "inconclusive", "FAIL"};

const struct pair *next_pair(const struct regression_test *test, unsigned *cursor)
{
	while (*cursor < (GRADE_FAIL + 1) * test->new.count) {
		const struct pair *pair = &test->pairs[*cursor % test->new.count];

		if (pair->grade == GRADE_FAIL - (*cursor)++ / test->new.count)
			return pair;
	}
	return NULL;
}

/* With a fixed number of commands in flight, lower throughput means longer latency. */
static bool follows_from_throughput(const struct changes *changes, const struct change *change)
{
	for (const struct change *other = changes->items; other < change; other++)
		if (change->metric == METRIC_P99 && other->metric == METRIC_THROUGHPUT &&
		    other->grade == GRADE_FAIL && same_series(&other->setup, &change->setup))
			return true;
	return false;
}

void show_objections(struct page *page, const struct pair *pair)
{
	for (unsigned i = 0; i < pair->changes.count && pair->changes.items[i].grade; i++) {
		const struct change *change = &pair->changes.items[i];
		bool fails = change->grade == GRADE_FAIL;

		if (follows_from_throughput(&pair->changes, change))
			continue;
		page_fact(page, fails ? TONE_WARNING : TONE_PLAIN, fails ? "  Worse" : "  Unsure",
			  "%s", change_text(change, "the baseline").text);
	}
	for (unsigned i = 0; i < pair->gap_count && pair->gaps[i].grade; i++)
		page_fact(page, TONE_PLAIN, "  Not compared", "%s",
			  gap_text(&pair->gaps[i], pair).text);
}

enum remark_kind { REMARK_ADVISED, REMARK_FAULT, REMARK_CONDITION, REMARK_GAP, REMARK_KINDS };
/* The limits keep a thousand unlike results from making this slow, or the report endless. */
enum { MOST_REMARKS = 200, MOST_NAMED = 3 };

struct remarks {
	struct remark {
		enum remark_kind kind;
		struct line text;
		const struct pair *named[MOST_NAMED];
		unsigned count;
	} items[MOST_REMARKS];
	unsigned count, left_out;
};

static void add_remark(struct remarks *remarks, const struct pair *pair, enum remark_kind kind,
		       struct line text)
{
	struct remark *remark = remarks->items;

	while (remark < remarks->items + remarks->count &&
	       strcmp(remark->text.text, text.text) != 0)
		remark++;
	if (remark == remarks->items + MOST_REMARKS) {
		remarks->left_out++;
		return;
	}
	if (remark == remarks->items + remarks->count)
		remarks->items[remarks->count++] = (struct remark){.kind = kind, .text = text};
	if (remark->count < MOST_NAMED)
		remark->named[remark->count] = pair;
	remark->count++;
}

static void gather_remarks(struct remarks *remarks, const struct pair *pair)
{
	struct condition_change conditions[MAX_CONDITIONS];
	unsigned count = pair->before ? changed_conditions(&pair->before->result->run,
							   &pair->after->result->run, conditions)
				      : 0;

	for (unsigned i = 0; i < pair->changes.count; i++) {
		const struct change *change = &pair->changes.items[i];

		if (change->advised && change->real)
			add_remark(remarks, pair, REMARK_ADVISED,
				   change_text(change, "the baseline"));
		else if (!change->grade && change->metric <= METRIC_STALLS &&
			 (change->after > 0 || change->finding))
			add_remark(remarks, pair, REMARK_FAULT,
				   change_text(change, "the baseline"));
	}
	for (unsigned i = 0; i < count; i++)
		add_remark(remarks, pair, REMARK_CONDITION, condition_text(&conditions[i]));
	for (unsigned i = 0; i < pair->gap_count; i++)
		if (!pair->gaps[i].grade)
			add_remark(remarks, pair, REMARK_GAP, gap_text(&pair->gaps[i], pair));
}

static void show_remark(struct page *page, const struct remark *remark, unsigned pairs)
{
	static const char *const labels[] = {"  As advised", "  No worse", "  Differs",
					     "  Not compared"};
	char whose[LONGEST_TEXT] = "";

	if (pairs > 1 && remark->count >= pairs)
		TEXT_SET(whose, "All %u results", pairs);
	else if (remark->count > MOST_NAMED)
		TEXT_SET(whose, "%u results", remark->count);
	else
		for (unsigned i = 0; pairs > 1 && i < remark->count; i++)
			TEXT_LIST(whose, "%s",
				  drive_label(&remark->named[i]->after->result->run).text);
	page_fact(page, TONE_PLAIN, labels[remark->kind], "%s%s%s", whose, *whose ? ": " : "",
		  remark->text.text);
}

void show_remarks(struct page *page, const struct pair *pairs, unsigned count)
{
	struct remarks *remarks = xcalloc(1, sizeof(*remarks));

	for (unsigned i = 0; i < count; i++)
		gather_remarks(remarks, &pairs[i]);
	if (count > 1 && remarks->count)
		page_heading(page, "Also to know");
	for (enum remark_kind kind = 0; kind < REMARK_KINDS; kind++)
		for (unsigned i = 0; i < remarks->count; i++)
			if (remarks->items[i].kind == kind)
				show_remark(page, &remarks->items[i], count);
	if (remarks->left_out)
		page_say(page, TONE_QUIET, "--json has %u more of these.", remarks->left_out);
	free(remarks);
}

/* Adding zero turns a rounded -0 into 0. */
static struct phrase percent_text(double ratio)
{
	return format_phrase("%+.0f%%", round(100 * (ratio - 1)) + 0.0);
}

void show_changes(struct page *page, const struct pair *pair)
{
	struct libscols_table *table = table_new("<what\t<of\tbaseline\tnew\tchange\t<result");

	for (unsigned i = 0; i < pair->changes.count; i++) {
		const struct change *change = &pair->changes.items[i];

		table_row(table, "%s\t%s\t%s\t%s\t%s", metric_title(change->metric),
			  change_load(change).text, change_figure(change, change->before).text,
			  change_figure(change, change->after).text,
			  change->metric > METRIC_STALLS
				  ? percent_text(change->after / change->before).text
				  : "");
		table_cell(table, i, change->grade ? CELL_STRESSED : 0, grade_words[change->grade]);
	}
	page_gap(page);
	page_table(page, table);
}

void show_missing(struct page *page, const struct regression_test *test)
{
	enum { MOST_LISTED = 12 };
	unsigned count = 0;

	for (unsigned i = 0; i < test->baseline.count; i++) {
		const struct measurement *run = &test->baseline.saved[i].result->run;

		if (!test->missing[i] || count++ >= MOST_LISTED)
			continue;
		if (count == 1)
			page_heading(page, "Only in the baseline, and so not compared");
		page_fact(page, TONE_PLAIN, "  Missing", "%s, %s", drive_label(run).text,
			  drive_title(&run->device).text);
	}
	if (count > MOST_LISTED)
		page_fact(page, TONE_PLAIN, "  Missing", "%u more", count - MOST_LISTED);
}

/* Of the workload that counts for speed and fared worst. */
static struct phrase worst_speed(const struct pair *pair)
{
	double worst = INFINITY;

	for (unsigned i = 0; i < pair->changes.count; i++) {
		const struct change *change = &pair->changes.items[i];

		if ((change->metric == METRIC_THROUGHPUT || change->metric == METRIC_DEPTH_LIMIT) &&
		    has_trait(&change->setup, TRAIT_SPEED_COUNTS))
			worst = fmin(worst, change->after / change->before);
	}
	return isfinite(worst) ? percent_text(worst) : (struct phrase){"-"};
}

/* The two most severe reasons. */
static struct line reasons_of(const struct pair *pair)
{
	struct line line = {""};
	unsigned listed = 0;

	for (unsigned i = 0; i < pair->changes.count && pair->changes.items[i].grade; i++) {
		const struct change *change = &pair->changes.items[i];
		const char *word =
			change->finding ? change->finding->probe : metric_title(change->metric);

		if (!strstr(line.text, word) && listed++ < 2)
			TEXT_LIST(line.text, "%s", word);
	}
	if (!listed && pair->grade)
		TEXT_SET(line.text, "%s", gap_names[pair->gaps->kind]);
	return line;
}

void show_grades(struct page *page, const struct regression_test *test)
{
	static const char *const against[] = {[PAIRED_NOT] = "-",
					      [PAIRED_DRIVE] = "itself",
					      [PAIRED_MODEL] = "model",
					      [PAIRED_OTHER_FIRMWARE] = "model"};
	static const char *const names[] = {"serial or id", "speed",   "why",
					    "node",	    "against", "model and firmware"};
	struct libscols_table *table = table_new("<result");
	const struct pair *pair;

	/* A drive's row stays on one line, with what a narrow screen needs most on the left. */
	for (size_t i = 0; i < COUNT_OF(names); i++)
		table_column(table, COLUMN_JOINED | (strcmp(names[i], "speed") ? COLUMN_LEFT : 0),
			     names[i], "", "");
	for (unsigned cursor = 0; (pair = next_pair(test, &cursor));) {
		const struct measurement *run = &pair->after->result->run;

		table_row(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s", grade_words[pair->grade],
			  drive_identity(run), worst_speed(pair).text, reasons_of(pair).text,
			  short_node(run->path.node).text, against[pair->pairing],
			  drive_title(&run->device).text);
	}
	page_gap(page);
	page_table(page, table);
}

void show_test_verdict(struct page *page, const struct regression_test *test)
{
	const unsigned *graded = test->graded;
	struct phrase all = counted(test->new.count, "result");

	page_gap(page);
	if (graded[GRADE_FAIL] && test->new.count == 1)
		page_say(page, TONE_STRONG, "FAIL: the new result is worse than the baseline.");
	else if (graded[GRADE_FAIL])
		page_say(page, TONE_STRONG, "FAIL: %u of %s %s worse than the baseline.",
			 graded[GRADE_FAIL], all.text, graded[GRADE_FAIL] > 1 ? "are" : "is");
	else if (test_grade(test) == GRADE_PASS)
		page_say(page, TONE_STRONG, "PASS: %s%s no worse than the baseline.", all.text,
			 test->new.count > 1 ? " are" : " is");
	else
		page_say(page, TONE_STRONG,
			 "INCONCLUSIVE: nothing is shown to be worse, but the comparison is not "
			 "complete.");
	if (graded[GRADE_INCONCLUSIVE] && test->new.count > 1)
		page_say(page, TONE_PLAIN, "%u of %s neither passed nor failed.",
			 graded[GRADE_INCONCLUSIVE], all.text);
	if (test->unread)
		page_say(page, TONE_WARNING, "%s could not be read.",
			 counted(test->unread, "file").text);
	page_say(page, TONE_QUIET, "The tolerance is %g%%.%s", 100 * test->tolerance,
		 test->new.count > 1 ? " Speed is that of the workload that fared worst." : "");
}

static void show_pair(struct page *page, const struct pair *pair)
{
	const struct measurement *run = &pair->after->result->run;

	page_heading(page, "%s   %s%s", drive_label(run).text, drive_title(&run->device).text,
		     run->device.simulated ? " (simulated)" : "");
	page_fact(page, TONE_PLAIN, "  Result", "%s", pair->after->file.text);
	page_fact(page, TONE_PLAIN, "  Baseline", "%s", pairing_text(pair).text);
	show_objections(page, pair);
}

void comparison_text(FILE *out, const struct regression_test *test)
{
	struct page page = plain_page(out);
	const struct pair *pair;
	bool alone = test->new.count == 1, simulated = false;

	for (unsigned cursor = 0; (pair = next_pair(test, &cursor));) {
		simulated |= pair->after->result->run.device.simulated;
		if (pair->grade || alone)
			show_pair(&page, pair);
	}
	show_remarks(&page, test->pairs, test->new.count);
	show_missing(&page, test);
	if (alone)
		show_changes(&page, test->pairs);
	else
		show_grades(&page, test);
	show_test_verdict(&page, test);
	if (simulated)
		page_say(&page, TONE_QUIET, "Simulated drives are no evidence about real ones.");
}
