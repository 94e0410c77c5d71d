/* Follows the kernel's log during a run, and gives the result its own drives' events. */
#include "cli/kernel_events.h"

#include <errno.h>

#include "core/xalloc.h"
#include "logs/diagnose/diagnosis.h"
#include "logs/diagnose/events.h"
#include "logs/diagnose/watch.h"

struct kernel_events {
	struct job *job;
	struct log_watch *watch; /* NULL if the log is not read */
	/* Read at the start, because a drive may be gone by the end. */
	struct kernel_state states[MAX_MEMBERS];
};

struct kernel_events *kernel_events_start(struct job *job)
{
	struct kernel_events *events = xcalloc(1, sizeof(*events));

	events->job = job;
	if (job->volume.members[0]->drive.simulated)
		return events;
	for (unsigned i = 0; i < job->volume.count; i++)
		read_kernel_state(&job->volume.members[i]->path, &events->states[i]);
	events->watch = log_watch_start();
	if (!events->watch)
		add_note(&job->result->run,
			 "The kernel's log could not be read (%s), so resets and link errors were "
			 "not recorded.",
			 strerror(errno));
	return events;
}

void kernel_events_finish(struct kernel_events *events)
{
	if (events->watch) {
		struct kernel_log *log = log_watch_stop(events->watch);
		const struct volume *volume = &events->job->volume;
		struct logged_device sum = {0};

		for (unsigned i = 0; i < volume->count; i++)
			gather_signs(log, &volume->members[i]->path, &events->states[i], &sum);
		record_kernel_events(&events->job->result->run, &sum);
		log_free(log);
	}
	free(events);
}
