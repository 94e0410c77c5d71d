/* What the files of the Linux back end share. */
#pragma once

#include <glob.h>
#include <stdio.h>
#include <sys/types.h>
#include <time.h>

#include "drive/linux/linux.h"

enum { MAX_PATHS = 16 };

/* Sysfs files held open. They fail once the drive is removed, and never refer to a later one. */
enum attribute { ATTR_DONE, ATTR_FAILED, ATTR_BUSY, ATTR_DEPTH, ATTR_RESCAN, ATTR_COUNT };

struct slot;
struct guardian;
struct stack_watch;

struct sg_device {
	struct backend backend;
	struct host_view view;
	char sysfs[PATH_MAX]; /* the SCSI device's folder */
	int fd; /* for single commands; it also keeps the node's number from being reused */
	dev_t number;
	int attributes[ATTR_COUNT];
	int queue; /* the block node's folder of that name; -1 if there is none */
	struct read_ahead_sources read_ahead; /* as of the last look for the disk's users */

	int claims[MAX_PATHS]; /* block nodes opened exclusively, this path's first */
	unsigned claim_count;
	bool claimed_by_other; /* the kernel refused one of those claims */
	bool assumed_zfs; /* that claim is taken to be ZFS's */
	bool probed; /* the page cache holds blocks that our writes may have outdated */
	struct guardian *guardian;
	struct stack_watch *watch;

	int poller, ticker;
	struct sg_device *leader;
	unsigned member;
	struct slot *slots; /* one for each tag up to MAX_DEPTH */
	struct discard_slot *discards; /* NULL until the first discard */
	struct error_ring *ring; /* NULL unless libata has one for this drive */
	unsigned in_flight;
};

static inline struct sg_device *sg_device(struct backend *backend)
{
	return (struct sg_device *)backend;
}

/* sysfs.c: the folder that holds sys and proc. It is "" unless a test has set another. */
const char *linux_root(void);
void linux_set_root(const char *folder);
/* Each takes a path in two parts, and gives "" or 0 for a file that cannot be read. */
size_t sysfs_bytes(const char *folder, const char *name, void *data, size_t size);
bool sysfs_text(const char *folder, const char *name, char *text, size_t size);
/* Not escaped, so that a path can be opened. Never print it. */
void sysfs_raw_text(const char *folder, const char *name, char *text, size_t size);
void sysfs_link(const char *folder, const char *name, char *text, size_t size);
uint64_t sysfs_number(const char *folder, const char *name);
dev_t parse_device_number(const char *text);
dev_t sysfs_device_number(const char *folder);
/* The last part of where a link points, or of the first match of a pattern. */
bool sysfs_name(const char *folder, const char *pattern, char *name, size_t size);
/* Always leaves `found` ready for globfree. */
size_t sysfs_glob(const char *folder, const char *pattern, glob_t *found);
/* The same, with sg2 before sg10. */
size_t sysfs_glob_sorted(const char *folder, const char *pattern, glob_t *found);
FILE *open_table(const char *folder, const char *name);
/* Adds a name to a list that is separated by commas, unless it is there. */
void list_once(char *list, size_t size, const char *name);
/* These two are async-signal-safe. */
bool attribute_read(int fd, uint32_t *value);
bool attribute_write(int fd, uint32_t value);

/* alarm.c: after `delay`, whatever call this thread is waiting in fails with EINTR. */
int alarm_set(timer_t *timer, uint64_t delay);
void alarm_clear(timer_t timer);

/* locate.c */
bool is_disk(const char *sysfs);

/* paths.c */
struct scsi_entry {
	char *sysfs;
	char wwid[512];
	/* The rest is read only if another device has the same wwid. */
	bool has_details, ata, single_path;
	char serial[SERIAL_SIZE], model[17];
	char map[132]; /* the UUID of the dm-multipath map that holds it */
	uint64_t bytes;
};

/* Every SCSI device of the machine. */
struct scsi_table {
	struct scsi_entry *entries;
	size_t count;
};

/* A possible second path is protected as one, and is counted as a disk of its own. */
enum path_match { MATCH_OTHER_DISK, MATCH_POSSIBLE, MATCH_SAME_DISK };

void scsi_table_read(struct scsi_table *table);
void scsi_table_free(struct scsi_table *table);
struct scsi_entry *scsi_table_find(const struct scsi_table *table, const char *sysfs);
enum path_match match_paths(struct scsi_entry *one, struct scsi_entry *other);
/* Whether another disk may give this serial number. `from_drive`: it is not a USB bridge's. */
bool serial_is_shared(const char *sysfs, const char *serial, bool from_drive);

/* disk_info.c */
void view_from_sysfs(const char *sysfs, struct host_view *view);
void read_kept_serial(const char *sysfs, char serial[SERIAL_SIZE]);
bool is_suspended(const char *sysfs);

/* adapter_info.c: fills in what lies between the disk and the PCI bus. Needs `view->inquiry`. */
void view_adapter(const char *sysfs, struct host_view *view);

/* mounts.c */
struct mount_entry {
	unsigned long id;
	dev_t number;
	char point[PATH_MAX], type[32], source[256], options[2 * PATH_MAX]; /* not escaped */
};

/* `table` is a mountinfo file, or NULL. */
bool mount_next(FILE *table, struct mount_entry *mount);
bool mount_of(int fd, struct mount_entry *mount);
/* The kernel's tables write a blank in a path as \040. Returns `path`. */
char *unescape_path(char *path);

