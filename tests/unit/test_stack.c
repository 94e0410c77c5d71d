/* The stack of a made-up machine: pools that sysfs does not show, and what each layer bears. */
#include "tests/unit/fake_sysfs.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "drive/linux/stack/readers.h"

#define SDA1 SDA "/block/sda/sda1"
#define VIRTUAL "sys/devices/virtual/block"
#define TANK "proc/spl/kstat/zfs/tank"
#define MEMBER_OF(pool) "E:ID_FS_TYPE=zfs_member\nE:ID_FS_UUID=77\nE:ID_FS_LABEL=" pool "\n"

static const char *disks_behind_tree(void)
{
	static struct disk_set set;
	static struct error error;

	if (linux_disks_behind(tree_root(), &set, &error) < 0)
		return error.message;
	*error.message = '\0';
	for (unsigned i = 0; i < set.count; i++)
		TEXT_LIST(error.message, "%s", set.disks[i].block);
	return error.message;
}

/* Empty if a scratch file is allowed. */
static const char *scratch_refusal(void)
{
	static struct disk_set set;
	static struct error error;

	if (!linux_scratch_disks(tree_root(), false, &set, &error))
		return "";
	check(error.kind == ERROR_UNSAFE, "%s", error.message);
	return error.message;
}

static void machine_with_tank(void)
{
	new_machine();
	setenv("PATH", full("bin"), true);
	put(TANK, "state", "ONLINE\n");
	put("run/udev/data", "b8:0", "");
	put("run/udev/data", "b8:1", MEMBER_OF("tank"));
	put("run/udev/data", "b8:16", MEMBER_OF("exported"));
}

TEST(a_zfs_pool_is_found_by_its_members_labels)
{
	machine_with_tank();
	mount_tree("0:40", "zfs tank/home");
	assert_contains(usage_of(SDA).users, "part of ZFS pool tank (zfs, clean), mounted on /");
	assert_string_equal(usage_of(SDB).users, "");
	assert_false(usage_of(SDB).may_be_zfs);
	assert_string_equal(disks_behind_tree(), "sda");
	assert_contains(scratch_refusal(), "a ZFS dataset");
	put(TANK, "state", "SUSPENDED\n");
	assert_string_equal(usage_of(SDA).degraded, "ZFS pool tank (zfs, degraded)");
}

TEST(a_zfs_guid_outranks_the_name_and_a_cache_device_has_neither)
{
	machine_with_tank();
	put(TANK, "guid", "77\n");
	put("run/udev/data", "b8:1", MEMBER_OF("renamed"));
	put("run/udev/data", "b8:16", MEMBER_OF("tank") "E:ID_FS_UUID=78\n");
	assert_contains(usage_of(SDA).users, "ZFS pool tank");
	assert_string_equal(usage_of(SDB).users, "");
	put("run/udev/data", "b8:16", "E:ID_FS_TYPE=zfs_member\n");
	assert_contains(usage_of(SDB).users, "ZFS pool tank");
}

TEST(a_pool_that_udev_does_not_place_may_be_on_any_disk)
{
	machine_with_tank();
	put("proc/spl/kstat/zfs/my pool", "state", "ONLINE\n");
	assert_true(usage_of(SDB).may_be_zfs);
	put("run/udev/data", "b8:0", MEMBER_OF("my_pool"));
	assert_false(usage_of(SDB).may_be_zfs);
}

TEST(a_zfs_volume_leads_to_its_pool_and_takes_no_scratch_file)
{
	machine_with_tank();
	add_block(VIRTUAL "/zd0", "230:0");
	put("run/udev/data", "b230:0", "S:zvol/tank/vm\n");
	mount_tree("230:0", "ext4 /dev/zd0");
	assert_string_equal(disks_behind_tree(), "sda");
	assert_contains(scratch_refusal(), "zd0, a ZFS volume");
}

