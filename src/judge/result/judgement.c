/* Decides whether a drive is in trouble, and what to do with it. docs/method.md has the rules. */
#include <strings.h>

#include "judge/analysis/thresholds.h"
#include "judge/result/result.h"

#define FAULTY_UNIT \
	(CAUSE_BIT(CAUSE_WRONG_UNQUEUED) | CAUSE_BIT(CAUSE_FAILING_DRIVE) | \
	 CAUSE_BIT(CAUSE_BAD_MEDIA))
/* These have to be put right or explained before any remedy is worth applying. */
#define UNEXPLAINED \
	(CAUSE_BIT(CAUSE_WRONG_SUSPECTED) | CAUSE_BIT(CAUSE_WRONG_UNKNOWN) | \
	 CAUSE_BIT(CAUSE_BAD_LINK) | CAUSE_BIT(CAUSE_ERRORS_UNQUEUED))

const char *const action_names[] = {"keep", "limit", "return", "retest", NULL};

static bool has_quirk(const struct result *result)
{
	bool found = false, refused = false, normal = false;

	for (unsigned i = 0; i < result->finding_count; i++) {
		found |= result->findings[i].verdict == FINDING_FOUND;
		normal |= result->findings[i].cause == CAUSE_DEEP_TASK_SET;
	}
	for (unsigned i = 0; i < result->run.point_count; i++)
		refused |= (result->run.points[i]->flags & FLAG_TASK_SET_FULL) != 0;
	return found || (refused && !normal) ||
	       result->recommendation.decision.verdict == VERDICT_HARMS;
}

enum cause first_remedied(const struct recommendation *advice)
{
	for (unsigned i = 0; i < advice->remedy_count; i++)
		if (advice->remedies[i].confirmed)
			return advice->remedies[i].cause;
	return CAUSE_NONE;
}

static enum cause first_found(const struct result *result, bool only_dangers)
{
	for (const struct finding *finding = result->findings;
	     finding < result->findings + result->finding_count; finding++)
		if (finding->verdict == FINDING_FOUND &&
		    (!only_dangers || cause_has(finding->cause, ENDANGERS)))
			return finding->cause;
	return CAUSE_NONE;
}

/* A probe saw something wrong, and could not confirm it. */
static enum cause first_suspected(const struct result *result)
{
	for (unsigned i = 0; i < result->finding_count; i++) {
		enum cause cause = result->findings[i].cause;

		if (cause == CAUSE_SUSPECTED || cause == CAUSE_UNCONFIRMED ||
		    cause == CAUSE_UNREPEATED)
			return cause;
	}
	return CAUSE_NONE;
}

static enum cause worst_alert(unsigned alerts)
{
	return alerts ? __builtin_ctz(alerts) : CAUSE_NONE;
}

bool has_only_fault(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;

	return advice->decision.cause == CAUSE_ONE_POINT && advice->judgement.fault &&
	       strcasecmp(result->run.command, "run") != 0;
}

