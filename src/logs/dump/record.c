/* Collects what a file says about one drive, and adds that drive to the list. */
#include <scsi/sg_unaligned.h>

#include "core/xalloc.h"
#include "logs/dump/internal.h"

void record_set_name(struct record *record, char *name, size_t size, const char *text)
{
	if (strlen(text) >= size || strstr(text, ": ")) {
		record_damaged(record,
			       "a model, vendor or firmware name is too long for a drive's; "
			       "if the lines have run together, paste them again");
	} else if (strcmp(text, "[No Information Found]") != 0) {
		copy_padded(name, (const uint8_t *)text, strlen(text));
		drop_leading_blanks(name);
	}
}

void record_set_serial(struct record *record, const char *text)
{
	/* Brackets hold a remark, such as <removed>. */
	if (strlen(text) < sizeof(record->drive.serial) && !strchr("[<(", *text))
		copy_padded(record->drive.serial, (const uint8_t *)text, strlen(text));
}

void record_add_attribute(struct record *record, struct attribute attribute)
{
	enum { FIRST = 2, SIZE = 12, MOST = 30, PREFAILURE = 0x01, ONLINE = 0x02 };
	uint8_t *data = record->pages[PAGE_SMART_DATA] + FIRST;
	uint8_t *threshold = record->pages[PAGE_THRESHOLDS] + FIRST;

	if (record->has_page[PAGE_SMART_DATA] || record->attribute_count == MOST || !attribute.id ||
	    (attribute.id | attribute.value | attribute.worst | attribute.threshold) > UINT8_MAX)
		return;
	for (unsigned i = 0; i < record->attribute_count; i++, data += SIZE, threshold += SIZE)
		if (data[0] == attribute.id)
			return;
	record->attribute_count++;
	data[0] = threshold[0] = attribute.id;
	data[1] = ONLINE | (attribute.prefailure ? PREFAILURE : 0);
	data[3] = attribute.value;
	data[4] = attribute.worst;
	sg_put_unaligned_le48(attribute.raw, data + 5);
	threshold[1] = attribute.threshold;
}

void record_add_uncorrected(struct record *record, uint64_t count)
{
	record->health.bad_sectors =
		MAX(record->health.bad_sectors, 0) + (int64_t)MIN(count, UINT32_MAX);
}

static bool has_identity(const struct record *record)
{
	return record->has_page[PAGE_IDENTIFY] || record->protocol == PROTOCOL_ATA ||
	       *record->drive.model;
}

static bool is_empty(const struct record *record)
{
	return !record->damage.kind && !has_identity(record) && !record->is_nvme &&
	       !record->passed && !record->attribute_count && !record->has_page[PAGE_SMART_DATA];
}

static void make_dump(struct record *record, struct dump *dump)
{
	*dump = (struct dump){.line = record->line, .problem = record->damage};
	if (dump->problem.kind)
		return;
	if (record->is_nvme) {
		error_set(&dump->problem, ERROR_NONE,
			  "this is an NVMe drive, and tagdepth is for SCSI and ATA drives");
	} else if (!has_identity(record)) {
		error_set(&dump->problem, ERROR_NONE,
			  "this SMART data does not say which drive it is from; 'smartctl -x' "
			  "prints both");
	} else if (!identity_from_record(record, dump)) {
		health_from_record(record, dump);
		dump->usable = true;
	}
}

void record_finish(struct reader *reader)
{
	struct dumps *dumps = reader->dumps;

	if (!is_empty(&reader->record)) {
		reader->too_many = dumps->count == MAX_DUMPS;
		if (!reader->too_many) {
			dumps->items = xgrow(dumps->items, dumps->count);
			make_dump(&reader->record, &dumps->items[dumps->count++]);
		}
	}
	reader->record = (struct record){.health = HEALTH_UNKNOWN};
}
