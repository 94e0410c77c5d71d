/* The check for data, on a disk in memory. */
#include "tests/unit/unit.h"

#include "core/stamp.h"
#include "drive/device/internal.h"

#define SIZE (32 * MIB)

static uint8_t disk[SIZE];
static uint64_t unreadable = SIZE, random_state = 1;
static struct error error;

static bool read_disk(struct backend *backend, uint64_t offset, uint8_t *data, size_t length)
{
	(void)backend;
	check(offset + length <= SIZE, "a read at %ju", (uintmax_t)offset);
	memcpy(data, disk + offset, length);
	return unreadable - offset >= length;
}

static int name_ext4(struct backend *backend, uint64_t offset, char *text, size_t size,
		     struct error *unused)
{
	(void)backend;
	(void)unused;
	text_set(text, size, "%s", disk[offset + 1080] == 0x53 ? "ext4" : "");
	return 0;
}

static bool is_blank(uint64_t start, uint64_t end)
{
	struct backend backend = {
		.host = &(struct host_ops){.read = read_disk, .signature = name_ext4}};
	struct device device = {.backend = &backend,
				.view.bytes = SIZE,
				.drive.block_size = 512,
				.guard = {.first = start / 512, .end = end / 512}};

	return !device_check_blank(&device, &error);
}

static void put_noise(uint64_t offset, size_t length)
{
	while (length--)
		disk[offset++] = (uint8_t)random_next(&random_state);
}

static void fill_with_period(size_t period)
{
	put_noise(0, period);
	for (size_t at = period; at < SIZE; at += period)
		memcpy(disk + at, disk, MIN(period, SIZE - at));
}

static void write_as_tagdepth(uint32_t block_size)
{
	for (uint64_t i = 0; i < 300; i++) {
		uint32_t blocks = 1 + random_below(&random_state, 64 * KIB / block_size);
		uint8_t *data =
			disk + block_size * random_below(&random_state, SIZE / block_size - blocks);

		stamp_fill(data, &(struct stamp){7, i, i}, blocks, block_size);
		if (i % 2)
			stamp_relabel(data, &(struct stamp){8, i, i}, blocks, block_size);
	}
}

TEST(fill_patterns_are_blank_even_when_partly_overwritten_but_hide_no_data)
{
	static const size_t periods[] = {1, 3, 4, 1024, 64 * KIB, 256 * KIB};

	for (size_t i = 0; i < COUNT_OF(periods); i++) {
		fill_with_period(periods[i]);
		check(is_blank(0, SIZE), "period %zu: %s", periods[i], error.message);
		write_as_tagdepth(512);
		write_as_tagdepth(4096);
		check(is_blank(0, SIZE) && is_blank(9 * MIB, 9 * MIB + 512), "period %zu: %s",
		      periods[i], error.message);
		put_noise(MIB, 512);
		check(!is_blank(0, SIZE), "period %zu", periods[i]);
	}
}

TEST(so_is_what_little_is_left_of_a_random_fill)
{
	fill_with_period(64 * KIB);
	for (uint64_t at = 0; at < SIZE; at += 4 * KIB)
		if (random_below(&random_state, 100))
			stamp_fill(disk + at, &(struct stamp){7, at, 1}, 8, 512);
	memset(disk + SIZE - 512, 0, 512);
	check(is_blank(0, SIZE), "%s", error.message);
	put_noise(0, 10240);
	assert_false(is_blank(0, SIZE));
}

TEST(one_sector_at_the_start_of_the_disk_or_the_range_is_seen)
{
	static const uint64_t offsets[] = {0, 700 * KIB, 20 * MIB, 20 * MIB + 900 * KIB,
					   30 * MIB - 512};

	for (size_t i = 0; i < COUNT_OF(offsets); i++) {
		char place[64];

		memset(disk, 0, SIZE);
		memcpy(disk + offsets[i], "notes\033.txt", 11);
		TEXT_SET(place, "at byte %ju, starting 'notes\\x1b.txt", (uintmax_t)offsets[i]);
		assert_false(is_blank(20 * MIB, 30 * MIB));
		assert_contains(error.message, place);
	}
}

