/* Finds out whether other hosts share a disk, from its SCSI reservations. */
#include <scsi/sg_lib.h>

#include "core/text.h"
#include "drive/device/internal.h"

static void add_sharing(struct device *device, const char *evidence)
{
	TEXT_LIST(device->usage.users, "shared between hosts, as it has %s", evidence);
	device->in_use = device->reserved = true;
}

bool device_met_reservation(struct device *device, const struct reply *reply)
{
	if (reply->status != SAM_STAT_RESERVATION_CONFLICT)
		return false;
	if (!device->reserved)
		add_sharing(device, "a reservation that shuts this host out");
	return true;
}

static void read_list(struct device *device, enum reserve_action action, const char *evidence)
{
	uint8_t data[24] = {0};
	struct command command = {scsi_reserve_in(action, sizeof(data)), DATA_IN, sizeof(data)};
	struct reply reply;
	struct error error;
	int outcome = device_execute(device, &command, data, &reply, &error);

	if (outcome >= 0 && device_met_reservation(device, &reply))
		return;
	if (outcome < 0 || (outcome > OUTCOME_SHORT && outcome != OUTCOME_REJECTED))
		TEXT_SET(device->usage.unchecked,
			 "the drive failed PERSISTENT RESERVE IN, and may be shared between hosts");
	else if (outcome != OUTCOME_REJECTED &&
		 reservation_is_listed((struct bytes){data, surplus(sizeof(data), reply.residual)}))
		add_sharing(device, evidence);
}

void device_find_reservation(struct device *device)
{
	/* libata has none, and a USB bridge may hang on a command that it does not know. */
	if (device->path.libata || path_is_usb(&device->path))
		return;
	read_list(device, RESERVE_READ_RESERVATION, "a persistent reservation");
	if (!device->reserved && !device->unresponsive)
		read_list(device, RESERVE_READ_KEYS,
			  "keys registered for a persistent reservation");
}
