/* What uses a disk. */
#include "tests/unit/fake_sysfs.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void check_users(const char *of_first)
{
	struct usage first = usage_of(SDA), second = usage_of(SDB);

	assert_string_equal(first.users, of_first);
	assert_string_equal(first.unchecked, "");
	assert_string_equal(second.users, "");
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
	new_machine();
	add_block("sys/block/loop3", "7:3");
	put("sys/block/loop3/loop", "backing_file", "/dev/sda1\n");
	check_users("behind loop3");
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
					       {"0", "check", "(raid5, being checked)"},
					       {"1", "idle", "(raid5, degraded)"},
					       {"1", "recover", "(raid5, degraded, rebuilding)"},
					       {"0", "resync", "(raid5, rebuilding)"},
					       {"0", "reshape", "(raid5, rebuilding)"}};

	new_machine();
	stack(DM0, "253:0", SDA "/block/sda/sda1");
	put(DM0, "dm/name", "crypt\n");
	stack(MD0, "9:0", DM0);
	put(MD0, "md/level", "raid5\n");
	put("proc/7", "mountinfo", "30 1 9:0 / /srv rw - ext4 /dev/md0 rw\n");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char users[200];

		put(MD0, "md/degraded", cases[i][0]);
		put(MD0, "md/sync_action", cases[i][1]);
		TEXT_SET(users, "part of device-mapper crypt, part of md0 %s, mounted on /srv",
			 cases[i][2]);
		check_users(users);
		assert_int_equal(!!*usage_of(SDA).degraded, i >= 2);
	}
}

TEST(every_member_of_a_btrfs_is_in_use)
{
	new_machine();
	link_inside("sys/fs/btrfs/uuid/devices", "sda1", SDA "/block/sda/sda1");
	put("sys/fs/btrfs/uuid/devinfo/2", "missing", "0\n");
	check_users("part of a file system (btrfs, clean)");
	put("sys/fs/btrfs/uuid/devinfo/2", "missing", "1\n");
	assert_contains(usage_of(SDA).degraded, "btrfs, degraded");
}
