/* IDENTIFY DEVICE, the registers in each format of sense, and the two logs. */
#include "tests/unit/unit.h"

#include "cdb/ata_reply.h"
#include "tests/unit/pages.h"

static struct ata_identity identity_with(size_t word, uint16_t value)
{
	struct page page = identify_page();
	struct ata_identity identity;

	set_word(&page, word, value);
	assert_true(parse_identify(fenced(&page, ATA_PAGE), &identity));
	return identity;
}

TEST(identify)
{
	struct ata_identity identity = identity_with(0, 0x0040);

	assert_string_equal(identity.model, "Example EX2000-11ABCD0");
	assert_string_equal(identity.firmware, "FW01.A02");
	assert_string_equal(identity.serial, "EX-0042");
	assert_int_equal(identity.capacity.blocks, 3907029168);
	assert_int_equal(identity.capacity.block_size, 512);
	assert_int_equal(identity.capacity.physical_block_size, 4096);
	assert_int_equal(identity.rpm, 7200);
	assert_int_equal(identity.ncq_depth, 32);
	assert_true(identity.lba48 && identity.smart_enabled && identity.logs);
	assert_true(identity.phy_counters && identity.write_cache && identity.read_ahead);
}

TEST(each_word_counts_only_where_it_is_valid)
{
	assert_int_equal(identity_with(75, 0xff1e).ncq_depth, 31);
	assert_int_equal(identity_with(76, 0x0006).ncq_depth, 0);
	assert_int_equal(identity_with(76, 0xffff).ncq_depth, 0);
	assert_int_equal(identity_with(83, 0x7901).capacity.blocks, 0x0fffffff);
	assert_int_equal(identity_with(83, 0xffff).capacity.blocks, 0x0fffffff);
	assert_int_equal(identity_with(106, 0xffff).capacity.physical_block_size, 512);
	assert_int_equal(identity_with(106, 0x5000).capacity.block_size, 512);
	assert_int_equal(identity_with(69, 0x0002).zoning, ZONING_DRIVE_MANAGED);
	assert_int_equal(identity_with(217, 1).rpm, RPM_SOLID_STATE);
	assert_int_equal(identity_with(217, 0xffff).rpm, RPM_UNKNOWN);
	assert_false(identity_with(85, 0x3468).smart_enabled);
	assert_false(identity_with(85, 0x3449).write_cache);
	assert_false(identity_with(87, 0).cache_known);
	assert_true(identity_with(84, 0x4123).fua);
	assert_false(identity_with(76, 0x0006).fua);
	assert_string_equal(identity_with(26, 0).firmware, "FW01.A");
}

TEST(the_logical_size_is_given_in_words)
{
	struct page page = identify_page();
	struct ata_identity identity;

	set_word(&page, 106, 0x5000);
	set_word(&page, 117, 2048);
	assert_true(parse_identify(fenced(&page, ATA_PAGE), &identity));
	assert_int_equal(identity.capacity.block_size, 4096);
	assert_int_equal(identity.capacity.physical_block_size, 4096);
}

TEST(identify_data_that_is_not_a_disks_is_refused)
{
	struct page page = identify_page();
	struct ata_identity identity;

	assert_false(parse_identify(fenced(&page, ATA_PAGE - 1), &identity));
	page.bytes[300] ^= 1;
	assert_false(parse_identify(fenced(&page, ATA_PAGE), &identity));
	page.bytes[510] = 0; /* as on a drive from before there was a checksum */
	assert_true(parse_identify(fenced(&page, ATA_PAGE), &identity));
	set_word(&page, 0, 0x85c0);
	assert_false(parse_identify(fenced(&page, ATA_PAGE), &identity));
	assert_false(parse_identify(fenced(&(struct page){{0}}, ATA_PAGE), &identity));
}

