/* Takes the input for a file given to `info --load`. */
#include <stdlib.h>

#include "core/known.h"
#include "logs/dump/dump.h"
#include "tests/fuzz/fuzz.h"

static void check(const struct dump *dump)
{
	const struct known_quirk *found[MAX_KNOWN];
	const struct drive *drive = &dump->drive;

	assert(is_printable(dump->problem.message) && (dump->usable || *dump->problem.message));
	if (!dump->usable)
		return;
	assert(*drive->model && is_printable(drive->model) && is_printable(drive->vendor) &&
	       is_printable(drive->firmware) && is_printable(drive->serial));
	assert(dump->health.bad_sectors >= -1 && dump->health.crc_errors >= -1);
	known_quirks(drive, found);
	known_hazard(drive);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct dumps dumps;
	struct error error;

	if (dumps_parse((struct bytes){data, size}, &dumps, &error))
		assert(error.kind == ERROR_USAGE && is_printable(error.message));
	else
		assert(dumps.count > 0);
	for (unsigned i = 0; i < dumps.count; i++)
		check(&dumps.items[i]);
	free(dumps.items);
	return 0;
}
