/* The errors and time-outs that the block layer hides, as libata's files in sysfs show them. */
#include "tests/unit/fake_sysfs.h"

#include <errno.h>

#include "core/text.h"
#include "drive/linux/block_internal.h"
#include "drive/linux/error_ring.h"

#define DISK PCI "/ata1/host0/target0:0:0/0:0:0:0"
#define DRIVE PCI "/ata1/link1/dev1.0/ata_device/dev1.0"
#define OLD "[   10.000000000]Timeout\n"
#define ABORT "[   20.000000000]DeviceError, NCQError\n"

static struct sg_device device;
static struct hidden_faults watch;
static uint64_t now;

static void begin(bool libata, bool has_ring)
{
	new_machine();
	put(DISK, "iotmo_cnt", "0x0");
	put(DISK, "timeout", "30");
	put(DRIVE, "ering", OLD);
	error_ring_close(device.ring);
	device = (struct sg_device){.view.path.libata = libata};
	TEXT_SET(device.sysfs, "%s", full(DISK));
	device.ring = has_ring ? error_ring_open(device.sysfs) : NULL;
	assert_int_equal(!device.ring, !has_ring);
	watch = (struct hidden_faults){0};
	hidden_faults_begin(&watch, &device, now);
}

static int fault_after(unsigned seconds, const char *recoveries, bool failed)
{
	put(DISK, "iotmo_cnt", recoveries);
	now += seconds * SECOND;
	return hidden_fault(&watch, &device, now, failed);
}

TEST(only_a_new_entry_in_the_ring_is_an_error_or_a_time_out)
{
	begin(true, true);
	assert_int_equal(fault_after(25, "0x4", true), 0);
	put(DRIVE, "ering", ABORT OLD);
	assert_int_equal(fault_after(2, "0x8", false), EIO);
	assert_int_equal(fault_after(2, "0x9", false), 0);
	put(DRIVE, "ering", "[   31.000000000]BusError\n[   30.000000000]Timeout\n" ABORT OLD);
	assert_int_equal(fault_after(1, "0xc", false), ETIMEDOUT);
	put(DRIVE, "ering", "[   32.000000000]BusError\n[   31.000000000]BusError\n");
	assert_int_equal(fault_after(1, "0xd", false), ECOMM);
	assert_int_equal(watch.unexplained, 0);
}

TEST(a_host_bus_error_is_not_the_links)
{
	struct error_ring ring = {.fd = -1};

	assert_int_equal(error_ring_take(&ring, (char[]){"[1.0]HostBusError\n"}), EMASK_HOST_BUS);
}

TEST(a_port_multipliers_rings_are_not_used)
{
	begin(true, true);
	put(PCI "/ata1/link1.1/dev1.1.0/ata_device/dev1.1.0", "ering", OLD);
	assert_null(error_ring_open(device.sysfs));
}

TEST(without_a_ring_a_recovery_is_a_retry_unless_a_request_then_fails)
{
	begin(true, false);
	assert_int_equal(fault_after(3, "0x1", false), 0);
	assert_int_equal(fault_after(1, "0x1", false), 0);
	assert_int_equal(watch.unexplained, 1);
	assert_int_equal(fault_after(3, "0x40", false), 0);
	assert_int_equal(fault_after(0, "0x40", true), 0);
	assert_int_equal(watch.unexplained, 1);
	assert_int_equal(fault_after(20, "0x60", false), ETIMEDOUT);
}

TEST(the_recovery_of_a_whole_queue_is_no_failed_query)
{
	begin(true, false);
	assert_int_equal(fault_after(1, "0x10", false), 0);
	assert_int_equal(fault_after(1, "0x10", false), EIO);
	assert_int_equal(fault_after(1, "0x10", false), 0);
	assert_int_equal(watch.unexplained, 0);
}

TEST(elsewhere_the_count_is_of_time_outs)
{
	begin(false, false);
	assert_int_equal(fault_after(25, "0x0", false), 0);
	assert_int_equal(fault_after(3, "0x1", false), ETIMEDOUT);
}
