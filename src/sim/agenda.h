/* Virtual time: a clock, and what is due to happen. */
#pragma once

#include "core/backend.h"

typedef void event_handler(void *subject);

struct event {
	uint64_t due, number;
	event_handler *handler;
	void *subject;
};

/* A command has one event pending at most, and a drive a few more. */
enum { MAX_EVENTS = MAX_MEMBERS * (MAX_DEPTH + 8) };

struct agenda {
	uint64_t now, added;
	unsigned count;
	struct event heap[MAX_EVENTS];
};

/* Events due at the same time happen in the order in which they were added. */
void agenda_add(struct agenda *agenda, uint64_t due, event_handler *handler, void *subject);
/* Runs the next event if it is due by `limit`; if not, moves the clock there and returns false. */
bool agenda_step(struct agenda *agenda, uint64_t limit);
void agenda_pass(struct agenda *agenda, uint64_t duration);
