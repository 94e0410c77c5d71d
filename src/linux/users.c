/* Names who is using a disk: mounts, swap, holders, loop devices and plain openers. */
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/text.h"
#include "linux/internal.h"

/* The nodes of one disk on all its paths, and the list being written. */
struct search {
	dev_t blocks[MAX_NODES], generics[MAX_PATHS];
	unsigned block_count, generic_count;
	char *text;
	size_t size;
};

static void add_user(struct search *search, const char *how, const char *name)
{
	char shown[200], user[240];

	text_escape(shown, sizeof(shown), name, strlen(name));
	TEXT_SET(user, "%s %s", how, shown);
	if (!strstr(search->text, user))
		text_add(search->text, search->size, "%s%s", *search->text ? ", " : "", user);
}

static bool is_among(dev_t number, const dev_t *numbers, unsigned count)
{
	while (count--)
		if (numbers[count] == number)
			return true;
	return false;
}

/* Anything outside /dev is left alone: stat could hang on a dead network mount. */
static bool is_our_node(const struct search *search, const char *path)
{
	struct stat status;

	if (strncmp(path, "/dev/", 5) != 0 || stat(path, &status))
		return false;
	if (S_ISBLK(status.st_mode))
		return is_among(status.st_rdev, search->blocks, search->block_count);
	return S_ISCHR(status.st_mode) &&
	       is_among(status.st_rdev, search->generics, search->generic_count);
}

/* Adds a block device, its partitions, and whatever is stacked on them. */
/* NOLINTNEXTLINE(misc-no-recursion): each device is entered once, and there are few. */
static void add_block_devices(struct search *search, const char *folder, const char *pattern)
{
	char name[128];
	glob_t found;

	for (size_t i = sysfs_glob(folder, pattern, &found); i--;) {
		char *node = found.gl_pathv[i];

		*strrchr(node, '/') = '\0';
		dev_t number = sysfs_device_number(node);

		if (search->block_count == MAX_NODES ||
		    is_among(number, search->blocks, search->block_count))
			continue;
		search->blocks[search->block_count++] = number;
		if (strstr(pattern, "holders")) {
			if (sysfs_text(node, "dm/name", name, sizeof(name)))
				add_user(search, "part of device-mapper", name);
			else if (sysfs_name(node, ".", name, sizeof(name)))
				add_user(search, "part of", name);
		}
		add_block_devices(search, node, "*/partition");
		add_block_devices(search, node, "holders/*/dev");
	}
	globfree(&found);
}

static void find_nodes(struct search *search, const char *sysfs)
{
	char generic[PATH_MAX];
	glob_t paths;

	for (size_t i = disk_paths(sysfs, &paths); i--;) {
		add_block_devices(search, paths.gl_pathv[i], "block/*/dev");
		TEXT_SET(generic, "%s/generic", paths.gl_pathv[i]);
		if (search->generic_count < MAX_PATHS)
			search->generics[search->generic_count++] = sysfs_device_number(generic);
	}
	globfree(&paths);
}

/* The first two columns of /proc/swaps read like those of a mount table. */
static void find_in_table(struct search *search, const char *file, bool swap)
{
	FILE *table = setmntent(file, "re");
	char strings[3 * PATH_MAX];
	struct mntent entry;
	struct stat root;

	while (table && getmntent_r(table, &entry, strings, sizeof(strings))) {
		bool ours = is_our_node(search, entry.mnt_fsname);

		if (!strcmp(entry.mnt_fsname, "/dev/root") && !stat("/", &root))
			ours = is_among(root.st_dev, search->blocks, search->block_count);
		if (ours)
			add_user(search, swap ? "swap on" : "mounted on",
				 swap ? entry.mnt_fsname : entry.mnt_dir);
	}
	if (table)
		endmntent(table);
}

static void find_loop_devices(struct search *search)
{
	char backing[PATH_MAX], name[32];
	glob_t loops;

	for (size_t i = sysfs_glob("/sys/block", "loop*/loop", &loops); i--;)
		if (sysfs_text(loops.gl_pathv[i], "backing_file", backing, sizeof(backing)) &&
		    is_our_node(search, backing) &&
		    sysfs_name(loops.gl_pathv[i], "..", name, sizeof(name)))
			add_user(search, "behind", name);
	globfree(&loops);
}

static void find_openers(struct search *search)
{
	char target[PATH_MAX], process[32], name[64];
	glob_t links;

	for (size_t i = sysfs_glob("/proc", "[0-9]*/fd/*", &links); i--;) {
		long pid = strtol(links.gl_pathv[i] + strlen("/proc/"), NULL, 10);
		ssize_t length = readlink(links.gl_pathv[i], target, sizeof(target) - 1);

		if (length <= 0 || pid == getpid())
			continue;
		target[length] = '\0';
		TEXT_SET(process, "/proc/%ld", pid);
		if (!is_our_node(search, target) ||
		    !sysfs_text(process, "comm", name, sizeof(name)) ||
		    !strcmp(name, GUARDIAN_NAME))
			continue;
		TEXT_ADD(name, " (pid %ld)", pid);
		add_user(search, "open in", name);
	}
	globfree(&links);
}

void name_users(const char *sysfs, char *text, size_t size)
{
	struct search search = {.text = text, .size = size};

	*text = '\0';
	find_nodes(&search, sysfs);
	find_in_table(&search, "/proc/self/mounts", false);
	find_in_table(&search, "/proc/swaps", true);
	find_loop_devices(&search);
	find_openers(&search);
}