static struct usage usage_if_zpool(const char *does)
{
	put("bin", "zpool", format_line("#!/bin/sh\n%s\n", does).text);
	chmod(full("bin/zpool"), S_IRWXU);
	return usage_of(SDA);
}

TEST(zpool_tells_of_a_scrub_or_a_resilver)
{
	machine_with_tank();
	assert_contains(usage_if_zpool("echo \"  scan: scrub in progress since $2\"").scrub,
			"\"zpool scrub -p tank\"");
	assert_string_equal(usage_if_zpool("echo '  scan: scrub paused since'").scrub, "");
	assert_contains(usage_if_zpool("echo '  scan: resilver in progress'").degraded,
			"rebuilding");
	assert_string_equal(
		usage_if_zpool("echo '  scan: resilvered 1G'; echo 'remove: in progress'").degraded,
		"");
	assert_contains(usage_if_zpool("exec /bin/sleep 1000").users, "(zfs, clean)");
}

static void put_unraid(const char *file, const char *more)
{
	put("proc", file,
	    format_line("mdNumDisabled=1\nmdResyncAction=check P\nmdResync=0\n"
			"rdevName.0=sdb\nrdevStatus.0=DISK_OK\n"
			"diskName.1=md1p1\nrdevName.1=sda1\nrdevStatus.1=DISK_OK\n"
			"rdevName.2=\nrdevStatus.2=DISK_NP\n"
			"diskId.29=\nrdevStatus.29=DISK_NP_DSBL\nrdevName.30=sdz\n%s\n",
			more)
		    .text);
}

TEST(the_members_and_volumes_of_an_unraid_array_are_found)
{
	new_machine();
	add_block(VIRTUAL "/md1p1", "9:1");
	mount_tree("9:1", "xfs /dev/md1p1");
	assert_contains(scratch_refusal(), "md1p1, a block device of an unknown kind");
	put_unraid("nmdstat", "");
	assert_string_equal(usage_of(SDB).users, "part of the Unraid array (unraid, clean)");
	assert_contains(usage_of(SDA).users, "part of md1p1, mounted on /");
	assert_string_equal(disks_behind_tree(), "sda");
	assert_contains(scratch_refusal(), "parity");
}

TEST(an_unraid_array_is_judged_by_its_slots)
{
	static const char *const cases[][2] = {
		{"rdevStatus.0=DISK_NP_DSBL", "clean"},
		{"rdevStatus.2=DISK_NEW\nmdResyncAction=clear\nmdResync=9", "clean"},
		{"diskId.29=WDC", "degraded"},
		{"rdevStatus.2=DISK_NP_DSBL", "degraded"},
		{"rdevStatus.1=DISK_DSBL", "degraded"},
		{"mdResync=9", "being checked"},
		{"rdevStatus.0=DISK_INVALID\nmdResyncAction=recon P\nmdResync=9",
		 "degraded, rebuilding"}};

	new_machine();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		put_unraid("mdstat", cases[i][0]);
		assert_string_equal(
			usage_of(SDA).users,
			format_line("part of the Unraid array (unraid, %s)", cases[i][1]).text);
	}
	put("proc", "mdstat", "md0 : active raid1 sda1[0]\n  [=>..] check = 1.0% finish=1.2min\n");
	assert_string_equal(usage_of(SDA).users, "");
}

TEST(unused_slots_degrade_no_mirror_that_has_two_sound_members)
{
	static const char *const cases[][4] = {{"raid1", "10", "in_sync", "clean"},
					       {"raid1", "11", "in_sync", "degraded"},
					       {"raid1", "10", "faulty", "degraded"},
					       {"raid6", "1", "in_sync", "degraded"}};

	new_machine();
	stack(MD0, "9:0", SDA1);
	put(MD0, "md/raid_disks", "12\n");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		put(MD0, "md/level", cases[i][0]);
		put(MD0, "md/degraded", cases[i][1]);
		put(MD0, "md/dev-sda1/state", cases[i][2]);
		assert_contains(usage_of(SDA).users, cases[i][3]);
	}
	put(MD0, "md/degraded", "");
	put(MD0, "md/array_state", "broken\n");
	assert_contains(usage_of(SDA).degraded, "md0");
}

