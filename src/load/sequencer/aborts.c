/* Tells the commands that an adapter or libata ended from those that failed. */
#include "load/sequencer/aborts.h"

#include "load/sequencer/internal.h"

static uint64_t accounted_for(struct session *session, unsigned depth, uint64_t failed,
			      uint64_t suspects)
{
	const struct path *path = &session->run->path;

	if (path->bus != BUS_SATA || !failed || !suspects)
		return 0;
	add_detail(session->run,
		   "When one command failed, %s aborted the others in the queue. Those are not "
		   "counted as errors or retries.",
		   path->libata ? "libata" : "the adapter");
	return MIN(suspects, failed * (depth - 1));
}

/* libata sends them again without a trace. */
uint64_t aborted_by_others(struct session *session, unsigned depth, uint64_t failed,
			   uint64_t retries)
{
	return session->run->path.libata ? 0 : accounted_for(session, depth, failed, retries);
}

uint64_t aborted_in_load(struct session *session, unsigned depth, const struct io_stats *load)
{
	return accounted_for(session, depth, load->errors - load->aborted, load->aborted);
}

uint64_t refused_without_ncq(struct session *session, const struct io_stats *load)
{
	struct error error;

	if (!session->run->path.libata || session->engine.tags.failed ||
	    !reply_is_unsupported(&load->last_failure) ||
	    !volume_check_settings(session->volume, false, true, &error))
		return 0;
	session_fail(session, &error);
	return load->errors_in_a_row;
}
