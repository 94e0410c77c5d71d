/* Reads the free memory of the machine, and of each control group that this process is in. */
#include "drive/linux/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "drive/linux/internal.h"

static const struct hierarchy {
	const char *type; /* of its mount */
	const char *before_path; /* in /proc/self/cgroup */
	const char *limits[2], *usage;
	const char *reclaimable[2]; /* in memory.stat */
} hierarchies[] = {
	{"cgroup2",
	 "0::",
	 {"memory.max", "memory.high"},
	 "memory.current",
	 {"\nactive_file ", "\ninactive_file "}},
	{"cgroup",
	 "memory:",
	 {"memory.limit_in_bytes", "memory.memsw.limit_in_bytes"},
	 "memory.usage_in_bytes",
	 {"\ntotal_active_file ", "\ntotal_inactive_file "}},
};

static uint64_t number_after(const char *table, const char *key)
{
	const char *found = strstr(table, key);

	return found ? strtoull(found + strlen(key), NULL, 10) : 0;
}

static uint64_t room_in_group(const struct hierarchy *hierarchy, const char *folder)
{
	uint64_t limit = UINT64_MAX, used = sysfs_number(folder, hierarchy->usage);
	char text[4096];

	for (size_t i = 0; i < COUNT_OF(hierarchy->limits); i++)
		if (sysfs_text(folder, hierarchy->limits[i], text, sizeof(text)) && isdigit(*text))
			limit = MIN(limit, strtoull(text, NULL, 10));
	if (limit == UINT64_MAX)
		return limit;
	sysfs_raw_text(folder, "memory.stat", text, sizeof(text));
	for (size_t i = 0; i < COUNT_OF(hierarchy->reclaimable); i++)
		used = surplus(used, number_after(text, hierarchy->reclaimable[i]));
	return surplus(limit, used);
}

/* The limit of any ancestor applies. In a container, only the mount point itself may exist. */
static uint64_t room_in_hierarchy(const struct hierarchy *hierarchy, const char *mount_point)
{
	char groups[4096], folder[PATH_MAX];
	uint64_t room = UINT64_MAX;

	sysfs_raw_text(linux_root(), "proc/self/cgroup", groups, sizeof(groups));
	const char *line = strstr(groups, hierarchy->before_path);
	const char *path = line ? line + strlen(hierarchy->before_path) : "";

	TEXT_SET(folder, "%s%s", linux_root(), mount_point);
	char *below = folder + strlen(folder);

	TEXT_ADD(folder, "%.*s/", (int)strcspn(path, "\n"), path);
	for (char *slash; (slash = strrchr(below, '/'));) {
		*slash = '\0';
		uint64_t own = room_in_group(hierarchy, folder);

		room = MIN(room, own);
	}
	return room;
}

struct free_memory linux_free_memory(void)
{
	static const char available[] = "\nMemAvailable:";
	struct free_memory memory = {.bytes = UINT64_MAX};
	FILE *mounts = open_table(linux_root(), "proc/self/mountinfo");
	struct mount_entry mount;
	char text[512];

	sysfs_raw_text(linux_root(), "proc/meminfo", text, sizeof(text));
	if (strstr(text, available))
		memory.bytes = number_after(text, available) * KIB;
	while (mount_next(mounts, &mount)) {
		for (size_t i = 0; i < COUNT_OF(hierarchies); i++) {
			if (strcmp(mount.type, hierarchies[i].type) != 0)
				continue;
			uint64_t room = room_in_hierarchy(&hierarchies[i], mount.point);

			if (room < memory.bytes)
				memory = (struct free_memory){room, true};
		}
	}
	if (mounts)
		fclose(mounts);
	return memory;
}
