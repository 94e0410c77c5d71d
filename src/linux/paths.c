/* Tells a second path to one disk from another disk that has the same names. */
#include <stdlib.h>
#include <string.h>

#include "cdb/ata_reply.h"
#include "core/text.h"
#include "linux/internal.h"

#define ALL_DEVICES "sys/class/scsi_device/*/device"

enum { WWID_SIZE = 512 };

/* USB and libata disks have one path, and often a placeholder for a world wide name. */
static void read_multipath_name(const char *sysfs, const struct host_view *view, char *wwid)
{
	sysfs_text(sysfs, "wwid", wwid, WWID_SIZE);
	if (view->path.libata || path_is_usb(&view->path))
		*wwid = '\0';
}

static bool is_path_to(const char *sysfs, const char *wwid, const char *other)
{
	char text[PATH_MAX];

	return (sysfs_text(other, "wwid", text, WWID_SIZE) && !strcmp(wwid, text)) ||
	       (realpath(other, text) && !strcmp(text, sysfs));
}

size_t disk_paths(const char *sysfs, glob_t *paths)
{
	struct host_view view;
	char wwid[WWID_SIZE];
	size_t kept = 0;

	view_from_sysfs(sysfs, &view);
	read_multipath_name(sysfs, &view, wwid);
	sysfs_glob(linux_root(), ALL_DEVICES, paths);
	/* The matches go to the front; the rest stay behind them for globfree. */
	for (size_t i = 0; i < paths->gl_pathc; i++) {
		char *path = paths->gl_pathv[i];

		if (is_path_to(sysfs, wwid, path)) {
			paths->gl_pathv[i] = paths->gl_pathv[kept];
			paths->gl_pathv[kept++] = path;
		}
	}
	return kept;
}

static bool may_have_serial(const char *other, const char *serial, const char *bridge)
{
	char kept[SERIAL_SIZE] = "";
	struct ata_identity ata;
	struct host_view view;
	struct bytes identify;
	uint8_t page[256];
	bool libata;

	view_from_sysfs(other, &view);
	parse_serial((struct bytes){page, sysfs_bytes(other, "vpd_pg80", page, sizeof(page))},
		     kept);
	if (parse_ata_information((struct bytes){view.ata_information, ATA_INFORMATION_SIZE},
				  &libata, &identify) &&
	    parse_identify(identify, &ata) && !strcmp(ata.serial, serial))
		return true;
	/* usb-storage keeps no serial number, so any bridge of the same make may give this one. */
	return *kept ? !strcmp(kept, serial) : *bridge && !strcmp(bridge, view.path.bridge);
}

bool serial_is_shared(const char *sysfs, const char *serial, bool from_drive)
{
	char wwid[WWID_SIZE], other[PATH_MAX];
	struct host_view view;
	bool shared = false;
	glob_t devices;

	view_from_sysfs(sysfs, &view);
	read_multipath_name(sysfs, &view, wwid);
	/* A t10 name is made from the serial number, and so does not prove a second path. */
	if (!strncmp(wwid, "t10.", 4))
		*wwid = '\0';
	for (size_t i = sysfs_glob(linux_root(), ALL_DEVICES, &devices); i-- && !shared;)
		shared = realpath(devices.gl_pathv[i], other) && is_disk(other) &&
			 !is_path_to(sysfs, wwid, other) &&
			 may_have_serial(other, serial, from_drive ? "" : view.path.bridge);
	globfree(&devices);
	return shared;
}
