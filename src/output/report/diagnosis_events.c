/* Words the signs in the kernel's log, and shows those of a run. */
#include "output/report/diagnosis.h"

struct line sign_text(const struct logged_device *device, const struct sign *sign)
{
	uint32_t count = device->counts[sign - signs];

	/* An adapter's one failure takes several messages. */
	if (count > 1 && sign->source == FROM_ADAPTER)
		return format_line("%s, in %u messages.", sign->meaning, count);
	return count > 1 ? format_line("%s, %u times.", sign->meaning, count)
			 : format_line("%s.", sign->meaning);
}

void word_kernel_events(struct measurement *run, const struct logged_device *device)
{
	for (unsigned i = 0; i < sign_count && run->kernel_event_count < MAX_KERNEL_EVENTS; i++)
		if (device->counts[i])
			run->kernel_events[run->kernel_event_count++] =
				sign_text(device, &signs[i]);
}

void show_kernel_events(struct page *page, const struct measurement *run)
{
	page_gap(page);
	for (unsigned i = 0; i < run->kernel_event_count; i++)
		page_say(page, TONE_PLAIN, "Kernel log: %s", run->kernel_events[i].text);
}
