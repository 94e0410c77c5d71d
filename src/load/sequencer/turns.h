/* What the drives of one adapter share, for the files of the sequencer alone. */
#pragma once

#include <pthread.h>

#include "load/sequencer/internal.h"

/* A semaphore that serves its waiters in order. */
struct turn_queue {
	unsigned size, taken;
	unsigned next_ticket, serving;
};

struct stream_rates {
	double alone, together; /* bytes a second; 0 for a drive that streams only alone */
};

struct adapter {
	pthread_mutex_t lock;
	unsigned drives;
	struct turn_queue streams; /* its size is the number that the adapter carries unslowed */
	struct turn_queue under_way; /* drives that have begun their trials and not ended them */
	unsigned arrivals; /* at all barriers together */
	struct stream_rates rates[];
};

/* turns.c */
/* Returns once every drive of the adapter has called it. */
void wait_for_siblings(struct session *session);
/* Every drive calls it with the same number, before its trials. */
void start_taking_turns(struct session *session, unsigned streams);
