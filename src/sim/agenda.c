#include "sim/agenda.h"

#include <assert.h>

static bool before(const struct event *a, const struct event *b)
{
	return a->due != b->due ? a->due < b->due : a->number < b->number;
}

void agenda_add(struct agenda *agenda, uint64_t due, event_handler *handler, void *subject)
{
	struct event event = {MAX(due, agenda->now), agenda->added++, handler, subject};
	unsigned at = agenda->count++;

	assert(at < MAX_EVENTS);
	for (; at && before(&event, &agenda->heap[(at - 1) / 2]); at = (at - 1) / 2)
		agenda->heap[at] = agenda->heap[(at - 1) / 2];
	agenda->heap[at] = event;
}

static void remove_first(struct agenda *agenda)
{
	struct event *heap = agenda->heap, last = heap[--agenda->count];
	unsigned at = 0;

	for (unsigned child; (child = 2 * at + 1) < agenda->count; at = child) {
		child += child + 1 < agenda->count && before(&heap[child + 1], &heap[child]);
		if (!before(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
}

bool agenda_step(struct agenda *agenda, uint64_t limit)
{
	if (!agenda->count || agenda->heap[0].due > limit) {
		agenda->now = MAX(agenda->now, limit);
		return false;
	}
	struct event event = agenda->heap[0];

	remove_first(agenda);
	agenda->now = event.due;
	event.handler(event.subject);
	return true;
}

void agenda_pass(struct agenda *agenda, uint64_t duration)
{
	uint64_t end = agenda->now + duration;

	while (agenda_step(agenda, end))
		continue;
}
