/* Parses the caching and control mode pages, and builds the data that switches the write cache. */
#pragma once

#include "cdb/scsi.h"

enum { MODE_DATA_SIZE = 64 };

struct caching_page {
	bool write_cache, read_cache, read_ahead;
	bool supports_fua, write_protected; /* from the header before the page */
};

struct control_page {
	bool free_reordering; /* the queue algorithm modifier */
	bool error_aborts_others; /* QERR */
	bool queuing_disabled; /* DQue */
};

bool parse_caching_page(struct bytes reply, enum mode_form form, struct caching_page *caching);
bool parse_control_page(struct bytes reply, enum mode_form form, struct control_page *control);

/* Turns a MODE SENSE reply into MODE SELECT data that differs from it in the write-cache bit
 * alone. Returns its length, or 0 if the reply lacks a whole caching page. */
size_t build_write_cache_data(struct bytes reply, enum mode_form form, bool on,
			      uint8_t data[MODE_DATA_SIZE]);
/* Whether MODE SELECT data is one caching page with no block descriptor, which could reformat. */
bool is_caching_page_alone(struct bytes data, enum mode_form form);
