/*
 * Reads SMART data or the SCSI health logs. libatasmart only interprets: if it fetched the data, it
 * would bypass the guard, enable SMART, and use time-outs short enough to provoke a reset. */
#include <scsi/sg_unaligned.h>
#include <string.h>

#include <atasmart.h>

#include "cdb/log.h"
#include "core/text.h"
#include "drive/device/internal.h"

enum { RECORD_HEADER = 8, LOG_SIZE = 252 };

/* The format of `skdump --save`. */
struct blob {
	_Alignas(uint32_t) uint8_t data[4 * (RECORD_HEADER + ATA_PAGE)];
	size_t length;
};

/* libatasmart's own temperature also takes attribute 231, which on many SSDs is the life left. */
static void take_attribute(SkDisk *disk, const SkSmartAttributeParsedData *attribute, void *context)
{
	enum { AIRFLOW_TEMPERATURE = 190, TEMPERATURE = 194 };
	struct health *health = context;

	(void)disk;
	if (!strcmp(attribute->name, "udma-crc-error-count"))
		health->crc_errors = sg_get_unaligned_le32(attribute->raw);
	if (attribute->pretty_unit == SK_SMART_ATTRIBUTE_UNIT_MKELVIN &&
	    (attribute->id == TEMPERATURE ||
	     (attribute->id == AIRFLOW_TEMPERATURE && !health->has_temperature))) {
		health->has_temperature = true;
		health->celsius = ((double)attribute->pretty_value - 273150) / 1000;
	}
}

void health_from_blob(struct bytes blob, struct health *health)
{
	SkSmartOverall overall;
	uint64_t value;
	SkDisk *disk;

	if (sk_disk_open(NULL, &disk))
		return;
	if (!sk_disk_set_blob(disk, blob.data, blob.length)) {
		if (!sk_disk_smart_get_overall(disk, &overall))
			TEXT_SET(health->overall, "%s", sk_smart_overall_to_string(overall));
		if (!sk_disk_smart_get_bad(disk, &value))
			health->bad_sectors = (int64_t)value;
		sk_disk_smart_parse_attributes(disk, take_attribute, health);
	}
	sk_disk_free(disk);
}

static void add_record(struct blob *blob, const char tag[4], struct bytes payload, size_t length)
{
	uint8_t *record = blob->data + blob->length;

	if (payload.length != length)
		return;
	memcpy(record, tag, 4);
	sg_put_unaligned_be32(length, record + 4);
	memcpy(record + RECORD_HEADER, payload.data, length);
	blob->length += RECORD_HEADER + length;
}

static void read_smart(struct device *device, struct health *health)
{
	enum ata_form form = device->ata_form;
	struct blob blob = {.length = 0};
	struct ata_registers registers;
	uint8_t page[ATA_PAGE];
	bool good;

	add_record(&blob, "IDFY", (struct bytes){device->identify, ATA_PAGE}, ATA_PAGE);
	if (device_query_registers(device, ata_smart(form, SMART_STATUS), &registers) &&
	    parse_smart_status(&registers, &good))
		add_record(&blob, "SMST", (struct bytes){(uint8_t[]){0, 0, 0, good}, 4}, 4);
	add_record(&blob, "SMDT", device_query(device, ata_smart(form, SMART_DATA), page, ATA_PAGE),
		   ATA_PAGE);
	add_record(&blob, "SMTH",
		   device_query(device, ata_smart(form, SMART_THRESHOLDS), page, ATA_PAGE),
		   ATA_PAGE);
	health_from_blob((struct bytes){blob.data, blob.length}, health);
}

static struct bytes read_ata_log(struct device *device, enum ata_log log, uint8_t *page)
{
	if (!device->ata.logs || device->guard.avoid >= AVOID_READ_LOG)
		return (struct bytes){0};
	return device_query(device, ata_read_log(device->ata_form, log), page, ATA_PAGE);
}

static void read_ata_health(struct device *device, struct health *health)
{
	uint8_t page[ATA_PAGE];
	struct ncq_error failed;
	uint64_t count;

	if (device->ata.smart_enabled)
		read_smart(device, health);
	else
		TEXT_SET(health->missing, "SMART is off or absent");
	if (health->crc_errors < 0 && device->ata.phy_counters &&
	    parse_phy_crc_errors(read_ata_log(device, ATA_LOG_PHY, page), &count))
		health->crc_errors = (int64_t)(count & INT64_MAX);
	if (device->ata.ncq_depth &&
	    parse_ncq_error(read_ata_log(device, ATA_LOG_NCQ_ERROR, page), &failed))
		TEXT_SET(health->ncq_error, "tag %u at block %ju: status 0x%02x, error 0x%02x",
			 failed.tag, (uintmax_t)failed.lba, failed.status, failed.error);
}

static struct bytes read_log(struct device *device, struct bytes pages, enum log_page page,
			     uint8_t *data)
{
	if (!log_is_listed(pages, page))
		return (struct bytes){0};
	return device_query(device, scsi_log_sense(page, LOG_SIZE), data, LOG_SIZE);
}

static void read_scsi_health(struct device *device, struct health *health)
{
	static const enum log_page error_pages[] = {LOG_READ_ERRORS, LOG_WRITE_ERRORS};
	uint8_t list[LOG_SIZE], data[LOG_SIZE];
	struct bytes pages =
		device_query(device, scsi_log_sense(LOG_SUPPORTED, LOG_SIZE), list, LOG_SIZE);
	uint64_t count;
	bool failing;
	int celsius;

	for (size_t i = 0; i < COUNT_OF(error_pages); i++)
		if (parse_uncorrected_errors(read_log(device, pages, error_pages[i], data),
					     error_pages[i], &count))
			health->bad_sectors =
				MAX(health->bad_sectors, 0) + (int64_t)MIN(count, UINT32_MAX);
	if (parse_link_errors(read_log(device, pages, LOG_SAS_PORTS, data), &count))
		health->crc_errors = (int64_t)count;
	health->has_temperature =
		parse_temperature(read_log(device, pages, LOG_TEMPERATURE, data), &celsius);
	if (health->has_temperature)
		health->celsius = celsius;
	if (parse_failure_prediction(read_log(device, pages, LOG_EXCEPTIONS, data), &failing))
		TEXT_SET(health->overall, "%s",
			 sk_smart_overall_to_string(failing ? SK_SMART_OVERALL_BAD_STATUS
						    : health->bad_sectors > 0
							    ? SK_SMART_OVERALL_BAD_SECTOR
							    : SK_SMART_OVERALL_GOOD));
}

void device_health(struct device *device, struct health *health)
{
	*health = HEALTH_UNKNOWN;
	if (device->spun_down)
		TEXT_SET(health->missing, "the drive is asleep, and was left so");
	else if (device->unresponsive)
		TEXT_SET(health->missing, "the drive was not asked after it failed a command");
	else if (device_may_query_ata(device) && !device->spinning && !device->to_measure)
		TEXT_SET(health->missing, "the drive does not report its power mode, and SMART "
					  "could wake it; 'tagdepth run' reads it");
	else if (device_may_query_ata(device))
		read_ata_health(device, health);
	else if (device->path.bus == BUS_SCSI)
		read_scsi_health(device, health);
	else /* A translator would turn LOG SENSE into the ATA commands that are being withheld. */
		TEXT_SET(health->missing, "%s", device->ata_withheld);
	if (!*health->missing && !*health->overall && !health->has_temperature &&
	    health->bad_sectors < 0)
		TEXT_SET(health->missing, "the drive does not report it");
}
