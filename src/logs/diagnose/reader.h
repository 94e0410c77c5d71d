/* What the files of the log reader share. */
#pragma once

#include "core/text.h"
#include "logs/diagnose/log.h"
#include "logs/diagnose/pattern.h"

enum { LONGEST_LINE = 4096 };
enum { WINDOW_SIZE = 65536, RECENT_PORTS = 8, MAX_AWAITING = 64 };

/* A message that names a device or holds numbers, and so needs more than a row of signs. */
struct message_form {
	const char *text; /* as in struct sign */
	void (*take)(struct kernel_log *, const struct captures *);
	bool names; /* it is the name that a message begins with */
};

/* Each list ends with an empty row. */
extern const struct message_form ata_forms[], scsi_forms[], host_forms[];

struct matcher;

struct kernel_log {
	/* scan.c */
	char gap; /* the blank or line break that is owed before the next word */
	bool inside_line; /* the last piece was not the end of its line */
	char line[LONGEST_LINE + 1], window[WINDOW_SIZE];
	size_t line_length, window_length;
	struct matcher *matchers[128]; /* by first character */
	bool recognised;
	unsigned words_after_name; /* punctuation counts too */

	/* devices.c */
	void *names; /* a tsearch tree */
	struct logged_device **devices;
	unsigned count;
	bool overflowed;
	struct logged_device discarded; /* takes the messages of what is not a disk */

	/* The last device of each kind that was named, and the last of any kind. */
	struct logged_device *ata, *scsi, *usb_port, *adapter, *subject;
	struct logged_device *recent_ports[RECENT_PORTS]; /* that had exceptions, newest first */
	struct logged_device *awaiting[MAX_AWAITING]; /* identified, and not yet scanned by SCSI */
	struct logged_device *ata_adapter; /* the last one that was probed */
	struct logged_device *new_usb_device, *reset_usb_port;
	/* A SAS adapter's messages come before those that name the disk. */
	struct logged_device unplaced, *unplaced_adapter;
	struct phrase array; /* of the md message that is being read */
	bool resuming, iommu_fault;
};

/* devices.c */
void free_devices(struct kernel_log *log);
/* Returns the record of a device that has just been identified: a new one if the model differs. */
struct logged_device *identified(struct kernel_log *log, struct logged_device *device,
				 const char *model);
/* Keeps the record, and gives its name to a new one, or to an earlier one of this model or
 * USB id. */
struct logged_device *replace_device(struct kernel_log *log, struct logged_device *device,
				     const char *identity);
void count_sign(struct logged_device *device, const struct sign *sign);
/* Counts the signs of the exception or SCSI command that is open, and closes it. */
void close_failure(struct logged_device *device);

/* libata.c */
void take_ata_sign(struct kernel_log *log, const struct sign *sign);
uint64_t closed_exception_facts(struct logged_device *device);
struct logged_device *ata_device(struct kernel_log *log, uint64_t port, uint64_t number);
/* Guesses which libata device a SCSI disk is. `address` is of a failed command, or NEVER. */
void guess_ata_device(struct kernel_log *log, struct logged_device *disk, uint64_t address);
/* The libata device that SCSI is about to present under this model name, or NULL. */
struct logged_device *scanned_ata_device(struct kernel_log *log, const char *model);

/* scsi.c */
void take_scsi_sign(struct kernel_log *log, const struct sign *sign);
void take_block_sign(struct kernel_log *log, const struct sign *sign, const struct captures *);
/* Gives the signs that no disk has taken to their adapter. */
void flush_unplaced(struct kernel_log *log);

/* hosts.c */
void take_usb_sign(struct kernel_log *log, const struct sign *sign);
void take_adapter_sign(struct kernel_log *log, const struct sign *sign);
