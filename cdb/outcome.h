/* Turns a finished command's status, sense and residual into one outcome. */
#pragma once

#include "cdb/cdb.h"

enum { SENSE_SIZE = 32 };

/* Linux's host_status. */
enum host_status {
	HOST_OK = 0x00,
	HOST_NO_CONNECT = 0x01,
	HOST_TIME_OUT = 0x03,
	HOST_BAD_TARGET = 0x04,
	HOST_LINK_ERROR = 0x06, /* DID_PARITY */
	HOST_RESET = 0x08,
	HOST_SOFT_ERROR = 0x0b, /* aborted because another NCQ command failed */
	HOST_RETRIED = 0x0d, /* DID_REQUEUE; here, an error that the block layer hid */
	HOST_TRANSPORT_LOST = 0x0f,
};

struct reply {
	uint8_t status, host_status, sense_length;
	uint32_t residual;
	uint8_t sense[SENSE_SIZE];
};

/* In order of severity: see the three tests below. */
enum outcome {
	OUTCOME_GOOD,
	OUTCOME_RECOVERED,
	OUTCOME_ATTENTION, /* a unit attention; the command did not run and can be sent again */
	OUTCOME_SHORT,
	OUTCOME_MEDIUM_ERROR,
	OUTCOME_REJECTED,
	OUTCOME_BUSY,
	OUTCOME_NOT_READY,
	OUTCOME_FAILED,
	OUTCOME_TIMEOUT,
	OUTCOME_RESET,
	OUTCOME_CHANGED, /* another medium or capacity: no longer the drive that was checked */
	OUTCOME_NO_MEDIUM,
	OUTCOME_GONE,
};

static inline bool outcome_succeeded(enum outcome outcome)
{
	return outcome <= OUTCOME_RECOVERED;
}

static inline bool outcome_ends_load(enum outcome outcome)
{
	return outcome >= OUTCOME_TIMEOUT;
}

static inline bool outcome_is_reset(enum outcome outcome)
{
	return outcome == OUTCOME_TIMEOUT || outcome == OUTCOME_RESET;
}

enum outcome reply_outcome(const struct reply *reply);
/* The opcode or a field of the CDB was refused, so the command never reached the medium. */
bool reply_is_unsupported(const struct reply *reply);
/* Makes it a CHECK CONDITION with fixed-format sense data. */
void reply_set_sense(struct reply *reply, uint8_t key, uint8_t asc, uint8_t ascq);
/* The address in the sense data's INFORMATION field. False if that is not valid. */
bool reply_failed_block(const struct reply *reply, uint64_t *lba);
/* Whether the transfer was damaged on its way, which says nothing of the drive. */
bool reply_is_link_error(const struct reply *reply);

#define OBSTACLE_LOCKED \
	"the drive is locked with a password; unlock it with 'hdparm --security-unlock' or " \
	"sedutil"
#define OBSTACLE_STANDBY \
	"this is an ALUA standby path, which takes no reads; use an active one from 'multipath " \
	"-ll'"
#define OBSTACLE_UNAVAILABLE "this ALUA path is unavailable; use an active one from 'multipath -ll'"

/* One of the above, or NULL. */
const char *reply_obstacle(const struct reply *reply);
/* The drive is not ready, and starting it or waiting for it can change that. */
bool reply_may_become_ready(const struct reply *reply);
/* From the data of REQUEST SENSE. False if that is not sense data. */
bool parse_power_condition(struct bytes reply, bool *standby);
const char *outcome_name(enum outcome outcome);
/* One line, such as "Medium Error: Unrecovered read error". */
void reply_describe(const struct reply *reply, char *text, size_t size);
