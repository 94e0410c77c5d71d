/* Notices other users' commands, from the kernel's counters. */
#include <math.h>

#include "sequencer/internal.h"

static const double tolerated_share = 0.02;
/* A file system writes in bursts, so the share is held over a span of this many commands. */
static const double burst = 100;

void check_foreign_io(struct session *session, struct attempt *attempt)
{
	const struct tags *tags = &session->tags;
	struct error error;
	struct audit audit;
	char users[400];

	attempt->last_audit = tags->now;
	if (tags->failed)
		return;
	if (volume_audit(session->volume, &audit, &error)) {
		session_fail(session, &error);
		return;
	}
	/* Not foreign: retries, our commands that have yet to be collected, and those that libata
	 * reissues after another one's error. */
	int64_t explained = MAX(0, audit.surplus_failed - attempt->audit_at_start.surplus_failed) +
			    (int64_t)tags->in_flight * session->volume->count +
			    (int64_t)attempt->stats->errors * (attempt->setup.depth + 1);
	int64_t foreign = audit.surplus_done - attempt->audit_at_start.surplus_done - explained;
	uint64_t sent = attempt->stats->finished + attempt->trial.faults.checked;

	attempt->foreign = (uint64_t)MAX(0, foreign);
	session->foreign_excess =
		fmax(-burst, session->foreign_excess +
				     (double)surplus(attempt->foreign, attempt->foreign_charged) -
				     tolerated_share * (double)(sent - attempt->sent_charged));
	attempt->foreign_charged = MAX(attempt->foreign_charged, attempt->foreign);
	attempt->sent_charged = sent;
	if (session->foreign_excess <= burst || session->stop == STOP_FAILED)
		return;
	volume_users(session->volume, users, sizeof(users));
	error_set(&error, ERROR_FAILED,
		  "other users send more than 2%% of the disk's commands, so no figure would be "
		  "true");
	session_fail(session, &error);
	/* Kept apart, because a result is shared and these names are private. */
	error_set(&session->private_cause, ERROR_FAILED,
		  "it is in use: %s. Stop that, and try again",
		  *users ? users : "by something that has closed it again");
}
