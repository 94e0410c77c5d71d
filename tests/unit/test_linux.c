/* The Linux back end, on made-up sysfs and proc trees. /dev/null (1:3) stands in for an sg node,
 * and /dev/zero (1:5) for another; they are only passed to stat. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "linux/internal.h"

#define PCI "sys/devices/pci0/0000:00:01.0"
#define HOST PCI "/host0"
#define USB PCI "/usb1/1-1"
#define SDA HOST "/0:0:0:0"
#define SDB HOST "/0:0:1:0"
#define MD0 "sys/devices/virtual/block/md0"
#define DM0 "sys/devices/virtual/block/dm-0"
#define CORE "sys/kernel/config/target/core"

static char root[PATH_MAX];

/* Returns the full path, having made its folders. It lasts until the next call. */
static const char *place(const char *folder, const char *name)
{
	static char path[PATH_MAX];

	TEXT_SET(path, "%s/%s/%s", root, folder, name);
	for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	return path;
}

static void put_bytes(const char *folder, const char *name, const void *data, size_t length)
{
	FILE *file = fopen(place(folder, name), "we");

	check(file && fwrite(data, 1, length, file) == length && !fclose(file), "%s", name);
}

static void put(const char *folder, const char *name, const char *text)
{
	put_bytes(folder, name, text, strlen(text));
}

static void put_link(const char *folder, const char *name, const char *target)
{
	unlink(place(folder, name));
	check(!symlink(target, place(folder, name)), "%s", name);
}

static void link_inside(const char *folder, const char *name, const char *target)
{
	char path[PATH_MAX];

	TEXT_SET(path, "%s", place(target, ""));
	*strrchr(path, '/') = '\0';
	put_link(folder, name, path);
}

static const char *full(const char *folder)
{
	static char path[PATH_MAX];

	TEXT_SET(path, "%s/%s", root, folder);
	return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
	(void)status;
	(void)kind;
	(void)walk;
	return remove(path);
}