/* The first row that applies decides. */
static void choose_action(struct judgement *judgement, const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	const struct measurement *run = &result->run;
	enum cause remedied = first_remedied(advice);
	bool one_at_a_time = advice->decision.cause == CAUSE_PATH_LIMIT_1;
	/* A remedy accounts for failed commands, and for stalls that a sequence has repeated. */
	unsigned unremedied_alerts = !remedied ? advice->alerts
				     : run->reproducer.fault == FAULT_STALL
					     ? 0
					     : advice->alerts & CAUSE_BIT(CAUSE_FREEZES);
	/* Nothing tells which drive of a stripe is the faulty one. */
	enum action for_faulty_unit = run->conditions.stripe_blocks ? ACTION_RETEST : ACTION_RETURN;
	const struct {
		enum action action;
		enum problem problem;
		enum cause cause; /* the row applies if there is one */
		bool applies;
	} rows[] = {
		{for_faulty_unit, PROBLEM_ALERT,
		 .cause = worst_alert(advice->alerts & FAULTY_UNIT)},
		{for_faulty_unit, PROBLEM_ALERT,
		 .cause = result->failure.cause == CAUSE_MEDIUM_ERROR ? CAUSE_BAD_MEDIA
								      : CAUSE_NONE},
		{ACTION_RETEST, PROBLEM_ALERT, .cause = worst_alert(advice->alerts & UNEXPLAINED)},
		{ACTION_RETEST, PROBLEM_LOAD_ENDED, .cause = result->failure.cause},
		{ACTION_RETEST, PROBLEM_ALERT, .cause = worst_alert(unremedied_alerts)},
		{ACTION_RETEST, PROBLEM_FINDING,
		 .cause = remedied ? CAUSE_NONE : first_found(result, true)},
		{ACTION_RETEST, PROBLEM_FAILED_COMMANDS,
		 .applies = !remedied && total_faults(run).errors},
		{ACTION_RETEST, PROBLEM_KERNEL_LOG, .applies = !remedied && kernel_faults(run)},
		{ACTION_RETEST, PROBLEM_STALLS,
		 .applies = !remedied && count_stalls_in_reads(run) >= FEWEST_FREEZES},
		{ACTION_RETEST, PROBLEM_POOR_HEALTH, .applies = run_health(run) != HEALTH_GOOD},
		{ACTION_RETEST, PROBLEM_TWINS, .applies = *run->worse_than_twins.detail},
		/* Wrong data ends a run on a disk in use, and its remedy stands. */
		{ACTION_RETEST, PROBLEM_INCOMPLETE,
		 .applies = !run->complete && !is_wrong_data(remedied)},
		{ACTION_LIMIT, PROBLEM_REMEDIED, .cause = remedied},
		{ACTION_RETEST, PROBLEM_NCQ_OFF,
		 .applies = one_at_a_time && run->path.libata && run->device.queue_depth > 1},
		/* No other run could compare depths on such a path. */
		{ACTION_RETEST, PROBLEM_NO_ANSWER,
		 .applies = judgement->unanswered && !one_at_a_time},
		{ACTION_RETEST, PROBLEM_FINDING, .cause = first_suspected(result)},
		{ACTION_KEEP, PROBLEM_FINDING, .cause = first_found(result, false)},
		{ACTION_KEEP, PROBLEM_NONE, .applies = true},
	};
	size_t row = 0;

	while (!rows[row].cause && !rows[row].applies)
		row++;
	judgement->action = rows[row].action;
	judgement->problem = rows[row].problem;
	judgement->cause =
		rows[row].problem == PROBLEM_NO_ANSWER ? advice->decision.cause : rows[row].cause;
}

struct judgement judge_drive(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	const struct measurement *run = &result->run;
	bool failed = result->failure.cause || total_faults(run).errors || kernel_faults(run);
	bool lacks_answer = compares_depths(run)
				    ? measures_one_drive(run) && !advice->decision.depth
				    : !run->point_count;
	struct judgement judgement = {.fault = (advice->alerts & ~CAUSE_BIT(CAUSE_FREEZES)) ||
					       failed || has_quirk(result),
				      .unanswered = !run->complete || lacks_answer};

	choose_action(&judgement, result);
	judgement.trouble = judgement.fault || advice->alerts || run_health(run) != HEALTH_GOOD ||
			    *run->worse_than_twins.detail || judgement.problem == PROBLEM_STALLS;
	return judgement;
}

const struct finding *finding_of_problem(const struct result *result)
{
	enum cause cause = result->recommendation.judgement.cause;

	for (unsigned i = 0; cause && i < result->finding_count; i++)
		if (result->findings[i].cause == cause &&
		    result->recommendation.judgement.problem != PROBLEM_NO_ANSWER)
			return &result->findings[i];
	return cause && cause == result->failure.cause ? &result->failure : NULL;
}
