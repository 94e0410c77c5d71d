/* Keeps what the kernel logs about a job's drives during its run. */
#pragma once

#include "cli/jobs.h"

struct kernel_events;

/* Call it before the first trial, from any thread. */
struct kernel_events *kernel_events_start(struct job *job);
/* Puts the events in the job's result, and frees `events`. The drives must still be open. */
void kernel_events_finish(struct kernel_events *events);
