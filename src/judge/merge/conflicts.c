/* Finds where twins, adapters, firmwares or repeated runs disagree. */
#include "judge/merge/merge.h"

/* A run can be called the slower one only if it had every chance to gain. */
static bool gains_less(const struct run_summary *run, const struct run_summary *other)
{
	const struct decision *own = &run->decision, *more = &other->decision;

	if (run->caveats[CAVEAT_LOWER_BOUND])
		return false;
	for (unsigned i = 0; i < other->curves.workloads.count; i++)
		if (workload_set_find(&run->curves.workloads, other->curves.workloads.items[i]) < 0)
			return false;
	return more->depth >= DISAGREEING_DEPTHS * own->depth ||
	       (more->verdict == VERDICT_HELPS && own->verdict == VERDICT_NO_EFFECT) ||
	       (run->gain > 0 && more->depth == own->depth &&
		other->gain > DISAGREEING_GAINS * run->gain);
}

/* Another run speaks against a fault only if it took the same workload past the same depth. */
bool contradicts(const struct run_summary *other, const struct run_summary *lead)
{
	const struct decision *own = &other->decision, *fault = &lead->decision;

	if (!own->depth || !fault->depth || own->cause == CAUSE_MAX_LATENCY ||
	    fault->cause == CAUSE_MAX_LATENCY)
		return false;
	if (!fault->capped)
		return !own->capped && (gains_less(other, lead) || gains_less(lead, other));
	return deepest_of(other, fault->limit.setup.kind) > MAX(fault->limit.good, 1) &&
	       (!own->capped || (own->limit.good > fault->limit.good &&
				 !(is_wrong_data(own->cause) && is_wrong_data(fault->cause))));
}

/* Wrong data without queuing puts in doubt that queuing was the cause of it elsewhere. */
static bool disputes_wrong_data(const struct run_summary *other, const struct run_summary *lead)
{
	return lead->decision.capped && is_wrong_data(lead->decision.cause) &&
	       (other->alerts & CAUSE_BIT(CAUSE_WRONG_UNQUEUED));
}

static void add_conflict(struct model *model, struct conflict conflict)
{
	if (conflict.example && model->conflict_count < MAX_CONFLICTS)
		model->conflicts[model->conflict_count++] = conflict;
}

void find_conflicts(struct model *model)
{
	const struct run_summary *lead = model->lead;
	struct conflict found[] = {
		{.kind = CONFLICT_TWINS}, {.kind = CONFLICT_ADAPTERS}, {.kind = CONFLICT_RUNS}};

	for_each_run (run, model) {
		struct conflict *conflict =
			&found[compare_links(&run->link, &lead->link) ? CONFLICT_ADAPTERS
			       : strcmp(run->id, lead->id) != 0	      ? CONFLICT_TWINS
								      : CONFLICT_RUNS];

		if (!disputes_wrong_data(run, lead) && !contradicts(run, lead))
			continue;
		if (!conflict->count++ || disputes_wrong_data(run, lead) ||
		    (conflict->example->decision.capped && !run->decision.capped))
			conflict->example = run;
	}
	for (size_t i = 0; i < COUNT_OF(found); i++)
		add_conflict(model, found[i]);
}

static bool fares_worse(const struct decision *own, const struct model *than)
{
	if (!own->depth || own->cause == CAUSE_MAX_LATENCY)
		return false;
	if (!than || own->capped != than->decision.capped)
		return !than || own->capped;
	return own->depth < than->decision.depth;
}

void compare_firmwares(struct model *const *family, size_t count)
{
	struct model *worst = NULL;

	for (size_t i = 0; i < count; i++)
		if (fares_worse(&family[i]->decision, worst))
			worst = family[i];
	for (size_t i = 0; worst && i < count; i++) {
		/* A row's lead may lack the workload with the fault, though another of its runs has
		 * it. */
		bool any_run = worst->decision.capped && !family[i]->decision.capped;

		for_each_run (run, family[i]) {
			if (family[i] == worst || (!any_run && run != family[i]->lead) ||
			    !contradicts(run, worst->lead))
				continue;
			add_conflict(family[i],
				     (struct conflict){CONFLICT_FIRMWARES, worst->lead, worst, 1});
			add_conflict(worst,
				     (struct conflict){CONFLICT_FIRMWARES, run, family[i], 1});
			break;
		}
	}
}

void compare_namesakes(struct model *const *namesakes, size_t count)
{
	size_t unlimited = 0;

	while (unlimited < count && namesakes[unlimited]->limits.count)
		unlimited++;
	for (size_t i = 0; i < count; i++)
		if (namesakes[i]->limits.count)
			namesakes[i]->namesake = namesakes[unlimited < count ? unlimited : !i];
}