/* node.c. A file that is not a device has the number 0. */
struct node {
	dev_t number;
	bool block;
};

static inline bool same_node(struct node a, struct node b)
{
	return a.number == b.number && a.block == b.block;
}

/* For a link in /proc to an open file. False if there is none. */
bool node_at(const char *path, struct node *node);
/* For any path, within two seconds. If `loop` is a loop device, asks it for its backing file. */
bool node_look_up(const char *loop, const char *path, struct node *node);

/* used_devices.c */
struct use {
	struct node node;
	char text[240];
};

struct stack;

/* The stack, and the users of devices that are no layer of it. */
struct uses {
	struct stack *stack;
	struct use *items;
	size_t count;
	char unchecked[UNCHECKED_SIZE];
};

void uses_gather(struct uses *uses);
void uses_free(struct uses *uses);

/* disk_users.c */
void disk_usage(const char *sysfs, const struct scsi_table *table, const struct uses *uses,
		struct usage *usage);

/* claim.c */
/* Shuts out other runs of tagdepth. */
int lock_disk(const struct sg_device *device, struct error *error);
int claim_disk(struct backend *backend, enum claim *claim, struct error *error);
void find_usage(struct backend *backend, struct usage *usage);
void release_claims(struct sg_device *device);
bool take_lock(int fd);
/* Opens the node of a block device in sysfs, and makes sure that it is still that device. */
int open_block(const char *folder, int flags);

/* stack/watch.c. The second also watches what lies beneath a scratch file's directory. */
int watch_disk(struct backend *backend, bool allow_degraded, struct error *error);
int watch_scratch(struct sg_device *device, const char *directory, struct error *error);
void watch_stop(struct sg_device *device);

/* contents.c */
int find_signature(struct backend *backend, uint64_t offset, char *text, size_t size,
		   struct error *error);
bool read_contents(struct backend *backend, uint64_t offset, uint8_t *data, size_t length);

/* queue_settings.c */
enum { SAVED_VALUE_SIZE = 32 };

struct saved_file {
	char name[64]; /* in the disk's `queue` folder, or a volume's whole path */
	char value[SAVED_VALUE_SIZE]; /* to be restored; empty for none */
	char left[SAVED_VALUE_SIZE]; /* what it held after our last write */
	enum setting setting; /* SETTING_NONE for one that a new scheduler resets */
	bool unsure; /* a write of ours is under way, so `left` may be out of date */
	int lock; /* of a volume's file, which the runs on its other disks leave alone; or -1 */
};

/* The files that the test of a remedy can change, in the order of restoring. */
struct saved_queue {
	bool overruled; /* someone else has changed one, so no more are tried */
	unsigned count;
	struct saved_file files[24 + MAX_UPPER_VOLUMES];
};

/* Besides its own tunables. NULL-terminated. */
extern const char *const reset_by_scheduler[];

void view_queue_settings(const char *sysfs, struct path *path);
/* `queue` is the disk's folder of that name. Of a list of choices, the first gives the one in
 * brackets. The second writes nothing if the file has that value, and sets errno if it fails. */
bool queue_file_read(int queue, const char *name, char value[SAVED_VALUE_SIZE]);
bool queue_file_write(int queue, const char *name, const char *wanted);
/* The name of a setting's file, from that folder. */
struct phrase file_from_queue(enum setting setting, bool sas_names);
/* Adds all the files that a new scheduler resets. `folder` is a pattern for the path of `queue`. */
void save_tunables(int queue, const char *folder, struct saved_queue *saved);
/* Such a change goes first, because a switch that is on can keep another from being turned on. */
bool turns_switch_off(enum setting setting, const char *wanted);
/* These four are async-signal-safe. A rescan can raise read_ahead_kb, and rescan_disk undoes that.
 */
void keep_read_ahead(const struct sg_device *device, char kept[SAVED_VALUE_SIZE]);
void undo_rescan(const struct sg_device *device, const char *kept);
void rescan_disk(const struct sg_device *device);
void restore_queue(int queue, struct saved_queue *saved);
void release_queue(struct saved_queue *saved);

/* guardian.c */
#define GUARDIAN_NAME "td-guardian"
/* Puts a child process out of reach of signals that are aimed at its parent, group or name. */
void guardian_detach(void);
/* For a child process: returns once its parent has closed the pipe, or has died. It keeps only the
 * descriptors of `device`, which may be NULL. */
void guardian_await(int pipe_end, const struct sg_device *device);
/* 0 unless the disk is libata's. */
uint64_t count_recoveries(const struct sg_device *device);
struct undo *guardian_start(struct backend *backend, struct error *error);
struct saved_queue *guardian_saved_queue(struct sg_device *device);
void guardian_inform(struct sg_device *device, const struct counters *counters);
void guardian_dismiss(struct sg_device *device);

/* sg.c */
extern const struct transport_ops sg_transport;
int sg_start(struct sg_device *device, struct error *error);
void sg_stop(struct sg_device *device);
/* The SG_IO ioctl; async-signal-safe. Returns 0, or -1 with errno set. */
int sg_io(int fd, const struct command *command, uint8_t *data, struct reply *reply);

/* open.c */
void linux_close(struct backend *backend);
