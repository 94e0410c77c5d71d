/* From the name that the user gave to a SCSI disk in sysfs, or the reason why it is none. */
#include <errno.h>
#include <fnmatch.h>
#include <scsi/sg_lib.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/text.h"
#include "drive/linux/internal.h"

static int no_sg_module(struct error *error)
{
	return fail(error, ERROR_FAILED, "the sg module is not loaded; run 'modprobe sg'");
}

/* A name under /dev, or a link, may be that of a drive that was removed. Any other is a mistake. */
static int missing(const char *name, int cause, struct error *error)
{
	struct stat status;
	char word[16];

	if (strncmp(name, "/dev/", 5) != 0 && lstat(name, &status))
		return fail(error, ERROR_USAGE,
			    "is neither a device nor an option; name /dev/sgN, a whole disk or "
			    "sim:NAME. An option starts with --, and its value has no blank");
	if (cause != ENOENT)
		return fail(error, ERROR_FAILED, "cannot be opened: %s", strerror(cause));
	if (!fnmatch("/dev/sg[0-9]*", name, 0) &&
	    !sysfs_name(linux_root(), "sys/class/scsi_generic", word, sizeof(word)))
		return fail(error, ERROR_FAILED,
			    "no such node: the sg module is not loaded; run 'modprobe sg'");
	return fail(error, ERROR_FAILED, "no such node; 'tagdepth list' shows the drives");
}

bool is_disk(const char *sysfs)
{
	char text[8];
	uint64_t type = sysfs_number(sysfs, "type");

	return sysfs_text(sysfs, "type", text, sizeof(text)) &&
	       (type == PDT_DISK || type == PDT_ZBC);
}

static int not_a_disk(const char *sysfs, struct error *error)
{
	int type = (int)sysfs_number(sysfs, "type");
	char name[64];

	if (type == PDT_MMC || type == PDT_TAPE)
		TEXT_SET(name, "a %s drive", type == PDT_MMC ? "CD or DVD" : "tape");
	else
		sg_get_pdt_str(type, sizeof(name), name);
	return fail(error, ERROR_USAGE, "is not a disk but %s; 'tagdepth list' shows the disks",
		    name);
}

int linux_locate(const char *name, char sysfs[PATH_MAX], struct error *error)
{
	char node[PATH_MAX], link[PATH_MAX], word[64];
	struct stat status;

	if (stat(name, &status))
		return missing(name, errno, error);
	if (!S_ISBLK(status.st_mode) && !S_ISCHR(status.st_mode))
		return fail(error, ERROR_USAGE,
			    "is not a device node; name /dev/sgN, a whole disk or sim:NAME");
	TEXT_SET(node, "%s/sys/dev/%s/%u:%u", linux_root(),
		 S_ISBLK(status.st_mode) ? "block" : "char", major(status.st_rdev),
		 minor(status.st_rdev));
	if (!sysfs_name(node, ".", word, sizeof(word)))
		return fail(error, ERROR_FAILED, "no device is behind this node");
	if (!fnmatch("nvme*", word, 0) || !fnmatch("ng[0-9]*", word, 0))
		return fail(error, ERROR_USAGE,
			    "is an NVMe device, which takes no SCSI or ATA commands; use fio");
	if (sysfs_number(node, "partition") && sysfs_name(node, "..", word, sizeof(word)))
		return fail(
			error, ERROR_USAGE,
			"is a partition; name the whole disk, /dev/%s, and narrow it with --range",
			word);
	TEXT_SET(link, "%s/device", node);
	if (!realpath(link, sysfs) || !sysfs_name(sysfs, "scsi_device/*", word, sizeof(word)))
		return fail(error, ERROR_USAGE,
			    "is not a SCSI, SATA or USB disk; 'tagdepth list' shows those");
	if (!is_disk(sysfs))
		return not_a_disk(sysfs, error);
	if (!sysfs_name(sysfs, "scsi_generic/*", word, sizeof(word)))
		return no_sg_module(error);
	return 0;
}
