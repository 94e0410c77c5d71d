/* The names that follow from a serial number, or stand in for one. */
#include <string.h>
#include <uuid.h>

#include "core/random.h"
#include "core/text.h"
#include "device/internal.h"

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

void drive_name(struct drive *drive, const char *world_wide_name, const char *attachment)
{
	bool usable = serial_is_usable(drive->serial);
	char name[400];

	/* Drives with no name of their own share an id, and so are never counted as several. */
	TEXT_SET(name, "tagdepth\n%s\n%s", drive->model, usable ? drive->serial : world_wide_name);
	hide(drive->id, name);
	if (!usable && attachment)
		TEXT_SET(drive->token, "token-%08x",
			 (uint32_t)digest(digest(drive->blocks, name, strlen(name)), attachment,
					  strlen(attachment)));
}
