/* Describes disks from sysfs and procfs alone. Opening a disk's node could wake it. */
#include <stdlib.h>
#include <string.h>

#include "linux/internal.h"

static void read_kept_answers(const char *sysfs, const struct host_view *view,
			      struct kept_answers *kept)
{
	char state[16];
	uint8_t page[256];

	sysfs_text(sysfs, "state", state, sizeof(state));
	*kept = (struct kept_answers){.running = !strcmp(state, "running") && !view->suspended};
	parse_characteristics(
		(struct bytes){page, sysfs_bytes(sysfs, "vpd_pgb1", page, sizeof(page))},
		&kept->rpm, &kept->zoning);
	/* A bridge may give its own serial number here. */
	if (!path_is_usb(&view->path))
		read_kept_serial(sysfs, kept->serial);
}

/* What concerns the whole machine is read once, so that the work grows in step with the disks. */
static void visit_all(char *const *folders, size_t count, linux_visitor *visit, void *context)
{
	char sysfs[PATH_MAX];
	struct scsi_table table;
	struct kept_answers kept;
	struct host_view view;
	struct usage usage;
	struct uses uses;

	uses_gather(&uses);
	scsi_table_read(&table);
	for (size_t i = 0; i < count; i++) {
		if (!realpath(folders[i], sysfs) || !is_disk(sysfs))
			continue;
		view_from_sysfs(sysfs, &view);
		disk_usage(sysfs, &table, &uses, &usage);
		read_kept_answers(sysfs, &view, &kept);
		visit(context, &view, &kept, &usage);
	}
	scsi_table_free(&table);
	free(uses.items);
}

void linux_list(linux_visitor *visit, void *context)
{
	glob_t devices;

	if (sysfs_glob_sorted(linux_root(), "sys/class/scsi_generic/*/device", &devices) ||
	    sysfs_glob_sorted(linux_root(), "sys/class/scsi_device/*/device", &devices))
		visit_all(devices.gl_pathv, devices.gl_pathc, visit, context);
	globfree(&devices);
}

int linux_describe(const char *name, linux_visitor *visit, void *context, struct error *error)
{
	char sysfs[PATH_MAX];

	if (linux_locate(name, sysfs, error))
		return -1;
	visit_all((char *const[]){sysfs}, 1, visit, context);
	return 0;
}

bool linux_is_suspended(const char *name)
{
	char sysfs[PATH_MAX];
	struct error ignored;

	return !linux_locate(name, sysfs, &ignored) && is_suspended(sysfs);
}
