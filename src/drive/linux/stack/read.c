/* Reads the stack: the block devices first, and then what lies on them. */
#include <unistd.h>

#include "drive/linux/stack/readers.h"

static bool has_entry(const char *folder, const char *name)
{
	char path[PATH_MAX];

	TEXT_SET(path, "%s/%s", folder, name);
	return !access(path, F_OK);
}

/* Virtual disks and some SSDs also call themselves thin, so it counts only in a storage array. */
static bool is_thin_unit(const char *block)
{
	enum { TYPE_BYTE = 6, TYPE_MASK = 7, THIN = 2 };
	struct inquiry inquiry = {0};
	uint8_t page[96];

	if (sysfs_bytes(block, "device/vpd_pgb2", page, sizeof(page)) <= TYPE_BYTE ||
	    (page[TYPE_BYTE] & TYPE_MASK) != THIN)
		return false;
	parse_inquiry(
		(struct bytes){page, sysfs_bytes(block, "device/inquiry", page, sizeof(page))},
		&inquiry);
	return inquiry.port_groups;
}

static void add_block_device(struct stack *stack, const char *folder)
{
	char device[PATH_MAX];
	struct layer *layer = stack_add(stack, basename(folder), folder);

	layer->number = sysfs_device_number(folder);
	TEXT_SET(device, "%s/device", folder);
	if (has_entry(folder, "partition"))
		layer_set_type(layer, FAMILY_PARTITION, "partition");
	else if (has_entry(folder, "md"))
		md_read(layer);
	else if (has_entry(folder, "dm"))
		mapper_read(layer);
	else if (has_entry(device, "scsi_device") && is_disk(device))
		layer_set_type(layer, FAMILY_SCSI_DISK, is_thin_unit(folder) ? "thin" : "disk");
	else
		layer_set_type(layer, FAMILY_BLOCK, layer->name);
}

static void link_block_device(const struct stack *stack, struct layer *layer)
{
	char parent[64];

	if (layer->kind->family == FAMILY_PARTITION &&
	    sysfs_name(layer->source, "..", parent, sizeof(parent)))
		layer_link(layer, stack_named(stack, parent));
	link_members(stack, layer, "slaves/*");
}

/* A loop device neither claims what it lies on, nor is its holder. */
static void link_loop_device(const struct stack *stack, struct layer *loop)
{
	char backing[PATH_MAX], path[PATH_MAX];
	struct node node;

	sysfs_raw_text(loop->source, "loop/backing_file", backing, sizeof(backing));
	if (!*backing)
		return;
	TEXT_SET(path, "%s/dev/%s", linux_root(), loop->name);
	struct layer *device = node_look_up(path, backing, &node)
				       ? stack_block_device(stack, node.block ? node.number : 0)
				       : stack_node(stack, backing);

	if (device)
		layer_set_type(loop, FAMILY_BLOCK, "loop-device");
	layer_link(loop, device ? device : file_system_at(stack, backing));
}

void stack_read(struct stack *stack)
{
	char folder[PATH_MAX];
	glob_t found;
	size_t count = sysfs_glob_sorted(linux_root(), "sys/class/block/*", &found);

	*stack = (struct stack){0};
	for (size_t i = 0; i < count; i++)
		if (realpath(found.gl_pathv[i], folder))
			add_block_device(stack, folder);
	globfree(&found);
	count = stack->layers.count;
	for (size_t i = 0; i < count; i++)
		link_block_device(stack, stack->layers.items[i]);
	unraid_read(stack);
	btrfs_read(stack);
	zfs_read(stack);
	file_systems_read(stack);
	for (size_t i = 0; i < count; i++)
		if (!strncmp(stack->layers.items[i]->name, "loop", 4))
			link_loop_device(stack, stack->layers.items[i]);
	for (size_t i = 0; i < stack->layers.count; i++)
		if (layer_has(stack->layers.items[i], LAYER_ARRAY))
			stack->layers.items[i]->refresh(stack->layers.items[i]);
}

void stack_free(struct stack *stack)
{
	for (size_t i = 0; i < stack->layers.count; i++) {
		struct layer *layer = stack->layers.items[i];

		free(layer->source);
		free(layer->mount_point);
		free(layer->lower.items);
		free(layer->upper.items);
		free(layer);
	}
	for (size_t i = 0; i < stack->mount_count; i++)
		free(stack->mounts[i].path);
	free(stack->layers.items);
	free(stack->mounts);
	*stack = (struct stack){0};
}