TEST(a_lost_disk_degrades_an_array_that_has_not_noticed_unless_it_is_a_spare_or_one_path)
{
	new_machine();
	stack(DM0, "253:0", SDB "/block/sdb");
	put(DM0, "dm/uuid", "mpath-1\n");
	stack(MD0, "9:0", SDA1);
	stack(MD0, "9:0", DM0);
	put(MD0, "md/level", "raid1\n");
	put(MD0, "md/dev-dm-0/state", "spare\n");
	put(SDB, "state", "offline\n");
	assert_string_equal(usage_of(SDA).degraded, "");
	put(MD0, "md/dev-dm-0/state", "in_sync\n");
	assert_contains(usage_of(SDA).degraded, "md0");
	add_disk(HOST "/0:0:2:0", 2);
	stack(DM0, "253:0", HOST "/0:0:2:0/block/sdc");
	assert_string_equal(usage_of(SDA).degraded, "");
}

TEST(an_array_is_a_lost_member_only_if_it_has_no_redundancy)
{
	new_machine();
	stack(VIRTUAL "/md1", "9:1", SDB "/block/sdb");
	stack(MD0, "9:0", SDA1);
	stack(MD0, "9:0", VIRTUAL "/md1");
	put(MD0, "md/level", "raid1\n");
	put(MD0, "md/dev-md1/state", "in_sync\n");
	put(SDB, "state", "offline\n");
	put(VIRTUAL "/md1", "md/level", "raid5\n");
	assert_string_equal(usage_of(SDA).degraded, "");
	put(VIRTUAL "/md1", "md/level", "raid0\n");
	assert_contains(usage_of(SDA).degraded, "md0");
}

TEST(the_status_of_a_device_mapper_array_is_read)
{
	static const struct {
		const char *type, *status;
		struct array_state state;
	} cases[] = {{"raid", "raid1 2 AA 8/8 idle 0 0 -", {0}},
		     {"raid", "raid5_ls 3 AD- 8/8 idle 0", {.missing = 2, .degraded = true}},
		     {"raid", "raid1 2 Aa 1/8 recover 0", {.rebuilding = true}},
		     {"raid", "raid1 2 AA 1/8 check 0", {.scrubbing = true}},
		     {"mirror", "2 8:0 8:16 12/12 1 AA 1 core", {0}},
		     {"mirror", "2 8:0 8:16 2/12 1 AA 1 core", {.rebuilding = true}},
		     {"mirror", "2 8:0 8:16 12/12 1 AR 1 core", {.missing = 1, .degraded = true}},
		     {"snapshot", "16/1024 16", {0}}};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct array_state got = {0}, expected = cases[i].state;

		mapper_parse_status(cases[i].type, cases[i].status, &got);
		check(got.missing == expected.missing && got.degraded == expected.degraded &&
			      got.rebuilding == expected.rebuilding &&
			      got.scrubbing == expected.scrubbing,
		      "%s", cases[i].status);
	}
}

TEST(an_unknown_layer_at_any_depth_bears_neither_scratch_files_nor_settings)
{
	new_machine();
	stack(VIRTUAL "/bcache0", "252:0", SDA1);
	stack(MD0, "9:0", VIRTUAL "/bcache0");
	put(MD0, "md/level", "raid0\n");
	mount_tree("9:0", "ext4 /dev/md0");
	assert_contains(scratch_refusal(), "bcache0, a cached volume");
	assert_string_equal(usage_of(SDA).unknown_layer, "");
	stack(VIRTUAL "/drbd0", "147:0", MD0);
	mount_tree("147:0", "ext4 /dev/drbd0");
	assert_contains(scratch_refusal(), "drbd0, a block device of an unknown kind");
	assert_contains(usage_of(SDA).unknown_layer, "drbd0");
	mount_tree("8:16", "bcachefs /dev/sdb:/dev/sda1");
	assert_string_equal(disks_behind_tree(), "sdb, sda");
	assert_contains(scratch_refusal(), "unknown type (bcachefs)");
}

