/* What the guardian restores after tagdepth has died. */
#include "tests/unit/fake_sysfs.h"

#include <fcntl.h>
#include <unistd.h>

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
