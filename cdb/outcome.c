/* Classifies and describes a finished command's status and sense data. */
#include "cdb/outcome.h"

#include <scsi/sg_lib.h>
#include <stdio.h>
#include <string.h>

static bool sense_of(const struct reply *reply, struct sg_scsi_sense_hdr *sense)
{
	return reply->sense_length &&
	       sg_scsi_normalize_sense(reply->sense, reply->sense_length, sense);
}

static enum outcome attention_outcome(const struct sg_scsi_sense_hdr *sense)
{
	if (sense->asc == 0x29)
		return OUTCOME_RESET;
	if (sense->asc == 0x28 || (sense->asc == 0x2a && sense->ascq == 0x09))
		return OUTCOME_CHANGED;
	return OUTCOME_ATTENTION;
}

static enum outcome sense_outcome(const struct reply *reply)
{
	struct sg_scsi_sense_hdr sense;

	if (!sense_of(reply, &sense))
		return OUTCOME_FAILED;
	/* A deferred error belongs to an earlier command, and this one did not run. */
	bool deferred = sense.response_code & 1;

	switch (sense.sense_key) {
	case SPC_SK_RECOVERED_ERROR:
		if (deferred)
			return OUTCOME_ATTENTION;
		return reply->residual ? OUTCOME_SHORT : OUTCOME_RECOVERED;
	case SPC_SK_NOT_READY:
		return sense.asc == 0x3a ? OUTCOME_NO_MEDIUM : OUTCOME_NOT_READY;
	case SPC_SK_MEDIUM_ERROR:
		return OUTCOME_MEDIUM_ERROR;
	case SPC_SK_ILLEGAL_REQUEST:
		/* Until 2025, libata made up "Unaligned write command" for link errors
		 * and aborts. */
		if (sense.asc == 0x21 && sense.ascq == 0x04)
			return OUTCOME_FAILED;
		return sense.asc == 0x25 ? OUTCOME_GONE : OUTCOME_REJECTED;
	case SPC_SK_DATA_PROTECT:
		return OUTCOME_REJECTED;
	case SPC_SK_UNIT_ATTENTION:
		return attention_outcome(&sense);
	default:
		return OUTCOME_FAILED;
	}
}

enum outcome reply_outcome(const struct reply *reply)
{
	switch (reply->host_status) {
	case HOST_OK:
		break;
	case HOST_NO_CONNECT:
	case HOST_BAD_TARGET:
	case HOST_TRANSPORT_LOST:
		return OUTCOME_GONE;
	case HOST_TIME_OUT:
		return OUTCOME_TIMEOUT;
	case HOST_RESET:
		return OUTCOME_RESET;
	default:
		return OUTCOME_FAILED;
	}
	switch (reply->status) {
	case SAM_STAT_GOOD:
		return reply->residual ? OUTCOME_SHORT : OUTCOME_GOOD;
	case SAM_STAT_CHECK_CONDITION:
		return sense_outcome(reply);
	case SAM_STAT_BUSY:
	case SAM_STAT_TASK_SET_FULL:
		return OUTCOME_BUSY;
	case SAM_STAT_RESERVATION_CONFLICT:
		return OUTCOME_REJECTED;
	default:
		return OUTCOME_FAILED;
	}
}

bool reply_is_unsupported(const struct reply *reply)
{
	struct sg_scsi_sense_hdr sense;

	return sense_of(reply, &sense) && sense.sense_key == SPC_SK_ILLEGAL_REQUEST &&
	       (sense.asc == 0x20 || sense.asc == 0x24);
}

void reply_set_sense(struct reply *reply, uint8_t key, uint8_t asc, uint8_t ascq)
{
	enum { FIXED_SENSE = 18 };

	reply->status = SAM_STAT_CHECK_CONDITION;
	reply->sense_length = FIXED_SENSE;
	sg_build_sense_buffer(false, reply->sense, key, asc, ascq);
}

bool reply_failed_block(const struct reply *reply, uint64_t *lba)
{
	return sg_get_sense_info_fld(reply->sense, reply->sense_length, lba);
}

bool reply_is_link_error(const struct reply *reply)
{
	enum { CRC_OR_PARITY = 0x47 };
	struct sg_scsi_sense_hdr sense;

	return reply->host_status == HOST_LINK_ERROR ||
	       (sense_of(reply, &sense) && sense.asc == CRC_OR_PARITY);
}