TEST(only_a_storage_array_is_taken_at_its_word_that_a_disk_is_thin)
{
	new_machine();
	mount_tree("8:1", "ext4 /dev/sda1");
	put_bytes(SDA, "vpd_pgb2", "\0\xb2\0\4\0\x80\2\0", 8);
	assert_string_equal(scratch_refusal(), "");
	put_bytes(SDA, "inquiry", "\0\0\6\2\37\x10\0\2ACME    UNIT            A001", 36);
	assert_contains(scratch_refusal(), "sda, a thin-provisioned logical unit");
}

TEST(a_scratch_file_is_refused_beside_a_degraded_array_on_any_of_its_disks)
{
	new_machine();
	stack(MD0, "9:0", SDA1);
	stack(MD0, "9:0", SDB "/block/sdb");
	put(MD0, "md/level", "raid0\n");
	mount_tree("9:0", "ext4 /dev/md0");
	assert_string_equal(scratch_refusal(), "");
	put(SDA "/block/sda/sda2", "partition", "2\n");
	add_block(SDA "/block/sda/sda2", "8:2");
	stack(VIRTUAL "/md1", "9:1", SDA "/block/sda/sda2");
	put(VIRTUAL "/md1", "md/level", "raid5\n");
	put(VIRTUAL "/md1", "md/degraded", "1\n");
	assert_contains(scratch_refusal(), "md1 (raid5, degraded)");
}

TEST(overlays_and_loop_files_lead_to_the_disk_that_holds_their_files)
{
	new_machine();
	add_block(VIRTUAL "/loop0", "7:0");
	put(VIRTUAL "/loop0", "loop/backing_file", "/my srv/image\n");
	const char *lower = "900001 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
			    "900002 1 8:16 / /my\\040srv rw - ext4 /dev/sdb rw\n";

	mount_tree_with(lower, "7:0", "ext4 /dev/loop0 rw");
	assert_string_equal(disks_behind_tree(), "sdb");
	assert_contains(scratch_refusal(), "may be sparse");
	assert_string_equal(usage_of(SDB).users, "mounted on /my srv");
	mount_tree_with(lower, "0:9", "overlay x rw,upperdir=/my\\040srv2/up,workdir=/w");
	assert_string_equal(disks_behind_tree(), "sda");
	assert_contains(scratch_refusal(), "an overlay");
}

static const char *read_ahead_file(unsigned major_part, unsigned minor_part)
{
	static char path[PATH_MAX];
	struct stack machine;

	stack_read(&machine);
	bool found = layer_read_ahead_file(
		stack_file_system(&machine, makedev(major_part, minor_part)), path);

	stack_free(&machine);
	return found ? path + strlen(tree_root()) + 1 : "";
}

TEST(files_take_their_read_ahead_from_the_top_volume_or_from_btrfs)
{
	machine_with_tank();
	stack(MD0, "9:0", SDB "/block/sdb");
	link_inside("sys/fs/btrfs/id/devices", "sdb", SDB "/block/sdb");
	put("proc/7", "mountinfo",
	    "1 1 8:1 / /a rw - ext4 /dev/sda1 rw\n2 1 9:0 / /b rw - xfs /dev/md0 rw\n"
	    "3 1 0:7 / /c rw - btrfs /dev/sdb rw\n4 1 0:8 / /d rw - zfs tank rw\n");
	assert_string_equal(read_ahead_file(8, 1), SDA "/block/sda/queue/read_ahead_kb");
	assert_string_equal(read_ahead_file(9, 0), MD0 "/queue/read_ahead_kb");
	assert_string_equal(read_ahead_file(0, 7), "sys/fs/btrfs/id/bdi/read_ahead_kb");
	assert_string_equal(read_ahead_file(0, 8), "");
}
