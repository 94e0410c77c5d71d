/* Shows what a search covered, the faults at each depth, and the sequence that repeats one. */
#include "judge/analysis/clean.h"
#include "judge/analysis/series.h"
#include "output/report/sections.h"

const char *fault_text(enum fault_kind fault)
{
	static const char *const texts[] = {
		[FAULT_NONE] = "A fault comes",	      [FAULT_STALL] = "The drive stalls",
		[FAULT_ERROR] = "A command fails",    [FAULT_WRONG_DATA] = "Data is wrong",
		[FAULT_RESET] = "The drive is reset", [FAULT_TIME_OUT] = "A command times out"};

	return texts[fault];
}

static struct line rate_text(const struct fault_rate *rate)
{
	if (!rate->faults)
		return bound_text(rate->commands);
	return format_line("1 in %s commands",
			   number_text(ratio_of(rate->commands, rate->faults)).text);
}

/* A replay has a point for each depth. */
static const struct point *point_at(const struct measurement *run, const struct fault_rate *rate)
{
	for (unsigned i = run->point_count; i-- && !is_soak(run);)
		if (run->points[i]->setup.depth == rate->depth &&
		    (rate->depth > 1 || run->points[i]->setup.queuing != rate->ncq_off) &&
		    run->points[i]->iops > 0)
			return run->points[i];
	return NULL;
}

void show_rates(struct page *page, const struct measurement *run)
{
	if (run->rates.count < 2)
		return;
	struct libscols_table *table =
		table_new(is_soak(run) ? "depth\tcommands\tfaults\t<rate of faults"
				       : "depth\tIOPS\tp99\tcommands\tfaults\t<rate of faults");

	for (const struct fault_rate *rate = run->rates.items;
	     rate < run->rates.items + run->rates.count; rate++) {
		const struct point *point = point_at(run, rate);
		struct line speed = format_line("%s", is_soak(run) ? "" : "\t\t");

		if (point)
			speed = format_line("%s\t%s\t", measure_text(page, point, point->iops).text,
					    latency_text(point->latency.p99).text);
		table_row(table, "%s\t%s%ju\t%ju\t%s", level_label(rate_level(rate)).text,
			  speed.text, (uintmax_t)rate->commands, (uintmax_t)rate->faults,
			  rate_text(rate).text);
	}
	page_gap(page);
	page_table(page, table);
}

#define INGREDIENT_WORDS(constant, key, words) words,

static const char *const words[] = {INGREDIENTS(INGREDIENT_WORDS)};

/* Where no count comes first, words such as "with priority" need a noun. */
static struct line ingredient_name(enum ingredient ingredient)
{
	bool lacks_noun = ingredient >= INGREDIENT_PRIORITY && ingredient != INGREDIENT_AFTER_IDLE;

	return format_line("%s%s", lacks_noun ? "commands " : "", words[ingredient]);
}

void show_coverage(struct page *page, const struct measurement *run)
{
	const struct coverage *coverage = &run->coverage;
	char sent[LONGEST_TEXT / 2] = "", unsent[LONGEST_TEXT / 2] = "", gaps[80] = "";
	enum ingredient rarest = INGREDIENT_READ;

	if (!coverage->episodes)
		return;
	for (enum ingredient each = 0; each < INGREDIENT_COUNT; each++) {
		if (!coverage->of[each]) {
			TEXT_LIST(unsent, "%s", ingredient_name(each).text);
			continue;
		}
		TEXT_LIST(sent, "%ju %s", (uintmax_t)coverage->of[each], words[each]);
		rarest = !coverage->of[rarest] || coverage->of[each] < coverage->of[rarest]
				 ? each
				 : rarest;
	}
	if (coverage->longest_idle > 0)
		TEXT_SET(gaps, " and idle gaps of up to %s",
			 duration_text(coverage->longest_idle).text);
	page_fact(page, TONE_PLAIN, "Covered", "%s, with commands of up to %s%s: %s",
		  counted(coverage->episodes, "episode").text,
		  counted(coverage->longest_blocks, "block").text, gaps, sent);
	if (clean_bound(coverage->of[rarest]) > 1)
		page_fact(page, TONE_PLAIN, "", "Of the rarest (%s), %s have a fault.",
			  ingredient_name(rarest).text, bound_text(coverage->of[rarest]).text);
	else
		page_fact(page, TONE_PLAIN, "", "The rarest (%s) are too few for a bound.",
			  ingredient_name(rarest).text);
	if (*unsent)
		page_fact(page, TONE_PLAIN, "Not covered", "%s", unsent);
}

static void show_failing_command(struct page *page, const struct reproducer *reproducer)
{
	enum { MOST_SHOWN = 4 };
	unsigned shown = MIN(reproducer->outstanding_count, MOST_SHOWN);
	char list[LONGEST_TEXT - 100] = "";

	for (unsigned i = reproducer->outstanding_count - shown; i < reproducer->outstanding_count;
	     i++)
		TEXT_ADD(list, "%s%s", *list ? "; " : "", reproducer->outstanding[i].text);
	if (reproducer->depth > shown + 1)
		TEXT_ADD(list, "; and %u more", reproducer->depth - shown - 1);
	page_fact(page, TONE_PLAIN, "CDB", "%s", reproducer->cdb);
	page_fact(page, TONE_PLAIN, "Sense data", "%s", reproducer->sense);
	page_fact(page, TONE_PLAIN, "Outstanding", "%s", *list ? list : "nothing else");
}

void show_reproducer(struct page *page, const struct measurement *run)
{
	enum { MOST_LINES_SHOWN = 16 };
	const struct reproducer *reproducer = &run->reproducer;
	const char *steps = reproducer->sequence ? reproducer->sequence : "";
	unsigned lines = 0;

	if (!reproducer->fault)
		return;
	page_part(page);
	if (*reproducer->needs)
		page_fact(page, TONE_WARNING, "The fault needs", "%s.", reproducer->needs);
	/* The sequence is what a soak or a replay is run for. A hunt's answer is its verdict. */
	if (page->brief && compares_depths(run))
		return;
	page_fact(page, TONE_PLAIN, "Failing command", "%s: %s", reproducer->command,
		  reproducer->outcome);
	if (!page->brief)
		show_failing_command(page, reproducer);
	if (*reproducer->not_shrunk)
		page_fact(page, TONE_PLAIN, "Sequence", "%s", reproducer->not_shrunk);
	while (*steps == '#')
		steps += strcspn(steps, "\n") + (strchr(steps, '\n') != NULL);
	for (const char *at = steps; *at; at++)
		lines += *at == '\n';
	if (!reproducer->rates.count || lines > MOST_LINES_SHOWN)
		return;
	if (!*reproducer->not_shrunk)
		page_fact(page, TONE_PLAIN, "Sequence",
			  "'tagdepth replay' repeats it with these steps:");
	page_gap(page);
	page->ops->listing(page, steps);
}
