/* Reads the state of an md, device-mapper or btrfs array. */
#include <fcntl.h>
#include <linux/dm-ioctl.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/text.h"
#include "drive/linux/internal.h"

static bool describe(const char *level, bool degraded, bool rebuilding, char *text, size_t size)
{
	text_add(text, size, " (%s%s%s%s)", level, degraded ? ", degraded" : "",
		 rebuilding ? ", rebuilding" : "", degraded || rebuilding ? "" : ", clean");
	return degraded || rebuilding;
}

/* The status has a letter for each member: A is in sync, a is not yet, and D or - is lost. */
static bool add_dm_raid_state(const char *holder, char *text, size_t size)
{
	struct {
		struct dm_ioctl header;
		struct dm_target_spec target;
		char status[1024];
	} reply = {.header = {.version = {DM_VERSION_MAJOR},
			      .data_size = sizeof(reply) - 1,
			      .data_start = sizeof(reply.header),
			      .flags = DM_NOFLUSH_FLAG,
			      .dev = sysfs_device_number(holder)}};
	char control[PATH_MAX], level[16], members[256];

	TEXT_SET(control, "%s/dev/mapper/control", linux_root());
	int fd = open(control, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;
	bool raid =
		!ioctl(fd, DM_TABLE_STATUS, &reply) && !strcmp(reply.target.target_type, "raid");

	close(fd);
	return raid && sscanf(reply.status, "%15s %*s %255s", level, members) == 2 &&
	       describe(level, strpbrk(members, "D-"), strchr(members, 'a'), text, size);
}

bool array_add_state(const char *holder, char *text, size_t size)
{
	/* A scrub, which is "check" or "repair", leaves the redundancy whole. */
	static const char *const rebuilding[] = {"recover", "resync", "reshape", NULL};
	char level[16], action[16];

	if (!sysfs_text(holder, "md/level", level, sizeof(level)))
		return sysfs_name(holder, "dm", level, sizeof(level)) &&
		       add_dm_raid_state(holder, text, size);
	sysfs_text(holder, "md/sync_action", action, sizeof(action));
	return describe(level, sysfs_number(holder, "md/degraded"),
			name_index(rebuilding, action) >= 0, text, size);
}

bool btrfs_add_state(const char *folder, char *text, size_t size)
{
	bool missing = false;
	char operation[32];
	glob_t members;

	for (size_t i = sysfs_glob(folder, "devinfo/*", &members); i--;)
		missing |= sysfs_number(members.gl_pathv[i], "missing") != 0;
	globfree(&members);
	sysfs_text(folder, "exclusive_operation", operation, sizeof(operation));
	return describe("btrfs", missing, !strcmp(operation, "device replace"), text, size);
}

/* NOLINTNEXTLINE(misc-no-recursion): the kernel allows no cycle among holders. */
void list_arrays(const char *block, char *list, size_t size)
{
	char level[16];
	glob_t holders;
	size_t count = sysfs_glob_sorted(block, "{holders,*[0-9]/holders}/*", &holders);

	for (size_t i = 0; i < count; i++) {
		const char *holder = holders.gl_pathv[i];

		if (sysfs_text(holder, "md/level", level, sizeof(level)))
			list_once(list, size, strrchr(holder, '/') + 1);
		list_arrays(holder, list, size);
	}
	globfree(&holders);
}
