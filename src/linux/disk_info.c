/* Gathers what sysfs says about a disk and its adapter. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "cdb/ata_reply.h"
#include "core/text.h"
#include "linux/internal.h"

static void read_id(const char *folder, const char *first, const char *second, char id[16])
{
	char vendor[8], product[8];

	if (!sysfs_text(folder, first, vendor, sizeof(vendor)) ||
	    !sysfs_text(folder, second, product, sizeof(product)))
		return;
	text_set(id, 16, "%04lx:%04lx", strtoul(vendor, NULL, 16), strtoul(product, NULL, 16));
}

static void view_host(const char *folder, const char *name, struct host_view *view)
{
	char host[PATH_MAX];

	TEXT_SET(host, "%s/scsi_host/%s", folder, name);
	TEXT_SET(view->host, "%s", name);
	TEXT_SET(view->uplink, "%s", name);
	view->can_queue = sysfs_number(host, "can_queue");
	sysfs_text(host, "proc_name", view->path.driver, sizeof(view->path.driver));
}

/* Climbs from the disk to its host, any USB bridge, and the PCI device. */
static void view_ancestors(const char *sysfs, struct host_view *view)
{
	struct path *path = &view->path;
	char folder[PATH_MAX], word[32];

	TEXT_SET(folder, "%s", sysfs);
	for (char *slash; !*path->adapter && (slash = strrchr(folder, '/')) > folder;
	     *slash = '\0') {
		if (!*view->host && !fnmatch("host[0-9]*", slash + 1, 0))
			view_host(folder, slash + 1, view);
		if (sysfs_name(folder, "driver", word, sizeof(word)) &&
		    (!strcmp(word, "uas") || !strcmp(word, "usb-storage"))) {
			path->bus = strcmp(word, "uas") ? BUS_USB : BUS_UAS;
			TEXT_SET(path->driver, "%s", word);
		}
		if (!*path->bridge)
			read_id(folder, "idVendor", "idProduct", path->bridge);
		if (sysfs_name(folder, "subsystem", word, sizeof(word)) && !strcmp(word, "pci")) {
			read_id(folder, "vendor", "device", path->adapter);
			TEXT_SET(view->uplink, "%s", slash + 1);
		}
	}
	if (*path->bridge && !path_is_usb(path))
		path->bus = BUS_USB;
}

static bool has_read_only_part(const char *block)
{
	glob_t parts;
	bool found = sysfs_number(block, "ro");

	for (size_t i = sysfs_glob(block, "*/partition", &parts); i--;) {
		*strrchr(parts.gl_pathv[i], '/') = '\0';
		found |= sysfs_number(parts.gl_pathv[i], "ro") != 0;
	}
	globfree(&parts);
	return found;
}

static void view_block(const char *sysfs, struct host_view *view)
{
	char block[PATH_MAX], zoned[32];

	if (!sysfs_name(sysfs, "block/*", view->path.block, sizeof(view->path.block)))
		return;
	TEXT_SET(block, "%s/block/%s", sysfs, view->path.block);
	view->bytes = sysfs_number(block, "size") * 512;
	view->block_size = sysfs_number(block, "queue/logical_block_size");
	view->physical_block_size = sysfs_number(block, "queue/physical_block_size");
	view->nr_requests = sysfs_number(block, "queue/nr_requests");
	view->path.max_sectors_kb = sysfs_number(block, "queue/max_sectors_kb");
	view->read_only = has_read_only_part(block);
	sysfs_text(block, "queue/zoned", zoned, sizeof(zoned));
	view->host_managed = !strcmp(zoned, "host-managed");
}

