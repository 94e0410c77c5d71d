/*
 * Lists every device that is mounted, open or exported on this machine. Devices are known by
 * number, because a node can have any name, be deleted, or lie in another mount namespace. */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/stack/stack.h"

/* The kernel gives its first PID namespace this fixed name. */
#define FIRST_PID_NAMESPACE "pid:[4026531836]"

static void add_use(struct uses *uses, struct node node, const char *how, const char *name)
{
	char shown[200];

	if (!node.number)
		return;
	text_escape(shown, sizeof(shown), name, strlen(name));
	uses->items = xgrow(uses->items, uses->count);
	uses->items[uses->count] = (struct use){.node = node};
	TEXT_SET(uses->items[uses->count].text, "%s %s", how, shown);
	uses->count++;
}

static bool is_listed(const struct uses *uses, struct node node)
{
	for (size_t i = 0; i < uses->count; i++)
		if (same_node(uses->items[i].node, node))
			return true;
	return false;
}

/* The stack has the mounts of our own namespace, most of which the others repeat. */
static void find_mounts(struct uses *uses, const char *process, const char *owner)
{
	FILE *table = open_table(process, "mountinfo");
	struct mount_entry mount;

	while (mount_next(table, &mount)) {
		struct node node = {mount.number, true};

		if (!major(node.number) || stack_file_system(uses->stack, node.number) ||
		    is_listed(uses, node))
			continue;
		TEXT_ADD(mount.point, " for %s", owner);
		add_use(uses, node, "mounted on", mount.point);
	}
	if (table)
		fclose(table);
}

static void find_swap(struct uses *uses)
{
	FILE *table = open_table(linux_root(), "proc/swaps");
	char line[PATH_MAX], path[1024], type[16];
	struct node node;

	while (table && fgets(line, sizeof(line), table))
		if (sscanf(line, "%1023s %15s", path, type) == 2 && !strcmp(type, "partition") &&
		    node_look_up(NULL, unescape_path(path), &node))
			add_use(uses, node, "swap on", path);
	if (table)
		fclose(table);
}

/* bcache claims a device from the moment that it is registered, before any volume holds it. */
static void find_bcache_members(struct uses *uses)
{
	glob_t found;

	for (size_t i = sysfs_glob(linux_root(), "sys/class/block/sd*/bcache/..", &found); i--;)
		add_use(uses, (struct node){sysfs_device_number(found.gl_pathv[i]), true},
			"registered with", "bcache");
	globfree(&found);
}

/* Targets in the kernel that open a node without claiming it, and keep only its path. */
static const struct {
	const char *folders, *attribute;
	const char *before, *after; /* what surrounds the path in the attribute */
	const char *how;
} exports[] = {
	{"target/core/fileio_*/*/", "info", "File: ", "  Size: ", "exported by LIO fileio as"},
	{"nvmet/subsystems/*/namespaces/*/", "device_path", "", "\n",
	 "exported by nvmet as namespace"},
	{"usb_gadget/*/functions/*/lun.*/", "file", "", "\n", "exported by a USB gadget as"},
};

static void find_export(struct uses *uses, size_t kind, const char *folder)
{
	char text[PATH_MAX], enabled[4], name[64];
	struct node node;

	sysfs_text(folder, "enable", enabled, sizeof(enabled));
	sysfs_raw_text(folder, exports[kind].attribute, text, sizeof(text));
	char *path = strstr(text, exports[kind].before);

	if (!path || !*text || *enabled == '0')
		return;
	path += strlen(exports[kind].before);
	char *end = strstr(path, exports[kind].after);

	if (end)
		*end = '\0';
	sysfs_name(folder, ".", name, sizeof(name));
	if (node_look_up(NULL, path, &node))
		add_use(uses, node, exports[kind].how, name);
	else
		TEXT_SET(uses->unchecked,
			 "the file that is %s %s is not at its path, and may be this disk. Remove "
			 "that export, or put its node back",
			 exports[kind].how, name);
}

/* LIO's iblock gives the number of its disk, and pscsi the SCSI address. */
static void find_claiming_export(struct uses *uses, const char *folder)
{
	char info[512], part[4][12], text[PATH_MAX], name[64];

	sysfs_raw_text(folder, "info", info, sizeof(info));
	sysfs_name(folder, ".", name, sizeof(name));
	const char *number = strstr(info, "Major:"), *address = strstr(info, "Channel ID:");

	if (number && sscanf(number, "Major: %11s Minor: %11s", part[0], part[1]) == 2) {
		TEXT_SET(text, "%s:%s", part[0], part[1]);
		add_use(uses, (struct node){parse_device_number(text), true},
			"exported by LIO iblock as", name);
	}
	if (address && sscanf(address, "Channel ID: %11s Target ID: %11s LUN: %11s Host ID: %11s",
			      part[1], part[2], part[3], part[0]) == 4) {
		TEXT_SET(text, "%s/sys/class/scsi_device/%s:%s:%s:%s/device/generic", linux_root(),
			 part[0], part[1], part[2], part[3]);
		add_use(uses, (struct node){sysfs_device_number(text), false},
			"exported by LIO pscsi as", name);
	}
}

