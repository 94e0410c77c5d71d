/* From a model's runs to its depth, and the limits that it needs. */
#include <stdlib.h>
#include <string.h>

#include "analysis/interval.h"
#include "core/text.h"
#include "result/ruling.h"

static void add_name(struct model *model, const struct inquiry_name *name)
{
	for (unsigned i = 0; i < model->name_count; i++)
		if (!strcmp(model->names[i].model, name->model) &&
		    !strcmp(model->names[i].firmware, name->firmware))
			return;
	if (model->name_count < MAX_NAMES)
		model->names[model->name_count++] = *name;
}

static void remark_on_count(struct model *model, enum remark_kind kind, unsigned count,
			    const char *what)
{
	if (count)
		model_remark(model, kind, "%u of %zu run%s %s.", count, model->run_count,
			     model->run_count > 1 ? "s" : "", what);
}

static void take_stock(struct model *model)
{
	unsigned incomplete = 0, flagged = 0, bounded = 0, unhealthy = 0, wrong = 0, failed = 0;

	for (struct run *run = model->runs; run < end_of_runs(model); run++) {
		model->drive_count += run == model->runs || strcmp(run->id, run[-1].id) != 0;
		model->workloads |= run->depth ? run->workloads : 0;
		incomplete += !run->complete;
		flagged += run->flagged;
		bounded += run->at_least;
		unhealthy += run->unhealthy;
		wrong += run->wrong_unqueued;
		failed += run->failed_within_limits;
	}
	remark_on_count(model, REMARK_FAULT, wrong,
			"had wrong data at depth 1, which no depth cures: do not trust that drive "
			"with data");
	remark_on_count(model, REMARK_FAULT, failed,
			"had failed commands, which no limit is shown to cure");
	remark_on_count(model, REMARK_NOTE, incomplete,
			"did not finish, which counts only for faults");
	remark_on_count(model, REMARK_NOTE, flagged,
			"had flagged points, whose speed is not evidence");
	remark_on_count(model, REMARK_NOTE, bounded,
			"could go no deeper, which gives only a lower bound");
	remark_on_count(model, REMARK_NOTE, unhealthy,
			"had a drive in poor health, whose faults may not be the model's");
}

/* Wrong data, then the lower limit, then a fault before a wish, then the wider scope. */
static bool is_stricter(const struct run *run, const struct run *than, enum setting setting)
{
	if (!run->limits[setting] || !than)
		return run->limits[setting];
	if (setting == SETTING_DEPTH && run->data_fault != than->data_fault)
		return run->data_fault;
	if (run->limits[setting] != than->limits[setting])
		return run->limits[setting] < than->limits[setting];
	return run->by_latency != than->by_latency ? than->by_latency
						   : than->tied_to_link && !run->tied_to_link;
}

static bool is_tied(const struct run *run, enum setting setting)
{
	return setting == SETTING_SIZE || run->tied_to_link;
}

static const struct run *strictest_untied(const struct model *model)
{
	const struct run *strictest = NULL;

	for (struct run *run = model->runs; run < end_of_runs(model); run++)
		if (!run->tied_to_link && is_stricter(run, strictest, SETTING_DEPTH))
			strictest = run;
	return strictest;
}

/* A fault belongs to an adapter if it always shows there, and has been looked for in vain, and
 * never seen, elsewhere. Wrong data can be rare, so its absence elsewhere proves too little. */
static bool follows_adapter(const struct model *model, const struct run *fault)
{
	bool absent_elsewhere = false;

	if (fault->data_fault || !*fault->link.id)
		return false;
	for (struct run *run = model->runs; run < end_of_runs(model); run++) {
		bool here = !compare_links(&run->link, &fault->link);
		bool clean = !run->limits[SETTING_DEPTH] && contradicts(run, fault);

		if (here ? clean : run->limits[SETTING_DEPTH] && !run->tied_to_link)
			return false;
		absent_elsewhere |= clean && run->link.kind == SCOPE_ADAPTER;
	}
	return absent_elsewhere;
}

static void add_limit(struct model *model, enum setting setting, enum scope scope,
		      const struct run *run)
{
	struct limit *limit =
		model_append(model, &model->limits, &model->limit_count, sizeof(*limit));

	if (limit)
		*limit = (struct limit){setting, run->limits[setting], scope, run};
}