__attribute__((destructor)) static void remove_tree(void)
{
	if (*root)
		nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void put_serial(const char *disk, const char *serial)
{
	char page[64] = {0, (char)0x80, 0, (char)strlen(serial)};

	text_set(page + 4, sizeof(page) - 4, "%s", serial);
	put_bytes(disk, "vpd_pg80", page, 4 + strlen(serial));
}

/* Disk N is sgN, with the number 1:(3 + 2N), and a block device of 1 GiB numbered 8:16N. */
static void add_disk(const char *disk, int index)
{
	static const char inquiry[] = "\0\0\6\2\37\0\0\2ACME    SPINDLE         A001";
	char folder[PATH_MAX], text[PATH_MAX];

	put(disk, "type", "0\n");
	put(disk, "queue_depth", "32\n");
	put(disk, "scsi_device/address/uevent", "");
	put_bytes(disk, "inquiry", inquiry, 36);
	TEXT_SET(folder, "%s/scsi_generic/sg%d", disk, index);
	TEXT_SET(text, "1:%d", 3 + 2 * index);
	put(folder, "dev", text);
	link_inside(folder, "device", disk);
	link_inside(disk, "generic", folder);
	link_inside("sys/dev/char", text, folder);
	TEXT_SET(text, "%s/device", strrchr(disk, '/') + 1);
	link_inside("sys/class/scsi_device", text, disk);
	TEXT_SET(folder, "%s/block/sd%c", disk, 'a' + index);
	TEXT_SET(text, "8:%d\n", 16 * index);
	put(folder, "dev", text);
	put(folder, "size", "2097152\n");
	link_inside(folder, "device", disk);
}

/* Two idle disks on one adapter. The first has a partition. */
static void new_machine(void)
{
	char made[] = P_tmpdir "/tagdepth-test-XXXXXX";

	remove_tree();
	assert_true(mkdtemp(made) && realpath(made, root));
	linux_set_root(root);
	put(PCI, "vendor", "0x1000\n");
	put(PCI, "device", "0x0097\n");
	link_inside(PCI, "subsystem", "sys/bus/pci");
	put(HOST "/scsi_host/host0", "can_queue", "600\n");
	put(HOST "/scsi_host/host0", "proc_name", "mpt3sas\n");
	add_disk(SDA, 0);
	add_disk(SDB, 1);
	put(SDA "/block/sda/sda1", "partition", "1\n");
	put(SDA "/block/sda/sda1", "dev", "8:1\n");
	put_link("proc/1/ns", "pid", "pid:[4026531836]");
	put_link("proc/7/ns", "mnt", "mnt:[1]");
	put_link("proc", "self", "7");
}

static void add_enclosure(const char *driver)
{
	put(USB, "idVendor", "152d\n");
	put(USB, "idProduct", "0539\n");
	link_inside(USB "/1-1:1.0", "driver", driver);
	add_disk(USB "/1-1:1.0/host1/1:0:0:0", 2);
	add_disk(USB "/1-1:1.0/host1/1:0:0:1", 3);
}

static void make_ata(const char *disk)
{
	put_bytes(disk, "inquiry", "\0\0\5\2\37\0\0\2ATA     SPINDLE         A001", 36);
}

static void stack(const char *volume, const char *number, const char *member)
{
	put(volume, "dev", number);
	link_inside("sys/dev/block", number, volume);
	link_inside(format_line("%s/slaves", volume).text, basename(member), member);
	link_inside(format_line("%s/holders", member).text, basename(volume), volume);
}

static struct usage usage_of(const char *disk)
{
	struct scsi_table table;
	struct usage usage;
	struct uses uses;

	uses_gather(&uses);
	scsi_table_read(&table);
	disk_usage(full(disk), &table, &uses, &usage);
	scsi_table_free(&table);
	free(uses.items);
	return usage;
}

static void check_users(const char *of_first)
{
	struct usage first = usage_of(SDA), second = usage_of(SDB);

	assert_string_equal(first.users, of_first);
	assert_string_equal(first.unchecked, "");
	assert_string_equal(second.users, "");
}

static size_t path_count(const char *disk)
{
	struct scsi_table table;
	size_t count = 0;

	scsi_table_read(&table);
	for (size_t i = 0; i < table.count; i++)
		count += match_paths(scsi_table_find(&table, full(disk)), &table.entries[i]) !=
			 MATCH_OTHER_DISK;
	scsi_table_free(&table);
	return count;
}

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

TEST(paths_with_one_world_wide_name_are_one_disk_except_on_usb)
{
	new_machine();
	assert_int_equal(path_count(SDA), 1);
	put(SDA, "wwid", "naa.5000c50000000001\n");
	put(SDB, "wwid", "naa.5000c50000000001\n");
	put("proc/7", "mountinfo", "30 1 8:16 / /srv rw - xfs /dev/sdb rw\n");
	assert_int_equal(path_count(SDA), 2);
	assert_string_equal(usage_of(SDA).users, "mounted on /srv");
	add_enclosure("sys/bus/usb/drivers/uas");
	put(USB "/1-1:1.0/host1/1:0:0:0", "wwid", "naa.5000000000000001\n");
	put(USB "/1-1:1.0/host1/1:0:0:1", "wwid", "naa.5000000000000001\n");
	assert_int_equal(path_count(USB "/1-1:1.0/host1/1:0:0:0"), 1);
}

TEST(a_serial_is_shared_with_another_disk_but_not_with_a_second_path)
{
	new_machine();
	put_serial(SDA, "S1");
	put_serial(SDB, "S2");
	assert_false(serial_is_shared(full(SDA), "S1", false));
	put_serial(SDB, "S1");
	assert_true(serial_is_shared(full(SDA), "S1", false));
	put(SDA, "wwid", "t10.ACME S1\n");
	put(SDB, "wwid", "t10.ACME S1\n");
	assert_true(serial_is_shared(full(SDA), "S1", false));
	put(SDA, "wwid", "naa.5000c50000000001\n");
	put(SDB, "wwid", "naa.5000c50000000001\n");
	assert_false(serial_is_shared(full(SDA), "S1", false));
}

static enum path_match match_of(const char *wwid, const char *first, const char *second)
{
	struct scsi_table table;

	put(SDA, "wwid", wwid);
	put(SDB, "wwid", wwid);
	put_serial(SDA, first);
	put_serial(SDB, second);
	scsi_table_read(&table);
	enum path_match match = match_paths(&table.entries[0], &table.entries[1]);

	scsi_table_free(&table);
	return match;
}

TEST(a_placeholder_name_joins_only_disks_that_nothing_tells_apart)
{
	static const char *const placeholders[] = {"naa.5000000000000001",
						   "naa.0000000000000000",
						   "naa.5001b44000000000",
						   "naa.ffffffffffffffff",
						   "naa.3000000000000000",
						   "eui.0000000000000001",
						   "naa.60000000000000000000000000000007"};

	new_machine();
	put("proc/7", "mountinfo", "30 1 8:16 / /srv rw - xfs /dev/sdb rw\n");
	for (size_t i = 0; i < COUNT_OF(placeholders); i++) {
		assert_int_equal(match_of(placeholders[i], "S1", "S2"), MATCH_OTHER_DISK);
		assert_string_equal(usage_of(SDA).users, "");
		assert_int_equal(match_of(placeholders[i], "S1", ""), MATCH_POSSIBLE);
		assert_int_equal(match_of(placeholders[i], "S1", "S1"), MATCH_POSSIBLE);
		assert_string_equal(usage_of(SDA).users, "mounted on /srv");
		assert_true(serial_is_shared(full(SDA), "S1", false));
	}
	put(SDB "/block/sdb", "size", "4194304\n");
	assert_int_equal(match_of(placeholders[0], "", ""), MATCH_OTHER_DISK);
}

TEST(an_assigned_name_protects_every_path_unless_sata_drives_differ)
{
	static const char *const names[] = {"naa.5000c5001234abcd", "naa.20000004cf123456",
					    "naa.30000000000007d0", "naa.502b2a201d1c1b1a"};

	new_machine();
	put(SDB "/block/sdb", "size", "4194304\n"); /* resized, and rescanned on one path */
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		assert_int_equal(match_of(names[i], "S1", "S1"), MATCH_SAME_DISK);
		assert_int_equal(match_of(names[i], "S1", "S2"), MATCH_POSSIBLE);
	}
	make_ata(SDA);
	make_ata(SDB);
	assert_int_equal(match_of(names[3], "S1", "S2"), MATCH_OTHER_DISK);
	assert_int_equal(match_of(names[0], "S1", "S1"), MATCH_SAME_DISK);
}

