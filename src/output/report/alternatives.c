/* Words and shows the tested remedies that are offered beside the advice. */
#include "output/report/sections.h"

const char only_marked_gain[] =
	"Only marked programs gain: the others wait as long as before, or longer. Mark a program "
	"with 'ionice -c1 COMMAND', or a systemd service with IOSchedulingClass=realtime. ZFS does "
	"not pass the mark on.";

void explain_alternative(struct alternative *alternative, const struct measurement *run)
{
	if (alternative->kind == ALTERNATIVE_PRIORITY)
		TEXT_SET(alternative->reason,
			 "NCQ priority keeps a marked reader's p99 under %s, without the settings "
			 "for --max-latency above. %s",
			 duration_text(alternative->tests.stalls.limit_us / 1e6).text,
			 only_marked_gain);
	else
		TEXT_SET(alternative->reason,
			 "If programs keep a deep queue on one actuator while others need the "
			 "second, the scheduler bfq keeps both busy.");
	for (unsigned i = 0; i < alternative->remedy_count; i++)
		explain_remedy(&alternative->remedies[i], run);
}

void show_alternatives(struct page *page, const struct recommendation *advice)
{
	static const char *const summaries[] = {
		[ALTERNATIVE_PRIORITY] = "NCQ priority meets the limit for marked programs",
		[ALTERNATIVE_BFQ] = "the scheduler bfq keeps both actuators busy",
	};

	for (const struct alternative *each = advice->alternatives;
	     each < advice->alternatives + advice->alternative_count; each++) {
		if (page->brief) {
			page_say(page, TONE_PLAIN, "Another choice, which --verbose shows: %s.",
				 summaries[each->kind]);
			continue;
		}
		page_gap(page);
		page_say(page, TONE_PLAIN, "Another choice: %s", each->reason);
		show_remedy_tests(page, &each->tests);
		for (unsigned i = 0; i < each->remedy_count; i++) {
			page_gap(page);
			show_remedy(page, &each->remedies[i]);
		}
		page_say(page, TONE_PLAIN,
			 "For its rules: tagdepth recommend RESULT --format udev --with %s",
			 alternative_names[each->kind]);
	}
}
