/*
 * No key of udev matches a volume by the disks beneath it, so a script follows the stack. It runs
 * for a disk and for each volume, because at boot their events come in any order. */
#include "output/export/udev_volumes.h"

#include "output/export/comment.h"

/* udev takes 1024 characters, and no single quote. $1 is the kernel's name for the device. */
static const char script[] =
	"lower() { [ ! -e $1 ] || [ $(cat $1) -le $2 ] || echo $2 >$1; }; "
	"members=$1; "
	/* btrfs announces its backing device before it has set the read-ahead and listed its disks.
	 */
	"case $1 in btrfs-*) members=; for try in $(seq 30); do for fs in /sys/fs/btrfs/*; do "
	"[ $fs/bdi -ef /sys/class/bdi/$1 ] && members=$(ls $fs/devices) && break 2; "
	"done; sleep 1; done; esac; "
	"for member in $members; do "
	"for kb in $(for below in $(lsblk -snro KNAME /dev/$member); do "
	"udevadm info -q property /dev/$below; "
	"cat " PROPERTY_FOLDER "/$(stat -c %i /sys/block/$below/queue); "
	"done 2>/dev/null | sed -n s/^" READ_AHEAD_PROPERTY "=//p); do "
	"for above in $(lsblk -nro KNAME /dev/$member); do "
	"lower /sys/block/$above/queue/read_ahead_kb $kb; "
	"for fs in /sys/fs/btrfs/*; do "
	"[ ! -e $fs/devices/$above ] || lower $fs/bdi/read_ahead_kb $kb; "
	"done; done; done; done";

void print_volume_rules(FILE *out, const char *off)
{
	static const char *const events[] = {
		"SUBSYSTEM==\"block\", ENV{" READ_AHEAD_PROPERTY "}==\"?*\"",
		"SUBSYSTEM==\"block\", ENV{DEVTYPE}==\"disk\", KERNEL==\"md*|dm-*|bcache*\"",
		"SUBSYSTEM==\"bdi\", KERNEL==\"btrfs-*\"",
	};

	fputc('\n', out);
	comment_say(
		&(struct comment){out, "# "},
		"A file takes its read-ahead from the device that it is mounted from. These rules "
		"lower it on each md or device-mapper volume and each btrfs file system that lies "
		"on one of the disks above. ZFS does its own prefetching, which they do not "
		"limit.");
	for (size_t i = 0; i < COUNT_OF(events); i++)
		fprintf(out, "%sACTION==\"add|change\", %s, ENV{.tagdepth_volumes}=\"1\"\n", off,
			events[i]);
	fprintf(out, "%sENV{.tagdepth_volumes}==\"1\", RUN+=\"/bin/sh -c '", off);
	for (const char *at = script; *at; at++) {
		if (*at == '$' || *at == '%')
			fputc(*at, out);
		fputc(*at, out);
	}
	fputs("' sh %k\"\n", out);
}
