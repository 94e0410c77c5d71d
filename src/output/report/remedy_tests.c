/* Shows what remedies did through the block layer: each figure before and after. */
#include <math.h>

#include "output/report/sections.h"

struct line settings_text(const struct queue_settings *settings)
{
	struct line line = {""};

	for_each_setting (setting)
		if (settings->of[setting])
			TEXT_LIST(line.text, "%s %s", setting_names[setting],
				  setting_value(setting, settings->of[setting]).text);
	return *line.text ? line : (struct line){"the settings in force"};
}

static struct line row_name(const struct before_after *row)
{
	static const char *const names[] = {
		[FIGURE_WAIT_BESIDE_COPY] = "reader's p99 beside a copy",
		[FIGURE_WAIT_BESIDE_STREAM] = "reader's p99 beside a stream",
		[FIGURE_COPY] = "that buffered copy, MB/s",
		[FIGURE_STREAM] = "that direct stream, MB/s",
		[FIGURE_RANDOM] = "32 random reads, IOPS",
		[FIGURE_WAIT_ON_OTHER_ACTUATOR] = "reader's p99, other actuator",
		[FIGURE_BUSY_ACTUATOR] = "the busy actuator, IOPS",
	};
	struct setup setup = row->setup;

	setup.via = VIA_SG;
	setup.write_cache = CACHE_AS_FOUND;
	if (row->figure == FIGURE_FAULTS)
		return format_line("%s, faults in %ju requests", setup_title(&setup).text,
				   (uintmax_t)row->commands);
	if (row->figure == FIGURE_SPEED)
		return format_line("%s, MB/s", setup_title(&setup).text);
	return format_line("%s", names[row->figure]);
}

static struct phrase value_text(enum test_figure figure, double value)
{
	if (figure_is_wait(figure))
		return latency_text(value);
	return number_text(figure >= FIGURE_RANDOM ? value : value / 1e6);
}

static struct line estimate_text(enum test_figure figure, const struct estimate *estimate)
{
	if (!estimate->known)
		return format_line("%s", figure == FIGURE_FAULTS ? "not provoked" : "-");
	if (figure == FIGURE_FAULTS)
		return format_line("%.0f", estimate->value);
	if (estimate->cut_off)
		return format_line("over %s", value_text(figure, estimate->value).text);
	struct phrase low = value_text(figure, estimate->low),
		      high = value_text(figure, estimate->high);
	char *unit = strchr(low.text, ' ');

	if (unit && strchr(high.text, ' ') && !strcmp(unit, strchr(high.text, ' ')))
		*unit = '\0';
	return format_line("%s (%s to %s)", value_text(figure, estimate->value).text, low.text,
			   high.text);
}

static struct phrase change_text(const struct estimate *ratio)
{
	if (!ratio->known)
		return (struct phrase){""};
	return format_phrase("%+.0f%% (%+.0f to %+.0f)", 100 * (ratio->value - 1),
			     floor(100 * (ratio->low - 1)), ceil(100 * (ratio->high - 1)));
}

static const char *outcome_text(const struct before_after *row)
{
	static const char *const outcomes[] = {[TEST_UNDECIDED] = "the test is undecided",
					       [TEST_CURES] = "it cures",
					       [TEST_FAILS] =
						       "it does not cure, and is not advised"};

	/* The settings in force were tested, so there was nothing to cure. */
	if (row->outcome == TEST_CURES && changes_nothing(&row->setup.settings) &&
	    row->figure >= FIGURE_WAIT_BESIDE_COPY)
		return "the limit is met";
	return outcomes[row->outcome];
}

static void show_group(struct page *page, const struct remedy_tests *tests,
		       const struct before_after *first, const struct before_after *end)
{
	struct libscols_table *table = table_new("<\t<before (95% interval)\t<after\t<change");
	struct line remedy = first->setup.write_cache == CACHE_OFF &&
					     first->figure == FIGURE_SPEED &&
					     first->cause > CAUSE_RECORDED_LIMIT
				     ? (struct line){"the write cache off"}
				     : settings_text(&first->setup.settings);

	for (const struct before_after *row = first; row < end; row++)
		table_row(table, "%s\t%s\t%s\t%s", row_name(row).text,
			  estimate_text(row->figure, &row->before).text,
			  estimate_text(row->figure, &row->after).text,
			  change_text(&row->ratio).text);
	page_gap(page);
	page_say(page, TONE_PLAIN, "Through the block layer, with %s%s: %s.", remedy.text,
		 first->setup.priority ? " and the reader marked" : "", outcome_text(first));
	if (first->before.known && !changes_nothing(&tests->safe))
		page_say(page, TONE_QUIET, "Before is with %s, so that no fault is provoked again.",
			 settings_text(&tests->safe).text);
	page_table(page, table);
}

/* A fault has one row. The stall plan's rows, and a price, go with the row before them. */
void show_remedy_tests(struct page *page, const struct remedy_tests *tests)
{
	const struct before_after *first = tests->rows, *end = first + tests->row_count;

	for (const struct before_after *row = first + 1; row <= end; row++) {
		if (row < end && row->figure > FIGURE_WAIT_BESIDE_COPY &&
		    row->setup.settings.queue_depth == first->setup.settings.queue_depth)
			continue;
		/* A brief report has only the plan against stalls. */
		if (first->outcome != TEST_NOT_RUN &&
		    (!page->brief || figure_is_wait(first->figure)))
			show_group(page, tests, first, row);
		first = row;
	}
	if (tests->stalls.outcome && !page->brief)
		page_say(page, TONE_QUIET,
			 "The reader is random; the stream has 31 reads of 64 KiB waiting.");
}

void show_why_untested(struct page *page, const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	bool untested = false;

	for (unsigned i = 0; i < advice->remedy_count; i++)
		untested |= !advice->remedies[i].tested && advice->remedies[i].confirmed &&
			    advice->remedies[i].setting != SETTING_USB_QUIRK &&
			    advice->remedies[i].setting != SETTING_LIBATA_TRIM;
	if (untested && !may_try_settings(&result->run))
		page_say(
			page, TONE_PLAIN,
			"The disk is in use, so nothing was changed. With --try-settings, tagdepth "
			"applies each remedy for a moment and measures what it does.");
	else if (untested && result->run.remedy_point_count)
		page_say(page, TONE_PLAIN,
			 "The test through the block layer gave no answer: it ran out of time, met "
			 "errors, or was disturbed.");
}
