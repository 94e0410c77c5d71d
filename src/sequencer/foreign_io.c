/* Notices other users' commands, from the kernel's counters. */
#include <math.h>

#include "sequencer/internal.h"

/* A file system writes in bursts, so the share is held over a span of this many commands. */
static const double burst = 100;

void check_foreign_io(struct session *session, struct attempt *attempt)
{
	const struct tags *tags = &session->engine.tags;
	struct error error;
	struct kernel_counts counts;

	attempt->last_foreign_check = tags->now;
	if (tags->failed)
		return;
	if (volume_read_counts(session->volume, &counts, &error)) {
		session_fail(session, &error);
		return;
	}
	/* Not foreign: retries, our commands that have yet to be collected, and those that libata
	 * reissues after another one's error. */
	int64_t explained = MAX(0, counts.extra_failed - attempt->counts_at_start.extra_failed) +
			    (int64_t)tags->in_flight * session->volume->count +
			    (int64_t)attempt->totals.stats->errors * (attempt->setup.depth + 1);
	int64_t foreign = counts.extra_done - attempt->counts_at_start.extra_done - explained;
	uint64_t sent = attempt->totals.stats->finished + attempt->trial.faults.checked;

	attempt->trial.faults.foreign = (uint64_t)MAX(0, foreign);
	session->drive.foreign_excess =
		fmax(-burst, session->drive.foreign_excess +
				     (double)surplus(attempt->trial.faults.foreign,
						     attempt->foreign_counted) -
				     FOREIGN_SHARE * (double)(sent - attempt->sent_counted));
	attempt->foreign_counted = MAX(attempt->foreign_counted, attempt->trial.faults.foreign);
	attempt->sent_counted = sent;
	if (session->drive.foreign_excess <= burst || session->stop == STOP_FAILED)
		return;
	volume_users(session->volume, session->users, sizeof(session->users));
	error_set(&error, ERROR_FAILED,
		  "other users send more than 2%% of the disk's commands, so no figure would be "
		  "true");
	session_fail(session, &error);
}
