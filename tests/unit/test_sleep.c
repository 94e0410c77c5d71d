/* Describing a drive leaves it asleep, and no obstacle is waited for. Spinning up takes 8 s. */
#include "tests/unit/unit.h"

#include "drive/device/internal.h"
#include "drive/sim/internal.h"

static struct device *described(const char *name, struct health *health)
{
	struct error error;
	struct device *device = device_open(name, 1, false, &error);

	check(device, "%s: %s", name, error.message);
	device_health(device, health);
	return device;
}

TEST(a_sleeping_disk_sleeps_on)
{
	static const char *const names[] = {
		"sim:sata,asleep=1",
		"sim:sata,asleep=1,mounted=1",
		"sim:sata,asleep=1,model=SAMSUNG HD204UI",
		"sim:sata,asleep=1,bus=hba,mounted=1",
		"sim:sata,asleep=1,bus=uas",
		"sim:sata,asleep=1,bus=uas,query_wakes=1",
		"sim:sata,asleep=1,bus=usb,query_wakes=1",
		"sim:sata,asleep=1,bus=hba,query_wakes=1",
		"sim:sata,asleep=1,bus=uas,query_wakes=1,mounted=1",
		"sim:sata,asleep=1,bus=uas,power_unknown=1",
		"sim:sata,suspended=1",
		"sim:hdd,asleep=1",
		"sim:hdd,standby=1",
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		struct health health;
		struct device *device = described(names[i], &health);

		check(sim_of(device->backend)->firmware.stopped, "%s was woken", names[i]);
		check(*health.missing && device->drive.blocks, "%s", names[i]);
		device_close(device, &(struct error){0});
	}
}

TEST(a_spinning_disk_behind_a_bridge_is_asked_for_its_name_and_health)
{
	struct health health;
	struct device *device = described("sim:sata,bus=usb,query_wakes=1", &health);

	assert_string_equal(device->drive.model, "Simulated SATA Disk 7200");
	assert_string_equal(health.overall, "GOOD");
	device_close(device, &(struct error){0});
}

TEST(a_bridge_that_calls_a_sleeping_disk_active_is_not_believed)
{
	struct error error;
	struct device *device =
		device_open("sim:sata,bus=uas,asleep=1,power_unknown=2", 1, true, &error);

	device->guard.end = device->drive.blocks;
	assert_int_equal(device_wake(device, &error), 0);
	assert_false(sim_of(device->backend)->firmware.stopped);
	device_close(device, &error);
}

TEST(a_standby_path_is_not_taken_for_a_sleeping_disk)
{
	struct health health;
	struct device *device = described("sim:hdd,alua_standby=1", &health);

	assert_false(device->spun_down);
	assert_contains(device->path.obstacle, "ALUA standby");
	device_close(device, &(struct error){0});
}

TEST(only_a_drive_that_can_become_ready_is_waited_for)
{
	static const struct {
		uint8_t ascq;
		bool waits;
	} cases[] = {{0x01, true},  {0x02, true},  {0x0a, true},
		     {0x03, false}, {0x04, false}, {0x0b, false}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct reply reply = {.status = 2,
				      .sense_length = 18,
				      .sense = {0x70, 0, 2, [7] = 10, [12] = 0x04, cases[i].ascq}};

		check(reply_may_become_ready(&reply) == cases[i].waits, "04/%02x", cases[i].ascq);
	}
}
