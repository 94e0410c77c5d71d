/* Judges saved SMART data by the same call that judges a live drive's. */
#include <scsi/sg_unaligned.h>
#include <stddef.h>

#include <atasmart.h>

#include "drive/device/device.h"
#include "logs/dump/internal.h"

/* Returns where the next record goes. */
static uint8_t *put_record(uint8_t *at, const char tag[4], const uint8_t *payload, size_t length)
{
	memcpy(at, tag, 4);
	sg_put_unaligned_be32(length, at + 4);
	return mempcpy(at + SKDUMP_HEADER, payload, length);
}

static void put_string(uint8_t *page, size_t first_word, size_t length, const char *text)
{
	for (size_t i = 0; i < length; i++)
		page[2 * first_word + (i ^ 1)] = *text ? *text++ : ' ';
}

/* libatasmart needs the names, which select a model's own attributes, and the SMART bits. */
static void make_identify(uint8_t *page, const struct drive *drive)
{
	put_string(page, 23, 8, drive->firmware);
	put_string(page, 27, 40, drive->model);
	sg_put_unaligned_le16(1, page + 2 * (size_t)82);
	sg_put_unaligned_le16(1, page + 2 * (size_t)85);
}

static void ata_health(struct record *record, struct dump *dump)
{
	_Alignas(uint32_t) uint8_t blob[(DUMP_PAGES + 1) * (SKDUMP_HEADER + ATA_PAGE)];
	const uint8_t status[SKDUMP_STATUS_SIZE] = {0, 0, 0, record->passed == STATE_ON};

	if (!record->has_page[PAGE_IDENTIFY])
		make_identify(record->pages[PAGE_IDENTIFY], &dump->drive);
	uint8_t *end = put_record(blob, "IDFY", record->pages[PAGE_IDENTIFY], ATA_PAGE);

	if (record->passed)
		end = put_record(end, "SMST", status, sizeof(status));
	if (record->has_page[PAGE_SMART_DATA] || record->attribute_count)
		end = put_record(end, "SMDT", record->pages[PAGE_SMART_DATA], ATA_PAGE);
	if (record->has_page[PAGE_THRESHOLDS] || record->attribute_count)
		end = put_record(end, "SMTH", record->pages[PAGE_THRESHOLDS], ATA_PAGE);
	health_from_blob((struct bytes){blob, end - blob}, &dump->health);
}

void health_from_record(struct record *record, struct dump *dump)
{
	struct health *health = &dump->health;

	*health = record->health;
	if (dump->drive.ata)
		ata_health(record, dump);
	if (!health->has_temperature && record->health.has_temperature) {
		health->has_temperature = true;
		health->celsius = record->health.celsius;
	}
	/* A SCSI drive has no attributes, and `smartctl -H` prints none. */
	if (!*health->overall && record->passed)
		TEXT_SET(health->overall, "%s",
			 sk_smart_overall_to_string(
				 record->passed == STATE_OFF ? SK_SMART_OVERALL_BAD_STATUS
				 : health->bad_sectors > 0   ? SK_SMART_OVERALL_BAD_SECTOR
							     : SK_SMART_OVERALL_GOOD));
	if (!*health->overall && !health->has_temperature && health->bad_sectors < 0)
		TEXT_SET(health->missing, "the dump holds no SMART data");
}
