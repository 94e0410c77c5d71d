/* Recognises a RAID volume by its INQUIRY strings, or by its driver. */
#include "core/raid.h"

#include <fnmatch.h>

#include "core/text.h"
#include "core/util.h"

/* Patterns for "VENDOR MODEL", in any case. */
static const char *const controllers[] = {
	"* *logical*volume*",
	"* *raid*",
	"DELL PERC*",
	"DELL VIRTUAL DISK*",
	"LSI MR*",
	"AVAGO MR*",
	"BROADCOM MR*",
	"* SMC[23][0-9]08*",
	"ASR* *",
	"Adaptec *",
	"Areca *",
	"AMCC *",
	"3ware *",
};

static const char *const raid_drivers[] = {"megaraid_sas", "smartpqi", "hpsa",
					   "aacraid",	   "mpi3mr",   "arcmsr",
					   "3w-9xxx",	   "3w-sas",   NULL};

/* Cards that present a mirror of two M.2 drives as one SATA disk. */
static bool is_boot_mirror(const struct drive *drive)
{
	return !strcmp(drive->model, "DELLBOSS VD") || !strcmp(drive->model, "ThinkSystem M.2 VD");
}

/* RAID drivers also pass plain disks through. Where the driver does not tell them apart, such a
 * disk is an ATA or NVMe one, or states its rotation rate. */
bool is_raid_volume(const struct drive *drive, const struct path *path)
{
	struct line name = format_line("%s %s", drive->vendor, drive->model);

	if (path->logical_volume == STATE_ON || is_boot_mirror(drive))
		return true;
	if (drive->ata || path_is_usb(path) || !strcmp(drive->vendor, "NVMe"))
		return false;
	for (size_t i = 0; i < COUNT_OF(controllers); i++)
		if (!fnmatch(controllers[i], name.text, FNM_CASEFOLD))
			return true;
	return path->logical_volume == STATE_UNKNOWN && drive->rpm == RPM_UNKNOWN &&
	       name_index(raid_drivers, path->driver) >= 0;
}
