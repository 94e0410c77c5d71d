/* Reads and writes the small files of sysfs and procfs. */
#include <ctype.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/text.h"
#include "drive/linux/internal.h"

static const char *root = "";

const char *linux_root(void)
{
	return root;
}

void linux_set_root(const char *folder)
{
	root = folder;
}

size_t sysfs_bytes(const char *folder, const char *name, void *data, size_t size)
{
	char path[PATH_MAX];

	TEXT_SET(path, "%s/%s", folder, name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return 0;
	ssize_t length = read(fd, data, size);

	close(fd);
	return length < 0 ? 0 : (size_t)length;
}

bool sysfs_text(const char *folder, const char *name, char *text, size_t size)
{
	char raw[512];
	size_t length = sysfs_bytes(folder, name, raw, sizeof(raw));

	while (length && isspace((unsigned char)raw[length - 1]))
		length--;
	text_escape(text, size, raw, length);
	return length > 0;
}

uint64_t sysfs_number(const char *folder, const char *name)
{
	char text[32];

	sysfs_text(folder, name, text, sizeof(text));
	return strtoull(text, NULL, 0);
}

void sysfs_raw_text(const char *folder, const char *name, char *text, size_t size)
{
	size_t length = sysfs_bytes(folder, name, text, size - 1);

	text[length - (length && text[length - 1] == '\n')] = '\0';
}

void sysfs_link(const char *folder, const char *name, char *text, size_t size)
{
	char path[PATH_MAX];

	TEXT_SET(path, "%s/%s", folder, name);
	ssize_t length = readlink(path, text, size - 1);

	text[MAX(length, 0)] = '\0';
}

dev_t parse_device_number(const char *text)
{
	char *colon;
	unsigned long major_part = strtoul(text, &colon, 10);

	return *colon ? makedev(major_part, strtoul(colon + 1, NULL, 10)) : 0;
}

dev_t sysfs_device_number(const char *folder)
{
	char text[32];

	sysfs_text(folder, "dev", text, sizeof(text));
	return parse_device_number(text);
}

size_t sysfs_glob(const char *folder, const char *pattern, glob_t *found)
{
	char path[PATH_MAX];

	TEXT_SET(path, "%s/%s", folder, pattern);
	*found = (glob_t){0};
	glob(path, GLOB_BRACE, NULL, found);
	return found->gl_pathc;
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

size_t sysfs_glob_sorted(const char *folder, const char *pattern, glob_t *found)
{
	if (sysfs_glob(folder, pattern, found))
		qsort(found->gl_pathv, found->gl_pathc, sizeof(char *), by_name);
	return found->gl_pathc;
}

FILE *open_table(const char *folder, const char *name)
{
	char path[PATH_MAX];

	TEXT_SET(path, "%s/%s", folder, name);
	return fopen(path, "re");
}

void list_once(char *list, size_t size, const char *name)
{
	if (!strstr(format_line(", %s,", list).text, format_line(", %s,", name).text))
		text_add(list, size, "%s%s", *list ? ", " : "", name);
}

bool sysfs_name(const char *folder, const char *pattern, char *name, size_t size)
{
	char path[PATH_MAX];
	glob_t found;
	bool exists = sysfs_glob(folder, pattern, &found) && realpath(found.gl_pathv[0], path);

	text_set(name, size, "%s", exists ? strrchr(path, '/') + 1 : "");
	globfree(&found);
	return exists;
}

bool attribute_read(int fd, uint32_t *value)
{
	char text[24];
	ssize_t length = pread(fd, text, sizeof(text) - 1, 0);

	if (length <= 0)
		return false;
	text[length] = '\0';
	/* The kernel prints its 32-bit counters sign-extended to 64 bits. */
	*value = (uint32_t)strtoull(text, NULL, 0);
	return true;
}

bool attribute_write(int fd, uint32_t value)
{
	char text[12], *end = text + sizeof(text), *digit = end;

	do
		*--digit = (char)('0' + value % 10);
	while (value /= 10);
	return pwrite(fd, digit, end - digit, 0) > 0;
}
