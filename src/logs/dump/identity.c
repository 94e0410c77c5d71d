/* Makes a drive of a saved IDENTIFY page, or of the lines that smartctl printed about it. */
#include <ctype.h>

#include "cdb/ata_reply.h"
#include "drive/device/device.h"
#include "logs/dump/internal.h"

bool serial_is_blanked(const char *serial)
{
	static const char *const masks[] = {"xxx",	"XXXX",	    "***",     "???",
					    "###",	"...",	    "---",     "___",
					    "redacted", "REDACTED", "removed", "REMOVED"};
	bool named = false;

	for (size_t i = 0; i < COUNT_OF(masks); i++)
		if (strstr(serial, masks[i]))
			return true;
	for (const char *at = serial; *at; at++)
		named |= isalnum((unsigned char)*at) && !strchr("xX0", *at);
	return !named;
}

/* The strings that libata would make of it, which are what udev and the SCSI tables match. */
static void set_inquiry_strings(struct drive *drive)
{
	const char *firmware = drive->firmware + (strlen(drive->firmware) > 4 ? 4 : 0);

	TEXT_SET(drive->vendor, "ATA");
	copy_padded(drive->inquiry_model, (const uint8_t *)drive->model, 16);
	copy_padded(drive->inquiry_firmware, (const uint8_t *)firmware, 4);
}

/* Blanking the serial number spoils the checksum. Any other cause of that is damage. */
static int from_page(struct record *record, struct dump *dump)
{
	uint8_t *page = record->pages[PAGE_IDENTIFY];
	struct bytes bytes = {page, ATA_PAGE};
	struct ata_identity ata;

	if (!parse_identify(bytes, &ata)) {
		page[IDENTIFY_CHECKSUM_SIGNATURE] = 0;
		if (!parse_identify(bytes, &ata))
			return fail(&dump->problem, ERROR_USAGE,
				    "its IDENTIFY data is not that of a disk");
		/* ATA pads a string with blanks, so a zero in one was typed there. */
		if (memchr(page + 2 * (size_t)SERIAL_WORD, 0, 2 * (size_t)SERIAL_WORDS))
			*ata.serial = '\0';
		if (!record->masked && !serial_is_blanked(ata.serial) &&
		    serial_is_usable(ata.serial))
			return fail(&dump->problem, ERROR_USAGE,
				    "its IDENTIFY data has a wrong checksum; if only the serial "
				    "number was changed, blank all of that (words 10 to 19)");
		error_set(&dump->problem, ERROR_NONE,
			  "the checksum of IDENTIFY is wrong, as it is after the serial number has "
			  "been blanked, so other changes cannot be ruled out");
	}
	dump->drive = (struct drive){.blocks = ata.capacity.blocks,
				     .block_size = ata.capacity.block_size,
				     .physical_block_size = ata.capacity.physical_block_size,
				     .supports_fua = ata.fua};
	drive_from_ata(&dump->drive, &ata);
	set_inquiry_strings(&dump->drive);
	TEXT_SET(dump->drive.serial, "%s", ata.serial);
	return 0;
}

static int from_text(const struct record *record, struct dump *dump)
{
	struct drive *drive = &dump->drive;

	*drive = record->drive;
	if (!*drive->model)
		return fail(&dump->problem, ERROR_USAGE, "smartctl gave no model for this drive");
	drive->features_unknown = true;
	drive->ata = record->protocol == PROTOCOL_ATA || !strcmp(drive->vendor, "ATA");
	/* Versions before 5.41 print no sector size. */
	if (!drive->block_size && record->bytes)
		drive->block_size = ATA_PAGE;
	if (record->bytes)
		drive->blocks = record->bytes / drive->block_size;
	if (record->protocol == PROTOCOL_ATA) {
		set_inquiry_strings(drive);
	} else {
		copy_padded(drive->inquiry_model, (const uint8_t *)drive->model, 16);
		copy_padded(drive->inquiry_firmware, (const uint8_t *)drive->firmware, 4);
	}
	if (!*drive->firmware)
		error_set(&dump->problem, ERROR_NONE,
			  "the firmware version is missing, so known quirks of one version are "
			  "not shown");
	return 0;
}

int identity_from_record(struct record *record, struct dump *dump)
{
	if (record->has_page[PAGE_IDENTIFY] ? from_page(record, dump) : from_text(record, dump))
		return -1;
	if (serial_is_blanked(dump->drive.serial))
		*dump->drive.serial = '\0';
	drive_set_id(&dump->drive, "");
	return 0;
}
