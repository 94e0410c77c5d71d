/* Sorts results into models, and keeps one summary for each distinct result. */
#include <search.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "result/read.h"
#include "result/ruling.h"

void *model_append(struct model *model, void *array, unsigned *count, size_t size)
{
	char *items;

	memcpy(&items, array, sizeof(items));
	items = reallocarray(items, *count + 1, size);
	if (!items) {
		model->out_of_memory = true;
		return NULL;
	}
	memcpy(array, &items, sizeof(items));
	return memset(items + (*count)++ * size, 0, size);
}

void model_remark(struct model *model, enum remark_kind kind, const char *format, ...)
{
	struct remark *remark =
		model_append(model, &model->remarks, &model->remark_count, sizeof(*remark));
	va_list arguments;

	if (!remark)
		return;
	remark->kind = kind;
	va_start(arguments, format);
	if (vasprintf(&remark->text, format, arguments) < 0) {
		model->out_of_memory = true;
		model->remark_count--;
	}
	va_end(arguments);
}

static int compare_vendors(const struct drive *a, const struct drive *b)
{
	return a->simulated != b->simulated ? a->simulated - b->simulated
					    : strcmp(a->vendor, b->vendor);
}

static int compare_families(const struct drive *a, const struct drive *b)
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

static int compare_digests(const void *a, const void *b)
{
	return (*(const uint64_t *)a > *(const uint64_t *)b) -
	       (*(const uint64_t *)a < *(const uint64_t *)b);
}

static int by_drive(const void *a, const void *b)
{
	const struct run *one = a, *other = b;
	int order = strcmp(one->id, other->id);

	return order ? order : compare_digests(&one->digest, &other->digest);
}

/* Returns `items`, perhaps moved, with room for one more; or NULL. */
static void *make_room(void *items, size_t count, size_t *room, size_t size)
{
	if (count < *room)
		return items;
	items = reallocarray(items, 2 * count + 1, size);
	if (items)
		*room = 2 * count + 1;
	return items;
}

static struct model *model_of(struct merge *merge, const struct drive *drive)
{
	struct model **found = tfind(drive, &merge->by_name, compare_drives);

	if (found)
		return *found;
	struct model **models = make_room(merge->models, merge->model_count, &merge->model_room,
					  sizeof(struct model *));
	struct model *model = models ? calloc(1, sizeof(*model)) : NULL;

	if (models)
		merge->models = models;
	if (!model)
		return NULL;
	merge->models[merge->model_count++] = model;
	model->drive.simulated = drive->simulated;
	TEXT_SET(model->drive.vendor, "%s", drive->vendor);
	TEXT_SET(model->drive.model, "%s", drive->model);
	TEXT_SET(model->drive.firmware, "%s", drive->firmware);
	return tsearch(model, &merge->by_name, compare_drives) ? model : NULL;
}

static bool remember(struct merge *merge, uint64_t digest)
{
	uint64_t *kept = malloc(sizeof(*kept));

	if (!kept)
		return false;
	*kept = digest;
	if (tsearch(kept, &merge->digests, compare_digests))
		return true;
	free(kept);
	return false;
}

int merge_add(struct merge *merge, struct result *result, struct error *error)
{
	uint64_t digest = result_digest(result);

	if (tfind(&digest, &merge->digests, compare_digests)) {
		merge->duplicates++;
		return 0;
	}
	struct model *model = remember(merge, digest) ? model_of(merge, &result->device) : NULL;
	struct run *runs =
		model ? make_room(model->runs, model->run_count, &model->run_room, sizeof(*runs))
		      : NULL;

	if (!runs)
		return fail_no_memory(error);
	model->runs = runs;
	model->drive.ata |= result->device.ata;
	merge->results++;
	runs[model->run_count] = (struct run){.digest = digest};
	return run_summarise(&runs[model->run_count++], result, error);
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

int merge_finish(struct merge *merge, struct error *error)
{
	if (!merge->model_count)
		return 0;
	for (size_t i = 0; i < merge->model_count; i++) {
		struct model *model = merge->models[i];

		qsort(model->runs, model->run_count, sizeof(*model->runs), by_drive);
		gather_quirks(model);
		rule_on(model);
		find_dissent(model);
	}
	for_each_group(merge, by_cut_name, compare_cut_names, compare_namesakes);
	for_each_group(merge, by_name, compare_families, compare_firmwares);
	for (size_t i = 0; i < merge->model_count; i++)
		if (merge->models[i]->out_of_memory)
			return fail_no_memory(error);
	return 0;
}

static void keep(void *model)
{
	(void)model;
}

void merge_free(struct merge *merge)
{
	tdestroy(merge->by_name, keep);
	tdestroy(merge->digests, free);
	for (size_t i = 0; i < merge->model_count; i++) {
		struct model *model = merge->models[i];

		for (size_t run = 0; run < model->run_count; run++)
			run_free(&model->runs[run]);
		for (unsigned remark = 0; remark < model->remark_count; remark++)
			free(model->remarks[remark].text);
		free(model->runs);
		free(model->limits);
		free(model->quirks);
		free(model->remarks);
		free(model);
	}
	free(merge->models);
}