static void view_identity(const char *sysfs, struct host_view *view)
{
	uint8_t inquiry[96];
	struct bytes identify;
	char text[48];

	parse_inquiry(
		(struct bytes){inquiry, sysfs_bytes(sysfs, "inquiry", inquiry, sizeof(inquiry))},
		&view->inquiry);
	/* scsi_debug serves this page too, with no ATA drive behind it. */
	if (!strcmp(view->inquiry.vendor, "ATA")) {
		sysfs_bytes(sysfs, "vpd_pg89", view->ata_information, ATA_INFORMATION_SIZE);
		parse_ata_information((struct bytes){view->ata_information, ATA_INFORMATION_SIZE},
				      &view->path.libata, &identify);
		if (!path_is_usb(&view->path))
			view->path.bus = BUS_SATA;
	}
	sysfs_text(sysfs, "queue_type", text, sizeof(text));
	view->untagged = view->path.bus == BUS_SCSI && !strcmp(text, "none");
}

/* The inode of a sysfs folder is new each time that a drive is attached. */
static void view_attachment(const char *sysfs, struct host_view *view)
{
	struct stat status = {0};
	char boot[48];

	stat(sysfs, &status);
	sysfs_text(linux_root(), "proc/sys/kernel/random/boot_id", boot, sizeof(boot));
	TEXT_SET(view->attachment, "%s %ju %s", boot, (uintmax_t)status.st_ino, sysfs);
}

void view_from_sysfs(const char *sysfs, struct host_view *view)
{
	char name[32], file[PATH_MAX];
	struct utsname system;
	struct stat status;

	*view = (struct host_view){.queue_depth = sysfs_number(sysfs, "queue_depth")};
	if (sysfs_name(sysfs, "scsi_generic/*", name, sizeof(name)))
		TEXT_SET(view->path.node, "/dev/%s", name);
	TEXT_SET(file, "%s/queue_depth", sysfs);
	view->path.depth_writable = !stat(file, &status) && (status.st_mode & S_IWUSR);
	if (!uname(&system))
		text_escape(view->path.kernel, sizeof(view->path.kernel), system.release,
			    strlen(system.release));
	view_ancestors(sysfs, view);
	view_block(sysfs, view);
	view_identity(sysfs, view);
	view_attachment(sysfs, view);
}

static void read_kept_answers(const char *sysfs, const struct host_view *view,
			      struct kept_answers *kept)
{
	char state[16], power[16];
	uint8_t page[256];

	sysfs_text(sysfs, "state", state, sizeof(state));
	sysfs_text(sysfs, "power/runtime_status", power, sizeof(power));
	*kept = (struct kept_answers){
		.running = !strcmp(state, "running") && strcmp(power, "suspended") != 0,
	};
	parse_characteristics(
		(struct bytes){page, sysfs_bytes(sysfs, "vpd_pgb1", page, sizeof(page))},
		&kept->rpm, &kept->zoning);
	/* A bridge may give its own serial number here. */
	if (!path_is_usb(&view->path))
		parse_serial(
			(struct bytes){page, sysfs_bytes(sysfs, "vpd_pg80", page, sizeof(page))},
			kept->serial);
}

static int by_name(const void *a, const void *b)
{
	return strverscmp(*(char *const *)a, *(char *const *)b);
}

void linux_list(linux_visitor *visit, void *context)
{
	char sysfs[PATH_MAX];
	struct uses uses = {0};
	struct usage usage;
	struct kept_answers kept;
	struct host_view view;
	glob_t devices;

	if (sysfs_glob(linux_root(), "sys/class/scsi_generic/*/device", &devices) ||
	    sysfs_glob(linux_root(), "sys/class/scsi_device/*/device", &devices)) {
		qsort(devices.gl_pathv, devices.gl_pathc, sizeof(char *), by_name);
		uses_gather(&uses);
	}
	for (size_t i = 0; i < devices.gl_pathc; i++) {
		if (!realpath(devices.gl_pathv[i], sysfs) || !is_disk(sysfs))
			continue;
		view_from_sysfs(sysfs, &view);
		disk_usage(sysfs, &uses, &usage);
		read_kept_answers(sysfs, &view, &kept);
		visit(context, &view, &kept, &usage);
	}
	free(uses.items);
	globfree(&devices);
}
