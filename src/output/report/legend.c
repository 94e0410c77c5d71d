/* Explains the marks in the table of depths: flagged points, errors and wrong data. */
#include "output/report/sections.h"

/* The advice for `cached` is of no use against a non-volatile cache. */
unsigned explained_flags(const struct point *point)
{
	return point->flags & FLAG_INSTANT_FLUSH ? point->flags & ~(unsigned)FLAG_CACHED
						 : point->flags;
}

static void explain_flag(struct page *page, const struct result *result, unsigned bit)
{
	unsigned flag = 1U << bit;
	struct series series;
	char workloads[600] = "";

	for (unsigned cursor = 0; next_series(&result->run, &cursor, &series);) {
		bool flagged = false;

		for (unsigned i = 0; i < series.count; i++)
			flagged |= (explained_flags(series.points[i]) & flag) != 0;
		if (flagged && has_trait(&series.setup, TRAIT_PUBLIC))
			TEXT_ADD(workloads, "%s%s", *workloads ? "; " : "",
				 setup_title(&series.setup).text);
	}
	if (!*workloads)
		return;
	if (flag == FLAG_TASK_SET_FULL)
		page_say(page, TONE_WARNING, "queue full: %s.", flag_explanation(flag));
	else
		page_say(page, TONE_WARNING, "* Not evidence about the drive (%s): %s.", workloads,
			 flag_explanation(flag));
}

static void explain_faults(struct page *page, const struct series *series)
{
	struct faults sum = {0};
	char depths[200] = "", what[200] = "";

	for (unsigned i = 0; i < series->count; i++) {
		const struct point *point = series->points[i];

		faults_add(&sum, &point->faults);
		if (point->faults.errors || point->faults.wrong)
			TEXT_LIST(depths, "%s", level_label(level_of(point)).text);
	}
	if (sum.errors)
		TEXT_LIST(what, "%ju command%s failed", (uintmax_t)sum.errors,
			  sum.errors > 1 ? "s" : "");
	if (sum.media_errors)
		TEXT_ADD(what, " (%ju on bad media)", (uintmax_t)sum.media_errors);
	if (sum.wrong)
		TEXT_LIST(what, "%ju of %ju checked had wrong data", (uintmax_t)sum.wrong,
			  (uintmax_t)sum.checked);
	if (*what)
		page_say(page, TONE_WARNING, "! %s during %s. Depths: %s.", what,
			 load_text(&series->setup).text, depths);
}

static void explain_shortfall(struct page *page, const struct result *result)
{
	struct series series;
	char depths[400] = "";

	series_of(&result->run, &workload_randread, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	for (unsigned i = 0; i < series.count; i++) {
		const struct point *point = series.points[i];

		if (point->achieved_depth > 0 &&
		    point->achieved_depth < 0.9 * point->setup.depth - 1)
			TEXT_LIST(depths, "%s of %u", number_text(point->achieved_depth).text,
				  point->setup.depth);
	}
	if (*depths)
		page_say(page, TONE_WARNING, "Random reads had fewer in flight than asked: %s.",
			 depths);
}

void show_legend(struct page *page, const struct result *result)
{
	struct series series;

	page_gap(page);
	for (unsigned bit = 0; flag_names[bit]; bit++)
		explain_flag(page, result, bit);
	for (unsigned cursor = 0; next_series(&result->run, &cursor, &series);)
		explain_faults(page, &series);
	explain_shortfall(page, result);
}

void show_short_legend(struct page *page, const struct result *result, unsigned flags)
{
	for (unsigned bit = 0; flag_names[bit]; bit++)
		if (flags & 1U << bit & ~(unsigned)FLAG_TASK_SET_FULL)
			explain_flag(page, result, bit);

	explain_shortfall(page, result);
}
