/* Names of disks, and what sysfs says about each. */
#include "tests/unit/fake_sysfs.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(the_view_names_the_disk_its_adapter_and_its_bridge)
{
	struct host_view view;

	new_machine();
	put(SDA "/block/sda/sda1", "ro", "1\n");
	view_from_sysfs(full(SDA), &view);
	assert_string_equal(view.path.node, "/dev/sg0");
	assert_string_equal(view.path.block, "sda");
	assert_string_equal(view.path.adapter, "1000:0097");
	assert_string_equal(view.path.driver, "mpt3sas");
	assert_string_equal(view.inquiry.model, "SPINDLE");
	assert_true(view.bytes == GIB && view.queue_depth == 32 && view.can_queue == 600);
	assert_true(view.read_only && view.path.bus == BUS_SCSI);
	add_enclosure("sys/bus/usb/drivers/uas");
	view_from_sysfs(full(USB "/1-1:1.0/host1/1:0:0:0"), &view);
	assert_string_equal(view.path.bridge, "152d:0539");
	assert_true(!view.read_only && view.path.bus == BUS_UAS);
}

TEST(a_name_leads_to_a_disk_or_to_the_reason_why_not)
{
	char sysfs[PATH_MAX];
	struct error error;

	new_machine();
	assert_int_equal(linux_locate("/dev/zero", sysfs, &error), 0);
	assert_string_equal(sysfs, full(SDB));
	put(SDB, "type", "5\n");
	assert_true(linux_locate("/dev/zero", sysfs, &error) && error.kind == ERROR_USAGE);
	assert_contains(error.message, "CD or DVD");
	assert_true(linux_locate("1GiB", sysfs, &error) && error.kind == ERROR_USAGE);
	assert_true(linux_locate("/dev/sg99999", sysfs, &error) && error.kind == ERROR_FAILED);
	assert_contains(error.message, "modprobe sg");
	put_link("links", "removed", "/dev/sg99999");
	assert_true(linux_locate(full("links/removed"), sysfs, &error) &&
		    error.kind == ERROR_FAILED);
}

TEST(a_directory_leads_through_stacked_volumes_to_each_disk_once)
{
	struct disk_set set;
	struct error error;

	new_machine();
	put(SDA "/block/sda/sda2", "partition", "2\n");
	add_block(SDA "/block/sda/sda2", "8:2");
	add_block("sys/devices/virtual/block/loop0", "7:0");
	stack(MD0, "9:0", SDA "/block/sda/sda1");
	stack(MD0, "9:0", SDB "/block/sdb");
	stack(MD0, "9:0", "sys/devices/virtual/block/loop0");
	put(MD0, "md/level", "raid5\n");
	stack(DM0, "253:0", MD0);
	stack(DM0, "253:0", SDA "/block/sda/sda2");
	mount_tree("253:0", "ext4 none");
	assert_int_equal(linux_disks_behind(tree_root(), &set, &error), 1);
	assert_int_equal(set.count, 2);
	assert_string_equal(set.disks[0].node, "/dev/sg0");
	assert_string_equal(set.disks[1].block, "sdb");
	assert_string_equal(set.others, "loop0");
	assert_string_equal(usage_of(SDA).arrays, "md0");

	assert_int_equal(linux_disks_behind(full("proc"), &set, &error), -1);
	assert_contains(error.message, "nothing is mounted on it");
	assert_int_equal(linux_disks_behind("/dev/null", &set, &error), 0);
	mount_tree("0:40", "zfs none");
	assert_int_equal(linux_disks_behind(tree_root(), &set, &error), -1);
	assert_contains(error.message, "zpool status");
}

TEST(libata_and_its_names_are_known_without_page_89)
{
	static const char *const disks[][2] = {
		{PCI "/ata3/host2/target2:0:0/2:0:0:0", "ata3.00"},
		{PCI "/ata3/host2/target2:4:0/2:4:0:0", "ata3.04"},
		{PCI "/ata31/host9/target9:0:1/9:0:1:0", "ata31.01"}};
	struct host_view view;
	struct disk_set set;
	struct error error;

	new_machine();
	for (int i = 0; i < 3; i++) {
		add_disk(disks[i][0], 2 + i);
		make_ata(disks[i][0]);
		view_from_sysfs(full(disks[i][0]), &view);
		assert_true(view.path.libata && view.path.bus == BUS_SATA);
		assert_string_equal(view.path.ata_port, disks[i][1]);
	}
	assert_true(linux_disks_behind("ata3", &set, &error) == 1 && set.count == 2);
	assert_true(linux_disks_behind("ata3.04:", &set, &error) == 1 && set.count == 1);
	assert_string_equal(set.disks[0].block, "sdd");
	assert_int_equal(linux_disks_behind("ata3.01", &set, &error), -1);
	assert_int_equal(linux_disks_behind("ata3.json", &set, &error), 0);

	make_ata(SDA);
	link_inside(PCI, "driver", "sys/bus/pci/drivers/mpt3sas");
	view_from_sysfs(full(SDA), &view);
	assert_false(view.path.libata);
	link_inside(PCI, "driver", "sys/bus/pci/drivers/mvsas");
	view_from_sysfs(full(SDA), &view);
	assert_true(view.path.libata && !*view.path.ata_port);
	view_from_sysfs(full(SDB), &view);
	assert_false(view.path.libata);
}

