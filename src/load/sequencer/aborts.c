/* Tells the commands that an adapter aborted from those that failed. */
#include "load/sequencer/aborts.h"

#include "load/sequencer/internal.h"

uint64_t aborted_by_others(struct session *session, unsigned depth, uint64_t failed,
			   uint64_t suspects)
{
	const struct path *path = &session->run->path;

	/* libata sends them again without a trace. */
	if (path->bus != BUS_SATA || path->libata || !failed || !suspects)
		return 0;
	add_note(session->run, "When one command failed, the adapter aborted the others in the "
			       "queue. Those are not counted as errors or retries.");
	return MIN(suspects, failed * (depth - 1));
}
