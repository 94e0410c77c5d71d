/* What to do about each cause: a fix, or the one command that would settle it. */
#include "core/bridges.h"
#include "output/report/diagnosis.h"

/* The limits of older kernels, in KiB. */
enum { OLD_MAX_SECTORS = 1280, OLDER_MAX_SECTORS = 512 };

/* Commands get pasted into a root shell, so a name has to be one that sd gives. */
static const char *block_name(const struct logged_device *device)
{
	const char *block = device->block;

	return *block && !block[strspn(block, "abcdefghijklmnopqrstuvwxyz")] ? block : "sdX";
}

static void advise_link(const struct logged_device *device, struct next_step *next)
{
	if (device->facts & F_USB)
		TEXT_SET(next->text, "Give the drive a supply of its own or a powered hub, and try "
				     "another USB cable and port.");
	else
		TEXT_SET(next->text,
			 "Replace the data cable, and move the drive to another port or bay and "
			 "another power lead. Turning NCQ off or slowing the link can hide this "
			 "fault, and does not cure it.");
}

static void advise_power(const struct logged_device *device, struct next_step *next)
{
	if (device->kind != KIND_ATA || !(device->facts & (F_QUEUED | F_COMMWAKE | F_LPM))) {
		TEXT_SET(next->text, "Keep the drive from spinning down (hdparm -S 0, hd-idle, USB "
				     "autosuspend), and see whether the errors stop.");
		return;
	}
	TEXT_SET(next->text,
		 "Turn the link's power management off, and stop tuned, TLP, powertop "
		 "or hd-idle from changing it. To keep that, boot with ahci.mobile_lpm_policy=1.");
	if (device->alias && device->alias->has_address && device->alias->tie == TIE_STATED)
		next->command = format_line("echo max_performance > /sys/class/scsi_host/host%u/"
					    "link_power_management_policy",
					    device->alias->host);
	else
		next->command = format_line("echo max_performance | tee /sys/class/scsi_host/host*/"
					    "link_power_management_policy");
}

static void advise_queuing(const struct logged_device *device, enum confidence confidence,
			   struct next_step *next)
{
	const char *block = block_name(device);

	if (confidence == CONFIDENCE_LIKELY) {
		TEXT_SET(next->text, "Turn queuing off, and look for newer firmware.");
		next->command = format_line("echo 1 > /sys/block/%s/device/queue_depth", block);
		return;
	}
	TEXT_SET(next->text,
		 "A log cannot prove this. With the data backed up, compare deep queues with depth "
		 "1; that only reads, and may provoke the fault once.");
	if (device->facts & F_NCQ_DROPPED)
		TEXT_ADD(next->text,
			 " libata has turned NCQ off, so first write 1 and then 32 to "
			 "/sys/block/%s/device/queue_depth.",
			 block);
	next->command = format_line("tagdepth hunt /dev/%s --probe queued-errors", block);
}

static void advise_size(const struct disk_diagnosis *disk, struct next_step *next)
{
	unsigned limit = disk->device->facts & F_HUGE ? OLD_MAX_SECTORS : OLDER_MAX_SECTORS;

	if (disk->max_transfer)
		limit = MIN(limit, disk->max_transfer / KIB);
	TEXT_SET(next->text, "Keep commands to %u KiB, and see whether the errors stop.", limit);
	const struct restriction_kind *restriction =
		disk->present ? restriction_on(SETTING_MAX_SECTORS, &disk->present->drive,
					       &disk->present->path)
			      : NULL;

	if (restriction) {
		TEXT_ADD(next->text, " Do not write max_sectors_kb now, because %s: %s.",
			 restriction->reason, restriction->instead);
		return;
	}
	/* A log need not show what lies above the disk. libata's disks have one path. */
	if (!disk->present && disk->device->kind != KIND_ATA)
		TEXT_ADD(next->text, " On a path of a multipath map the command would make I/O "
				     "fail: set max_sectors_kb in multipath.conf instead.");
	next->command = format_line("echo %u > /sys/block/%s/queue/max_sectors_kb", limit,
				    block_name(disk->device));
}

static void advise_bridge(const struct disk_diagnosis *disk, struct next_step *next)
{
	const struct logged_device *port = disk->device->usb_port;
	const char *id = disk->present ? disk->present->path.bridge : port ? port->id : "";

	if (!(disk->device->facts & F_UAS)) {
		TEXT_SET(next->text, "Try the drive in another enclosure, or on a SATA port.");
		return;
	}

	TEXT_SET(next->text,
		 "Disable uas for this bridge: boot with usb-storage.quirks=%s%s. If the errors "
		 "go on, suspect its power supply.",
		 bridge_entry_without_uas(*id ? id : "VID:PID",
					  disk->present ? disk->present->path.bridge_quirks : "")
			 .text,
		 *id ? "" : ", with the two numbers that lsusb shows");
}

struct next_step next_step(const struct disk_diagnosis *disk, const struct ranked_cause *cause)
{
	const struct logged_device *device = disk->device;
	struct next_step next = {0};

	if (cause->sign->next && cause->sign->weights[cause->cause] == sign_weight(cause->sign)) {
		TEXT_SET(next.text, "%s", cause->sign->next);
		return next;
	}
	switch (cause->cause) {
	case DISK_MEDIA:
		TEXT_SET(
			next.text, "%s",
			cause->confidence
				? "Copy the data off before any load or rebuild, and replace the "
				  "drive. Its own counts and error log show the extent."
				: "Back the data up, and have the drive test itself. 'smartctl -x' "
				  "then shows the result, and the drive's error log.");
		next.command =
			format_line("smartctl %s /dev/%s", cause->confidence ? "-x" : "-t long",
				    block_name(device));
		break;
	case DISK_LINK:
		advise_link(device, &next);
		break;
	case DISK_POWER_MANAGEMENT:
		advise_power(device, &next);
		break;
	case DISK_QUEUING:
		advise_queuing(device, cause->confidence, &next);
		break;
	case DISK_QUEUED_TRIM:
		TEXT_SET(next.text,
			 "Boot with libata.force=%s%snoncqtrim, which leaves NCQ on for reads and "
			 "writes. Then check the file system, since this fault can destroy data, "
			 "and "
			 "look for newer firmware.",
			 device->has_address ? device->name + strlen("ata") : "",
			 device->has_address ? ":" : "");
		break;
	case DISK_TRANSFER_SIZE:
		advise_size(disk, &next);
		break;
	case DISK_BRIDGE:
		advise_bridge(disk, &next);
		break;
	case DISK_ADAPTER:
		TEXT_SET(next.text,
			 "Move a disk to another controller, and see whether the errors stay "
			 "behind. "
			 "Check the adapter's cooling, slot and firmware, and the cable and power "
			 "supply that its disks share, and try a newer kernel.");
		break;
	default:
		TEXT_SET(
			next.text,
			"Read the drive's health, and give the whole of the kernel's log from "
			"before "
			"the first error. If neither tells more, back up and run 'tagdepth soak'.");
		next.command = format_line("tagdepth info /dev/%s", block_name(device));
	}
	return next;
}
