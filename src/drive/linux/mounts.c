/* Reads the mount tables of procfs. */
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "drive/linux/internal.h"

char *unescape_path(char *path)
{
	for (char *at = path; (at = strchr(at, '\\')) && strspn(at + 1, "01234567") >= 3; at++) {
		*at = (char)((at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
		memmove(at + 1, at + 4, strlen(at + 4) + 1);
	}
	return path;
}

static bool parse_mount(const char *line, struct mount_entry *mount)
{
	const char *tail = strstr(line, " - ");
	char number[32];

	*mount->options = '\0';
	if (!tail || sscanf(line, "%*s %*s %31s %*s %4095s", number, mount->point) != 2 ||
	    sscanf(tail, " - %31s %255s %8191s", mount->type, mount->source, mount->options) < 2)
		return false;
	mount->id = strtoul(line, NULL, 10);
	mount->number = parse_device_number(number);
	unescape_path(mount->point);
	unescape_path(mount->source);
	return true;
}

bool mount_next(FILE *table, struct mount_entry *mount)
{
	char *line = NULL;
	size_t room = 0;
	bool found = false;

	while (table && !found && getline(&line, &room, table) > 0)
		found = parse_mount(line, mount);
	free(line);
	return found;
}

/* Paths cannot tell which of several mounts on one folder is visible, but the mount id can. */
bool mount_of(int fd, struct mount_entry *mount)
{
	char info[512];
	bool found = false;

	sysfs_raw_text("/proc/self/fdinfo", format_phrase("%d", fd).text, info, sizeof(info));
	const char *id = strstr(info, "mnt_id:");
	FILE *table = open_table(linux_root(), "proc/self/mountinfo");

	while (id && !found && mount_next(table, mount))
		found = mount->id == strtoul(id + strlen("mnt_id:"), NULL, 10);
	if (table)
		fclose(table);
	return found;
}
