/* Virtual time: a clock, and what is due to happen. */
#pragma once

#include "core/backend.h"

typedef void event_handler(void *subject);

struct event {
	uint64_t due, number;
	event_handler *handler;
	void *subject;
};

/* A command has one event pending at most, and a drive a few more for each arm. */
enum { MAX_EVENTS = MAX_MEMBERS * (MAX_DEPTH + 128) };

struct event_queue {
	uint64_t now, added;
	unsigned count;
	struct event heap[MAX_EVENTS];
};

/* Events due at the same time happen in the order in which they were added. */
void events_add(struct event_queue *events, uint64_t due, event_handler *handler, void *subject);
/* Runs the next event if it is due by `limit`; if not, moves the clock there and returns false. */
bool events_step(struct event_queue *events, uint64_t limit);
void events_run_for(struct event_queue *events, uint64_t duration);
