/* Whether a drive can be read: it may be asleep, locked, reserved, or on a standby path. */
#include "core/text.h"
#include "drive/device/internal.h"

#define SPIN_UP_LIMIT (90 * SECOND)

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
	       reply_may_become_ready(reply) && now < limit)
		if (transport->collect(device->backend, none, &now, error) < 0)
			return -1;
	return outcome;
}

/* A SCSI disk in standby passes TEST UNIT READY. ATA drives are asked with CHECK POWER MODE. */
static void check_power_condition(struct device *device)
{
	uint8_t data[18];

	if (device->path.bus == BUS_SCSI &&
	    parse_power_condition(
		    device_query(device, scsi_request_sense(sizeof(data)), data, sizeof(data)),
		    &device->spun_down))
		device->spinning = !device->spun_down;
}

/* Some arrays pass TEST UNIT READY on a path that takes no reads, so the kernel is asked too. */
static const char *find_obstacle(const struct device *device, const struct reply *reply)
{
	if (!strcmp(device->view.access_state, "standby"))
		return OBSTACLE_STANDBY;
	if (!strcmp(device->view.access_state, "unavailable"))
		return OBSTACLE_UNAVAILABLE;
	return reply_obstacle(reply);
}

int device_check_ready(struct device *device, bool to_measure, struct error *error)
{
	struct reply reply;
	char cause[160];
	int outcome = ask(device, scsi_test_unit_ready(), &reply, error);

	if (outcome >= 0 && to_measure && !find_obstacle(device, &reply) &&
	    reply_may_become_ready(&reply))
		outcome = wait_until_ready(device, &reply, error);
	if (outcome < 0)
		return -1;
	const char *obstacle = find_obstacle(device, &reply);

	if (obstacle) {
		TEXT_SET(device->path.obstacle, "%s", obstacle);
		return to_measure ? fail(error, ERROR_FAILED, "%s", obstacle) : 0;
	}
	if (outcome_succeeded(outcome)) {
		check_power_condition(device);
		return 0;
	}
	if (device_met_reservation(device, &reply))
		return 0;
	if (outcome == OUTCOME_NO_MEDIUM)
		return fail(error, ERROR_FAILED, "there is no medium in the drive");
	reply_describe(&reply, cause, sizeof(cause));
	if (to_measure || outcome != OUTCOME_NOT_READY)
		return fail(error, ERROR_FAILED, "the drive is not ready: %s", cause);
	device->spun_down = reply_may_become_ready(&reply);
	if (!device->spun_down)
		TEXT_SET(device->path.obstacle, "the drive is not ready: %s", cause);
	return 0;
}

static int read_to_wake(struct device *device, uint64_t lba, struct error *error)
{
	struct reply reply;
	int outcome = device_read_block(device, lba, false, &reply, error);

	if (outcome < 0)
		return -1;
	if (device_met_reservation(device, &reply))
		return device_refuse_in_use(device, "read", error);
	if (reply_obstacle(&reply))
		return fail(error, ERROR_FAILED, "%s", reply_obstacle(&reply));
	/* Older libata has no sense code for a locked drive, which just aborts each read. */
	if (device->ata.locked && outcome == OUTCOME_FAILED)
		return fail(error, ERROR_FAILED, OBSTACLE_LOCKED);
	if (device_check_failure(device, error))
		return -1;
	if (outcome_ends_load(outcome) || outcome == OUTCOME_REJECTED ||
	    outcome == OUTCOME_NOT_READY)
		return fail(error, ERROR_FAILED, "the drive cannot be read (%s)",
			    outcome_name(outcome));
	return 0;
}

/* A drive in standby takes seconds over its first read of the medium, which must not count as a
 * measurement. It answers from its cache without waking, and that often holds the first block. */
int device_wake(struct device *device, struct error *error)
{
	uint64_t first = device->guard.first, inside = first + (device->guard.end - first) / 8 * 3;
	/* Some USB bridges call every disk active. */
	bool awake = device->spinning && !path_is_usb(&device->path);

	if (read_to_wake(device, first, error) || (!awake && read_to_wake(device, inside, error)))
		return -1;
	device->spun_down = false;
	device->spinning = true;
	return 0;
}
