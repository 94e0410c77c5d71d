/* ATA pages of a made-up drive, laid out from ACS. */
#pragma once

#include "cdb/ata.h"

struct page {
	uint8_t bytes[ATA_PAGE];
};

/* A 2 TB, 7,200 rpm, 512e SATA disk with 32 tags, and with SMART and its caches on. */
struct page identify_page(void);
/* Each of these leaves the checksum right. */
void set_checksum(struct page *page);
void set_word(struct page *page, size_t index, uint16_t value);
void set_string(struct page *page, size_t first_word, size_t length, const char *text);
