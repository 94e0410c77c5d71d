/* Follows the kernel's log during a run, and gives each result its own drives' events. */
#include "cli/kernel_events.h"

#include <errno.h>

#include "core/xalloc.h"
#include "diagnose/watch.h"
#include "report/diagnosis.h"

struct kernel_events {
	struct job_set *set;
	struct log_watch *watch; /* NULL if the log is not read */
	/* Read at the start, because a drive may be gone by the end. */
	struct kernel_state states[MAX_DRIVES][MAX_MEMBERS];
};

struct kernel_events *kernel_events_start(struct job_set *set)
{
	struct kernel_events *events = xcalloc(1, sizeof(*events));
	bool real = false;

	events->set = set;
	for (unsigned i = 0; i < set->job_count; i++)
		for (unsigned k = 0; k < set->jobs[i].volume.count; k++) {
			const struct device *device = set->jobs[i].volume.members[k];

			if (device->drive.simulated)
				continue;
			read_kernel_state(&device->path, &events->states[i][k]);
			real = true;
		}
	if (!real || (events->watch = log_watch_start()))
		return events;
	const char *cause = strerror(errno);

	for (unsigned i = 0; i < set->job_count; i++)
		add_note(&set->jobs[i].result->run,
			 "The kernel's log could not be read (%s), so resets and link errors were "
			 "not recorded.",
			 cause);
	return events;
}

void kernel_events_finish(struct kernel_events *events)
{
	struct kernel_log *log = events->watch ? log_watch_stop(events->watch) : NULL;

	for (unsigned i = 0; log && i < events->set->job_count; i++) {
		struct job *job = &events->set->jobs[i];
		struct logged_device sum = {0};

		for (unsigned k = 0; k < job->volume.count; k++)
			if (!job->volume.members[k]->drive.simulated)
				gather_signs(log, &job->volume.members[k]->path,
					     &events->states[i][k], &sum);
		word_kernel_events(&job->result->run, &sum);
	}
	if (log)
		log_free(log);
	free(events);
}
