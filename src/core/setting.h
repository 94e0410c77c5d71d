/* The settings that a remedy can change: where each lives, and how it is tried and exported. */
#pragma once

#include <stdbool.h>

enum scheduler { SCHEDULER_AS_FOUND, SCHEDULER_NONE, SCHEDULER_DEADLINE, SCHEDULER_BFQ };

/* UNSUPPORTED is only ever found. In a path, AS_FOUND means that the kernel has no such file. */
enum switch_state { SWITCH_AS_FOUND, SWITCH_OFF, SWITCH_ON, SWITCH_UNSUPPORTED };

/* What libata may still send. The lower is the tighter. */
enum trim_limit { TRIM_LIMIT_NONE = 1, TRIM_LIMIT_UNQUEUED };

/* The loads through the block layer that a setting has no effect on. */
enum { NO_EFFECT_ON_DIRECT_STREAMS = 1 << 0, NO_EFFECT_ON_RANDOM_READS = 1 << 1 };

/* What keeps a setting of a disk from being changed, or from having any effect. */
enum restriction {
	RESTRICTION_WHOLE_REQUESTS,
	RESTRICTION_ZONES,
	RESTRICTION_OWN_READ_AHEAD,
	RESTRICTION_COUNT
};

struct restriction_kind {
	const char *reason; /* follows "because" */
	const char *instead; /* the way to change the setting all the same */
	const char *udev_keys, *udev_skips; /* keys that skip such disks, and their name for them */
};

extern const struct restriction_kind restriction_kinds[RESTRICTION_COUNT];

#define RESTRICTED_BY(restriction) (1U << RESTRICTION_##restriction)

struct setting_kind {
	const char *name; /* of its file in sysfs, and in a result */
	const char *folder; /* under /sys/block/sdX; NULL if it is not set by writing one file */
	const char *const *choices; /* the names of its values; NULL for a number */
	const char *supported_by; /* of a switch: the file that says whether it can be turned on */
	const char *export_key; /* in the JSON of `recommend`, if that is not `name` */
	const char *undone_by; /* what can replace the value that a rule has set */
	const char *noun; /* goes before the value in a list of limits */
	const char *order, *effect; /* go before and after the value in a remedy */
	unsigned no_effect_on;
	unsigned restrictions; /* a RESTRICTED_BY for each */
	unsigned unit; /* bytes, for a size */
	bool is_limit; /* a number of which a lower value is the safer one */
	bool exported; /* in udev rules */
	bool has_sas_name; /* the drivers of SAS adapters put sas_ before its files' names */
	bool of_volumes; /* each volume above the disk has its own, and files take it from there */
};

/*
 * Each row has the constant, the member of struct queue_settings, and a struct setting_kind.
 * A QUEUE_LIMIT is a number in the disk's queue folder, and is also a member of struct path. It is
 * read, saved, tried, restored, advised and exported with no further code.
 *
 * So is a row of SWITCHES, which is 0 or 1, and which a path has in `switches`.
 *
 * Remedies are applied in this order. A new max_sectors_kb can reset read_ahead_kb.
 */