TEST(a_multipath_map_settles_a_doubtful_name)
{
	new_machine();
	assert_int_equal(match_of("t10.ACME S1", "S1", "S1"), MATCH_POSSIBLE);
	stack(DM0, "253:0", SDA "/block/sda");
	stack(DM0, "253:0", SDB "/block/sdb");
	put(DM0, "dm/uuid", "LVM-abc\n");
	assert_int_equal(match_of("t10.ACME S1", "S1", "S1"), MATCH_POSSIBLE);
	put(DM0, "dm/uuid", "mpath-1ACME_S1\n");
	assert_int_equal(match_of("t10.ACME S1", "S1", "S1"), MATCH_SAME_DISK);
}

TEST(of_two_paths_the_working_one_is_chosen)
{
	const char *const names[] = {"/dev/null", "sim:hdd", "/dev/zero", "sim:hdd"};
	unsigned chosen[4];

	new_machine();
	assert_false(linux_same_disk("/dev/null", "/dev/zero"));
	match_of("naa.5000c5001234abcd", "S1", "S1");
	put(SDA, "state", "running\n");
	put(SDB, "state", "running\n");
	linux_choose_paths(names, 4, chosen);
	assert_memory_equal(chosen, ((unsigned[]){0, 1, 0, 3}), sizeof(chosen));
	put(SDA, "access_state", "standby\n");
	put(SDB, "access_state", "active/optimized\n");
	linux_choose_paths(names, 4, chosen);
	assert_memory_equal(chosen, ((unsigned[]){2, 1, 2, 3}), sizeof(chosen));
}

/* Lists the mount that really holds the tree as one of this device. */
static void mount_tree(const char *number, const char *type)
{
	int fd = open(root, O_PATH | O_CLOEXEC);
	char info[512], table[2 * PATH_MAX];

	sysfs_raw_text("/proc/self/fdinfo", format_phrase("%d", fd).text, info, sizeof(info));
	close(fd);
	TEXT_SET(table, "%lu 1 %s / %s rw - %s none rw\n",
		 strtoul(strstr(info, "mnt_id:") + 7, NULL, 10), number, root, type);
	put("proc/7", "mountinfo", table);
}

