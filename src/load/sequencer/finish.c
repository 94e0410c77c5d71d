/* Records how a run ended, and notes what its points do not show. */
#include "core/text.h"
#include "judge/analysis/finding.h"
#include "load/sequencer/internal.h"
#include "load/sequencer/sweep.h"

/* On a disk in use, any failed command ends the load. */
static enum cause cause_of(enum outcome fatal)
{
	if (outcome_is_reset(fatal))
		return fatal == OUTCOME_TIMEOUT ? CAUSE_TIMEOUT : CAUSE_RESET;
	if (outcome_succeeded(fatal) || outcome_ends_load(fatal))
		return CAUSE_NONE;
	return fatal == OUTCOME_MEDIUM_ERROR ? CAUSE_MEDIUM_ERROR : CAUSE_FAILED_COMMAND;
}

static void set_failure(struct session *session, enum cause cause)
{
	const struct tags *tags = &session->engine.tags;
	struct failure *failure = &session->run->failure;

	*failure = (struct failure){.cause = cause, .setup = session->engine.setup};
	/* It may have come in a read-back, at another depth than the trial's. */
	if (cause_of(tags->fatal))
		failure->setup.depth = tags->depth;
	TEXT_SET(failure->probe, "%s", session->schedule.step);
}

void keep_failure(struct session *session, enum cause cause)
{
	enum cause kept = session->failure_kept ? session->run->failure.cause : CAUSE_NONE;

	if (!kept || (cause_kinds[cause].fix && !cause_kinds[kept].fix))
		set_failure(session, cause);
	session->failure_kept = true;
}

/* What ended the load outranks a failure that the run went on from, unless they are alike. */
static void record_failure(struct session *session)
{
	struct failure *failure = &session->run->failure;
	enum cause fatal = cause_of(session->engine.tags.fatal), cause = failure->cause;

	for (unsigned i = 0; i < session->volume->count; i++) {
		struct device *member = session->volume->members[i];

		if (session->run->path.ncq == STATE_ON && member->path.ncq == STATE_OFF)
			cause = CAUSE_NCQ_DROPPED;
		member->unresponsive |= fatal != CAUSE_NONE;
	}
	cause = fatal ? fatal : cause;
	if (cause && !(session->failure_kept && cause == failure->cause))
		set_failure(session, cause);
}

static void note_faults(struct session *session)
{
	struct measurement *run = session->run;
	struct faults all = total_faults(run);

	char cause[160];

	reply_describe(&session->drive.last_failure, cause, sizeof(cause));
	if (session->recovery.resets)
		add_detail(
			run,
			"The run went on after %s, those of shrinking included, as --allow-resets "
			"allows.",
			session->recovery.resets > 1
				? format_phrase("%u time-outs or resets", session->recovery.resets)
					  .text
				: "a time-out or a reset");
	/* `ended` has the cause of a time-out or a reset. */
	if (all.errors > all.fatal)
		add_detail(run, "%s failed; the last with: %s.",
			   counted(all.errors - all.fatal, "command").text, cause);
	if (all.recovered)
		add_note(run, "%s succeeded with a recovered error.",
			 counted(all.recovered, "command").text);
	if (all.stalls) {
		(run->failure.cause || run->reproducer.fault ? add_detail : add_note)(
			run, "No command completed for over a second, %s.",
			counted(all.stalls, "time").text);
		add_detail(run, "A speed leaves out trials with a stall, unless most of its trials "
				"had one.");
	}
	if (all.foreign)
		add_detail(run, "Other users sent %s during the trials.",
			   counted(all.foreign, "command").text);
}

/* Some workloads have few threads, and writes to one address wait for each other. */
static void note_unfilled_queues(struct measurement *run)
{
	struct series series;

	for (unsigned cursor = 0; next_series(run, &cursor, &series);) {
		const struct point *deepest = series.points[series.count - 1];

		if (has_trait(&series.setup, TRAIT_PUBLIC) && deepest->iops > 0 &&
		    deepest->achieved_depth < 0.75 * deepest->setup.depth)
			add_note(run,
				 "At depth %u, %s kept only %.1f commands in flight; the workload "
				 "or the range allows no more.",
				 deepest->setup.depth, setup_title(&series.setup).text,
				 deepest->achieved_depth);
	}
}

static unsigned usual_size(const struct measurement *run, const struct workload_kind *kind)
{
	unsigned size = 0;

	for (const struct suite *suite = suites; suite->name; suite++)
		for (size_t i = 0; i < COUNT_OF(suite->sizes) && !strcmp(suite->name, run->suite);
		     i++)
			size = MAX(size, suite->sizes[i]);
	return size ? size : kind->size;
}

static void note_cut_sizes(struct session *session)
{
	for (unsigned i = 0; i < session->run->point_count; i++) {
		const struct setup *setup = &session->run->points[i]->setup;
		unsigned usual = usual_size(session->run, setup->kind);

		if (!has_trait(setup, TRAIT_SEQUENCE) && setup->via == VIA_SG &&
		    setup->size == session_fit(session, usual))
			note_if_cut(session, usual);
	}
}

int session_finish(struct session *session, struct error *error)
{
	struct measurement *run = session->run;

	session_running(session);
	run->complete = session->stop < STOP_SIGNAL;
	run->seconds = to_seconds(session->time.load_ended);
	if (session->stop == STOP_SIGNAL)
		TEXT_SET(run->ended, "interrupted");
	else if (!run->complete)
		error_for_result(&session->error, run->ended, sizeof(run->ended));
	record_failure(session);
	for (unsigned i = 0; i < run->point_count; i++)
		summarise_point(session, run->points[i]);
	note_faults(session);
	note_cut_sizes(session);
	note_unfilled_queues(run);
	*error = session->error;
	if (*session->users)
		TEXT_ADD(error->message, ". It is in use: %s. Stop that, and try again",
			 session->users);
	return session->stop == STOP_FAILED ? -1 : 0;
}
