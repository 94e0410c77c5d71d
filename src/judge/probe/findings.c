/* Turns a measurement into one finding for each probe, and one for a fault that ended the run. */
#include "judge/probe/probe.h"

const struct probe *probe_named(const char *name)
{
	for (unsigned i = 0; i < PROBE_COUNT; i++)
		if (!strcmp(probes[i]->name, name))
			return probes[i];
	return NULL;
}

/* The deepest depth without errors, below the first with any. The failing load's own depths count
 * first. 0 if no depth was clean. */
static unsigned last_clean_depth(const struct measurement *run, const struct setup *failing)
{
	unsigned below = failing->depth, own = 0, any = 0;

	for (unsigned i = 0; i < run->point_count; i++)
		if (run->points[i]->faults.errors > run->points[i]->faults.media_errors)
			below = MIN(below, run->points[i]->setup.depth);
	for (unsigned i = 0; i < run->point_count; i++) {
		const struct point *point = run->points[i];
		unsigned *deepest = same_series(&point->setup, failing) ? &own : &any;

		if (point->iops > 0 && point->setup.depth < below)
			*deepest = MAX(*deepest, point->setup.depth);
	}
	return own ? own : any;
}

struct finding conclude_failure(const struct measurement *run)
{
	const struct failure *failure = &run->failure;
	struct finding finding = {.setup = failure->setup,
				  .not_queuing = failure->setup.depth == 1};

	if (!failure->cause || !failure->setup.kind)
		return (struct finding){0};
	bool by_depth = has_trait(&failure->setup, TRAIT_BY_DEPTH);

	TEXT_SET(finding.probe, "%s",
		 by_depth || !*failure->probe ? probe_queued_errors.name : failure->probe);
	/* Loads of large or unqueued commands can fail at any depth, so they give no
	 * clean depth. */
	if (by_depth && cause_kinds[failure->cause].fix)
		finding.depth = last_clean_depth(run, &failure->setup);
	if (failure->clean_depth && cause_kinds[failure->cause].fix)
		finding.depth = failure->clean_depth;
	if (failure->cause == CAUSE_TIMEOUT || failure->cause == CAUSE_RESET)
		finding.reset_depth = failure->setup.depth;
	finding_set_cause(&finding, failure->cause);
	if (finding.reset_depth)
		conclude_large_timeout(run, &finding);
	return finding;
}

/* Whether a finding says more than that nothing was seen. */
static bool reports_something(const struct finding *finding)
{
	return finding->verdict == FINDING_FOUND || finding->verdict == FINDING_OBSERVED ||
	       finding->not_queuing || finding->fix || finding->cause == CAUSE_OVERWRITTEN;
}

static const struct probe_run *run_of(const struct measurement *run, const struct probe *probe)
{
	for (unsigned i = 0; i < run->probe_count; i++)
		if (!strcmp(run->probes[i].name, probe->name))
			return &run->probes[i];
	return NULL;
}

unsigned conclude_probes(const struct evidence *evidence, struct finding findings[MAX_FINDINGS])
{
	struct finding failure = conclude_failure(evidence->run);
	unsigned count = 0;

	for (unsigned i = 0; i < PROBE_COUNT; i++) {
		const struct probe *probe = probes[i];
		const struct probe_run *asked = run_of(evidence->run, probe);
		struct finding finding = {0};

		if (probe->in_any_run ||
		    (asked && cause_kinds[asked->omitted].verdict != FINDING_SKIPPED))
			finding_set_cause(&finding, probe->conclude(evidence, &finding));
		if (!strcmp(failure.probe, probe->name) && finding.verdict != FINDING_FOUND) {
			finding = failure;
		} else if (!reports_something(&finding) && (!asked || asked->omitted)) {
			if (!asked)
				continue;
			finding = (struct finding){0};
			finding_set_cause(&finding, asked->omitted);
		}
		TEXT_SET(finding.probe, "%s", probe->name);
		findings[count++] = finding;
	}
	return count;
}

enum cause conclude_onset(const struct onset *onset, struct finding *finding)
{
	const struct count *beyond = &onset->beyond.all, *control = &onset->control.all;

	add_figure(finding, "events", (double)(beyond->events + onset->beyond.events_elsewhere));
	add_figure(finding, "commands", beyond->volume);
	add_figure(finding, "control_events",
		   (double)(control->events + onset->control.events_elsewhere));
	add_figure(finding, "control_commands", control->volume);
	return onset->state == ONSET_UNREPEATED ? CAUSE_UNREPEATED : CAUSE_UNCONFIRMED;
}

enum cause conclude_counted(const struct evidence *evidence, enum check check, enum cause shown,
			    enum cause absent, struct finding *finding)
{
	const struct counted_fault *fault = &evidence->faults[check];
	const struct onset *onset = &fault->onset;

	if (!fault->events) {
		add_figure(finding, "commands", (double)fault->commands);
		add_figure(finding, "deepest", fault->deepest);
		add_figure(finding, "largest_size", fault->largest);
		return fault->commands ? absent : CAUSE_NO_EVIDENCE;
	}
	enum cause cause = conclude_onset(onset, finding);

	finding->setup = setup_at(fault->setup, onset->state == ONSET_EVERYWHERE ? 1 : onset->bad);
	if (onset->state == ONSET_SHOWN) {
		finding->depth = onset->good;
		return shown;
	}
	if (onset->state != ONSET_SUSPECTED || !cause_has(shown, HARMS))
		return cause;
	finding->depth = last_clean_depth(evidence->run, &finding->setup);
	return CAUSE_SUSPECTED;
}

enum cause conclude_loss(const struct loss *loss, struct finding *finding)
{
	if (loss->cause == CAUSE_NO_LOSS)
		add_figure(finding, "deepest", loss->deepest);
	finding->setup = loss->setup;
	if (loss->cause == CAUSE_NO_LOSS || loss->cause == CAUSE_NO_EVIDENCE)
		return loss->cause;
	finding->setup = setup_at(loss->setup, loss->bad ? loss->bad : loss->slow);
	if (loss_is_fault(loss))
		finding->depth = MAX(loss->good, 1);
	add_figure(finding, "ratio", ratio_estimate(loss->comparison));
	add_figure(finding, "ratio_low", ratio_at_least(loss->comparison, 0.975));
	add_figure(finding, "ratio_high", ratio_at_most(loss->comparison, 0.975));
	add_figure(finding, "slow_depth", loss->slow);
	add_figure(finding, "reference_depth", loss->reference);
	add_figure(finding, "first_bad_depth", finding->setup.depth);
	add_figure(finding, "rounds", loss->comparison.pairs);
	add_figure(finding, "cured_at_1", loss->cured_at_1);
	return loss->cause;
}

enum cause follows_from(const struct probe *other, struct finding *finding)
{
	TEXT_SET(finding->related, "%s", other->name);
	return CAUSE_FOLLOWS_FROM;
}