TEST(the_view_has_the_kernels_state_of_the_disk_and_the_bridges_quirks)
{
	struct host_view view;

	new_machine();
	view_from_sysfs(full(SDA), &view);
	assert_true(!view.suspended && view.fua == STATE_UNKNOWN && !*view.access_state);
	assert_false(linux_is_suspended("/dev/null"));
	put(SDA, "power/runtime_status", "suspended\n");
	put(SDA, "scsi_disk/0:0:0:0/FUA", "0\n");
	put(SDA, "access_state", "standby\n");
	view_from_sysfs(full(SDA), &view);
	assert_true(view.suspended && view.fua == STATE_OFF && linux_is_suspended("/dev/null"));
	assert_string_equal(view.access_state, "standby");
	add_enclosure("sys/bus/usb/drivers/uas");
	view_from_sysfs(full(USB "/1-1:1.0/host1/1:0:0:0"), &view);
	assert_string_equal(view.path.bridge_quirks, "f");
	put("sys/module/usb_storage/parameters", "quirks", "0bc2:2320:u,152d:0539:tg\n");
	view_from_sysfs(full(USB "/1-1:1.0/host1/1:0:0:0"), &view);
	assert_string_equal(view.path.bridge_quirks, "gt");
}

static void count_disk(void *count, const struct host_view *view, const struct usage *usage)
{
	(void)view;
	(void)usage;
	++*(int *)count;
}

static uint64_t reads_so_far(void)
{
	char text[256];

	sysfs_raw_text("/proc/self", "io", text, sizeof(text));
	if (!strstr(text, "syscr:"))
		skip();
	return strtoull(strstr(text, "syscr:") + 6, NULL, 10);
}

static uint64_t reads_to_list(int disks, const char *wwid)
{
	int listed = 0;

	new_machine();
	for (int i = 0; i < disks; i++) {
		struct line disk = format_line(HOST "/0:0:%d:0", i);

		add_disk(disk.text, i);
		put(disk.text, "wwid",
		    *wwid ? wwid : format_line("naa.5000c500123456%02x", i).text);
		put_serial(disk.text, format_phrase("S%d", i).text);
		link_inside("sys/fs/btrfs/uuid/devices", format_phrase("sd%c", 'a' + i).text,
			    format_line("%s/block/sd%c", disk.text, 'a' + i).text);
		put(format_line("sys/fs/btrfs/uuid/devinfo/%d", i).text, "missing", "0\n");
	}
	uint64_t before = reads_so_far();

	linux_list(count_disk, &listed);
	assert_int_equal(listed, disks);
	return reads_so_far() - before;
}

TEST(twice_the_disks_take_no_more_than_twice_the_reads_to_list)
{
	assert_in_range(reads_to_list(24, ""), 24, 2 * reads_to_list(12, ""));
	assert_in_range(reads_to_list(24, "naa.5000000000000001"), 24,
			2 * reads_to_list(12, "naa.5000000000000001"));
}

/* Only a machine whose long has 32 bits can get this wrong. */
TEST(a_counter_past_two_to_the_31_keeps_counting)
{
	uint32_t value = 0;

	new_machine();
	put(SDA, "iodone_cnt", "0xffffffff80000005\n");
	int fd = open(place(SDA, "iodone_cnt"), O_RDONLY | O_CLOEXEC);

	assert_true(attribute_read(fd, &value));
	close(fd);
	assert_int_equal(value, 0x80000005);
}

TEST(under_usb_storage_a_bridges_serial_may_be_that_of_every_bay)
{
	new_machine();
	add_enclosure("sys/bus/usb/drivers/usb-storage");
	assert_true(serial_is_shared(full(USB "/1-1:1.0/host1/1:0:0:0"), "152D00539000", false));
	assert_false(serial_is_shared(full(USB "/1-1:1.0/host1/1:0:0:0"), "WD-1234", true));
}
