/* The settings that a remedy can change: where each lives, and how it is tried and exported. */
#pragma once

#include <stdbool.h>

enum scheduler { SCHEDULER_AS_FOUND, SCHEDULER_NONE, SCHEDULER_DEADLINE, SCHEDULER_BFQ };

/* The loads through the block layer that a setting has no effect on. */
enum { SPARES_DIRECT_STREAMS = 1 << 0, SPARES_RANDOM_READS = 1 << 1 };

struct setting_kind {
	const char *name; /* of its file in sysfs, and in a result */
	const char *folder; /* under /sys/block/sdX; NULL if it is not set by writing one file */
	const char *const *choices; /* the names of its values; NULL for a number */
	const char *export_key; /* in the JSON of `recommend`, if that is not `name` */
	const char *noun; /* goes before the value in a list of limits */
	const char *order, *effect; /* go before and after the value in a remedy */
	unsigned spares;
	unsigned unit; /* bytes, for a size */
	bool is_limit; /* a number of which a lower value is the safer one */
	bool exported; /* in udev rules */
};

/*
 * Each row has the constant, the member of struct queue_settings, and a struct setting_kind.
 * A QUEUE_LIMIT is a number in the disk's queue folder, and is also a member of struct path. It is
 * read, saved, tried, restored, advised and exported with no further code.
 *
 * Remedies are applied in this order. A new max_sectors_kb can reset read_ahead_kb.
 */
/* clang-format off */
#define SETTINGS(QUEUE_LIMIT, OTHER) \
	OTHER(NONE, none, "none") \
	OTHER(QUEUE_DEPTH, queue_depth, "queue_depth", .folder = "device", .is_limit = true, .exported = true, .export_key = "depth", .noun = "depth", \
	      .order = "Set the depth to") \
	QUEUE_LIMIT(MAX_SECTORS, max_sectors_kb, .unit = 1024, .spares = SPARES_RANDOM_READS, \
		    .noun = "commands of at most", .order = "Keep commands to", \
		    .effect = "; large transfers then take more of them") \
	OTHER(WRITE_CACHE, cache_type, "cache_type") \
	OTHER(SCHEDULER, scheduler, "scheduler", .folder = "queue", \
	      .choices = scheduler_names, .exported = true, \
	      .noun = "scheduler", .order = "Use the scheduler") \
	QUEUE_LIMIT(READ_AHEAD, read_ahead_kb, .unit = 1024, \
		    .spares = SPARES_DIRECT_STREAMS | SPARES_RANDOM_READS, \
		    .noun = "read-ahead of at most", .order = "Read ahead", \
		    .effect = ", so that a copy queues less at a time") \
	OTHER(USB_QUIRK, usb_quirks, "usb-storage.quirks")
/* clang-format on */

#define SETTING_CONSTANT(constant, ...) SETTING_##constant,
#define SETTING_MEMBER(constant, member, ...) unsigned member;
#define SETTING_OMITTED(...)

enum setting { SETTINGS(SETTING_CONSTANT, SETTING_CONSTANT) SETTING_COUNT };

/* What the kernel is set to for a moment, to test a remedy. 0 leaves a setting as it was found. */
struct queue_settings {
	union {
		unsigned of[SETTING_COUNT];
		struct {
			SETTINGS(SETTING_MEMBER, SETTING_MEMBER)
		};
	};
};

extern const struct setting_kind setting_kinds[SETTING_COUNT];
/* NULL-terminated, in the order of each enum. */
extern const char *const setting_names[], *const scheduler_names[];

#define for_each_setting(setting) \
	for (enum setting setting = SETTING_NONE + 1; (setting) < SETTING_COUNT; (setting)++)

struct path;
struct phrase;

/* Where a path holds the value in force of a QUEUE_LIMIT; NULL for any other setting. */
unsigned *queue_limit_in(struct path *path, enum setting setting);
/* That value; 0 for any other setting. */
unsigned queue_limit_of(const struct path *path, enum setting setting);
bool is_queue_limit(enum setting setting);
bool same_settings(const struct queue_settings *a, const struct queue_settings *b);
bool changes_nothing(const struct queue_settings *settings);
/* A value as it is written to sysfs, and as people read it. */
struct phrase setting_value(enum setting setting, unsigned value);
struct phrase setting_value_text(enum setting setting, unsigned value);
