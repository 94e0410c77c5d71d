#pragma once

#include <glob.h>
#include <sys/types.h>
#include <time.h>

#include "linux/linux.h"

enum { MAX_PATHS = 16, MAX_NODES = 300 };

/* Sysfs files held open, which go dead with their drive and cannot come to mean another one. */
enum attribute { ATTR_DONE, ATTR_FAILED, ATTR_BUSY, ATTR_DEPTH, ATTR_COUNT };

struct slot;
struct guardian;

struct sg_device {
	struct backend backend;
	struct host_view view;
	char sysfs[PATH_MAX]; /* the SCSI device's folder */
	int fd; /* for single commands; it also keeps the node's number from being reused */
	dev_t number;
	int attributes[ATTR_COUNT];

	int claims[MAX_PATHS]; /* block nodes opened exclusively, this path's first */
	unsigned claim_count;
	bool probed; /* the page cache holds blocks that our writes may have outdated */
	struct guardian *guardian;

	int poller, ticker;
	struct sg_device *leader;
	unsigned member;
	struct slot *slots[MAX_DEPTH];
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
uint64_t sysfs_number(const char *folder, const char *name);
dev_t sysfs_device_number(const char *folder);
/* The last part of where a link points, or of the first match of a pattern. */
bool sysfs_name(const char *folder, const char *pattern, char *name, size_t size);
/* Always leaves `found` ready for globfree. */
size_t sysfs_glob(const char *folder, const char *pattern, glob_t *found);
/* These two are async-signal-safe. */
bool attribute_read(int fd, uint32_t *value);
bool attribute_write(int fd, uint32_t value);

/* alarm.c: after `delay`, whatever call this thread is waiting in fails with EINTR. */
int alarm_set(timer_t *timer, uint64_t delay);
void alarm_clear(timer_t timer);

/* locate.c */
bool is_disk(const char *sysfs);
/* The folders of every path to the same disk, `sysfs` among them. Free with globfree. */
size_t disk_paths(const char *sysfs, glob_t *paths);

/* view.c */
void view_from_sysfs(const char *sysfs, struct host_view *view);

/* users.c */
void name_users(const char *sysfs, char *text, size_t size);

/* claim.c */
int claim_disk(struct backend *backend, enum claim *claim, struct error *error);
int find_signature(struct backend *backend, char *text, size_t size, struct error *error);
void release_claims(struct sg_device *device);

/* guardian.c */
#define GUARDIAN_NAME "td-guardian"
struct undo *guardian_start(struct backend *backend, struct error *error);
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
