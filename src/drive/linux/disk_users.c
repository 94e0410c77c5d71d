/* Names the users of one disk: those of its nodes on every path, and what is stacked on them. */
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "drive/linux/stack/stack.h"

static void add_user(struct usage *usage, const char *user)
{
	if (!strstr(usage->users, user))
		TEXT_LIST(usage->users, "%s", user);
}

static void add_uses(const struct uses *uses, struct node node, struct usage *usage)
{
	for (size_t i = 0; i < uses->count; i++) {
		if (!same_node(uses->items[i].node, node))
			continue;
		add_user(usage, uses->items[i].text);
		if (!node.block && !*usage->whole_requests)
			TEXT_SET(usage->whole_requests, "%s", uses->items[i].text);
	}
}

/* A pool can have hundreds of datasets, so the first stands for them all. */
static void add_mounts(const struct stack *stack, const struct layer *layer, struct usage *usage)
{
	const struct layer *lower = layer->lower.items[0];
	char shown[200];

	if (lower->kind->family == FAMILY_POOL && lower->upper.items[0] != layer &&
	    layer_has(lower->upper.items[0], LAYER_FILE_SYSTEM))
		return;
	for (size_t i = 0; i < stack->mount_count; i++) {
		const struct mount_point *mount = &stack->mounts[i];

		if (mount->file_system != layer)
			continue;
		text_escape(shown, sizeof(shown), mount->path, strlen(mount->path));
		add_user(usage, format_line("mounted on %s", shown).text);
	}
}

static void add_layer(const struct uses *uses, const struct layer *layer, struct usage *usage)
{
	enum layer_family family = layer->kind->family;

	if (family == FAMILY_MOUNT) {
		add_mounts(uses->stack, layer, usage);
		return;
	}
	if (family == FAMILY_BLOCK && !strncmp(layer->type, "loop", 4))
		add_user(usage, format_line("behind %s", layer->title).text);
	else if (family != FAMILY_SCSI_DISK && family != FAMILY_PARTITION)
		add_user(usage, format_line("part of %s", layer_text(layer).text).text);
	if (layer->number)
		add_uses(uses, (struct node){layer->number, true}, usage);
	if (family == FAMILY_MD)
		list_once(usage->arrays, sizeof(usage->arrays), layer->title);
	if (layer_has(layer, LAYER_WHOLE_REQUESTS))
		TEXT_SET(usage->whole_requests, "part of %s", layer->title);
	if (!layer_has(layer, BEARS_SETTINGS))
		TEXT_SET(usage->unknown_layer, "%s", layer_kind_text(layer).text);
}

/* An array on loop devices depends on the disk that holds their files too. */
static void add_states(const struct layer_list *layers, struct usage *usage)
{
	struct layer_list all = {0};

	layers_above_all(layers, &all);
	for (size_t i = 0; i < all.count; i++) {
		const struct layer *layer = all.items[i];

		if (layer_is_at_risk(layer))
			TEXT_SET(usage->degraded, "%s", layer_text(layer).text);
		if (layer->state.scrubbing)
			TEXT_SET(usage->scrub, "%s", layer_scrub_text(layer).text);
	}
	free(all.items);
}

static void add_pass_through_users(const struct uses *uses, const char *sysfs, struct usage *usage)
{
	glob_t nodes;

	for (size_t i = sysfs_glob(sysfs, "{scsi_generic,bsg}/*/dev", &nodes); i--;) {
		*strrchr(nodes.gl_pathv[i], '/') = '\0';
		add_uses(uses, (struct node){sysfs_device_number(nodes.gl_pathv[i]), false}, usage);
	}
	globfree(&nodes);
}

void layers_on_disk(const struct stack *stack, const struct scsi_table *table, const char *sysfs,
		    struct layer_list *list)
{
	struct scsi_entry *own = scsi_table_find(table, sysfs);

	for (size_t i = 0; own && i < table->count; i++)
		if (match_paths(own, &table->entries[i]) != MATCH_OTHER_DISK)
			layers_up_to_files(stack_disk(stack, table->entries[i].sysfs), list);
}

void disk_usage(const char *sysfs, const struct scsi_table *table, const struct uses *uses,
		struct usage *usage)
{
	struct scsi_entry *own = scsi_table_find(table, sysfs);
	struct layer_list layers = {0};

	*usage = (struct usage){0};
	TEXT_SET(usage->unchecked, "%s", uses->unchecked);
	layers_on_disk(uses->stack, table, sysfs, &layers);
	for (size_t i = 0; i < layers.count; i++)
		add_layer(uses, layers.items[i], usage);
	add_states(&layers, usage);
	find_read_ahead_sources(stack_disk(uses->stack, sysfs), &layers, &usage->read_ahead);
	free(layers.items);
	for (size_t i = 0; own && i < table->count; i++)
		if (match_paths(own, &table->entries[i]) != MATCH_OTHER_DISK)
			add_pass_through_users(uses, table->entries[i].sysfs, usage);
	usage->may_be_zfs =
		!*usage->users && zfs_may_use(uses->stack, stack_disk(uses->stack, sysfs));
}