const char *reply_obstacle(const struct reply *reply)
{
	static const struct {
		uint8_t key, asc, ascq;
		const char *text;
	} obstacles[] = {
		{SPC_SK_DATA_PROTECT, 0x74, 0x71, OBSTACLE_LOCKED},
		{SPC_SK_DATA_PROTECT, 0x20, 0x02, OBSTACLE_LOCKED},
		{SPC_SK_NOT_READY, 0x04, 0x0b, OBSTACLE_STANDBY},
		{SPC_SK_NOT_READY, 0x04, 0x0c, OBSTACLE_UNAVAILABLE},
		{SPC_SK_NOT_READY, 0x04, 0x12, OBSTACLE_UNAVAILABLE},
	};
	struct sg_scsi_sense_hdr sense;

	for (size_t i = 0; sense_of(reply, &sense) && i < SG_ARRAY_SIZE(obstacles); i++)
		if (sense.sense_key == obstacles[i].key && sense.asc == obstacles[i].asc &&
		    sense.ascq == obstacles[i].ascq)
			return obstacles[i].text;
	return NULL;
}

bool reply_may_become_ready(const struct reply *reply)
{
	enum { NO_CAUSE, BECOMING_READY, NEEDS_START, ALUA_TRANSITION = 0x0a, NEEDS_NOTIFY = 0x11 };
	struct sg_scsi_sense_hdr sense;

	return reply_outcome(reply) == OUTCOME_NOT_READY && sense_of(reply, &sense) &&
	       (sense.asc != 0x04 || sense.ascq <= NEEDS_START || sense.ascq == ALUA_TRANSITION ||
		sense.ascq == NEEDS_NOTIFY);
}

bool parse_power_condition(struct bytes reply, bool *standby)
{
	enum { LOW_POWER = 0x5e, Z_BY_TIMER = 2, Z_BY_COMMAND = 4, Y_BY_TIMER = 9, Y_BY_COMMAND };
	struct sg_scsi_sense_hdr sense;

	if (reply.length < 8 || !sg_scsi_normalize_sense(reply.data, (int)reply.length, &sense))
		return false;
	*standby =
		sense.asc == LOW_POWER && (sense.ascq == Z_BY_TIMER || sense.ascq == Z_BY_COMMAND ||
					   sense.ascq == Y_BY_TIMER || sense.ascq == Y_BY_COMMAND);
	return true;
}

const char *outcome_name(enum outcome outcome)
{
	static const char *const names[] = {
		[OUTCOME_GOOD] = "good",
		[OUTCOME_RECOVERED] = "recovered",
		[OUTCOME_ATTENTION] = "attention",
		[OUTCOME_SHORT] = "short",
		[OUTCOME_MEDIUM_ERROR] = "medium-error",
		[OUTCOME_REJECTED] = "rejected",
		[OUTCOME_BUSY] = "busy",
		[OUTCOME_NOT_READY] = "not-ready",
		[OUTCOME_FAILED] = "failed",
		[OUTCOME_TIMEOUT] = "time-out",
		[OUTCOME_RESET] = "reset",
		[OUTCOME_CHANGED] = "changed",
		[OUTCOME_NO_MEDIUM] = "no-medium",
		[OUTCOME_GONE] = "gone",
	};

	return names[outcome];
}

static void describe_sense(const struct sg_scsi_sense_hdr *sense, char *text, size_t size)
{
	static const char lead[] = "Additional sense: ";
	char key[40], detail[128];

	sg_get_sense_key_str(sense->sense_key, sizeof(key), key);
	sg_get_asc_ascq_str(sense->asc, sense->ascq, sizeof(detail), detail);
	snprintf(text, size, "%s: %s", key,
		 detail + (strncmp(detail, lead, strlen(lead)) ? 0 : strlen(lead)));
}

void reply_describe(const struct reply *reply, char *text, size_t size)
{
	struct sg_scsi_sense_hdr sense;

	if (reply->host_status == HOST_TIME_OUT)
		snprintf(text, size, "the command timed out");
	else if (reply->host_status == HOST_RESET)
		snprintf(text, size, "the bus was reset");
	else if (reply->host_status == HOST_LINK_ERROR)
		snprintf(text, size, "an error on the link");
	else if (reply->host_status == HOST_SOFT_ERROR)
		snprintf(text, size, "aborted along with another command");
	else if (reply->host_status == HOST_RETRIED)
		snprintf(text, size, "an error after which the kernel sent it again");
	else if (reply->host_status && reply_outcome(reply) == OUTCOME_GONE)
		snprintf(text, size, "the drive was removed or set offline");
	else if (reply->host_status)
		snprintf(text, size, "transport error (host status 0x%02x)", reply->host_status);
	else if (reply->residual && reply_outcome(reply) == OUTCOME_SHORT)
		snprintf(text, size, "short transfer (%u bytes missing)", reply->residual);
	else if (sense_of(reply, &sense))
		describe_sense(&sense, text, size);
	else
		sg_get_scsi_status_str(reply->status, (int)size, text);
}
