/* Every command is checked here, by its bytes, before it reaches a back end. */
#pragma once

#include "core/backend.h"
#include "core/known.h"

#define NO_CONSENT "it could change the drive, and there is no consent"

/* All zeroes allows nothing but SCSI queries. */
struct guard {
	bool may_write; /* also covers flushes and the write-cache bit */
	bool may_use_ata;
	bool ata_queries_only; /* the disk is in use */
	enum avoid avoid;
	uint64_t first, end; /* the blocks that may be read or written */
	uint32_t block_size;
};

/* NULL if these blocks may be read or written, or else the reason why not. */
const char *guard_transfer(const struct guard *guard, bool write, uint64_t lba, uint64_t blocks);
/* NULL if the command may be sent, or else the reason why not. `data` may be NULL, but MODE SELECT
 * is then refused. */
const char *guard_objection(const struct guard *guard, const struct command *command,
			    const uint8_t *data);
