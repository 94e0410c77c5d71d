/* The disks of the machine and the volumes above them, as things that have settings. */
#pragma once

#include "apply/rules.h"
#include "drive/linux/internal.h"

/* What finds a disk or a volume again after its name has changed. */
struct identity {
	char model[80]; /* with vendor and firmware; or the kind of volume */
	char id[400]; /* its world wide name and serial number, or its UUID; may be empty */
	char link[80]; /* a disk's driver, adapter and bridge; empty for a volume */
	char attachment[64]; /* new at each boot, and each time that it is attached */
};

struct target {
	char name[32]; /* sda, md0 or btrfs-1 */
	char *folder; /* the one with read_ahead_kb, from which the names of its files start */
	struct identity identity;
	/* The rest is a disk's. */
	char *sysfs,
		*block; /* the SCSI device's folder and the block device's; NULL for a volume */
	struct path path;
	struct usage usage;
	bool suspended;
	size_t *volumes, volume_count; /* indexes of the targets above it */
};

struct targets {
	struct target *items;
	size_t count;
};

#define for_each_target(each, targets) \
	for (const struct target *(each) = (targets)->items; \
	     (each) && (each) < (targets)->items + (targets)->count; (each)++)

/* Sends no command to a disk. */
void targets_read(struct targets *targets);
void targets_free(struct targets *targets);
/* One for each target, for the caller to free. A volume has the lowest read-ahead of its disks. */
struct rule_effect *effects_on(const struct targets *targets, const struct rules *rules);
/* Opens its `folder`. Returns -1 if it has been removed, though another may have its name. */
int target_open(const struct target *target);
/* The name of a setting's file, from the target's `folder`. */
struct phrase target_file(const struct target *target, enum setting setting);
/* Empty if it cannot be read. */
struct phrase target_value(const struct target *target, const char *file);
/* The files that a new scheduler resets. */
void target_tunables(const struct target *disk, struct saved_queue *saved);
/* Whether a setting that has this value is as a rule wants it, or else is within its limit. */
bool value_meets(enum setting setting, const char *value, unsigned wanted);