TEST(a_directory_leads_through_stacked_volumes_to_each_disk_once)
{
	struct disk_set set;
	struct host_view view;
	struct error error;

	new_machine();
	put(SDA "/block/sda/sda2", "partition", "2\n");
	stack(MD0, "9:0", SDA "/block/sda/sda1");
	stack(MD0, "9:0", SDB "/block/sdb");
	stack(MD0, "9:0", "sys/devices/virtual/block/loop0");
	put(MD0, "md/level", "raid5\n");
	stack(DM0, "253:0", MD0);
	stack(DM0, "253:0", SDA "/block/sda/sda2");
	mount_tree("253:0", "ext4");
	assert_int_equal(linux_disks_behind(root, &set, &error), 1);
	assert_int_equal(set.count, 2);
	assert_string_equal(set.disks[0].node, "/dev/sg0");
	assert_string_equal(set.disks[1].block, "sdb");
	assert_string_equal(set.others, "loop0");
	assert_string_equal(set.volumes, "dm-0, md0");
	assert_string_equal(set.file_system, "ext4");
	view_from_sysfs(full(SDA), &view);
	assert_string_equal(view.path.array, "md0");

	assert_int_equal(linux_disks_behind(full("proc"), &set, &error), -1);
	assert_contains(error.message, "nothing is mounted on it");
	assert_int_equal(linux_disks_of_directory(full("proc"), &set, &error), 0);
	assert_int_equal(set.count, 2);
	assert_int_equal(linux_disks_behind("/dev/null", &set, &error), 0);
	mount_tree("0:40", "zfs");
	assert_int_equal(linux_disks_behind(root, &set, &error), -1);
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

static void count_disk(void *count, const struct host_view *view, const struct kept_answers *kept,
		       const struct usage *usage)
{
	(void)view;
	(void)kept;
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

TEST(mounts_are_found_by_number_in_any_namespace)
{
	new_machine();
	check_users("");
	put("proc/9", "comm", "nginx\n");
	put_link("proc/9/ns", "mnt", "mnt:[2]");
	put("proc/9", "mountinfo", "30 1 8:1 / /data rw - ext4 /dev/sdb rw\n");
	check_users("mounted on /data for nginx (pid 9)");
	put("proc/7", "mountinfo", "broken\n30 1 8:1 / /my\\040disk rw shared:1 - ext4 /gone rw\n");
	check_users("mounted on /my disk");
}

TEST(openers_are_found_under_any_name_but_we_and_our_guardian_are_none)
{
	new_machine();
	put_link("proc/7/fd", "3", "/dev/null");
	put("proc/8", "comm", GUARDIAN_NAME "\n");
	put_link("proc/8/fd", "3", "/dev/null");
	check_users("");
	put("proc/9", "comm", "qemu\033\n");
	put_link("srv", "disk", "/dev/null");
	put_link("proc/9/fd", "4", full("srv/disk"));
	check_users("open in qemu\\x1b (pid 9)");
}

TEST(a_shared_mapping_is_a_use)
{
	new_machine();
	put("proc/9", "comm", "db\n");
	put_link("proc/9/map_files", "400000-500000", "/dev/null");
	put("proc/9", "maps", "00400000-00500000 r--p 00000000 00:05 7 /x\n");
	check_users("");
	put("proc/9", "maps", "00400000-00500000 rw-s 00000000 00:05 7 /x\n");
	check_users("open in db (pid 9)");
}

TEST(loop_devices_and_exports_are_users)
{
	static const char *const cases[][4] = {
		{"sys/block/loop3/loop", "backing_file", "/dev/null\n", "behind loop3"},
		{CORE "/fileio_0/a", "info",
		 "TCM FILEIO ID: 0  File: /dev/null  Size: 0  Mode: O_DSYNC\n",
		 "exported by LIO fileio as a"},
		{CORE "/iblock_0/b", "info", "Major: 8 Minor: 1  CLAIMED: IBLOCK\n",
		 "exported by LIO iblock as b"},
		{CORE "/pscsi_0/c", "info", "Channel ID: 0 Target ID: 0 LUN: 0 Host ID: 0\n",
		 "exported by LIO pscsi as c"},
		{"sys/kernel/config/nvmet/subsystems/s/namespaces/1", "device_path", "/dev/null\n",
		 "exported by nvmet as namespace 1"},
		{"sys/kernel/config/usb_gadget/g/functions/mass_storage.0/lun.0", "file",
		 "/dev/null\n", "exported by a USB gadget as lun.0"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		new_machine();
		put(cases[i][0], cases[i][1], cases[i][2]);
		check_users(cases[i][3]);
	}
}

TEST(what_cannot_be_seen_is_said)
{
	new_machine();
	put("sys/module/target_core_file", "refcnt", "1\n");
	assert_contains(usage_of(SDA).unchecked, "Mount configfs");
	put(CORE "/fileio_0/a", "info", "File: /dev/deleted-node  Size: 0\n");
	assert_contains(usage_of(SDA).unchecked, "LIO fileio as a is not at its path");
	put(CORE "/fileio_0/a", "enable", "0\n");
	check_users("");
	put_link("proc/1/ns", "pid", "pid:[4026532301]");
	assert_contains(usage_of(SDA).unchecked, "--pid=host");
}

TEST(the_state_of_an_md_array_is_found_through_partitions_and_mappings)
{
	static const char *const cases[][3] = {{"0", "idle", "(raid5, clean)"},
					       {"0", "check", "(raid5, clean)"},
					       {"1", "idle", "(raid5, degraded)"},
					       {"1", "recover", "(raid5, degraded, rebuilding)"},
					       {"0", "resync", "(raid5, rebuilding)"},
					       {"0", "reshape", "(raid5, rebuilding)"}};

	new_machine();
	put("sys/devices/virtual/block/dm-0", "dev", "253:0\n");
	put("sys/devices/virtual/block/dm-0", "dm/name", "crypt\n");
	link_inside(SDA "/block/sda/sda1/holders", "dm-0", "sys/devices/virtual/block/dm-0");
	link_inside("sys/devices/virtual/block/dm-0/holders", "md0", MD0);
	put(MD0, "dev", "9:0\n");
	put(MD0, "md/level", "raid5\n");
	put("proc/7", "mountinfo", "30 1 9:0 / /srv rw - ext4 /dev/md0 rw\n");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char users[200];

		put(MD0, "md/degraded", cases[i][0]);
		put(MD0, "md/sync_action", cases[i][1]);
		TEXT_SET(users, "part of device-mapper crypt, part of md0 %s, mounted on /srv",
			 cases[i][2]);
		check_users(users);
		assert_int_equal(usage_of(SDA).degraded, i >= 2);
	}
}

TEST(every_member_of_a_btrfs_is_in_use)
{
	new_machine();
	link_inside("sys/fs/btrfs/uuid/devices", "sda1", SDA "/block/sda/sda1");
	put("sys/fs/btrfs/uuid/devinfo/2", "missing", "0\n");
	check_users("part of a file system (btrfs, clean)");
	put("sys/fs/btrfs/uuid/devinfo/2", "missing", "1\n");
	assert_true(usage_of(SDA).degraded);
}

/* Lets a guardian act on `undo`, for a disk whose depth was 4. No command can be sent, so it never
 * finds NCQ on. Returns the depth that it leaves. */
static uint64_t depth_after(struct undo undo, bool libata, const char *depth, const char *failures)
{
	static const char *const names[] = {"iodone_cnt", "ioerr_cnt", "device_busy", "queue_depth",
					    "rescan"};
	struct sg_device device = {.fd = -1, .view = {.queue_depth = 4, .path.libata = libata}};
	struct error error;

	for (int i = 0; i < ATTR_COUNT; i++) {
		put(SDA, names[i], "0");
		device.attributes[i] = open(place(SDA, names[i]), O_RDWR | O_CLOEXEC);
	}
	struct undo *shared = guardian_start(&device.backend, &error);

	check(shared, "%s", error.message);
	*shared = undo;
	put(SDA, "queue_depth", depth);
	put(SDA, "ioerr_cnt", failures);
	guardian_dismiss(&device);
	for (int i = 0; i < ATTR_COUNT; i++)
		close(device.attributes[i]);
	return sysfs_number(full(SDA), "queue_depth");
}

TEST(the_guardian_restores_our_depth_and_the_kernels_but_nobody_elses)
{
	new_machine();
	assert_int_equal(depth_after((struct undo){.depth_changed = true}, false, "8", "0"), 4);
	assert_int_equal(depth_after((struct undo){0}, false, "2", "50"), 4);
	assert_int_equal(depth_after((struct undo){0}, false, "2", "3"), 2);
	assert_int_equal(depth_after((struct undo){0}, true, "2", "50"), 2);
	assert_int_equal(depth_after((struct undo){.depth_overruled = true}, false, "2", "50"), 2);
}

TEST(the_guardian_ends_the_baseline_but_does_not_turn_dropped_ncq_on)
{
	new_machine();
	assert_int_equal(depth_after((struct undo){.depth_changed = true}, true, "1", "0"), 4);
	assert_int_equal(depth_after((struct undo){.depth_changed = true}, true, "8", "0"), 1);
}

TEST(the_guardian_rescans_only_after_the_write_cache_was_switched)
{
	new_machine();
	depth_after((struct undo){0}, false, "4", "0");
	assert_int_equal(sysfs_number(full(SDA), "rescan"), 0);
	depth_after((struct undo){.cache_switched = true}, false, "4", "0");
	assert_int_equal(sysfs_number(full(SDA), "rescan"), 1);
}
