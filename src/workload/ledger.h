/* What has been written, or read under load, and has yet to be checked. */
#pragma once

#include "tags/tags.h"

struct entry {
	uint64_t lba;
	uint64_t digest; /* of what a read returned */
	uint32_t blocks;
	bool succeeded;
};

/* An entry of a write has the generation `base` plus its index. */
struct ledger {
	uint64_t run, base;
	uint32_t block_size;
	uint64_t blocks, most_blocks;
	bool of_reads;
	unsigned count;
	struct entry *entries;
	uint32_t *order;
	uint8_t *expected;
};

int ledger_init(struct ledger *ledger, const struct volume *volume, struct error *error);
void ledger_free(struct ledger *ledger);
/* When it is, there is still room for the requests that have been drawn already. */
bool ledger_is_full(const struct ledger *ledger);
/* Returns the entry's index. */
unsigned ledger_add(struct ledger *ledger, const struct request *request);
/* Fills the buffer of an entry's write with stamps. */
void ledger_stamp(const struct ledger *ledger, unsigned index, const struct request *,
		  uint8_t *data);
void ledger_clear(struct ledger *ledger);
/* Fills `order` with the entries worth reading back, by address, and returns their number. */
unsigned ledger_sort(struct ledger *ledger);
/* Whether `data` is what the entry's blocks should hold. If not, sets the kind and the address. */
bool ledger_agrees(const struct ledger *ledger, unsigned index, const uint8_t *data,
		   struct mismatch *mismatch);
/* So that a read which moves no data cannot pass for one that did. */
void poison(uint8_t *data, size_t length);
