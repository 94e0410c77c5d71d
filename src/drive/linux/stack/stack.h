/*
 * The machine's storage as one graph: disks, partitions, volumes, pools and mounted file systems,
 * each with the layers that it lies on. Reading it sends no command to a disk. */
#pragma once

#include "drive/linux/internal.h"

enum layer_trait {
	/* A write through it takes no space beyond what its file system counts. */
	BEARS_SCRATCH = 1 << 0,
	/* It goes on working when the queue settings of a disk beneath it change. */
	BEARS_SETTINGS = 1 << 1,
	/* It hands whole requests to its disks, which fail any that exceed their max_sectors_kb. */
	LAYER_WHOLE_REQUESTS = 1 << 2,
	/* A write reaches one lower layer as it was sent, in the place of the data that it
	   replaces. */
	LAYER_DIRECT = 1 << 3,
	/* It shows a lower layer's blocks as its own until they are written through it. */
	LAYER_SHARES_ORIGIN = 1 << 4,
	LAYER_FILE_SYSTEM = 1 << 5,
	/* It has redundancy to lose, and so a `struct array_state`. */
	LAYER_ARRAY = 1 << 6,
};

enum layer_family {
	FAMILY_SCSI_DISK,
	FAMILY_PARTITION,
	FAMILY_BLOCK, /* any other block device that is not md's or device-mapper's */
	FAMILY_MD,
	FAMILY_MAPPER,
	FAMILY_POOL, /* several devices that no block device stands for */
	FAMILY_MOUNT,
};

struct layer_kind {
	const char *types; /* an extended shell pattern for the layer's `type` */
	const char *what; /* follows the title */
	enum layer_family family;
	unsigned traits;
	const char *harm; /* of scratch writes, if the kind is known and does not bear them */
};

struct array_state {
	unsigned missing; /* members, including the unused slots of a mirror */
	bool degraded, rebuilding, scrubbing;
};

struct layer;

struct layer_list {
	struct layer **items; /* the list's owner frees this, and the stack the layers */
	size_t count;
};

struct layer {
	const struct layer_kind *kind;
	char name[256]; /* the kernel's: sda1, dm-3, or a pool's */
	char title[200]; /* for messages: "md0", "device-mapper vg-home", "ZFS pool tank" */
	char type[32]; /* md's level, device-mapper's target, a file system's type, or the name */
	char *source; /* its folder in sysfs or its file in procfs; NULL for a mount */
	char *mount_point; /* the oldest of a file system, not escaped; otherwise NULL */
	dev_t number; /* 0 for a pool */
	struct layer_list lower, upper;
	unsigned removed; /* lower layers that sysfs still names, though they are gone */
	struct array_state state;
	char pause[200]; /* the command that pauses its scrub */
	bool suspended;
	/* Reads `state`, and a device-mapper volume's `kind` again. Every array has it. */
	void (*refresh)(struct layer *);
};

struct mount_point {
	char *path; /* not escaped */
	struct layer *file_system;
};

struct stack {
	struct layer_list layers;
	struct mount_point *mounts; /* of this mount namespace, oldest first */
	size_t mount_count;
};

/* read.c */
void stack_read(struct stack *stack);
void stack_free(struct stack *stack);

/* graph.c. Those that find a layer give NULL if there is none. */
struct layer *stack_block_device(const struct stack *stack, dev_t number);
struct layer *stack_file_system(const struct stack *stack, dev_t number);
/* `sysfs` is a SCSI device's folder. */
struct layer *stack_disk(const struct stack *stack, const char *sysfs);
/* Each adds `layer` and what lies beyond it at any depth, unless the list has them. A layer comes
 * before those that it leads to. `layer` may be NULL. */
void layers_beneath(struct layer *layer, struct layer_list *list);
void layers_above_all(const struct layer_list *layers, struct layer_list *list);
/* Stops at file systems: a loop device or an overlay on their files sends the disk no request. */
void layers_up_to_files(struct layer *layer, struct layer_list *list);
/* The same from every path to the disk whose SCSI device is `sysfs`; in disk_users.c. */
void layers_on_disk(const struct stack *stack, const struct scsi_table *table, const char *sysfs,
		    struct layer_list *list);
/* The sysfs file from which a mounted file system's files take their read-ahead. False if it has
 * none, as ZFS has not. */
bool layer_read_ahead_file(const struct layer *file_system, char path[PATH_MAX]);

static inline bool layer_has(const struct layer *layer, unsigned traits)
{
	return layer->kind->traits & traits;
}

static inline bool layer_is_at_risk(const struct layer *layer)
{
	return layer->state.degraded || layer->state.rebuilding;
}

/* kinds.c */
/* "md0 (raid5, degraded)" for an array, and otherwise the title. */
struct line layer_text(const struct layer *layer);
/* "device-mapper home, a volume with an unknown target (era)" */
struct line layer_kind_text(const struct layer *layer);
/* The array, and how to pause its scrub. */
struct line layer_scrub_text(const struct layer *layer);

/* file_systems.c: the file system that holds an open directory. `mount` is empty in a chroot. */
struct layer *stack_directory(struct stack *stack, int fd, struct mount_entry *mount);

/* volumes.c. With `mount_point`, it is an error if nothing is mounted on the directory itself. */
struct layer *directory_layer(struct stack *stack, const char *directory, bool mount_point,
			      struct error *error);
/* Every path to every SCSI disk beneath `top`. Fails if there is none. */
int disks_beneath(struct layer *top, struct disk_set *set, struct error *error);
void keep_one_path_each(struct disk_set *set);

/* btrfs.c: how many more bytes the quotas on a file's subvolume allow; UINT64_MAX without one. */
uint64_t btrfs_quota_room(int fd);

/* read_ahead.c. `above` is from layers_on_disk, and `sources` starts empty. */
void find_read_ahead_sources(const struct layer *disk, const struct layer_list *above,
			     struct read_ahead_sources *sources);

/* zfs.c. Whether a pool is imported, and udev has no record that says if this disk is in it. */
bool zfs_may_use(const struct stack *stack, const struct layer *disk);
/* Puts every imported pool above the disk. */
void zfs_assume_member(struct stack *stack, struct layer *disk);