static int by_link(const void *a, const void *b)
{
	const struct run *one = *(const struct run *const *)a,
			 *other = *(const struct run *const *)b;
	int order = compare_links(&one->link, &other->link);

	return order ? order : (one > other) - (one < other);
}

/* `runs` are in order of link. A link needs no limit of its own where the model's covers it. */
static void limit_links(struct model *model, const struct run *const *runs, enum setting setting,
			unsigned covered)
{
	const struct run *strictest = NULL;

	for (size_t i = 0; i < model->run_count; i++) {
		if (is_tied(runs[i], setting) && is_stricter(runs[i], strictest, setting))
			strictest = runs[i];
		if (i + 1 < model->run_count && !compare_links(&runs[i]->link, &runs[i + 1]->link))
			continue;
		if (strictest && (!covered || strictest->limits[setting] < covered ||
				  strictest->link.kind == SCOPE_BRIDGE))
			add_limit(model, setting, strictest->link.kind, strictest);
		strictest = NULL;
	}
}

static void find_limits(struct model *model)
{
	const struct run *everywhere = strictest_untied(model);
	const struct run **runs = calloc(model->run_count, sizeof(struct run *));

	if (!runs) {
		model->out_of_memory = true;
		return;
	}
	if (everywhere && follows_adapter(model, everywhere)) {
		everywhere = NULL;
		for (struct run *run = model->runs; run < end_of_runs(model); run++)
			run->tied_to_link = true;
	}
	if (everywhere)
		add_limit(model, SETTING_DEPTH, SCOPE_MODEL, everywhere);
	for (size_t i = 0; i < model->run_count; i++)
		runs[i] = &model->runs[i];
	qsort(runs, model->run_count, sizeof(struct run *), by_link);
	limit_links(model, runs, SETTING_DEPTH, everywhere ? everywhere->depth : 0);
	limit_links(model, runs, SETTING_SIZE, 0);
	free(runs);
}

/* The deepest that any run gains from, so that no drive of the model loses by it. */
static bool gains_more(const struct run *run, const struct run *than)
{
	if (!run->depth || (run->at_least && run->verdict != VERDICT_HELPS))
		return false;
	if (!than || run->depth != than->depth)
		return !than || run->depth > than->depth;
	return run->at_least != than->at_least
		       ? than->at_least
		       : run->verdict == VERDICT_HELPS && than->verdict != VERDICT_HELPS;
}

static void find_lead(struct model *model)
{
	for (unsigned i = 0; i < model->limit_count; i++) {
		const struct limit *limit = &model->limits[i];

		if (limit->setting == SETTING_DEPTH &&
		    is_stricter(limit->evidence, model->lead, SETTING_DEPTH)) {
			model->lead = limit->evidence;
			model->scope = limit->scope;
		}
	}
	for (struct run *run = model->runs; run < end_of_runs(model); run++)
		if (!model_is_limited(model) && gains_more(run, model->lead))
			model->lead = run;
	model->verdict = model->lead ? model->lead->verdict : VERDICT_INCONCLUSIVE;
	for (struct run *run = model->runs; run < end_of_runs(model); run++)
		if (run->verdict == VERDICT_HARMS)
			model->verdict = VERDICT_HARMS;
}

/* The median over the runs that chose the same depth and have the figure. */
static double typical(struct model *model, bool of_price)
{
	double *values = calloc(model->run_count, sizeof(*values)), middle;
	unsigned count = 0;

	if (!values) {
		model->out_of_memory = true;
		return 0;
	}
	for (struct run *run = model->runs; run < end_of_runs(model); run++)
		if (run->depth == model_depth(model) && run->gain > 0 &&
		    !run->limits[SETTING_DEPTH] == !model_is_limited(model))
			values[count++] = of_price ? run->price : run->gain;
	middle = median(values, count);
	free(values);
	return middle;
}

void rule_on(struct model *model)
{
	take_stock(model);
	find_limits(model);
	find_lead(model);
	model->gain = typical(model, false);
	model->price = typical(model, true);
	add_name(model, model->lead ? &model->lead->name : &model->runs->name);
	for (struct run *run = model->runs; run < end_of_runs(model); run++)
		if (run->link.kind != SCOPE_BRIDGE)
			add_name(model, &run->name);
	TEXT_SET(model->drive.inquiry_model, "%s", model->names->model);
	TEXT_SET(model->drive.inquiry_firmware, "%s", model->names->firmware);
}
