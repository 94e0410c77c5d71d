/* Decides from the stack whether a directory may take a scratch file. */
#include <stdlib.h>

#include "core/text.h"
#include "drive/linux/stack/stack.h"

#define refuse(error, ...) fail(error, ERROR_UNSAFE, "refusing to write: " __VA_ARGS__)
#define WAY_ON "Choose a folder on plain partitions, logical volumes, md or dm-crypt"

/* Writes that go past a snapshot to its origin change what the snapshot shows. */
static int check_sharers(const struct layer *layer, struct error *error)
{
	for (size_t i = 0; i < layer->upper.count; i++)
		if (layer_has(layer->upper.items[i], LAYER_SHARES_ORIGIN))
			return refuse(error, "the writes would reach %s, and so change %s. " WAY_ON,
				      layer->title, layer_kind_text(layer->upper.items[i]).text);
	return 0;
}

static int check_layer(const struct layer *layer, struct error *error)
{
	if (layer->kind->harm)
		return refuse(error, "the folder is on %s: %s. " WAY_ON,
			      layer_kind_text(layer).text, layer->kind->harm);
	if (!layer_has(layer, BEARS_SCRATCH))
		return refuse(error,
			      "the folder is on %s, where a write may use up space that the file "
			      "system does not count. " WAY_ON,
			      layer_kind_text(layer).text);
	return check_sharers(layer, error);
}

static int check_bears_scratch(const struct layer_list *beneath, struct error *error)
{
	for (size_t i = 0; i < beneath->count; i++)
		if (check_layer(beneath->items[i], error))
			return -1;
	return 0;
}

/* The writes load every disk beneath, and so concern every array that has a part of one. */
static int check_arrays(const struct layer_list *beneath, bool allow_degraded, struct error *error)
{
	struct layer_list loaded = {0};
	int status = 0;

	layers_above_all(beneath, &loaded);
	for (size_t i = 0; i < loaded.count && !status; i++) {
		const struct layer *layer = loaded.items[i];

		status = check_array_state(
			layer_is_at_risk(layer) && !allow_degraded ? layer_text(layer).text : "",
			layer->state.scrubbing ? layer_scrub_text(layer).text : "", error);
	}
	free(loaded.items);
	return status;
}

static int check_not_suspended(const struct layer_list *beneath, struct error *error)
{
	for (size_t i = 0; i < beneath->count; i++)
		if (beneath->items[i]->suspended)
			return refuse(error, "%s is suspended; try again when it has been resumed",
				      beneath->items[i]->title);
	return 0;
}

/* The text is saved in a result, so it names kinds and no volume. */
static void find_indirection(const struct layer_list *beneath, struct disk_set *set)
{
	if (set->count > 1 || *set->others)
		TEXT_SET(set->indirect, "the file system is on several disks");
	for (size_t i = 0; i < beneath->count && !*set->indirect; i++) {
		const struct layer *layer = beneath->items[i];

		if (layer_has(layer, LAYER_DIRECT))
			continue;
		if (layer_has(layer, LAYER_FILE_SYSTEM))
			TEXT_SET(set->indirect, "%s may copy on write or compress", layer->type);
		else
			TEXT_SET(set->indirect, "%s lies between", layer->kind->what);
	}
}

static int check_file_system(struct layer *top, bool allow_degraded, struct disk_set *set,
			     struct error *error)
{
	struct layer_list beneath = {0};

	layers_beneath(top, &beneath);
	/* A folder with nothing beneath it, as on tmpfs, is a mistake and no danger. */
	bool failed =
		((top->lower.count || top->kind->harm) && check_bears_scratch(&beneath, error)) ||
		disks_beneath(top, set, error) || check_not_suspended(&beneath, error) ||
		check_arrays(&beneath, allow_degraded, error);

	if (!failed) {
		keep_one_path_each(set);
		find_indirection(&beneath, set);
	}
	free(beneath.items);
	return failed ? -1 : 0;
}

int linux_scratch_disks(const char *directory, bool allow_degraded, struct disk_set *set,
			struct error *error)
{
	struct stack stack;

	stack_read(&stack);
	struct layer *top = directory_layer(&stack, directory, false, error);
	int status = top ? check_file_system(top, allow_degraded, set, error) : -1;

	stack_free(&stack);
	return status;
}
