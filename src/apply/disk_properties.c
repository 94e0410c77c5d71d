/*
 * The rules for volumes take a disk's limit from udev's database, which has it only after an event
 * for the disk. An event has udev read the disk, and so would wake it. `apply` sends none, and
 * leaves the same property in a file. */
#include "apply/disk_properties.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "apply/rule_file.h"
#include "output/export/udev_volumes.h"

static void write_property(const struct target *disk, unsigned limit)
{
	struct stat queue;

	mkdir(PROPERTY_FOLDER, ACCESSPERMS);
	if (stat(disk->folder, &queue))
		return;
	FILE *file = fopen(format_line(PROPERTY_FOLDER "/%ju", (uintmax_t)queue.st_ino).text, "we");

	if (file) {
		fprintf(file, READ_AHEAD_PROPERTY "=%u\n", limit);
		fclose(file);
	}
}

void update_disk_properties(const struct targets *targets)
{
	struct rules rules = {0};
	glob_t old;

	for (size_t i = sysfs_glob(PROPERTY_FOLDER, "[0-9]*", &old); i--;)
		unlink(old.gl_pathv[i]);
	globfree(&old);
	rmdir(PROPERTY_FOLDER);
	read_installed_rules(&rules, true);
	struct rule_effect *effects = effects_on(targets, &rules);

	for (size_t i = 0; i < targets->count; i++)
		if (effects[i].volume_read_ahead_kb)
			write_property(&targets->items[i], effects[i].volume_read_ahead_kb);
	free(effects);
	rules_free(&rules);
}
