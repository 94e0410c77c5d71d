/* Joins, finds and walks the layers of the stack. */
#include "drive/linux/stack/readers.h"

static bool list_add(struct layer_list *list, struct layer *layer)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == layer)
			return false;
	list->items = xgrow(list->items, list->count);
	list->items[list->count++] = layer;
	return true;
}

struct layer *stack_add(struct stack *stack, const char *name, const char *source)
{
	struct layer *layer = xcalloc(1, sizeof(*layer));

	TEXT_SET(layer->name, "%s", name);
	text_escape(layer->title, sizeof(layer->title), name, strlen(name));
	layer->source = source ? xcheck(strdup(source)) : NULL;
	list_add(&stack->layers, layer);
	return layer;
}

void layer_link(struct layer *upper, struct layer *lower)
{
	if (upper && lower && upper != lower && list_add(&upper->lower, lower))
		list_add(&lower->upper, upper);
}

static struct layer *numbered(const struct stack *stack, dev_t number, bool file_system)
{
	for (size_t i = 0; number && i < stack->layers.count; i++) {
		struct layer *layer = stack->layers.items[i];

		if (layer->number == number && layer_has(layer, LAYER_FILE_SYSTEM) == file_system)
			return layer;
	}
	return NULL;
}

struct layer *stack_block_device(const struct stack *stack, dev_t number)
{
	return numbered(stack, number, false);
}

struct layer *stack_file_system(const struct stack *stack, dev_t number)
{
	return numbered(stack, number, true);
}

struct layer *stack_named(const struct stack *stack, const char *name)
{
	for (size_t i = 0; i < stack->layers.count; i++) {
		struct layer *layer = stack->layers.items[i];

		if (layer->kind->family < FAMILY_POOL && !strcmp(layer->name, name))
			return layer;
	}
	return NULL;
}

/* A container may lack the node that a mount table names. */
struct layer *stack_node(const struct stack *stack, const char *path)
{
	struct node node;

	if (strncmp(path, "/dev/", 5) != 0)
		return NULL;
	if (node_look_up(NULL, path, &node) && node.block)
		return stack_block_device(stack, node.number);
	return stack_named(stack, path + 5);
}

struct layer *stack_disk(const struct stack *stack, const char *sysfs)
{
	char name[64];

	return sysfs_name(sysfs, "block/*", name, sizeof(name)) ? stack_named(stack, name) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): each layer is entered once. */
static void walk(struct layer *layer, bool upwards, unsigned last, struct layer_list *list)
{
	if (!layer || !list_add(list, layer) || layer_has(layer, last))
		return;
	const struct layer_list *next = upwards ? &layer->upper : &layer->lower;

	for (size_t i = 0; i < next->count; i++)
		walk(next->items[i], upwards, last, list);
}

void layers_beneath(struct layer *layer, struct layer_list *list)
{
	walk(layer, false, 0, list);
}

void layers_above_all(const struct layer_list *layers, struct layer_list *list)
{
	for (size_t i = 0; i < layers->count; i++)
		walk(layers->items[i], true, 0, list);
}

void layers_up_to_files(struct layer *layer, struct layer_list *list)
{
	walk(layer, true, LAYER_FILE_SYSTEM, list);
}

bool layer_read_ahead_file(const struct layer *file_system, char path[PATH_MAX])
{
	const struct layer *device = file_system->lower.count ? file_system->lower.items[0] : NULL;

	if (device && device->kind->family == FAMILY_POOL && !strcmp(device->type, "btrfs")) {
		text_set(path, PATH_MAX, "%s/bdi/read_ahead_kb", device->source);
		return true;
	}
	if (!device || device->number != file_system->number)
		return false;
	if (device->kind->family == FAMILY_PARTITION && device->lower.count)
		device = device->lower.items[0];
	text_set(path, PATH_MAX, "%s/queue/read_ahead_kb", device->source);
	return true;
}
