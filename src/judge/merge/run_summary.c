/* Reduces a result to its summary, and recognises copies of one. */
#include "judge/merge/run_summary.h"

#include "core/random.h"
#include "core/text.h"
#include "core/xalloc.h"

#define DIGEST(hash, value) digest(hash, &(value), sizeof(value))

/* A hash of the drive and the measured figures. Notes and JSON layout do not change it. */
static uint64_t result_digest(const struct result *result)
{
	const struct measurement *run = &result->run;
	const struct drive *drive = &run->device;
	const char *const names[] = {
		drive->vendor,	   drive->model,	 drive->firmware,
		drive->id,	   drive->inquiry_model, drive->inquiry_firmware,
		run->path.adapter, run->path.bridge,	 run->started};
	const double facts[] = {drive->simulated, (double)run->conditions.seed,
				run->conditions.max_latency_us,
				result->recommendation.decision.depth};
	uint64_t hash = DIGEST(0, facts);

	for (size_t i = 0; i < COUNT_OF(names); i++)
		hash = digest(hash, names[i], strlen(names[i]) + 1);
	for (unsigned i = 0; i < run->point_count; i++) {
		const struct point *point = run->points[i];
		const double figures[] = {point->setup.size, level_of(point), point->iops,
					  point->latency.max, point->flags};

		hash = digest(hash, point->setup.kind->name, strlen(point->setup.kind->name));
		hash = DIGEST(DIGEST(hash, figures), point->faults);
	}
	for (unsigned i = 0; i < result->constraint_count; i++)
		hash = DIGEST(DIGEST(hash, result->constraints[i].cause),
			      result->constraints[i].limit);
	return hash;
}

int compare_links(const struct link *a, const struct link *b)
{
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return *a->id || *b->id ? strcmp(a->id, b->id) : strcmp(a->driver, b->driver);
}

unsigned deepest_of(const struct run_summary *summary, const struct workload_kind *kind)
{
	unsigned deepest = 0;

	for (unsigned i = 0; i < summary->measured.count; i++)
		if (!kind || kind == summary->measured.items[i])
			deepest = MAX(deepest, summary->deepest[i]);
	return deepest;
}

static bool is_lower_bound(const struct run_summary *summary, const struct measurement *run)
{
	unsigned allowed = run->path.depth_limit ? run->path.depth_limit : run->device.queue_depth;
	unsigned deepest = has_trials(run) ? deepest_of(summary, NULL) : allowed;

	if (!summary->decision.depth || summary->decision.capped || !deepest)
		return false;
	if (summary->decision.depth < summary->curves.saturation)
		return true;
	if (run->device.ncq_depth && deepest + 1 >= run->device.ncq_depth)
		return false;
	return summary->decision.depth >= deepest || deepest < NO_EFFECT_DEPTH ||
	       (allowed && allowed < USUAL_DEPTH);
}

/* A sequence has commands of many kinds, lengths and depths, so its setup does not show which
 * of them failed. */
static bool is_cured_in_sequence(const struct constraint *constraint, const struct setup *setup)
{
	return has_trait(setup, TRAIT_SEQUENCE) && constraint->setup.kind &&
	       has_trait(&constraint->setup, TRAIT_SEQUENCE) &&
	       (constraint->setting || unsafe_command_of(constraint));
}

static bool is_ruled_out(const struct result *result, const struct setup *setup)
{
	for (const struct constraint *each = result->constraints;
	     each < result->constraints + result->constraint_count; each++)
		if (each->confirmed &&
		    (is_cured_in_sequence(each, setup) ||
		     (each->setting == SETTING_QUEUE_DEPTH && setup->depth > each->limit) ||
		     (each->setting == SETTING_MAX_SECTORS && setup->size > each->limit * KIB)))
			return true;
	return false;
}

