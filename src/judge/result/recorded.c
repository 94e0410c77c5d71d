/* Analyses a saved result that does not list its probes, or has no trials. What cannot be worked
 * out again from it is taken as it was recorded. */
#include "judge/probe/probe.h"
#include "judge/result/result.h"

bool has_trials(const struct measurement *run)
{
	for (unsigned i = 0; i < run->point_count; i++)
		if (run->points[i]->trial_count)
			return true;
	return false;
}

static enum cause cause_of(const struct finding *finding, const struct probe *probe)
{
	static const enum cause by_fix[] = {[FIX_DEPTH] = CAUSE_RECORDED_LIMIT,
					    [FIX_NO_QUEUING] = CAUSE_WRONG_QUEUED,
					    [FIX_SIZE] = CAUSE_LARGE_ERRORS,
					    [FIX_WRITE_THROUGH] = CAUSE_EARLY_COMPLETION,
					    [FIX_NO_QUEUED_TRIM] = CAUSE_QUEUED_TRIM_ERRORS,
					    [FIX_NO_TRIM] = CAUSE_TRIM_ERRORS};

	if (finding->reset_depth && finding->verdict != FINDING_FOUND)
		return CAUSE_RESET;
	if (finding->verdict != FINDING_FOUND)
		return CAUSE_RECORDED;
	if (!probe || finding->fix == FIX_NO_QUEUING)
		return finding->fix ? by_fix[finding->fix] : CAUSE_RECORDED;
	if (!finding->not_queuing || cause_has(probe->fault, NOT_QUEUING))
		return probe->fault;
	return probe->fault == CAUSE_WRONG_QUEUED ? CAUSE_WRONG_UNQUEUED : CAUSE_RECORDED;
}

/* Gives each finding its cause, and lists the probes whose evidence is all in the trials. */
static void migrate_findings(struct result *result)
{
	struct measurement *run = &result->run;

	run->probe_count = 0;
	for (struct finding *finding = result->findings;
	     finding < result->findings + result->finding_count; finding++) {
		const struct probe *probe = probe_named(finding->probe);
		bool by_depth = probe && probe->in_any_run;

		finding->recorded = true;
		if (!finding->cause)
			finding->cause = cause_of(finding, probe);
		/* Such a file lacks the commands that would show a depth to be clean of a reset. */
		if (finding->cause == CAUSE_RESET)
			finding->depth = by_depth && finding->depth;
		if (by_depth && has_trials(run) &&
		    (finding->verdict == FINDING_FOUND || finding->verdict == FINDING_CLEAR))
			text_set(run->probes[run->probe_count++].name, sizeof(run->probes->name),
				 "%s", probe->name);
	}
}

/* Such a file counts mismatches as wrong data even where other users shared the trial. */
static void migrate_mismatches(struct measurement *run)
{
	for (unsigned i = 0; i < run->point_count; i++) {
		struct point *point = run->points[i];

		for (unsigned t = 0; t < point->trial_count; t++) {
			struct trial *trial = &point->trials[t];

			trial->faults.overwritten +=
				trial->faults.foreign ? trial->faults.wrong : 0;
			trial->faults.wrong = trial->faults.foreign ? 0 : trial->faults.wrong;
		}
		point_summarise(point);
	}
}

static bool replaces(const struct finding *derived, const struct finding *recorded)
{
	if (recorded->reset_depth || recorded->verdict == FINDING_SKIPPED)
		return false;
	return recorded->verdict != FINDING_FOUND || derived->verdict != FINDING_INCONCLUSIVE ||
	       derived->cause == CAUSE_OVERWRITTEN;
}

static void add_derived(struct result *result, const struct finding *derived)
{
	struct finding *place = result->findings;

	while (place < result->findings + result->finding_count &&
	       strcmp(place->probe, derived->probe) != 0)
		place++;
	if (place == result->findings + result->finding_count) {
		if (result->finding_count < MAX_FINDINGS)
			result->findings[result->finding_count++] = *derived;
	} else if (has_trials(&result->run) && replaces(derived, place)) {
		*place = *derived;
	}
}

static int check_saved(struct decision *saved, unsigned in_force, struct error *error)
{
	if (saved->verdict == VERDICT_INCONCLUSIVE)
		*saved = (struct decision){0};
	else if (!saved->depth ||
		 ((saved->change || saved->capped || saved->verdict == VERDICT_HARMS) &&
		  saved->depth > MAX_DEPTH))
		return fail(error, ERROR_USAGE,
			    "recommendation.depth must be from 1 to %d where the verdict is '%s'",
			    MAX_DEPTH, verdict_names[saved->verdict]);
	saved->capped |=
		saved->verdict == VERDICT_HARMS || (saved->change && saved->depth < in_force);
	return 0;
}

int analyse_recorded(struct result *result, struct error *error)
{
	struct recommendation saved = result->recommendation, *advice = &result->recommendation;
	bool keeps_advice = !has_trials(&result->run);
	struct finding derived[MAX_FINDINGS];
	struct evidence evidence;

	if (keeps_advice && check_saved(&saved.decision, result->run.device.queue_depth, error))
		return -1;
	migrate_findings(result);
	migrate_mismatches(&result->run);
	analyse_trials(&result->run, &evidence);
	for (unsigned i = 0, count = conclude_probes(&evidence, derived); i < count; i++)
		add_derived(result, &derived[i]);
	for (unsigned i = 0; i < result->finding_count; i++)
		if (cause_has(result->findings[i].cause, REPEAT_CONFIRMS))
			result->failure = result->findings[i];
	advise(result, &evidence, keeps_advice ? &saved : NULL);
	if (!keeps_advice || advice->decision.depth != saved.decision.depth ||
	    advice->decision.verdict != saved.decision.verdict)
		return 0;
	TEXT_SET(advice->reason, "%s", saved.reason);
	if (saved.gain > 0) {
		advice->gain = saved.gain;
		advice->price = saved.price;
	}
	return 0;
}
