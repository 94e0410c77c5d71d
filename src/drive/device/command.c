/* Builds and sends commands. Every one passes the guard here. */
#include <scsi/sg_lib.h>
#include <string.h>

#include "cdb/decode.h"
#include "core/xalloc.h"
#include "drive/device/internal.h"

const char *const operation_names[] = {"read", "write", "flush", "inquiry", "identify", "smart"};

static int refuse(const struct command *command, const char *objection, struct error *error)
{
	char name[64];

	sg_get_command_name(command->cdb.bytes, PDT_DISK, sizeof(name), name);
	return fail(error, ERROR_FAILED, "the guard stopped a %s command: %s", name, objection);
}

static bool queues_ata(const struct device *device)
{
	return device->path.ncq == STATE_ON && !device->queuing_off;
}

/* As sd does, this gives a disk one form throughout. Some USB enclosures never answer READ(10) if
 * the disk has more blocks than that can address. */
void device_scsi_transfer(const struct device *device, struct cdb *cdb,
			  const struct transfer *transfer)
{
	if (device->drive.blocks > UINT32_MAX || device->drive.zoning == ZONING_HOST_MANAGED)
		scsi_transfer_16(cdb, transfer);
	else
		scsi_transfer(cdb, transfer);
}

static void build_transfer(const struct device *device, const struct request *request,
			   struct command *command)
{
	struct transfer transfer = {request->lba, request->blocks, request->operation == OP_WRITE,
				    request->fua};

	if (!device->ata_commands)
		device_scsi_transfer(device, &command->cdb, &transfer);
	else if (queues_ata(device))
		ata_transfer_queued(&command->cdb, &transfer, device->drive.block_size);
	else
		ata_transfer_unqueued(&command->cdb, &transfer, device->drive.block_size);
	command->direction = transfer.write ? DATA_OUT : DATA_IN;
	command->length = request->blocks * device->drive.block_size;
}

static void build(const struct device *device, const struct request *request,
		  struct command *command)
{
	enum { INQUIRY_LENGTH = 36 };

	switch (request->operation) {
	case OP_FLUSH:
		*command = (struct command){
			.cdb = device->ata_commands ? ata_flush(device->ata_form) : scsi_flush()};
		break;
	case OP_INQUIRY:
		*command = (struct command){scsi_inquiry(INQUIRY_LENGTH), DATA_IN, INQUIRY_LENGTH};
		break;
	case OP_IDENTIFY:
		*command = (struct command){ata_identify(device->ata_form), DATA_IN, ATA_PAGE};
		break;
	case OP_SMART:
		*command = (struct command){ata_smart(device->ata_form, SMART_DATA), DATA_IN,
					    ATA_PAGE};
		break;
	default:
		build_transfer(device, request, command);
	}
}

int device_check_failure(const struct device *device, struct error *error)
{
	if (!*device->failure)
		return 0;
	return fail(error, ERROR_FAILED,
		    "a command failed at depth 1 (%s). The disk is in use, so it gets no more load",
		    device->failure);
}

HOT_PATH int device_send(struct device *device, unsigned tag, const struct request *request,
			 struct error *error)
{
	struct command command;

	build(device, request, &command);
	const char *objection = guard_objection(&device->guard, &command, NULL);

	if (objection)
		return refuse(&command, objection, error);
	if (device_check_failure(device, error) || backend_is_halted(device->backend, error))
		return -1;
	return device->backend->transport->send(device->backend, tag, &command, error);
}

/* A drive may refuse an optional query or FUA, and may be stopped or reset before it is opened. */
static bool is_failure(const struct command *command, const struct reply *reply,
		       enum outcome outcome)
{
	struct cdb_meaning meaning;

	cdb_decode(&command->cdb, &meaning);
	/* A drive aborts SMART commands if SMART was turned off since the kernel's IDENTIFY. */
	if (meaning.ata_command == ATA_SMART)
		return outcome == OUTCOME_TIMEOUT;
	if (meaning.action != CDB_READ)
		return outcome == OUTCOME_MEDIUM_ERROR || outcome == OUTCOME_BUSY ||
		       outcome == OUTCOME_FAILED || outcome == OUTCOME_TIMEOUT;
	return !outcome_succeeded(outcome) && !(meaning.fua && reply_is_unsupported(reply));
}

static int execute_once(struct device *device, const struct command *command, uint8_t *data,
			struct reply *reply, struct error *error)
{
	const struct transport_ops *transport = device->backend->transport;
	const char *objection = guard_objection(&device->guard, command, data);
	uint64_t start = transport->now(device->backend);

	if (objection)
		return refuse(command, objection, error);
	if (device_check_failure(device, error))
		return -1;
	int status = transport->execute(device->backend, command, data, reply, error);
	uint64_t latency = transport->now(device->backend) - start;

