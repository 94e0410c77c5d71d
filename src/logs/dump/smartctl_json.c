/* Reads what `smartctl -j` prints. */
#include <json-c/json.h>

#include "core/xalloc.h"
#include "logs/dump/internal.h"

/* NULL unless the JSON pointer leads to a value of this type. */
static json_object *find(json_object *parent, const char *pointer, json_type type)
{
	json_object *value;

	return !json_pointer_get(parent, pointer, &value) && json_object_is_type(value, type)
		       ? value
		       : NULL;
}

static const char *text_at(json_object *parent, const char *pointer)
{
	json_object *value = find(parent, pointer, json_type_string);

	return value ? json_object_get_string(value) : "";
}

/* 0 for a number that is absent or is not from 0 to `most`. */
static uint64_t number_at(json_object *parent, const char *pointer, int64_t most)
{
	json_object *value;
	int64_t number =
		json_pointer_get(parent, pointer, &value) ? 0 : json_object_get_int64(value);

	return number >= 0 && number <= most ? number : 0;
}

static enum tristate state_at(json_object *parent, const char *pointer)
{
	json_object *value = find(parent, pointer, json_type_boolean);

	return value ? tristate(json_object_get_boolean(value)) : STATE_UNKNOWN;
}

/* Version 7.3 put scsi_ before these keys. */
static const char *inquiry_text(json_object *document, const char *key)
{
	const char *text = text_at(document, format_phrase("/scsi_%s", key).text);

	return *text ? text : text_at(document, format_phrase("/%s", key).text);
}

static void read_names(struct record *record, json_object *document)
{
	struct drive *drive = &record->drive;

	if (!strcmp(text_at(document, "/device/protocol"), "NVMe") ||
	    find(document, "/nvme_pci_vendor", json_type_object)) {
		record->is_nvme = true;
	} else if (*inquiry_text(document, "product")) {
		record->protocol = PROTOCOL_SCSI;
		RECORD_SET_NAME(record, drive->vendor, inquiry_text(document, "vendor"));
		RECORD_SET_NAME(record, drive->model, inquiry_text(document, "product"));
		RECORD_SET_NAME(record, drive->firmware, inquiry_text(document, "revision"));
	} else if (*text_at(document, "/model_name")) {
		record->protocol = PROTOCOL_ATA;
		RECORD_SET_NAME(record, drive->model, text_at(document, "/model_name"));
		RECORD_SET_NAME(record, drive->firmware, text_at(document, "/firmware_version"));
	}
	record_set_serial(record, text_at(document, "/serial_number"));
}

static void read_medium(struct record *record, json_object *document)
{
	const char *zoning = text_at(document, "/zoned_device/capabilities");
	struct drive *drive = &record->drive;
	unsigned rpm = number_at(document, "/rotation_rate", UINT16_MAX);

	record->bytes = number_at(document, "/user_capacity/bytes", INT64_MAX);
	drive->block_size = number_at(document, "/logical_block_size", LARGEST_BLOCK);
	drive->physical_block_size = number_at(document, "/physical_block_size", INT32_MAX);
	if (record->protocol == PROTOCOL_SCSI && !drive->physical_block_size)
		drive->physical_block_size = drive->block_size;
	if (find(document, "/rotation_rate", json_type_int))
		drive->rpm = rpm ? rotation_rate(rpm) : RPM_SOLID_STATE;
	if (!strcmp(zoning, "device_managed"))
		drive->zoning = ZONING_DRIVE_MANAGED;
	else if (!strcmp(zoning, "host_aware"))
		drive->zoning = ZONING_HOST_AWARE;
	drive->write_cache = state_at(document, "/write_cache/enabled");
	drive->read_ahead = state_at(document, "/read_lookahead/enabled");
}

static void read_attributes(struct record *record, json_object *table)
{
	for (size_t i = 0; table && i < json_object_array_length(table); i++) {
		json_object *row = json_object_array_get_idx(table, i);

		record_add_attribute(
			record,
			(struct attribute){
				.id = number_at(row, "/id", UINT8_MAX),
				.value = number_at(row, "/value", UINT8_MAX),
				.worst = number_at(row, "/worst", UINT8_MAX),
				.threshold = number_at(row, "/thresh", UINT8_MAX),
				.raw = number_at(row, "/raw/value", INT64_MAX),
				.prefailure = state_at(row, "/flags/prefailure") == STATE_ON,
			});
	}
}

static void read_health(struct record *record, json_object *document)
{
	enum { ASC_WARNING = 0x0b };
	static const char *const counters[] = {
		"/scsi_error_counter_log/read/total_uncorrected_errors",
		"/scsi_error_counter_log/write/total_uncorrected_errors",
	};

	record->passed = number_at(document, "/smart_status/scsi/asc", UINT8_MAX) == ASC_WARNING
				 ? STATE_ON
				 : state_at(document, "/smart_status/passed");
	read_attributes(record, find(document, "/ata_smart_attributes/table", json_type_array));
	for (size_t i = 0; i < COUNT_OF(counters); i++)
		if (find(document, counters[i], json_type_int))
			record_add_uncorrected(record, number_at(document, counters[i], INT64_MAX));
	record->health.celsius = (double)number_at(document, "/temperature/current", UINT8_MAX - 1);
	record->health.has_temperature = record->health.celsius > 0;
}

static void start_record(struct reader *reader)
{
	end_hex(reader);
	record_finish(reader);
	reader->record.line = reader->line;
}

size_t read_smartctl_json(struct reader *reader, const char *text, size_t length)
{
	static const char *const keys[] = {"\"json_format_version\"", "\"model_name\""};

	if (text < reader->not_json_until)
		return 0;
	json_tokener *tokener = xcheck(json_tokener_new());

	reader->json_count++;
	json_object *document = json_tokener_parse_ex(tokener, text, (int)length);
	size_t taken = MIN(json_tokener_get_parse_end(tokener), length);
	bool from_smartctl = false;

	json_tokener_free(tokener);
	if (document) {
		start_record(reader);
		read_names(&reader->record, document);
		read_medium(&reader->record, document);
		read_health(&reader->record, document);
		record_finish(reader);
		json_object_put(document);
		return taken;
	}
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		from_smartctl |= memmem(text, taken, keys[i], strlen(keys[i])) != NULL;
	if (!from_smartctl) {
		reader->not_json_until = text + taken;
		return 0;
	}
	start_record(reader);
	record_damaged(&reader->record, "this output of 'smartctl -j' is cut short or damaged");
	record_finish(reader);
	return taken;
}
