/* Reads pages in hexadecimal: hdparm's words, and the blocks of `smartctl -r ioctl,2`. */
#include <scsi/sg_unaligned.h>
#include <stdlib.h>

#include "logs/dump/internal.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"
/* What people type over a serial number. */
#define MASKS "xX*?#._-"

enum { WORDS_PER_LINE = 8, BYTES_PER_LINE = 16 };

static bool may_be_masked(unsigned word)
{
	return (word >= SERIAL_WORD && word < SERIAL_WORD + SERIAL_WORDS) ||
	       (word >= WWN_WORD && word < WWN_WORD + WWN_WORDS) || word == IDENTIFY_WORDS - 1;
}

/* Reads a field of `digits` characters in IDENTIFY's word `word`, and the blanks after it.
 * Returns -1 if there is none, and 0 for one that is masked. */
static int read_field(const char **text, size_t digits, unsigned word, bool *masked)
{
	const char *field = *text;

	if (strspn(field, may_be_masked(word) ? HEX_DIGITS MASKS : HEX_DIGITS) != digits ||
	    (field[digits] && field[digits] != ' '))
		return -1;
	*text += digits + strspn(field + digits, " ");
	if (strspn(field, HEX_DIGITS) == digits)
		return (int)strtol(field, NULL, 16);
	*masked = true;
	return 0;
}

static void keep_page(struct reader *reader, enum dump_page page)
{
	memcpy(reader->record.pages[page], reader->page, ATA_PAGE);
	reader->record.has_page[page] = true;
	reader->record.masked |= reader->masked;
	reader->masked = false;
}

static bool holds_only_words(const char *line, unsigned word)
{
	bool masked;

	while (*line)
		if (read_field(&line, 4, word++ % IDENTIFY_WORDS, &masked) < 0)
			return false;
	return true;
}

bool read_hdparm_line(struct reader *reader, const char *line)
{
	struct record *record = &reader->record;

	if (!holds_only_words(line, reader->words))
		return false;
	while (*line) {
		int word = read_field(&line, 4, reader->words, &reader->masked);

		if (!reader->words)
			reader->words_line = reader->line;
		sg_put_unaligned_le16(word, reader->page + 2 * (size_t)reader->words++);
		reader->words_since_prose++;
		if (reader->words < IDENTIFY_WORDS)
			continue;
		record_finish(reader);
		record->line = reader->words_line;
		keep_page(reader, PAGE_IDENTIFY);
		record_finish(reader);
		reader->words = 0;
	}
	return true;
}

/* A year on a line of its own looks like a word too. */
void drop_stray_words(struct reader *reader)
{
	if (reader->words_since_prose < WORDS_PER_LINE &&
	    reader->words == reader->words_since_prose)
		reader->words = 0;
	reader->words_since_prose = 0;
}

static void end_block(struct reader *reader)
{
	if (!reader->in_block)
		return;
	reader->in_block = false;
	if (reader->block_bytes != ATA_PAGE) {
		record_damaged(&reader->record,
			       "a page of 'smartctl -r ioctl,2' is cut short or damaged after %u "
			       "of its %d bytes",
			       reader->block_bytes, ATA_PAGE);
		return;
	}
	/* smartctl may read one drive's IDENTIFY twice. */
	if (reader->block == PAGE_IDENTIFY &&
	    (reader->record.has_page[PAGE_IDENTIFY]
		     ? memcmp(reader->record.pages[PAGE_IDENTIFY], reader->page, ATA_PAGE) != 0
		     : reader->record.protocol != PROTOCOL_UNSTATED)) {
		record_finish(reader);
		reader->record.line = reader->words_line;
	}
	keep_page(reader, reader->block);
}

void end_hex(struct reader *reader)
{
	end_block(reader);
	drop_stray_words(reader);
	if (!reader->words)
		return;
	record_finish(reader);
	reader->record.line = reader->words_line;
	record_damaged(&reader->record,
		       "has %u hexadecimal words, where 'hdparm --Istdout' gives %d for one drive",
		       reader->words, IDENTIFY_WORDS);
	reader->words = 0;
	reader->masked = false;
}

static bool start_block(struct reader *reader, const char *line)
{
	static const char *const headings[DUMP_PAGES] = {
		[PAGE_IDENTIFY] = "[IDENTIFY DEVICE] DATA START",
		[PAGE_SMART_DATA] = "[SMART READ ATTRIBUTE VALUES] DATA START",
		[PAGE_THRESHOLDS] = "[SMART READ ATTRIBUTE THRESHOLDS] DATA START",
	};

	for (enum dump_page page = 0; page < DUMP_PAGES; page++) {
		if (!strstr(line, headings[page]))
			continue;
		end_hex(reader);
		reader->in_block = true;
		reader->block = page;
		reader->block_bytes = 0;
		reader->words_line = reader->line;
		if (!reader->record.line)
			reader->record.line = reader->line;
		return true;
	}
	return false;
}

/* A row is "016-031:" and 16 bytes. Newer versions add the same bytes as text, between bars. */
static void read_row(struct reader *reader, const char *line)
{
	unsigned first = reader->block_bytes;
	struct phrase label = format_phrase("%03u-%03u:", first, first + BYTES_PER_LINE - 1);

	if (first == ATA_PAGE || strncmp(line, label.text, strlen(label.text)) != 0)
		return;
	line += strlen(label.text);
	line += strspn(line, " ");
	for (unsigned at = first; at < first + BYTES_PER_LINE; at++) {
		int byte = read_field(&line, 2, reader->block == PAGE_IDENTIFY ? at / 2 : 0,
				      &reader->masked);

		if (byte < 0)
			return;
		reader->page[at] = byte;
	}
	reader->block_bytes += BYTES_PER_LINE;
}

/* Other lines within a block are the ends of rows that a mail program wrapped. */
bool read_ioctl_line(struct reader *reader, const char *line)
{
	if (start_block(reader, line))
		return true;
	if (!reader->in_block)
		return false;
	if (strstr(line, "===") || strstr(line, "smartctl ")) {
		end_block(reader);
		return false;
	}
	read_row(reader, line);
	if (reader->block_bytes == ATA_PAGE)
		end_block(reader);
	return true;
}
