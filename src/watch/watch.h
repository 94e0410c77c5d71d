/* The watched disks. All but attach.c, counters.c, messages.c and try_depths.c work on events
 * alone, and so run without a kernel. docs/diagnosis.md has the method. */
#pragma once

#include "watch/disk.h"

enum { MAX_WATCHED_DISKS = 1024, MAX_SUBMISSIONS = 64 };

/* Pass-through commands that have been submitted, and not yet seen on a disk. */
struct senders {
	struct submission {
		uint64_t time;
		uint32_t pid;
		char program[PROGRAM_NAME_SIZE];
	} items[MAX_SUBMISSIONS];
	unsigned count;
};

struct watch {
	/* Set by the caller. */
	uint64_t max_latency; /* 0 for no limit */
	uint64_t started, now;
	struct timespec began; /* the time of day */
	int64_t wall_offset; /* from the clock of events to the time of day */
	char untraced[sizeof(((struct error *)0)->message)]; /* why there are no events; or empty */
	uint64_t lost_events;
	/* Sets the incident's `trace`, if it could be saved. */
	void (*save_trace)(void *context, const struct watched_disk *, struct incident *,
			   const struct seen_command *commands, unsigned count);
	void *context;

	struct watched_disk *disks[MAX_WATCHED_DISKS], *last_found[2];
	unsigned disk_count;
	struct senders senders;
	bool needs_requests; /* they may wait in the host, before they are commands */
	bool changed; /* an incident is new, or more is known of one */

	bool only_named; /* a new disk is watched only if it is one that was watched before */
	uint64_t uevents; /* the kernel's count, when the disks were last listed */

	struct kernel_log *messages; /* that are not yet given to their disks; or NULL */
	uint64_t log_empty_at, messages_began, last_message; /* when the log was read */
	char *log_text; /* the messages about disks, for the diagnosis */
	size_t log_length, log_kept; /* the second without the pending ones */
	bool log_unread; /* the kernel's log could not be opened */
};

/* watch.c */
/* Returns NULL if there are too many. The caller fills in what the disk is. */
struct watched_disk *watch_add_disk(struct watch *watch);
/* Takes the next event, in order of time. */
void watch_event(void *watch, const struct traced *event);
/* Follows the events up to `now`. */
void watch_advance(struct watch *watch, uint64_t now);
uint64_t watch_incidents(const struct watch *watch);
struct timespec watch_wall_time(const struct watch *watch, uint64_t time);
unsigned watch_hour(const struct watch *watch, uint64_t time);
void watch_free(struct watch *watch);

/* senders.c */
void senders_add(struct senders *senders, const struct traced *event);
/* Returns the program that sent the command of a start event, or 0. */
uint8_t senders_take(struct watched_disk *disk, const struct traced *event, bool query);
/* For the start of a command on a device that is not watched. */
void senders_discard(struct senders *senders, const struct traced *event);
bool is_kernel_thread(const struct watched_disk *disk, uint8_t program);

/* attach.c. None of these opens a disk. */
/* Adds the disks that these operands stand for, or all if there are none. On failure, `bad` is the
 * operand. */
int watch_select(struct watch *watch, char *const *names, unsigned count, const char **bad,
		 struct error *error);
/* Follows hot-plugging. Returns whether a disk came. */
bool watch_rescan(struct watch *watch, uint64_t now);
/* Reads the settings that an administrator may have changed. */
void watch_read_settings(struct watched_disk *disk);

/* counters.c: in place of events. */
void watch_read_counters(struct watched_disk *disk, uint64_t now);

/* messages.c. The events up to a message must be read between these two, so that its incident is
 * known. The second gives the messages to their disks, or returns when to read the rest of a
 * report.
 */
void watch_read_messages(struct watch *watch, int log, uint64_t now);
uint64_t watch_take_messages(struct watch *watch, uint64_t now, bool last);
/* False for a disk that is gone, and whose address or name another has taken. */
bool names_are_own(const struct watched_disk *disk);
