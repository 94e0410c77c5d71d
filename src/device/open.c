/* Opens, lists and closes drives. */

#include "core/text.h"
#include "core/xalloc.h"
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
	backend->host->usage(backend, &device->usage);
	device->path.degraded = device->usage.degraded;
	device->stops_at_failure = to_measure;
	if (!*device->usage.users)
		TEXT_SET(device->usage.users, "%s",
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
		    device->usage.users, hazard->reason);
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
	if (outcome < 0 || outcome_succeeded(outcome) || device_met_reservation(device, &reply))
		return outcome < 0 ? -1 : 0;
	if (outcome == OUTCOME_NO_MEDIUM)
		return fail(error, ERROR_FAILED, "there is no medium in the drive");
	reply_describe(&reply, cause, sizeof(cause));
	return fail(error, ERROR_FAILED, "the drive is not ready: %s", cause);
}

static int query(struct device *device, bool to_measure, struct error *error)
{
	if (check_ready(device, to_measure, error))
		return -1;
	/* A load on a disk that is in use anyway does not depend on the answer. */
	if (!device->stops_at_failure)
		device_find_reservation(device);
	device->stops_at_failure = to_measure && device->in_use;
	return device_identify(device, error);
}

static int examine(struct device *device, bool to_measure, struct error *error)
{
	device->backend->host->view(device->backend, &device->view);
	device->path = device->view.path;
	device->queue_depth = device->view.queue_depth;
	if (claim(device, to_measure, error) || check_hidden_hazard(device, error))
		return -1;
	int status = query(device, to_measure, error);

	/* A failed command is the cause of any error that followed it. */
	if (device_check_failure(device, error) || status)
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
	struct device *device = xcalloc(1, sizeof(*device));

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
	unsigned unasked;
};

/* The kernel keeps no copy of reservations. Only a logical unit of a storage array is asked for
 * them: it is the kind that hosts share, and has no spindle to wake. */
static bool ask_for_reservations(const struct host_view *view, const struct kept_answers *kept,
				 struct usage *usage)
{
	struct device device = {.path = view->path, .usage = *usage};
	struct error error;

	if (view->inquiry.port_groups && kept->running)
		device.backend = linux_open(view->path.node, &error);
	if (!device.backend)
		return false;
	*device.usage.unchecked = '\0';
	device_find_reservation(&device);
	device.backend->transport->close(device.backend);
	*usage = device.usage;
	return !*usage->unchecked;
}

static void describe(void *context, const struct host_view *view, const struct kept_answers *kept,
		     const struct usage *on_this_host)
{
	struct listing *listing = context;
	struct usage usage = *on_this_host;
	struct path path = view->path;
	struct ata_identity ata;
	struct drive drive;

	drive_from_view(view, &drive, &ata);
	if (!drive.rpm)
		drive.rpm = kept->rpm;
	if (!drive.zoning)
		drive.zoning = kept->zoning;
	TEXT_SET(drive.serial, "%s", kept->serial);
	path.max_transfer = MIN(path.max_sectors_kb * KIB, MAX_TRANSFER);
	path_find_limits(&path, view, &drive);
	path.degraded = usage.degraded;
	if (path.bus == BUS_SCSI && !ask_for_reservations(view, kept, &usage))
		listing->unasked++;
	listing->visit(listing->context, &drive, &path, usage.users);
}

unsigned device_list(drive_visitor *visit, void *context)
{
	struct listing listing = {visit, context, 0};

	linux_list(describe, &listing);
	return listing.unasked;
}
