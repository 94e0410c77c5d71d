/* Stamps, and the name that each way of getting a block wrong is given. */
#include "tests/unit/unit.h"

#include "core/random.h"
#include "core/stamp.h"
#include "load/workload/verify_log.h"

enum { BLOCKS = 4, LBA = 1000, LARGEST = 4096 };

static const uint32_t sizes[] = {512, 520, 4096};
static struct verify_log written;
static uint8_t data[BLOCKS * LARGEST];

/* Records a write, and puts it in `data` as a drive would if `lands`. */
static unsigned write_at(uint64_t lba, uint32_t blocks, bool succeeds, bool lands)
{
	struct request request = {.lba = lba, .blocks = blocks, .operation = OP_WRITE};
	unsigned index = verify_log_add(&written, &request);

	written.entries[index].succeeded = succeeds;
	if (lands)
		verify_log_stamp(&written, index, &request,
				 data + (lba - LBA) * written.block_size);
	return index;
}

/* Leaves one write of all the blocks, generation 0, in place. */
static void start(uint32_t block_size)
{

	verify_log_free(&written);
	verify_log_init(&written, &(struct volume){.block_size = block_size});
	written.run = 42;
	write_at(LBA, BLOCKS, true, true);
}

static void expect(unsigned index, const char *name, uint64_t lba)
{
	struct mismatch mismatch;
	bool agrees = verify_log_matches(&written, index, data, &mismatch);
	const char *found = agrees ? "right" : mismatch_names[mismatch.kind];

	check(!strcmp(found, name) && (agrees || mismatch.lba == lba),
	      "%s at %ju is called %s at %ju, with blocks of %u", name, (uintmax_t)lba, found,
	      (uintmax_t)mismatch.lba, written.block_size);
}

TEST(a_block_says_which_it_is_however_it_was_written)
{
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		uint8_t alone[LARGEST], *third = data + 2 * (size_t)sizes[i];
		struct stamp stamp;

		stamp_fill(data, &(struct stamp){7, LBA, 9}, BLOCKS, sizes[i]);
		assert_true(stamp_read(third, &stamp));
		assert_true(stamp.run == 7 && stamp.lba == LBA + 2 && stamp.generation == 9);
		stamp_fill(alone, &stamp, 1, sizes[i]);
		assert_memory_equal(alone, third, sizes[i]);
		third[9] ^= 1;
		assert_false(stamp_read(third, &stamp));
	}
	assert_false(stamp_read((uint8_t[32]){0}, &(struct stamp){0}));
}

TEST(relabelling_changes_the_stamps_and_nothing_else)
{
	static uint8_t before[sizeof(data)];
	struct stamp stamp;

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		stamp_fill(data, &(struct stamp){7, LBA, 9}, BLOCKS, sizes[i]);
		memcpy(before, data, sizeof(data));
		stamp_relabel(data, &(struct stamp){7, 50, 10}, BLOCKS, sizes[i]);
		for (size_t block = 0, at = 0; block < BLOCKS; block++, at += sizes[i]) {
			assert_true(stamp_read(data + at, &stamp));
			assert_true(stamp.run == 7 && stamp.lba == 50 + block &&
				    stamp.generation == 10);
			assert_memory_equal(data + at + 32, before + at + 32, sizes[i] - 32);
		}
	}
}

TEST(each_ledger_has_a_run_of_its_own)
{
	struct verify_log other;

	verify_log_free(&written);
	verify_log_init(&written, &(struct volume){.block_size = 512});
	verify_log_init(&other, &(struct volume){.block_size = 512});
	assert_int_not_equal(written.run, other.run);
	verify_log_free(&other);
}

TEST(a_lost_write_is_stale_whatever_was_there_before)
{
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		start(sizes[i]);
		expect(0, "right", 0);
		expect(write_at(LBA, BLOCKS, true, false), "stale", LBA);
		verify_log_clear(&written);
		expect(write_at(LBA, BLOCKS, true, false), "stale", LBA);
		stamp_fill(data, &(struct stamp){41, LBA, written.base}, BLOCKS, sizes[i]);
		expect(0, "stale", LBA);
		memset(data, 0, sizeof(data));
		expect(0, "stale", LBA);
	}
}

TEST(another_addresss_block_is_misplaced)
{
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		start(sizes[i]);
		memcpy(data + sizes[i], data, sizes[i]);
		expect(0, "misplaced", LBA + 1);
	}
}

TEST(a_write_that_landed_in_part_is_torn)
{
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		start(sizes[i]);
		unsigned index = write_at(LBA, BLOCKS, true, false);

		verify_log_stamp(&written, index, &(struct request){.lba = LBA, .blocks = 3}, data);
		expect(index, "torn", LBA + 3);
	}
	start(4096);
	memset(data + 1024, 0, 3072);
	expect(0, "torn", LBA);
}

TEST(any_flipped_bit_is_damage)
{
	uint64_t random = 1;

	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		start(sizes[i]);
		for (size_t at = 0; at < (size_t)BLOCKS * sizes[i]; at += 1 + at % sizes[i] / 32) {
			uint8_t bit = 1 << random_below(&random, 8);

			data[at] ^= bit;
			expect(0, "damaged", LBA + at / sizes[i]);
			data[at] ^= bit;
		}
	}
}

TEST(a_read_that_moved_no_data_does_not_pass)
{
	start(512);
	poison_buffer(data, sizeof(data));
	expect(0, "damaged", LBA);
}

TEST(a_later_write_excuses_its_own_blocks_and_no_others)
{
	start(512);
	write_at(LBA + 1, 2, true, true);
	expect(0, "right", 0);
	write_at(LBA, 1, false, false);
	memset(data, 0, 512);
	expect(0, "right", 0);
	data[3 * 512 + 100] ^= 1;
	expect(0, "damaged", LBA + 3);
}

TEST(writes_are_read_back_by_address_unless_failed_or_overwritten)
{
	start(512);
	write_at(5, 8, true, false);
	write_at(LBA, BLOCKS, true, false);
	write_at(50, 8, false, false);
	write_at(5, 4, true, false);
	assert_int_equal(verify_log_sort(&written), 3);
	assert_memory_equal(written.order, ((uint32_t[]){1, 4, 2}), 3 * sizeof(uint32_t));
}

TEST(a_flipped_bit_anywhere_changes_the_digest_of_a_read)
{
	for (size_t i = 0; i < COUNT_OF(sizes); i++) {
		memset(data, 0, sizes[i]);
		uint64_t blank = digest_blocks(data, sizes[i]);

		for (size_t bit = 0; bit < 8 * sizes[i]; bit++) {
			data[bit / 8] ^= 1U << bit % 8;
			assert_true(digest_blocks(data, sizes[i]) != blank);
			data[bit / 8] = 0;
		}
	}
}
