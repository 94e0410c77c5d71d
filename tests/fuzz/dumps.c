/* Takes the input for a file given to `info --load`. */
#include "device/device.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct known_quirk *found[MAX_KNOWN];
	struct health health;
	struct drive drive;
	struct error error;

	if (dump_parse((struct bytes){data, size}, &drive, &health, &error)) {
		assert(error.kind == ERROR_USAGE && is_printable(error.message));
		return 0;
	}
	assert(*drive.model && is_printable(drive.model) && is_printable(drive.firmware) &&
	       is_printable(drive.serial));
	assert(health.bad_sectors >= -1 && health.crc_errors >= -1);
	known_quirks(&drive, found);
	known_hazard(&drive);
	return 0;
}