static const char *const senses[] = {
	"72 01 00 1d 000000 0e 09 0c 00 04 0080 0011 004f 00c2 40 50",
	"72 01 00 1d 000000 1a 00 0a 8000 0000000000000000 09 0c 00 04 0080 0011 004f 00c2 40 50",
	/* Fixed, as SAT has it and then as Linux 6.1 does. */
	"f0 00 01 04 50 40 80 0a 00 11 4f c2 00 1d 00000000",
	"70 00 01 00000000 18 04 50 40 80 00 1d 0000 00 11 4f c2",
};

TEST(registers_are_the_same_in_every_format)
{
	for (size_t i = 0; i < COUNT_OF(senses); i++) {
		struct ata_registers got;

		check(parse_ata_registers(hex(senses[i]), &got) && got.status == 0x50 &&
			      got.error == 0x04 && got.count == 0x80 && got.lba == 0xc24f11,
		      "%s", senses[i]);
	}
}

TEST(sense_that_is_cut_short_is_not_read_past_its_end)
{
	struct ata_registers got;

	for (size_t i = 0; i < COUNT_OF(senses); i++)
		for (size_t length = hex(senses[i]).length; length--;)
			check(!parse_ata_registers(fenced(hex(senses[i]).data, length), &got) ||
				      (i >= 2 && got.status == 0x50),
			      "%zu bytes of %s", length, senses[i]);
	assert_false(parse_ata_registers(hex("72 01 00 1d 000000 ff 00 ff 00"), &got));
	assert_false(parse_ata_registers(hex("70 00 05 00000000 0a 00000000 2400 00000000"), &got));
}

TEST(smart_status_and_power_mode)
{
	bool good;

	assert_true(parse_smart_status(&(struct ata_registers){0x50, .lba = 0xc24f00}, &good));
	assert_true(good);
	assert_true(parse_smart_status(&(struct ata_registers){0x50, .lba = 0x2cf400}, &good));
	assert_false(good);
	assert_false(parse_smart_status(&(struct ata_registers){0x50, .lba = 0}, &good));
	assert_false(parse_smart_status(&(struct ata_registers){0x51, .lba = 0xc24f00}, &good));
	assert_true(is_spun_down(&(struct ata_registers){0x50, .count = 0x00}));
	assert_false(is_spun_down(&(struct ata_registers){0x50, .count = 0x80}));
	assert_false(is_spun_down(&(struct ata_registers){0x50, .count = 0xff}));
	assert_false(is_spun_down(&(struct ata_registers){0x51, .count = 0x00}));
}

static struct bytes log_page(const char *start)
{
	struct bytes bytes = hex(start);
	struct page page = {{0}};

	memcpy(page.bytes, bytes.data, bytes.length);
	set_checksum(&page);
	return fenced(&page, ATA_PAGE);
}

TEST(ncq_error_log)
{
	struct ncq_error error;

	assert_true(parse_ncq_error(log_page("11 00 41 40 112233 40 445566"), &error));
	assert_true(error.tag == 17 && error.status == 0x41 && error.error == 0x40);
	assert_int_equal(error.lba, 0x665544332211);
	assert_false(parse_ncq_error(log_page("80 00 41 40"), &error));
	assert_false(parse_ncq_error(log_page(""), &error));
	assert_false(parse_ncq_error(fenced(&(struct page){{1, 0, 0x41}}, ATA_PAGE), &error));
}

TEST(phy_counters)
{
	struct page endless;
	uint64_t count;

	/* After a vendor's counter with the same number, and a standard one. */
	assert_true(parse_phy_crc_errors(log_page("00000000 0190 ffff 0a10 0500 0120 03000100"),
					 &count));
	assert_int_equal(count, 0x10003);
	assert_false(parse_phy_crc_errors(log_page("00000000 0a10 0500 0000 0110 0100"), &count));
	assert_false(parse_phy_crc_errors(log_page("00000000 0170 0100"), &count));
	memset(&endless, 0x42, sizeof(endless));
	set_checksum(&endless);
	assert_false(parse_phy_crc_errors(fenced(&endless, ATA_PAGE), &count));
}
