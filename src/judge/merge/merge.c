/* Sorts results into models, and keeps one summary for each distinct result. */
#include "judge/merge/merge.h"

#include <search.h>

#include "core/text.h"
#include "core/xalloc.h"

static int compare_vendors(const struct drive *a, const struct drive *b)
{
	return a->simulated != b->simulated ? a->simulated - b->simulated
					    : strcmp(a->vendor, b->vendor);
}

int compare_families(const struct drive *a, const struct drive *b)
{
	int order = compare_vendors(a, b);

	return order ? order : strcmp(a->model, b->model);
}

static int compare_cut_names(const struct drive *a, const struct drive *b)
{
	int order = compare_vendors(a, b);

	order = order ? order : strcmp(a->inquiry_model, b->inquiry_model);
	return order ? order : strcmp(a->inquiry_firmware, b->inquiry_firmware);
}

/* A model starts with its drive, so either can be the key. */
static int compare_drives(const void *a, const void *b)
{
	int order = compare_families(a, b);

	return order ? order
		     : strcmp(((const struct drive *)a)->firmware,
			      ((const struct drive *)b)->firmware);
}

static int by_name(const void *a, const void *b)
{
	return compare_drives(*(void *const *)a, *(void *const *)b);
}

static int by_cut_name(const void *a, const void *b)
{
	int order = compare_cut_names(*(void *const *)a, *(void *const *)b);

	return order ? order : by_name(a, b);
}

static int by_drive(const void *a, const void *b)
{
	const struct run_summary *one = a, *other = b;
	int order = strcmp(one->id, other->id);

	return order ? order : (one->digest > other->digest) - (one->digest < other->digest);
}

static struct model *model_of(struct merge *merge, const struct drive *drive)
{
	struct model **found = tfind(drive, &merge->by_name, compare_drives);

	if (found)
		return *found;
	struct model *model = xcalloc(1, sizeof(*model));

	merge->models = xgrow(merge->models, merge->model_count);
	merge->models[merge->model_count++] = model;
	model->drive.simulated = drive->simulated;
	TEXT_SET(model->drive.vendor, "%s", drive->vendor);
	TEXT_SET(model->drive.model, "%s", drive->model);
	TEXT_SET(model->drive.firmware, "%s", drive->firmware);
	xcheck(tsearch(model, &merge->by_name, compare_drives));
	return model;
}

bool was_not_opened(const struct measurement *run)
{
	return !run->complete && !run->point_count && !*run->device.model && !*run->device.id;
}

void merge_add(struct merge *merge, const struct result *result)
{
	size_t index = merge->results + merge->unopened;

	if (was_not_opened(&result->run)) {
		merge->unopened++;
		return;
	}
	struct model *model = model_of(merge, &result->run.device);

	model->runs = xgrow(model->runs, model->run_count);
	model->drive.ata |= result->run.device.ata;
	model->drive.raid_volume |= result->run.device.raid_volume;
	if (result->run.device.zoning == ZONING_HOST_MANAGED)
		model->drive.zoning = ZONING_HOST_MANAGED;
	merge->results++;
	summarise_run(&model->runs[model->run_count], result);
	if (merge->all_distinct)
		TEXT_SET(model->runs[model->run_count].id, "%zu", index);
	model->runs[model->run_count++].index = index;
}

static void free_run(struct run_summary *run)
{
	free(run->constraints);
	free(run->findings);
	free(run->loads.items);
	free(run->saved_reason);
	free(run->needs);
	free(run->node);
	free(run->serial);
	figures_free(&run->figures);
}

/* Sorts the runs by drive, drops the copies among them, and counts the rest. */
static void count_runs(struct merge *merge, struct model *model)
{
	size_t kept = 0;

	qsort(model->runs, model->run_count, sizeof(*model->runs), by_drive);
	for_each_run (run, model) {
		if (kept && !by_drive(run, &model->runs[kept - 1])) {
			free_run(run);
			continue;
		}
		model->drive_count += !kept || strcmp(run->id, model->runs[kept - 1].id) != 0;
		for (unsigned i = 0; run->decision.depth && i < run->curves.workloads.count; i++)
			workload_set_add(&model->workloads, run->curves.workloads.items[i]);
		for (int caveat = 0; caveat < CAVEAT_COUNT; caveat++)
			model->caveats[caveat] += run->caveats[caveat];
		model->runs[kept++] = *run;
	}
	merge->duplicates += model->run_count - kept;
	merge->results -= model->run_count - kept;
	model->run_count = kept;
}

static void add_name(struct model *model, const struct inquiry_name *name)
{
	for (unsigned i = 0; i < model->name_count; i++)
		if (!strcmp(model->names[i].model, name->model) &&
		    !strcmp(model->names[i].firmware, name->firmware))
			return;
	if (model->name_count < MAX_NAMES)
		model->names[model->name_count++] = *name;
}

static void gather_names(struct model *model)
{
	add_name(model, &model->lead->name);
	for_each_run (run, model)
		if (run->link.kind != SCOPE_BRIDGE)
			add_name(model, &run->name);
	TEXT_SET(model->drive.inquiry_model, "%s", model->names->model);
	TEXT_SET(model->drive.inquiry_firmware, "%s", model->names->firmware);
}

/* Sorts the models, and hands on each stretch of two or more that `compare` finds alike. */
static void for_each_group(struct merge *merge, int (*order)(const void *, const void *),
			   int (*compare)(const struct drive *, const struct drive *),
			   void (*visit)(struct model *const *, size_t))
{
	struct model **models = merge->models;

	qsort(models, merge->model_count, sizeof(struct model *), order);
	for (size_t first = 0, end = 0; first < merge->model_count; first = end) {
		while (end < merge->model_count &&
		       !compare(&models[first]->drive, &models[end]->drive))
			end++;
		if (end - first > 1)
			visit(models + first, end - first);
	}
}

void merge_finish(struct merge *merge)
{
	for (size_t i = 0; i < merge->model_count; i++) {
		struct model *model = merge->models[i];

		count_runs(merge, model);
		decide_for_model(model);
		gather_names(model);
		find_conflicts(model);
		find_speeds(model);
		find_odd_drives(model);
	}
	for_each_group(merge, by_cut_name, compare_cut_names, compare_namesakes);
	for_each_group(merge, by_name, compare_families, compare_firmwares);
}

size_t merge_drive_count(const struct merge *merge)
{
	size_t drives = merge->unopened;

	for (size_t i = 0; i < merge->model_count; i++)
		drives += merge->models[i]->drive_count;
	return drives;
}

static void free_model(void *item)
{
	struct model *model = item;

	for_each_run (run, model)
		free_run(run);
	free(model->runs);
	free(model->limits.items);
	free(model->fault_limits.items);
	free(model->quirks);
	free(model->speeds);
	free(model->odd_drives);
	free(model);
}

void merge_free(struct merge *merge)
{
	tdestroy(merge->by_name, free_model);
	free(merge->models);
}
