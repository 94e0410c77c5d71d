/* The free memory of a machine and its control groups, and loads that must fit in it. */
#include "tests/unit/fake_sysfs.h"

#include "core/random.h"
#include "core/xalloc.h"
#include "drive/linux/memory.h"
#include "tests/unit/rig.h"

#define UNIFIED "sys/fs/cgroup"
#define LEGACY "run/legacy"

static void machine_with(unsigned free_mib, const char *groups)
{
	new_machine();
	put("proc", "meminfo",
	    format_line("MemTotal: 9000000 kB\nMemFree: 1 kB\nMemAvailable:   %u kB\n",
			free_mib * 1024)
		    .text);
	put("proc/self", "cgroup", groups);
	put("proc/self", "mountinfo",
	    "30 1 0:26 / /" UNIFIED " rw - cgroup2 none rw\n"
	    "31 1 0:27 /docker/a /" LEGACY " rw - cgroup none rw,memory\n");
}

TEST(the_nearest_limit_of_any_ancestor_counts_without_its_page_cache)
{
	machine_with(1000, "0::/outer/inner\n");
	put(UNIFIED "/outer/inner", "memory.max", "max\n");
	assert_int_equal(linux_free_memory().bytes, 1000 * MIB);
	assert_false(linux_free_memory().by_cgroup);
	put(UNIFIED "/outer", "memory.max", "9000\n");
	put(UNIFIED "/outer", "memory.current", "5000\n");
	put(UNIFIED "/outer", "memory.stat", "anon 1\ninactive_file 300\nactive_file 20\n");
	assert_int_equal(linux_free_memory().bytes, 4320);
	assert_true(linux_free_memory().by_cgroup);
	put(UNIFIED "/outer/inner", "memory.high", "700\n");
	assert_int_equal(linux_free_memory().bytes, 700);
}

TEST(a_container_has_its_limit_at_the_mount_point_of_the_first_version)
{
	machine_with(1000, "5:cpu:/other\n4:memory:/docker/a\n0::/\n");
	put(LEGACY, "memory.limit_in_bytes", "9000\n");
	put(LEGACY, "memory.usage_in_bytes", "5000\n");
	put(LEGACY, "memory.stat", "cache 1\ninactive_file 7\ntotal_inactive_file 300\n");
	assert_int_equal(linux_free_memory().bytes, 4300);
}

TEST(a_load_that_outgrows_the_memory_during_a_run_gets_no_buffers)
{
	struct error error;

	machine_with(40, "0::/\n");
	rig_open("sim:hdd", "0:100%", false, 1);
	assert_int_equal(volume_reserve(&rig.volume, 16, MIB, &error), 0);
	assert_int_equal(volume_reserve(&rig.volume, 32, MIB, &error), -1);
	assert_int_equal(error.kind, ERROR_FAILED);
	assert_contains(error.message, "would take 32 MiB");
	rig_close();
}

TEST(a_record_keeps_its_contents_when_its_zero_pages_are_released)
{
	enum { SIZE = 300000 };
	uint64_t random = 1;

	for (int record = 0; record < 50; record++) {
		size_t size = 1 + random_below(&random, record % 2 ? SIZE : 9000);
		uint8_t *bytes = xcalloc(1, size), *copy = xcalloc(1, size);

		for (int marks = record % 10; marks; marks--)
			bytes[random_below(&random, size)] = 1;
		memcpy(copy, bytes, size);
		release_zero_pages(bytes, size);
		assert_memory_equal(bytes, copy, size);
		free(bytes);
		free(copy);
	}
}
