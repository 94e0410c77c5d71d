/* Gathers what sysfs says about a disk's host, ATA port, USB bridge and adapter. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "core/bridges.h"
#include "core/text.h"
#include "drive/linux/internal.h"

static void read_id(const char *folder, const char *first, const char *second, char id[16])
{
	char vendor[8], product[8];

	if (!sysfs_text(folder, first, vendor, sizeof(vendor)) ||
	    !sysfs_text(folder, second, product, sizeof(product)))
		return;
	text_set(id, 16, "%04lx:%04lx", strtoul(vendor, NULL, 16), strtoul(product, NULL, 16));
}

static struct phrase link_name(const char *folder, const char *name)
{
	char target[PATH_MAX];

	sysfs_link(folder, name, target, sizeof(target));
	return format_phrase("%s", basename(target));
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

struct scsi_address {
	bool known;
	unsigned long channel, target;
};

/* A SCSI device's folder is named HOST:CHANNEL:TARGET:LUN. */
static struct scsi_address address_of(const char *sysfs)
{
	const char *colon = strchr(basename(sysfs), ':');
	struct scsi_address address = {.known = colon != NULL};
	char *end;

	if (colon) {
		address.channel = strtoul(colon + 1, &end, 10);
		address.target = *end ? strtoul(end + 1, NULL, 10) : 0;
	}
	return address;
}

/* In the SCSI address, the channel is the port of a port multiplier, and the target is 1 for a
 * PATA slave. libata's name for the drive has their sum. */
static void view_ata_port(const char *sysfs, const char *port, struct path *path)
{
	struct scsi_address address = address_of(sysfs);

	if (!address.known)
		return;
	TEXT_SET(path->ata_port, "%s.%02lu", port, address.channel + address.target);
	path->libata = true;
}

/* These hand their SATA drives to libata, whose port is then no ancestor of the disk. */
static bool uses_libsas(const char *driver)
{
	static const char *const drivers[] = {
		"aic94xx", "hisi_sas_v1_hw", "hisi_sas_v2_hw", "hisi_sas_v3_hw",
		"isci",	   "mvsas",	     "pm80xx",	       NULL};

	return name_index(drivers, driver) >= 0;
}

static void view_driver(const char *driver, struct host_view *view)
{
	if (!strcmp(driver, "uas") || !strcmp(driver, "usb-storage")) {
		view->path.bus = strcmp(driver, "uas") ? BUS_USB : BUS_UAS;
		TEXT_SET(view->path.driver, "%s", driver);
	}
	view->path.libata |= uses_libsas(driver) && !strcmp(view->inquiry.vendor, "ATA");
}

/* megaraid_sas and aacraid keep their volumes on channels of their own. hpsa and smartpqi give each
 * device a RAID level, which for a plain disk is N/A. */
static enum tristate is_logical_volume(const char *sysfs, const char *driver)
{
	enum { MEGARAID_DISK_CHANNELS = 2, AACRAID_VOLUME_CHANNEL = 0 };
	unsigned long channel = address_of(sysfs).channel;
	char level[32];

	if (!strcmp(driver, "megaraid_sas"))
		return tristate(channel >= MEGARAID_DISK_CHANNELS);
	if (!strcmp(driver, "aacraid"))
		return tristate(channel == AACRAID_VOLUME_CHANNEL);
	if (sysfs_text(sysfs, "raid_level", level, sizeof(level)))
		return tristate(strcmp(level, "N/A") != 0);
	return STATE_UNKNOWN;
}

static void view_bridge_quirks(unsigned revision, struct path *path)
{
	char parameter[256];

	sysfs_raw_text(linux_root(), "sys/module/usb_storage/parameters/quirks", parameter,
		       sizeof(parameter));
	TEXT_SET(path->bridge_quirks, "%s",
		 bridge_quirks_in_force(path->bridge, revision, path->bus == BUS_UAS, parameter)
			 .text);
}

void view_adapter(const char *sysfs, struct host_view *view)
{
	struct path *path = &view->path;
	char folder[PATH_MAX], revision[8] = "";

	TEXT_SET(folder, "%s", sysfs);
	for (char *slash; !*path->adapter && (slash = strrchr(folder, '/')) > folder;
	     *slash = '\0') {
		if (!*view->host && !fnmatch("host[0-9]*", slash + 1, 0))
			view_host(folder, slash + 1, view);
		if (!*path->ata_port && !fnmatch("ata+([0-9])", slash + 1, FNM_EXTMATCH))
			view_ata_port(sysfs, slash + 1, path);
		view_driver(link_name(folder, "driver").text, view);
		if (!*path->bridge) {
			read_id(folder, "idVendor", "idProduct", path->bridge);
			sysfs_text(folder, "bcdDevice", revision, sizeof(revision));
		}
		if (!strcmp(link_name(folder, "subsystem").text, "pci")) {
			read_id(folder, "vendor", "device", path->adapter);
			TEXT_SET(view->uplink, "%s", slash + 1);
		}
	}
	path->logical_volume = is_logical_volume(sysfs, path->driver);
	if (!*path->bridge)
		return;
	if (!path_is_usb(path))
		path->bus = BUS_USB;
	view_bridge_quirks(strtoul(revision, NULL, 16), path);
}