static void find_exports(struct uses *uses)
{
	char configfs[PATH_MAX], word[8];
	glob_t found;

	TEXT_SET(configfs, "%s/sys/kernel/config", linux_root());
	for (size_t kind = 0; kind < COUNT_OF(exports); kind++) {
		for (size_t i = sysfs_glob(configfs, exports[kind].folders, &found); i--;)
			find_export(uses, kind, found.gl_pathv[i]);
		globfree(&found);
	}
	for (size_t i = sysfs_glob(configfs, "target/core/{iblock,pscsi}_*/*/", &found); i--;)
		find_claiming_export(uses, found.gl_pathv[i]);
	globfree(&found);
	if (!sysfs_name(configfs, "*", word, sizeof(word)) &&
	    (sysfs_number(linux_root(), "sys/module/target_core_file/refcnt") ||
	     sysfs_number(linux_root(), "sys/module/nvmet/refcnt")))
		TEXT_SET(uses->unchecked,
			 "the kernel's target may export this disk. Mount configfs "
			 "on /sys/kernel/config, so that its exports can be seen");
}

/* A program can close a node and go on writing through a shared mapping of it. */
static void find_mappings(struct uses *uses, const char *process, const char *owner)
{
	FILE *table = open_table(process, "maps");
	char line[PATH_MAX], link[PATH_MAX], *at;
	struct node node;

	while (table && fgets(line, sizeof(line), table)) {
		unsigned long long start = strtoull(line, &at, 16);
		unsigned long long end = *at == '-' ? strtoull(at + 1, &at, 16) : 0;

		if (strlen(at) < 5 || at[4] != 's')
			continue;
		TEXT_SET(link, "%s/map_files/%llx-%llx", process, start, end);
		if (node_at(link, &node))
			add_use(uses, node, "open in", owner);
	}
	if (table)
		fclose(table);
}

static void find_descriptors(struct uses *uses, const char *process, const char *owner)
{
	struct node node;
	glob_t links;

	for (size_t i = sysfs_glob(process, "fd/*", &links); i--;)
		if (node_at(links.gl_pathv[i], &node))
			add_use(uses, node, "open in", owner);
	globfree(&links);
}

static void find_in_processes(struct uses *uses, const char *proc)
{
	char own[16], owner[64], namespace[32], seen[8192];
	glob_t processes;

	sysfs_link(proc, "self", own, sizeof(own));
	sysfs_link(proc, "self/ns/mnt", seen, sizeof(seen));
	for (size_t i = 0, count = sysfs_glob(proc, "[0-9]*", &processes); i < count; i++) {
		const char *process = processes.gl_pathv[i], *pid = strrchr(process, '/') + 1;

		sysfs_text(process, "comm", owner, sizeof(owner));
		if (!strcmp(pid, own) || !strcmp(owner, GUARDIAN_NAME))
			continue;
		TEXT_ADD(owner, " (pid %s)", pid);
		sysfs_link(process, "ns/mnt", namespace, sizeof(namespace));
		if (!strstr(seen, namespace)) {
			TEXT_ADD(seen, "%s", namespace);
			find_mounts(uses, process, owner);
		}
		find_descriptors(uses, process, owner);
		find_mappings(uses, process, owner);
	}
	globfree(&processes);
	sysfs_link(proc, "1/ns/pid", namespace, sizeof(namespace));
	if (strcmp(namespace, FIRST_PID_NAMESPACE) != 0)
		TEXT_SET(uses->unchecked,
			 "programs outside this PID namespace may have the disk open. Run tagdepth "
			 "on the host, or in a privileged container with --pid=host");
}

void uses_gather(struct uses *uses)
{
	char proc[PATH_MAX];

	*uses = (struct uses){.stack = xcalloc(1, sizeof(*uses->stack))};
	TEXT_SET(proc, "%s/proc", linux_root());
	stack_read(uses->stack);
	find_swap(uses);
	find_bcache_members(uses);
	find_exports(uses);
	find_in_processes(uses, proc);
}

void uses_free(struct uses *uses)
{
	stack_free(uses->stack);
	free(uses->stack);
	free(uses->items);
}
