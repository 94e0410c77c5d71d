/* What to bear in mind, and what to do. */
#include <string.h>

#include "report/sections.h"

void show_notes(struct page *page, const struct result *result)
{
	page_gap(page);
	for (unsigned i = 0; i < result->note_count; i++)
		page_say(page, TONE_PLAIN, "Note: %s", result->notes[i].text);
}

void show_ending(struct page *page, const struct result *result)
{
	page_gap(page);
	if (*result->ended)
		page_say(page, TONE_WARNING, "Ended early: %s", result->ended);
	else if (!result->complete)
		page_say(page, TONE_WARNING, "Ended early.");
}

static void show_remedy(struct page *page, const struct remedy *remedy)
{
	page_say(page, TONE_PLAIN, "%s:", remedy->what);
	page->ops->command(page, "now", remedy->apply);
	page->ops->command(page, "undo", remedy->undo);
}

void show_verdict(struct page *page, const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	const char *stop = strstr(advice->reason, ". ");
	int headline = stop ? (int)(stop - advice->reason) + 1 : (int)strlen(advice->reason);

	if (!compares_depths(result))
		return;
	page_gap(page);
	page_say(page, TONE_STRONG, "%.*s", headline, advice->reason);
	page_say(page, TONE_PLAIN, "%s", stop ? stop + 2 : "");
	page_say(page, TONE_PLAIN, "%s", advice->trade);
	if (advice->depth && *advice->workloads)
		page_say(page, TONE_QUIET, "The advice rests on: %s.", advice->workloads);
	for (unsigned i = 0; i < advice->remedy_count; i++) {
		page_gap(page);
		show_remedy(page, &advice->remedies[i]);
	}
}
