/* Parses the caching and control mode pages, and builds the data for MODE SELECT. */
#include "cdb/mode.h"

#include <scsi/sg_unaligned.h>
#include <string.h>

enum { WRITE_CACHE = 0x04, SUBPAGE_FORMAT = 0x40, PAGE_CODE = 0x3f };

static size_t header_length(enum mode_form form)
{
	return form == MODE_FORM_6 ? 4 : 8;
}

static size_t descriptors_length(const uint8_t *header, enum mode_form form)
{
	return form == MODE_FORM_6 ? header[3] : sg_get_unaligned_be16(header + 6);
}

/* The whole page, or nothing. Some drives answer with every page whichever one is asked for. */
static struct bytes find_page(struct bytes reply, enum mode_form form, enum mode_page code)
{
	if (reply.length < header_length(form))
		return (struct bytes){0};
	size_t stated =
		form == MODE_FORM_6 ? reply.data[0] + 1U : sg_get_unaligned_be16(reply.data) + 2U;
	size_t end = stated < reply.length ? stated : reply.length;
	size_t at = header_length(form) + descriptors_length(reply.data, form);

	while (at + 4 <= end) {
		const uint8_t *page = reply.data + at;
		bool subpage = page[0] & SUBPAGE_FORMAT;
		size_t length = subpage ? sg_get_unaligned_be16(page + 2) + 4U : page[1] + 2U;

		if (!subpage && (page[0] & PAGE_CODE) == code && length >= 4 && at + length <= end)
			return (struct bytes){page, length};
		at += length;
	}
	return (struct bytes){0};
}

bool parse_caching_page(struct bytes reply, enum mode_form form, struct caching_page *caching)
{
	struct bytes page = find_page(reply, form, MODE_CACHING);

	if (!page.length)
		return false;
	uint8_t specific = reply.data[form == MODE_FORM_6 ? 2 : 3];

	*caching = (struct caching_page){
		.write_cache = page.data[2] & WRITE_CACHE,
		.read_cache = !(page.data[2] & 0x01),
		.read_ahead = page.length <= 12 || !(page.data[12] & 0x20),
		.supports_fua = specific & 0x10,
		.write_protected = specific & 0x80,
	};
	return true;
}

bool parse_control_page(struct bytes reply, enum mode_form form, struct control_page *control)
{
	struct bytes page = find_page(reply, form, MODE_CONTROL);

	if (!page.length)
		return false;
	*control = (struct control_page){
		.free_reordering = page.data[3] >> 4 == 1,
		.error_aborts_others = page.data[3] & 0x02,
		.queuing_disabled = page.data[3] & 0x01,
	};
	return true;
}

size_t build_write_cache_data(struct bytes reply, enum mode_form form, bool on,
			      uint8_t data[MODE_DATA_SIZE])
{
	struct bytes page = find_page(reply, form, MODE_CACHING);
	size_t header = header_length(form);

	if (!page.length || header + page.length > MODE_DATA_SIZE)
		return 0;
	memset(data, 0, header);
	memcpy(data + header, page.data, page.length);
	data[header] &= PAGE_CODE;
	data[header + 2] = (page.data[2] & ~WRITE_CACHE) | (on ? WRITE_CACHE : 0);
	return header + page.length;
}

bool is_caching_page_alone(struct bytes data, enum mode_form form)
{
	size_t header = header_length(form);

	return data.length >= header + 4 && !descriptors_length(data.data, form) &&
	       data.data[header] == MODE_CACHING &&
	       header + data.data[header + 1] + 2 == data.length;
}
