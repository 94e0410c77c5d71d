/* Names the users of one disk: those of its nodes on every path, and what is stacked on them. */
#include <string.h>

#include "core/text.h"
#include "drive/linux/internal.h"

static void add_user(struct usage *usage, const char *user)
{
	if (!strstr(usage->users, user))
		TEXT_LIST(usage->users, "%s", user);
}

static void add_uses(const struct uses *uses, const char *folder, bool block, struct usage *usage)
{
	struct node node = {sysfs_device_number(folder), block};

	for (size_t i = 0; i < uses->count; i++) {
		if (!same_node(uses->items[i].node, node))
			continue;
		add_user(usage, uses->items[i].text);
		usage->degraded |= uses->items[i].degraded;
	}
}

static void add_holder(const char *holder, struct usage *usage)
{
	char name[128], user[200];
	bool mapped = sysfs_text(holder, "dm/name", name, sizeof(name));

	if (!mapped)
		sysfs_name(holder, ".", name, sizeof(name));
	TEXT_SET(user, "part of %s%s", mapped ? "device-mapper " : "", name);
	usage->degraded |= array_add_state(holder, user, sizeof(user));
	add_user(usage, user);
}

/* NOLINTNEXTLINE(misc-no-recursion): the kernel allows no cycle among holders. */
static void add_block_devices(const struct uses *uses, const char *folder, const char *pattern,
			      struct usage *usage)
{
	glob_t found;

	for (size_t i = sysfs_glob(folder, pattern, &found); i--;) {
		char *block = found.gl_pathv[i];

		*strrchr(block, '/') = '\0';
		if (strstr(pattern, "holders"))
			add_holder(block, usage);
		add_block_devices(uses, block, "holders/*/dev", usage);
		add_block_devices(uses, block, "*/partition", usage);
		add_uses(uses, block, true, usage);
	}
	globfree(&found);
}

static void add_path(const struct uses *uses, const char *sysfs, struct usage *usage)
{
	glob_t nodes;

	add_block_devices(uses, sysfs, "block/*/dev", usage);
	for (size_t i = sysfs_glob(sysfs, "{scsi_generic,bsg}/*/dev", &nodes); i--;) {
		*strrchr(nodes.gl_pathv[i], '/') = '\0';
		add_uses(uses, nodes.gl_pathv[i], false, usage);
	}
	globfree(&nodes);
}

void disk_usage(const char *sysfs, const struct scsi_table *table, const struct uses *uses,
		struct usage *usage)
{
	struct scsi_entry *own = scsi_table_find(table, sysfs);

	*usage = (struct usage){0};
	TEXT_SET(usage->unchecked, "%s", uses->unchecked);
	for (size_t i = 0; own && i < table->count; i++)
		if (match_paths(own, &table->entries[i]) != MATCH_OTHER_DISK)
			add_path(uses, table->entries[i].sysfs, usage);
}
