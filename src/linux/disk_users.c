/* Names the users of one disk: those of its nodes on every path, and what is stacked on them. */
#include <string.h>

#include "core/text.h"
#include "linux/internal.h"

static void add_user(struct usage *usage, const char *user)
{
	if (!strstr(usage->users, user))
		TEXT_LIST(usage->users, "%s", user);
}

static void add_uses(const struct uses *uses, const char *folder, bool block, struct usage *usage)
{
	struct node node = {sysfs_device_number(folder), block};

	for (size_t i = 0; i < uses->count; i++)
		if (same_node(uses->items[i].node, node))
			add_user(usage, uses->items[i].text);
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

/* btrfs is no holder, and the mount table names only one of its disks. */
static void add_btrfs(const char *block, struct usage *usage)
{
	char name[64], pattern[128], user[80] = "part of a file system";
	glob_t found;

	sysfs_name(block, ".", name, sizeof(name));
	TEXT_SET(pattern, "sys/fs/btrfs/*/devices/%s", name);
	if (sysfs_glob(linux_root(), pattern, &found)) {
		*strstr(strstr(found.gl_pathv[0], "/btrfs/"), "/devices/") = '\0';
		usage->degraded |= btrfs_add_state(found.gl_pathv[0], user, sizeof(user));
		add_user(usage, user);
	}
	globfree(&found);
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
		add_btrfs(block, usage);
		add_block_devices(uses, block, "holders/*/dev", usage);
		add_block_devices(uses, block, "*/partition", usage);
		add_uses(uses, block, true, usage);
	}
	globfree(&found);
}

void disk_usage(const char *sysfs, const struct uses *uses, struct usage *usage)
{
	glob_t paths, nodes;

	*usage = (struct usage){0};
	TEXT_SET(usage->unchecked, "%s", uses->unchecked);
	for (size_t i = disk_paths(sysfs, &paths); i--;) {
		add_block_devices(uses, paths.gl_pathv[i], "block/*/dev", usage);
		for (size_t n = sysfs_glob(paths.gl_pathv[i], "{scsi_generic,bsg}/*/dev", &nodes);
		     n--;) {
			*strrchr(nodes.gl_pathv[n], '/') = '\0';
			add_uses(uses, nodes.gl_pathv[n], false, usage);
		}
		globfree(&nodes);
	}
	globfree(&paths);
}
