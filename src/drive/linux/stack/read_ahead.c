/* Finds where the files on a disk take their read-ahead from. */
#include <stdlib.h>

#include "core/text.h"
#include "drive/linux/stack/stack.h"

static bool spans_disks(struct layer *layer)
{
	struct layer_list beneath = {0};
	unsigned disks = 0;

	layers_beneath(layer, &beneath);
	for (size_t i = 0; i < beneath.count; i++)
		disks += !beneath.items[i]->lower.count;
	free(beneath.items);
	return disks > 1;
}

/* `file` is NAME/queue/read_ahead_kb, or else is in the folder of the backing device NAME. */
static struct upper_volume volume_of(struct layer *layer, char *file)
{
	struct upper_volume volume = {.spans_disks = spans_disks(layer)};

	*strrchr(file, '/') = '\0';
	volume.read_ahead_kb = sysfs_number(file, "read_ahead_kb");
	sysfs_name(file, strcmp(strrchr(file, '/'), "/queue") != 0 ? "." : "..", volume.name,
		   sizeof(volume.name));
	return volume;
}

/* Returns false if there is no room for it. */
static bool add_source(struct read_ahead_sources *sources, const struct layer *disk,
		       struct upper_volume volume)
{
	bool known = !strcmp(volume.name, disk->name);

	for (unsigned i = 0; i < sources->count; i++)
		known |= !strcmp(volume.name, sources->volumes[i].name);
	if (!known && sources->count == MAX_UPPER_VOLUMES)
		return false;
	if (!known)
		sources->volumes[sources->count++] = volume;
	sources->largest_kb = MAX(sources->largest_kb, volume.read_ahead_kb);
	return true;
}

static bool is_unused_volume(const struct layer *layer)
{
	return !layer->upper.count &&
	       (layer->kind->family == FAMILY_MD || layer->kind->family == FAMILY_MAPPER);
}

void find_read_ahead_sources(const struct layer *disk, const struct layer_list *above,
			     struct read_ahead_sources *sources)
{
	char file[PATH_MAX];

	for (size_t i = 0; disk && i < above->count; i++) {
		struct layer *layer = above->items[i];

		/* FUSE is mounted from a device, and still has a read-ahead of its own. */
		if (layer_has(layer, LAYER_FILE_SYSTEM))
			sources->out_of_reach |= !strncmp(layer->type, "fuse", strlen("fuse")) ||
						 !layer_read_ahead_file(layer, file) ||
						 !add_source(sources, disk, volume_of(layer, file));
	}
	/* These may be mounted later. */
	for (size_t i = 0; disk && i < above->count; i++) {
		struct layer *layer = above->items[i];

		if (!is_unused_volume(layer))
			continue;
		TEXT_SET(file, "%s/queue/read_ahead_kb", layer->source);
		add_source(sources, disk, volume_of(layer, file));
	}
}
