/* Counts other users' commands, and allows for them in a trial's rate. */
#include <math.h>

#include "load/sequencer/internal.h"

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

	attempt->trial.faults.foreign = (uint64_t)MAX(0, foreign);
	session->drive.has_other_users |= foreign > 0;
}

static bool read_traffic(const struct session *session, struct traffic *traffic)
{
	struct backend *backend = session->volume->members[0]->backend;

	return backend->host->traffic && backend->host->traffic(backend, traffic);
}

/* One foreign read costs a disk's stream two seeks, which is the time of fifty of its commands. */
void watch_foreign_io(struct session *session, struct attempt *attempt)
{
	struct foreign_watch *watch = &attempt->watch;

	watch->active = is_read_stream(&attempt->setup) && attempt->setup.via == VIA_SG &&
			session->run->rotating && session->volume->count == 1 &&
			(session->volume->in_use || session->drive.has_other_users) &&
			read_traffic(session, &watch->traffic);
}

bool slice_is_undisturbed(struct session *session, struct attempt *attempt, struct batch slice)
{
	struct foreign_watch *watch = &attempt->watch;
	struct traffic before = watch->traffic, *now = &watch->traffic;
	struct workload *workload = &session->engine.workload;
	unsigned depth = attempt->setup.depth, withheld = workload->withheld_tags;

	if (!watch->active || !read_traffic(session, now))
		return true;
	/* The stream can keep a foreign command waiting for seconds, and all that time the drive's
	 * queue would be deeper than the depth that is being measured. */
	workload->withheld_tags = MIN(now->in_flight, depth - 1);
	if (now->done == before.done && now->in_flight == withheld) {
		watch->commands += slice.commands;
		watch->seconds += slice.seconds;
		return true;
	}
	if (!attempt->length.exact)
		watch->extension = MIN(watch->extension + from_seconds(slice.seconds),
				       2 * attempt->length.time);
	return false;
}

static bool seeks_for_each_read(const struct workload_kind *kind)
{
	return (kind->traits & (TRAIT_RANDOM | TRAIT_WRITES | TRAIT_REREADS)) == TRAIT_RANDOM &&
	       !kind->most_in_flight;
}

bool allow_for_foreign_io(struct attempt *attempt)
{
	const struct foreign_watch *watch = &attempt->watch;
	const struct workload_kind *kind = attempt->setup.kind;
	struct trial *trial = &attempt->trial;

	if (watch->active && trial->faults.foreign) {
		if (watch->commands <= 0 || watch->seconds < trial->seconds / 5)
			return false;
		trial->seconds = (double)trial->commands * watch->seconds / watch->commands;
	} else if (trial->faults.foreign && seeks_for_each_read(kind)) {
		/* A foreign command took the drive about as long as one of ours. */
		trial->seconds *= ratio_of(trial->sent, trial->sent + trial->faults.foreign);
	}
	trial->seconds = round(trial->seconds * 1e9) / 1e9;
	return true;
}

void give_up_on_busy_disk(struct session *session, uint64_t spoiled_time)
{
	struct error error;

	volume_users(session->volume, session->users, sizeof(session->users));
	error_set(
		&error, ERROR_FAILED,
		"other users have spoiled every trial for %s; they may send a tenth of the disk's "
		"commands at most",
		duration_text(to_seconds(spoiled_time)).text);
	session_fail(session, &error);
}
