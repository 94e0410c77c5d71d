/* Keeps what the kernel logs about each drive during a run. */
#pragma once

#include "cli/jobs.h"

struct kernel_events;

/* Call it before the first trial. */
struct kernel_events *kernel_events_start(struct job_set *set);
/* Puts each drive's events in its result, and frees `events`. */
void kernel_events_finish(struct kernel_events *events);
