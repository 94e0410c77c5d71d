/* Which SCSI devices are paths to one disk. */
#include "tests/unit/fake_sysfs.h"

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