TEST(data_in_the_middle_counts_only_inside_the_range)
{
	memset(disk, 0, SIZE);
	put_noise(22 * MIB + 300 * KIB, 512);
	assert_false(is_blank(0, SIZE));
	assert_true(is_blank(0, 22 * MIB));
	assert_true(is_blank(23 * MIB, SIZE));
}

TEST(a_few_copies_of_one_file_are_no_pattern)
{
	memset(disk, 0, SIZE);
	put_noise(0, 4096);
	for (size_t copy = 1; copy < 48; copy++)
		memcpy(disk + copy * 8192, disk, 4096);
	assert_false(is_blank(0, SIZE));
}

TEST(a_file_system_at_a_usual_offset_is_named_whatever_the_range)
{
	memset(disk, 0, SIZE);
	disk[8 * MIB + 1080] = 0x53;
	assert_false(is_blank(20 * MIB, SIZE));
	assert_contains(error.message, "ext4 at byte 8388608");
}

TEST(a_sample_that_cannot_be_read_is_a_refusal)
{
	memset(disk, 0, SIZE);
	unreadable = MIB;
	assert_false(is_blank(0, SIZE));
	unreadable = SIZE;
	assert_int_equal(error.kind, ERROR_UNSAFE);
	assert_contains(error.message, "cannot be read at byte 1048576");
}

/* A disk of zeroes but for one stretch of data. */
static struct {
	uint64_t start, length, reads;
} large;

static bool read_large(struct backend *backend, uint64_t offset, uint8_t *data, size_t length)
{
	(void)backend;
	large.reads++;
	memset(data, 0, length);
	for (uint64_t at = 0; at < length; at += 512)
		if (offset + at - large.start < large.length)
			memcpy(data + at, &(uint64_t){scramble(offset + at)}, sizeof(uint64_t));
	return true;
}

static int name_large(struct backend *backend, uint64_t offset, char *text, size_t size,
		      struct error *unused)
{
	(void)backend;
	(void)unused;
	text_set(text, size, "%s", offset + 1024 == large.start ? "ext4" : "");
	return 0;
}

#define LARGE_SIZE UINT64_C(4000787030016)

static bool large_is_blank(uint64_t start, uint64_t length)
{
	struct backend backend = {
		.host = &(struct host_ops){.read = read_large, .signature = name_large}};
	struct device device = {.backend = &backend,
				.view.bytes = LARGE_SIZE,
				.drive.block_size = 512,
				.guard.end = LARGE_SIZE / 512};

	large.start = start;
	large.length = length;
	large.reads = 0;
	return !device_check_blank(&device, &error);
}

TEST(a_superblock_at_a_round_offset_of_a_large_disk_is_named)
{
	static const uint64_t mebibytes[] = {
		20 << 10,   (20 << 10) + 1, 37 << 10, (250 << 10) + 1, 384 << 10,
		3500 << 10, 1 << 20,	    19073,    476838,	       LARGE_SIZE / 2 / MIB};

	for (size_t i = 0; i < COUNT_OF(mebibytes); i++) {
		uint64_t start = mebibytes[i] * MIB;

		check(!large_is_blank(start + 1024, 1024), "at %ju", (uintmax_t)start);
		assert_contains(error.message,
				format_phrase("ext4 at byte %ju,", (uintmax_t)start).text);
	}
}

TEST(data_a_seventh_as_long_as_its_offset_is_seen_anywhere)
{
	for (uint64_t start = 16 * MIB; start < LARGE_SIZE / 8 * 7; start += start / 3) {
		uint64_t at = start + random_below(&random_state, start / 4);

		check(!large_is_blank(at, at / 7), "at %ju", (uintmax_t)at);
	}
}

TEST(a_large_blank_disk_takes_under_a_thousand_reads)
{
	assert_true(large_is_blank(0, 0));
	assert_in_range(large.reads, 1, 999);
}
