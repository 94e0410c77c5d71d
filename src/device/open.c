/* Opens, lists and closes drives. */
#include <stdlib.h>

#include "core/text.h"
#include "device/internal.h"
#include "linux/linux.h"
#include "sim/sim.h"

#define SPIN_UP_LIMIT (90 * SECOND)

static int claim(struct device *device, bool to_measure, struct error *error)
{
	struct backend *backend = device->backend;

	if (backend->host->claim(backend, &device->claim, error)) {
		if (to_measure || error->kind != ERROR_UNSAFE)
			return -1;
		device->claim = CLAIM_BUSY;
	}
	device->in_use = device->claim != CLAIM_HELD;
	if (!device->in_use)
		return 0;
	backend->host->users(backend, device->users, sizeof(device->users));
	if (!*device->users)
		TEXT_SET(device->users, "%s",
			 device->claim == CLAIM_BUSY
				 ? "claimed by something that the kernel does not name, such as ZFS"
				 : "it has no block node, so it may belong to a RAID volume");
	return 0;
}

/* libata answers from its own copy. Another translator may turn any query into IDENTIFY. */
static int check_hidden_hazard(const struct device *device, struct error *error)
{
	struct ata_identity ata;
	struct drive drive;

	if (!device->in_use || device->path.libata || device->path.bus == BUS_SCSI)
		return 0;
	drive_from_view(&device->view, &drive, &ata);
	const struct known_quirk *hazard = known_hazard(&drive);

	if (!hazard || hazard->avoid != AVOID_ATA)
		return 0;
	return fail(error, ERROR_UNSAFE,
		    "the disk is in use (%s), and on this path even asking its name is a known "
		    "hazard for the model (%s); release it first",
		    device->users, hazard->reason);
}

static int ask(struct device *device, struct cdb cdb, struct reply *reply, struct error *error)
{
	return device_execute(device, &(struct command){.cdb = cdb}, NULL, reply, error);
}

static int wait_until_ready(struct device *device, struct reply *reply, struct error *error)
{
	const struct transport_ops *transport = device->backend->transport;
	uint64_t now = transport->now(device->backend), limit = now + SPIN_UP_LIMIT;
	struct completion none[MAX_DEPTH];
	int outcome = ask(device, scsi_start_unit(), reply, error);

	while (outcome >= 0 && !outcome_ends_load(outcome) &&
	       (outcome = ask(device, scsi_test_unit_ready(), reply, error)) == OUTCOME_NOT_READY &&
	       now < limit)
		if (transport->collect(device->backend, none, &now, error) < 0)
			return -1;
	return outcome;
}

static int check_ready(struct device *device, bool to_measure, struct error *error)
{
	struct reply reply;
	char cause[160];
	int outcome = ask(device, scsi_test_unit_ready(), &reply, error);

	if (outcome == OUTCOME_NOT_READY && !to_measure) {
		device->spun_down = true;
		return 0;
	}
	if (outcome == OUTCOME_NOT_READY)
		outcome = wait_until_ready(device, &reply, error);
	if (outcome < 0 || outcome_succeeded(outcome))
		return outcome < 0 ? -1 : 0;
	if (outcome == OUTCOME_NO_MEDIUM)
		return fail(error, ERROR_FAILED, "there is no medium in the drive");
	reply_describe(&reply, cause, sizeof(cause));
	return fail(error, ERROR_FAILED, "the drive is not ready: %s", cause);
}

static int examine(struct device *device, bool to_measure, struct error *error)
{
	device->backend->host->view(device->backend, &device->view);
	device->path = device->view.path;
	device->queue_depth = device->view.queue_depth;
	if (claim(device, to_measure, error) || check_hidden_hazard(device, error) ||
	    check_ready(device, to_measure, error) || device_identify(device, error))
		return -1;
	device->guard.block_size = device->drive.block_size;
	if (to_measure)
		return 0;
	/* Block 0 may be read, to learn whether libata is queuing. */
	device->guard.end = 1;
	if (device->path.libata && device_probe_queuing(device, error))
		return -1;
	path_find_limits(&device->path, &device->view, &device->drive);
	return 0;
}

int device_check_name(const char *name, struct error *error)
{
	char sysfs[PATH_MAX];

	return sim_is_named(name) ? sim_check_name(name, error) : linux_locate(name, sysfs, error);
}

struct device *device_open(const char *name, uint64_t seed, bool to_measure, struct error *error)
{
	struct device *device = calloc(1, sizeof(*device));

	if (!device) {
		(void)fail_no_memory(error);
		return NULL;
	}
	device->backend =
		sim_is_named(name) ? sim_open(name, seed, error) : linux_open(name, error);
	if (device->backend && !examine(device, to_measure, error))
		return device;
	if (device->backend)
		device->backend->transport->close(device->backend);
	free(device);
	return NULL;
}

int device_close(struct device *device, struct error *error)
{
	int status = device_restore(device, error);

	device->backend->transport->close(device->backend);
	free(device);
	return status;
}

struct listing {
	drive_visitor *visit;
	void *context;
};

static void describe(void *context, const struct host_view *view, const struct kept_answers *kept,
		     const char *users)
{
	const struct listing *listing = context;
	struct path path = view->path;
	struct ata_identity ata;
	struct drive drive;

	drive_from_view(view, &drive, &ata);
	if (kept->block_size) {
		drive.blocks = view->bytes / kept->block_size;
		drive.block_size = kept->block_size;
		drive.physical_block_size = kept->physical_block_size;
	}
	if (!drive.rpm)
		drive.rpm = kept->rpm;
	if (!drive.zoning)
		drive.zoning = kept->zoning;
	TEXT_SET(drive.serial, "%s", kept->serial);
	path.max_transfer = MIN(path.max_sectors_kb * KIB, MAX_TRANSFER);
	path_find_limits(&path, view, &drive);
	listing->visit(listing->context, &drive, &path, users);
}

void device_list(drive_visitor *visit, void *context)
{
	linux_list(describe, &(struct listing){visit, context});
}