static void summarise_points(struct run_summary *summary, const struct result *result)
{
	for (unsigned i = 0; i < result->run.point_count; i++)
		workload_set_add(&summary->measured, result->run.points[i]->setup.kind);
	for (unsigned i = 0; i < result->run.point_count; i++) {
		const struct point *point = result->run.points[i];
		uint16_t *deepest =
			&summary->deepest[workload_set_find(&summary->measured, point->setup.kind)];

		summary->caveats[CAVEAT_FLAGGED] |= (point->flags & ~FLAG_TASK_SET_FULL) != 0;
		summary->caveats[CAVEAT_FAILED_COMMANDS] |=
			point->faults.errors > point->faults.fatal &&
			!is_ruled_out(result, &point->setup);
		if (is_evidence(point, 0))
			*deepest = MAX(*deepest, point->setup.depth);
	}
}

/* Each command of another user costs a stream two seeks, so one a second takes over 2% of it. */
static bool is_shared(const struct measurement *run)
{
	return (double)total_faults(run).foreign > MAX(run->seconds, 1);
}

void summarise_run(struct run_summary *summary, const struct result *result)
{
	const struct measurement *run = &result->run;
	const struct recommendation *advice = &result->recommendation;

	*summary = (struct run_summary){
		.digest = result_digest(result),
		.seed = run->conditions.seed,
		.node = xcheck(strdup(run->path.node)),
		.serial = xcheck(strdup(run->serial)),
		.has_twins = !run->device.raid_volume && measures_one_drive(run) && !is_shared(run),
		.figures = figures_of(run),
		.link = link_of(&run->path),
		.alerts = advice->alerts,
		.judgement = advice->judgement,
		.constraints = xcalloc(result->constraint_count + 1, sizeof(struct constraint)),
		.curves = result->curves,
		.decision = advice->decision,
		.gain = advice->gain,
		.price = advice->price,
		.saved_reason = *advice->reason ? xcheck(strdup(advice->reason)) : NULL,
		.has_only_fault = has_only_fault(result),
		.fault = run->reproducer.fault,
		.needs = xcheck(strdup(run->reproducer.needs)),
	};
	summary->constraint_count = result->constraint_count;
	memcpy(summary->constraints, result->constraints,
	       result->constraint_count * sizeof(struct constraint));
	for (unsigned i = 0; i < result->finding_count; i++) {
		if (!result->findings[i].fix)
			continue;
		summary->findings = xgrow(summary->findings, summary->finding_count);
		summary->findings[summary->finding_count++] = result->findings[i];
	}
	TEXT_SET(summary->id, "%s", run->device.id);
	TEXT_SET(summary->command, "%s", run->command);
	TEXT_SET(summary->name.model, "%s", run->device.inquiry_model);
	TEXT_SET(summary->name.firmware, "%s", run->device.inquiry_firmware);
	if (!measures_one_drive(run))
		return;
	summarise_points(summary, result);
	summary->loads = count_loads(run, CHECK_ERRORS);
	if (run->failure.cause && run->failure.setup.kind) {
		summary->failed_load = load_digest(run, &run->failure.setup);
		summary->failed_depth = run->failure.setup.depth;
	}
	summary->caveats[CAVEAT_WRONG_DATA] = advice->alerts & UNEXPLAINED_WRONG_DATA;
	summary->caveats[CAVEAT_FAILING_DRIVE] = advice->alerts & CAUSE_BIT(CAUSE_FAILING_DRIVE);
	summary->caveats[CAVEAT_BAD_MEDIA] = advice->alerts & CAUSE_BIT(CAUSE_BAD_MEDIA);
	summary->caveats[CAVEAT_BAD_LINK] = advice->alerts & CAUSE_BIT(CAUSE_BAD_LINK);
	summary->caveats[CAVEAT_FREEZES] = advice->alerts & CAUSE_BIT(CAUSE_FREEZES);
	summary->caveats[CAVEAT_KNOWN_QUIRK] = advice->decision.known_quirk_open;
	summary->caveats[CAVEAT_INCOMPLETE] = !run->complete;
	summary->caveats[CAVEAT_LOWER_BOUND] = is_lower_bound(summary, run);
	summary->caveats[CAVEAT_POOR_HEALTH] = run_health(run) != HEALTH_GOOD;
}