	if (status) {
		device->unresponsive |= latency > COMMAND_TIMEOUT;
		return -1;
	}
	enum outcome outcome = timed_outcome(reply, latency);

	device_count(device, reply);
	device->unresponsive |= outcome == OUTCOME_TIMEOUT;
	return outcome;
}

int device_execute(struct device *device, const struct command *command, uint8_t *data,
		   struct reply *reply, struct error *error)
{
	enum { MOST_ATTENTIONS = 8 };

	for (int attentions = 0;; attentions++) {
		int outcome = execute_once(device, command, data, reply, error);
		bool before_opening = !device->settled &&
				      (outcome == OUTCOME_RESET || outcome == OUTCOME_CHANGED);

		if (attentions < MOST_ATTENTIONS &&
		    (outcome == OUTCOME_ATTENTION || before_opening))
			continue;
		if (outcome >= 0 && device->stops_at_failure && is_failure(command, reply, outcome))
			reply_describe(reply, device->failure, sizeof(device->failure));
		return outcome;
	}
}

int device_request(struct device *device, const struct request *request, uint8_t *data,
		   struct error *error)
{
	struct command command;
	struct reply reply;

	build(device, request, &command);
	return device_execute(device, &command, data, &reply, error);
}

int device_read_block(struct device *device, uint64_t lba, bool fua, struct reply *reply,
		      struct error *error)
{
	uint8_t *block = xcalloc(1, device->drive.block_size);
	struct command command;

	build(device, &(struct request){.lba = lba, .blocks = 1, .fua = fua}, &command);
	int outcome = device_execute(device, &command, block, reply, error);

	free(block);
	return outcome;
}

struct bytes device_query(struct device *device, struct cdb cdb, uint8_t *data, uint32_t length)
{
	struct command command = {cdb, DATA_IN, length};
	struct error ignored;
	struct reply reply;

	memset(data, 0, length);
	int outcome = device->unresponsive
			      ? -1
			      : device_execute(device, &command, data, &reply, &ignored);

	if (outcome < 0 || (!outcome_succeeded(outcome) && outcome != OUTCOME_SHORT))
		return (struct bytes){0};
	return (struct bytes){data, surplus(length, reply.residual)};
}

bool device_query_registers(struct device *device, struct cdb cdb, struct ata_registers *registers)
{
	struct command command = {.cdb = cdb};
	struct error ignored;
	struct reply reply;

	return !device->unresponsive &&
	       device_execute(device, &command, NULL, &reply, &ignored) == OUTCOME_RECOVERED &&
	       parse_ata_registers((struct bytes){reply.sense, reply.sense_length}, registers);
}

/* After a drive's error, libata makes the kernel rescan the disk with dozens of commands. */
static bool kernel_may_be_rescanning(struct device *device)
{
	uint64_t now = device->backend->transport->now(device->backend);

	if (device->drive_erred && device->path.libata)
		device->rescanning_until = now + SECOND;
	device->drive_erred = false;
	return now < device->rescanning_until;
}

int device_read_counts(struct device *device, struct kernel_counts *counts, struct error *error)
{
	struct counters now;

	if (device->backend->host->counters(device->backend, &now, error))
		return -1;
	if (!kernel_may_be_rescanning(device)) {
		device->counts.extra_done +=
			(uint32_t)(now.done - device->counters.done) - (int64_t)device->own_done;
		device->counts.extra_failed += (uint32_t)(now.failed - device->counters.failed) -
					       (int64_t)device->own_failed;
	}
	device->own_done = device->own_failed = 0;
	device->counters = now;
	device->counts.cpu_time = now.cpu_time;
	*counts = device->counts;
	return 0;
}

bool device_may_query_ata(const struct device *device)
{
	return device->ata_answers && device->guard.avoid < AVOID_ATA;
}

unsigned device_unqueued_commands(const struct device *device)
{
	/* Other translators than libata may turn INQUIRY into IDENTIFY. */
	bool inquiry_is_safe = device->path.libata || device->path.bus == BUS_SCSI ||
			       (!device->in_use && device->guard.avoid < AVOID_ATA);
	bool ata = device_may_query_ata(device) && !device->in_use;

	return (unsigned)device->guard.may_write << OP_FLUSH |
	       (unsigned)inquiry_is_safe << OP_INQUIRY | (unsigned)ata << OP_IDENTIFY |
	       (unsigned)(ata && device->ata.smart_enabled) << OP_SMART;
}

/* libata obeys the bit without claiming to, but only while it is queuing. */
bool device_takes_fua_writes(const struct device *device)
{
	if (device->path.libata)
		return device->path.ncq == STATE_ON;
	return device->drive.supports_fua;
}
