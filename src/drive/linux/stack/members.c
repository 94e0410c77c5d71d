/*
 * Finds an array's members whose disks are gone or offline. md and device-mapper notice that only
 * at their next request to the member, and btrfs only when it is mounted again. */
#include "drive/linux/stack/readers.h"

/* NOLINTNEXTLINE(misc-no-recursion): the kernel allows no cycle among block devices. */
bool layer_is_lost(const struct layer *layer)
{
	char state[24];
	bool redundant = layer_has(layer, LAYER_ARRAY) && strcmp(layer->type, "raid0") != 0 &&
			 strcmp(layer->type, "linear") != 0;

	if (redundant || layer_has(layer, LAYER_FILE_SYSTEM))
		return false;
	if (!sysfs_device_number(layer->source))
		return true;
	if (layer->kind->family == FAMILY_SCSI_DISK)
		return sysfs_text(layer->source, "device/state", state, sizeof(state)) &&
		       strstr(state, "offline");
	unsigned lost = layer_lost_members(layer);

	/* A multipath map needs only one of its paths. */
	if (layer_has(layer, LAYER_WHOLE_REQUESTS))
		return lost == layer->lower.count + layer->removed;
	return lost;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
unsigned layer_lost_members(const struct layer *layer)
{
	unsigned lost = layer->removed;

	for (size_t i = 0; i < layer->lower.count; i++)
		lost += layer_is_lost(layer->lower.items[i]);
	return lost;
}

void link_members(const struct stack *stack, struct layer *layer, const char *pattern)
{
	glob_t links;
	size_t count = sysfs_glob_sorted(layer->source, pattern, &links);

	for (size_t i = 0; i < count; i++) {
		struct layer *member = stack_named(stack, basename(links.gl_pathv[i]));

		layer_link(layer, member);
		layer->removed += !member;
	}
	globfree(&links);
}