/* clang-format off */
#define SETTINGS(QUEUE_LIMIT, OTHER) \
	OTHER(NONE, none, "none") \
	OTHER(QUEUE_DEPTH, queue_depth, "queue_depth", .folder = "device", .is_limit = true, \
	      .exported = true, .export_key = "depth", .noun = "depth", \
	      .order = "Set the depth to") \
	QUEUE_LIMIT(MAX_SECTORS, max_sectors_kb, .unit = 1024, \
		    .no_effect_on = NO_EFFECT_ON_RANDOM_READS, \
		    .restrictions = RESTRICTED_BY(WHOLE_REQUESTS) | RESTRICTED_BY(ZONES), \
		    .noun = "commands of at most", .order = "Keep commands to", \
		    .effect = "; large transfers then take more of them") \
	OTHER(WRITE_CACHE, cache_type, "cache_type") \
	OTHER(SCHEDULER, scheduler, "scheduler", .folder = "queue", \
	      .choices = scheduler_names, .exported = true, \
	      .restrictions = RESTRICTED_BY(WHOLE_REQUESTS) | RESTRICTED_BY(ZONES), \
	      .noun = "scheduler", .order = "Use the scheduler") \
	QUEUE_LIMIT(READ_AHEAD, read_ahead_kb, .unit = 1024, \
		    .no_effect_on = NO_EFFECT_ON_DIRECT_STREAMS | NO_EFFECT_ON_RANDOM_READS, \
		    .restrictions = RESTRICTED_BY(OWN_READ_AHEAD), .of_volumes = true, \
		    .undone_by = "A rescan of the disk, as after a link reset or a resume, can " \
				 "raise it with no event for udev: to at least 128 KiB, and from " \
				 "Linux 6.17 to twice max_sectors_kb. tuned's " \
				 "throughput-performance profile raises it to 4 MiB: set " \
				 "readahead in the profile's [disk] section", \
		    .noun = "read-ahead of at most", .order = "Read ahead", \
		    .effect = ", so that a copy queues less at a time") \
	OTHER(USB_QUIRK, usb_quirks, "usb-storage.quirks") \
	OTHER(LIBATA_TRIM, libata_trim, "libata.force") \
	SWITCHES(OTHER)

#define A_SWITCH .folder = "device", .choices = switch_names, .exported = true
#define SWITCHES(X) \
	X(DURATION_LIMITS, cdl_enable, "cdl_enable", A_SWITCH, .supported_by = "cdl_supported", \
	  .noun = "cdl_enable", .order = "Set cdl_enable to", \
	  .effect = ", because libata allows either duration limits or NCQ priority") \
	X(PRIORITY, ncq_prio_enable, "ncq_prio_enable", A_SWITCH, \
	  .supported_by = "ncq_prio_supported", .has_sas_name = true, \
	  .noun = "ncq_prio_enable", .order = "Set ncq_prio_enable to", \
	  .effect = ", so that the drive is told which commands are of the real-time class")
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
static inline bool is_restricted_by(const struct setting_kind *kind, enum restriction restriction)
{
	return kind->restrictions >> restriction & 1;
}

/* NULL-terminated, in the order of each enum. */
extern const char *const setting_names[], *const scheduler_names[], *const switch_names[];

#define for_each_setting(setting) \
	for (enum setting setting = SETTING_NONE + 1; (setting) < SETTING_COUNT; (setting)++)

struct drive;
struct path;
struct line;
struct phrase;
struct upper_volume;

/* Where a path holds the value in force of a QUEUE_LIMIT; NULL for any other setting. */
unsigned *queue_limit_in(struct path *path, enum setting setting);
/* That value; 0 for any other setting. */
unsigned queue_limit_of(const struct path *path, enum setting setting);
/* NULL if the setting may be changed on this disk. */
const struct restriction_kind *restriction_on(enum setting, const struct drive *,
					      const struct path *);
/* The first of these settings that has a restriction, or SETTING_NONE. */
enum setting first_restricted(const struct queue_settings *, const struct drive *,
			      const struct path *);
/* What a copy of a file on the disk reads ahead, in KiB. */
unsigned read_ahead_of_files(const struct path *path);
struct line volume_read_ahead_file(const struct upper_volume *volume);
bool is_queue_limit(enum setting setting);
/* The name that one of a setting's files has on this path. */
struct phrase setting_file(enum setting setting, const char *name, const struct path *path);
/* Its own file, from /sys/block/sdX, as a udev rule names it. */
struct phrase setting_attribute(enum setting setting, bool sas_names);
/* Whether it is a switch that this path has and supports. */
bool can_be_switched(const struct path *path, enum setting setting);
bool uses_scheduler(const struct path *path, enum scheduler scheduler);
bool same_settings(const struct queue_settings *a, const struct queue_settings *b);
bool changes_nothing(const struct queue_settings *settings);
/* A value as it is written to sysfs, and as people read it. */
struct phrase setting_value(enum setting setting, unsigned value);
struct phrase setting_value_text(enum setting setting, unsigned value);
