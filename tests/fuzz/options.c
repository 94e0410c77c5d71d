/* Takes the input for each kind of option value, and for the name of a simulated drive. */
#include "drive/device/device.h"
#include "drive/sim/sim.h"
#include "tests/fuzz/fuzz.h"

static void check_position(const struct position *position)
{
	assert(position->in_percent ? position->percent >= 0 && position->percent <= 100
				    : position->bytes <= INT64_MAX);
}

static void as_quantities(const char *text)
{
	struct position start, end;
	uint64_t value;
	double decimal;

	assert(read_count(text, &value) || value <= INT64_MAX);
	assert(read_size(text, &value) || value <= INT64_MAX);
	assert(read_duration(text, false, &value) || value <= INT64_MAX);
	assert(read_duration(text, true, &value) || value <= INT64_MAX);
	assert(read_decimal(text, &decimal) || decimal >= 0);
	if (!read_range(text, &start, &end)) {
		check_position(&start);
		check_position(&end);
	}
}

/* Settings that are each in range may still make no sense together, so the drive is tried out. */
static void as_simulated_drive(const char *name)
{
	struct access access = {.end = {.in_percent = true, .percent = 100},
				.serials = (const char *[]){NULL}};
	struct health health;
	struct error error;
	struct device *device = device_open(name, 1, true, &error);

	if (!device)
		return;
	assert(is_printable(device->drive.vendor) && is_printable(device->drive.model) &&
	       is_printable(device->drive.firmware) && is_printable(device->drive.serial));
	if (!device_grant(device, &access, &error))
		device_health(device, &health);
	device_close(device, &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);

	assert(text);
	/* Any other name would be looked for among this machine's own disks. */
	if (sim_is_named(text))
		as_simulated_drive(text);
	else
		as_quantities(text);
	free(text);
	return 0;
}
