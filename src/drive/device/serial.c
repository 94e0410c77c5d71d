/* Derives a drive's anonymous id, and its consent token where the serial number is of no use. */
#include <string.h>
#include <uuid.h>

#include "core/random.h"
#include "core/text.h"
#include "drive/device/internal.h"
#include "drive/sim/sim.h"

/* Bridges and virtual disks give every unit the same filler, such as 0000000 or 0123456789AB. */
bool serial_is_usable(const char *serial)
{
	const char *rest = serial + strspn(serial, "0 ");
	char first[2] = {*rest};

	return *rest &&
	       (strlen(rest) < 8 ||
		(rest[strspn(rest, first)] != '\0' && strncmp(rest, "12345678", 8) != 0)) &&
	       !(rest > serial + 8 && strlen(rest) <= 2);
}

/* Serial numbers are few enough to try them all, so the hash is made slow and kept short. */
static void hide(char id[65], const char *name)
{
	enum { ROUNDS = 2000, KEPT = 6 };
	uuid_t hash = {0}, previous;

	for (int round = 0; round < ROUNDS; round++) {
		uuid_copy(previous, hash);
		uuid_generate_sha1(hash, previous, name, strlen(name));
	}
	*id = '\0';
	for (int i = 0; i < KEPT; i++)
		text_add(id, 65, "%02x", hash[i]);
}

/* Drives with no name of their own share an id, and so are never counted as several. */
void drive_set_id(struct drive *drive, const char *world_wide_name)
{
	char name[400];

	TEXT_SET(name, "tagdepth\n%s\n%s", drive->model,
		 serial_is_usable(drive->serial) ? drive->serial : world_wide_name);
	hide(drive->id, name);
}

void device_set_token(struct device *device)
{
	struct drive *drive = &device->drive;
	const char *attachment = device->view.attachment;
	uint64_t name = digest(drive->blocks, drive->id, strlen(drive->id));
	bool usable = serial_is_usable(drive->serial);

	TEXT_SET(device->token, "token-%08x",
		 (uint32_t)digest(name, attachment, strlen(attachment)));
	device->serial_shared |= usable && device->backend->host->shares_serial(
						   device->backend, drive->serial,
						   !strcmp(drive->serial, device->ata.serial));
	if (!usable || device->serial_shared)
		TEXT_SET(drive->token, "%s", device->token);
}

/* The host cannot see a serial number that only ATA IDENTIFY gives, behind a USB bridge. */
void device_compare_serials(struct device *device, const struct device *other)
{
	const struct drive *drive = &device->drive;

	if (*drive->token || strcmp(drive->serial, other->drive.serial) != 0 ||
	    (drive->simulated && !strcmp(drive->serial, SIM_SERIAL)))
		return;
	device->serial_shared = true;
	device_set_token(device);
}
