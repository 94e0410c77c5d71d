/* The simulator's pending events, as a binary heap ordered by time. */
#include "drive/sim/event_queue.h"

#include <assert.h>

static bool before(const struct event *a, const struct event *b)
{
	return a->due != b->due ? a->due < b->due : a->number < b->number;
}

void events_add(struct event_queue *events, uint64_t due, event_handler *handler, void *subject)
{
	struct event event = {MAX(due, events->now), events->added++, handler, subject};
	unsigned at = events->count++;

	assert(at < MAX_EVENTS);
	for (; at && before(&event, &events->heap[(at - 1) / 2]); at = (at - 1) / 2)
		events->heap[at] = events->heap[(at - 1) / 2];
	events->heap[at] = event;
}

static void remove_first(struct event_queue *events)
{
	struct event *heap = events->heap, last = heap[--events->count];
	unsigned at = 0;

	for (unsigned child; (child = 2 * at + 1) < events->count; at = child) {
		child += child + 1 < events->count && before(&heap[child + 1], &heap[child]);
		if (!before(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
}

bool events_step(struct event_queue *events, uint64_t limit)
{
	if (!events->count || events->heap[0].due > limit) {
		events->now = MAX(events->now, limit);
		return false;
	}
	struct event event = events->heap[0];

	remove_first(events);
	events->now = event.due;
	event.handler(event.subject);
	return true;
}

void events_run_for(struct event_queue *events, uint64_t duration)
{
	uint64_t end = events->now + duration;

	while (events_step(events, end))
		continue;
}
