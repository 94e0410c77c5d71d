/* Reads the identity, and the health if it is there, from a saved dump. */
#include <ctype.h>
#include <scsi/sg_unaligned.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"
#include "device/internal.h"

enum { WORDS = ATA_PAGE / 2 };

/* A record is a tag, a big-endian length and that many bytes. */
enum { RECORD_HEADER = 8 };
enum record { RECORD_IDENTIFY, RECORD_STATUS, RECORD_DATA, RECORD_THRESHOLDS, RECORD_UNKNOWN };

static enum record record_at(const uint8_t *tag)
{
	static const char *const tags[] = {"IDFY", "SMST", "SMDT", "SMTH"};
	enum record record = RECORD_IDENTIFY;

	while (record < RECORD_UNKNOWN && memcmp(tag, tags[record], 4) != 0)
		record++;
	return record;
}

static int identify_from_records(struct bytes file, uint8_t *page, struct error *error)
{
	bool seen[RECORD_UNKNOWN] = {false};

	for (size_t at = 0, length; at < file.length; at += RECORD_HEADER + length) {
		size_t left = file.length - at;

		length =
			left < RECORD_HEADER ? SIZE_MAX : sg_get_unaligned_be32(file.data + at + 4);
		if (length > surplus(left, RECORD_HEADER))
			return fail(error, ERROR_USAGE, "this skdump file is cut short");
		enum record record = record_at(file.data + at);

		if (record == RECORD_UNKNOWN || length != (record == RECORD_STATUS ? 4 : ATA_PAGE))
			return fail(error, ERROR_USAGE, "this skdump file is damaged at byte %zu",
				    at);
		if (seen[record])
			return fail(error, ERROR_USAGE,
				    "this skdump file holds more than one dump");
		seen[record] = true;
		if (record == RECORD_IDENTIFY)
			memcpy(page, file.data + at + RECORD_HEADER, ATA_PAGE);
	}
	if (!seen[RECORD_IDENTIFY])
		return fail(error, ERROR_USAGE, "this skdump file has no IDENTIFY record");
	return 0;
}

/* Bytes outside ASCII are a byte-order mark or a web page's no-break spaces, and > quotes a mail.
 */
static bool is_gap(uint8_t byte)
{
	return isspace(byte) || byte >= 0x80 || byte == '>';
}

/* Adds the words of a line that holds nothing else. hdparm's heading, a shell prompt and the like
 * hold other things. */
static unsigned read_line(const uint8_t *line, size_t length, uint8_t *page, unsigned words)
{
	unsigned count = words;

	for (size_t at = 0; at < length;) {
		char word[5] = "";
		size_t digits = 0;

		for (; at < length && isxdigit(line[at]) && digits < 4; at++)
			word[digits++] = (char)line[at];
		if ((digits && digits != 4) || (at < length && !is_gap(line[at])))
			return words;
		if (digits && count < WORDS)
			sg_put_unaligned_le16(strtoul(word, NULL, 16), page + 2 * (size_t)count);
		count += digits > 0;
		at++;
	}
	return count;
}

static int identify_from_text(struct bytes file, uint8_t *page, struct error *error)
{
	unsigned words = 0;

	if (memchr(file.data, 0, file.length))
		return fail(error, ERROR_USAGE,
			    "neither a file from 'skdump --save' nor plain text from "
			    "'hdparm --Istdout'; if it is UTF-16, save it as UTF-8");
	for (size_t start = 0, end; start < file.length; start = end + 1) {
		for (end = start; end < file.length && !strchr("\r\n", file.data[end]);)
			end++;
		words = read_line(file.data + start, end - start, page, words);
	}
	if (!words)
		return fail(
			error, ERROR_USAGE,
			"neither a file from 'skdump --save' nor the output of 'hdparm --Istdout'");
	if (words != WORDS)
		return fail(
			error, ERROR_USAGE,
			"has %u hexadecimal words, where 'hdparm --Istdout' gives %d for one drive",
			words, WORDS);
	return 0;
}

/* The strings that libata would make of it, which are what udev and the SCSI tables match. */
static void set_inquiry_strings(struct drive *drive, const struct ata_identity *ata)
{
	const char *firmware = ata->firmware + (strlen(ata->firmware) > 4 ? 4 : 0);

	TEXT_SET(drive->vendor, "ATA");
	copy_padded(drive->inquiry_model, (const uint8_t *)ata->model, 16);
	copy_padded(drive->inquiry_firmware, (const uint8_t *)firmware, 4);
}

int dump_parse(struct bytes file, struct drive *drive, struct health *health, struct error *error)
{
	bool records = file.length >= RECORD_HEADER && record_at(file.data) != RECORD_UNKNOWN;
	struct ata_identity ata;
	uint8_t page[ATA_PAGE];

	if (file.length > LARGEST_DUMP)
		return fail(error, ERROR_USAGE, "is over %s, and so is not one drive's dump",
			    size_text(LARGEST_DUMP).text);
	if ((records ? identify_from_records : identify_from_text)(file, page, error))
		return -1;
	if (!parse_identify((struct bytes){page, ATA_PAGE}, &ata))
		return fail(error, ERROR_USAGE,
			    "its IDENTIFY data has a wrong checksum, or is not that of a disk");
	*drive = (struct drive){.blocks = ata.capacity.blocks,
				.block_size = ata.capacity.block_size,
				.physical_block_size = ata.capacity.physical_block_size,
				.supports_fua = ata.fua};
	drive_from_ata(drive, &ata);
	set_inquiry_strings(drive, &ata);
	TEXT_SET(drive->serial, "%s", ata.serial);
	drive_set_id(drive, "");
	*health = HEALTH_UNKNOWN;
	if (records)
		health_from_blob(file, health);
	if (!*health->overall && !health->has_temperature && health->bad_sectors < 0)
		TEXT_SET(health->missing, "the dump holds no SMART data");
	return 0;
}
