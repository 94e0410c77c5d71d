/* What the guardian restores after tagdepth has died. */
#include "tests/unit/fake_sysfs.h"

#include <fcntl.h>
#include <unistd.h>

#include "drive/linux/block_internal.h"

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

#define QUEUE SDA "/block/sda/queue"

static struct sg_device tuned;

static struct phrase queue_value(const char *name)
{
	struct phrase value;

	sysfs_text(full(QUEUE), name, value.text, sizeof(value.text));
	return value;
}

/* A write does not shorten a plain file, so each setting's values are of one length. */
static void try_settings(void)
{
	struct error error;

	new_machine();
	put(QUEUE, "scheduler", "old");
	put(QUEUE, "nr_requests", "48");
	put(QUEUE, "max_sectors_kb", "512");
	put(QUEUE, "read_ahead_kb", "999");
	tuned = (struct sg_device){.fd = -1, .attributes = {-1, -1, -1, -1, -1}};
	TEXT_SET(tuned.sysfs, "%s", full(SDA));
	tuned.queue = open(full(QUEUE), O_PATH | O_CLOEXEC);
	struct queue_settings plan = {
		.scheduler = SCHEDULER_BFQ, .max_sectors_kb = 128, .read_ahead_kb = 256};

	check(guardian_start(&tuned.backend, &error) &&
		      !block_set_queue(&tuned.backend, &plan, &error),
	      "%s", error.message);
	assert_string_equal(queue_value("scheduler").text, "bfq");
}

static struct line settings_left(void)
{
	guardian_dismiss(&tuned);
	close(tuned.queue);
	return format_line("%s %s %s %s", queue_value("scheduler").text,
			   queue_value("nr_requests").text, queue_value("max_sectors_kb").text,
			   queue_value("read_ahead_kb").text);
}

TEST(the_guardian_restores_the_queue_but_for_what_someone_else_has_set)
{
	try_settings();
	assert_string_equal(settings_left().text, "old 48 512 999");
	try_settings();
	put(QUEUE, "read_ahead_kb", "777");
	assert_string_equal(settings_left().text, "old 48 512 777");
	try_settings();
	put(QUEUE, "scheduler", "new");
	put(QUEUE, "nr_requests", "64");
	assert_string_equal(settings_left().text, "new 64 512 999");
}

TEST(a_change_by_someone_else_ends_the_tests)
{
	struct queue_settings next = {.read_ahead_kb = 128};
	struct error error;

	try_settings();
	put(QUEUE, "read_ahead_kb", "777");
	assert_int_equal(block_set_queue(&tuned.backend, &next, &error), -1);
	assert_contains(error.message, "read_ahead_kb was changed to 777");
	assert_int_equal(block_set_queue(&tuned.backend, &next, &error), 0);
	assert_string_equal(queue_value("read_ahead_kb").text, "777");
	assert_string_equal(settings_left().text, "old 48 512 777");
}
