/* The end of a report: the notes, and the reason for the advice. */
#include <string.h>

#include "output/report/sections.h"

const char damage_warning[] =
	"Your files may be damaged: the disk gave wrong data while it was in use. Stop writing to "
	"it, check its file systems, and compare the files with a backup.";

void show_damage(struct page *page, const struct measurement *run)
{
	if (!files_may_be_damaged(run))
		return;
	page_say(page, TONE_WARNING, "%s", damage_warning);
	page_gap(page);
}

void show_kernel_events(struct page *page, const struct measurement *run)
{
	if (page->brief && run->kernel_event_count > 1) {
		page_say(page, TONE_PLAIN, "Kernel log: %s --verbose lists %u more.",
			 run->kernel_events->text, run->kernel_event_count - 1);
		return;
	}
	page_part(page);
	for (unsigned i = 0; i < run->kernel_event_count; i++)
		page_say(page, TONE_PLAIN, "Kernel log: %s", run->kernel_events[i].text);
}

void show_notes(struct page *page, const struct result *result)
{
	const struct judgement *judgement = &result->recommendation.judgement;
	/* Where commands failed for no known cause, any detail may be the clue. */
	bool all = !page->brief || judgement->problem == PROBLEM_FAILED_COMMANDS ||
		   judgement->cause == CAUSE_ERRORS_UNQUEUED;

	show_kernel_events(page, &result->run);
	page_part(page);
	for (unsigned i = 0; i < result->run.note_count; i++)
		if (all || !result->run.note_is_detail[i])
			page_say(page, TONE_PLAIN, "Note: %s", result->run.notes[i].text);
}

void show_ending(struct page *page, const struct result *result)
{
	page_part(page);
	if (*result->run.ended)
		page_say(page, TONE_WARNING, "Ended early: %s", result->run.ended);
	else if (!result->run.complete)
		page_say(page, TONE_WARNING, "Ended early.");
}

static size_t sentence_length(const char *text)
{
	const char *stop = strstr(text, ". ");

	return stop ? (size_t)(stop - text) + 1 : strlen(text);
}

/* The first sentence is the headline. The others share a line where they fit on it whole. */
static void show_reason(struct page *page, const char *text)
{
	for (enum tone tone = TONE_STRONG; *text; tone = TONE_PLAIN) {
		size_t length = sentence_length(text);

		while (tone == TONE_PLAIN && text[length] &&
		       length + sentence_length(text + length) <= PAGE_WIDTH)
			length += sentence_length(text + length);
		page_say(page, tone, "%.*s", (int)length, text);
		text += length + strspn(text + length, " ");
	}
}

/* A failing drive would outrank any advice on depth. */
static void show_unread_health(struct page *page, const struct measurement *run)
{
	const struct health *before = &run->health_before, *after = &run->health_after;

	if (!before->grade && !after->grade && *before->missing)
		page_say(page, TONE_PLAIN, "The drive's health could not be read: %s.",
			 before->missing);
}

struct reason twin_gap_text(const struct measurement *run)
{
	struct reason text = {""};

	if (*run->worse_than_twins.detail)
		TEXT_SET(text.text, "It is worse than its twins: %s", run->worse_than_twins.detail);
	return text;
}

void show_verdict(struct page *page, const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;

	page_gap(page);
	if (page->brief)
		page_say(page, TONE_STRONG, "%s", brief_reason(result).text);
	else if (gives_advice(result))
		show_reason(page, advice->reason);
	page_say(page, TONE_WARNING, "%s", poor_health_text(&result->run).text);
	page_say(page, TONE_WARNING, "%s", twin_gap_text(&result->run).text);
	if (!gives_advice(result))
		return;
	if (!page->brief || asks_about_waits(result))
		page_say(page, TONE_PLAIN, "%s", advice->trade);
	show_unread_health(page, &result->run);
	if (page->brief)
		return;
	if (advice->decision.depth && *advice->workloads)
		page_say(page, TONE_QUIET, "The advice rests on: %s.", advice->workloads);
	show_why_untested(page, result);
	show_remedy_tests(page, &advice->tests);
}
