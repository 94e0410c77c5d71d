/* SCSI replies, laid out from SPC and SBC: whole, cut short, and lying about their length. */
#include "tests/unit/unit.h"

#include "cdb/ata.h"
#include "cdb/identity.h"
#include "cdb/log.h"
#include "cdb/mode.h"

#define INQUIRY "00 00 06 02 1f 00 00 02 49424d2020202020 444341532d3334333330572020202020 53363541"
#define CACHING "88 12 14 00 ffff 0000 ffff ffff 80 14 0000 00 000000"
#define CONTROL "0a 0a 02 12 0000 0000 0000 0000"
#define DESCRIPTOR "00100000 00000200"
#define EIGHT_ZEROES "0000000000000000"
#define PHY_START "0000002c 00000000" EIGHT_ZEROES EIGHT_ZEROES EIGHT_ZEROES
#define PHY_END EIGHT_ZEROES "00000000"

static struct bytes cut(const char *text, size_t length)
{
	return fenced(hex(text).data, length);
}

TEST(inquiry)
{
	struct inquiry inquiry;

	assert_true(parse_inquiry(hex(INQUIRY), &inquiry));
	assert_string_equal(inquiry.vendor, "IBM");
	assert_string_equal(inquiry.model, "DCAS-34330W");
	assert_string_equal(inquiry.firmware, "S65A");
	assert_true(inquiry.connected && inquiry.tagged && !inquiry.removable && !inquiry.type);
	assert_true(parse_inquiry(fenced((uint8_t[36]){0x25, 0x80}, 36), &inquiry));
	assert_true(!inquiry.connected && !inquiry.tagged && inquiry.removable);
	assert_int_equal(inquiry.type, 5);
	assert_false(parse_inquiry(cut(INQUIRY, 35), &inquiry));
}

TEST(padded_text_is_cleaned_as_the_kernel_does)
{
	char text[9];

	copy_padded(text, hex("20 41 1b 42 ff 20 00 43").data, 8);
	assert_string_equal(text, " A B");
}

TEST(capacity)
{
	struct capacity capacity;

	assert_true(parse_capacity_10(hex("e8e088af 00000200"), &capacity));
	assert_int_equal(capacity.blocks, 3907029168);
	assert_int_equal(capacity.physical_block_size, 512);
	assert_true(parse_capacity_16(hex("00000001d1c0beaf 00000200 00 13 c007"), &capacity));
	assert_int_equal(capacity.blocks, 7814037168);
	assert_int_equal(capacity.block_size, 512);
	assert_int_equal(capacity.physical_block_size, 4096);
	assert_int_equal(capacity.first_aligned, 7);
}

TEST(capacity_that_cannot_be_right_is_refused)
{
	struct capacity capacity;

	assert_false(parse_capacity_10(hex("ffffffff 00000200"), &capacity));
	assert_false(parse_capacity_10(hex("00001000 00000000"), &capacity));
	assert_false(parse_capacity_10(hex("00001000 80000000"), &capacity));
	assert_false(parse_capacity_10(hex("00001000 000002"), &capacity));
	assert_false(parse_capacity_16(hex("ffffffffffffffff 00000200 00000000"), &capacity));
	assert_false(parse_capacity_16(hex("0000000000001000 00000200 000000"), &capacity));
}

TEST(serial_ends_at_the_lesser_of_the_stated_and_the_true_length)
{
	uint8_t longest[4 + 300] = {0, 0x80, 0x01, 0x2c};
	char serial[SERIAL_SIZE];

	assert_true(parse_serial(hex("00 80 0004 2020 4142 4344"), serial));
	assert_string_equal(serial, "AB");
	assert_true(parse_serial(hex("00 80 ffff 414243"), serial));
	assert_string_equal(serial, "ABC");
	memset(longest + 4, 'x', 300);
	assert_true(parse_serial(fenced(longest, sizeof(longest)), serial));
	assert_int_equal(strlen(serial), SERIAL_SIZE - 1);
	/* A bridge that ignores EVPD answers with the standard data. */
	assert_false(parse_serial(hex(INQUIRY), serial));
}

TEST(only_listed_pages_are_listed)
{
	assert_true(vpd_is_listed(hex("00 00 0003 00 80 b1 b9"), VPD_CHARACTERISTICS));
	assert_false(vpd_is_listed(hex("00 00 0003 00 80 b1 b9"), VPD_ACTUATORS));
	assert_true(log_is_listed(hex("00 00 0002 00 0d 2f"), LOG_TEMPERATURE));
	assert_false(log_is_listed(hex("00 00 0002 00 0d 2f"), LOG_EXCEPTIONS));
	assert_false(log_is_listed(hex("40 ff 0002 00 0d"), LOG_TEMPERATURE));
}

TEST(the_world_wide_name_is_the_units_and_not_the_ports)
{
	static const char page[] =
		"00 83 0020 61930008 5000c50000000001 02010004 41424344 01030008 5000c500abcdef03";
	char name[SERIAL_SIZE];

	assert_true(parse_world_wide_name(hex(page), name));
	assert_string_equal(name, "5000c500abcdef03");
	for (size_t length = 0; length < 36; length++)
		assert_false(parse_world_wide_name(cut(page, length), name));
}

TEST(limits_and_characteristics)
{
	enum zoning zoning;
	uint32_t blocks;
	unsigned rpm;

	assert_true(parse_transfer_limit(hex("00 b0 003c 0000 0008 00000800"), &blocks));
	assert_int_equal(blocks, 2048);
	assert_false(parse_transfer_limit(hex("00 b0 0004 0000 0008 00000800"), &blocks));
	assert_true(parse_characteristics(hex("00 b1 003c 1c20 00 02 20"), &rpm, &zoning));
	assert_int_equal(rpm, 7200);
	assert_int_equal(zoning, ZONING_DRIVE_MANAGED);
	assert_true(parse_characteristics(hex("00 b1 003c 0400 00 02 30"), &rpm, &zoning));
	assert_int_equal(rpm, RPM_UNKNOWN);
	assert_int_equal(zoning, ZONING_NONE);
	assert_false(parse_characteristics(hex("00 b1 003c 1c20 00 02"), &rpm, &zoning));
}

TEST(actuators)
{
	const uint8_t page[64 + 32 * 12] = {
		0, 0xb9, 0xff, 0xff, [86] = 0x10, [110] = 0x10, [118] = 0x20};
	struct block_range ranges[MAX_ACTUATORS];

	assert_int_equal(parse_actuators(fenced(page, 128), ranges), 2);
	assert_true(ranges[0].first == 0 && ranges[0].blocks == 0x1000);
	assert_true(ranges[1].first == 0x1000 && ranges[1].blocks == 0x2000);
	assert_int_equal(parse_actuators(fenced(page, 127), ranges), 1);
	assert_int_equal(parse_actuators(fenced(page, sizeof(page)), ranges), MAX_ACTUATORS);
}

TEST(ata_information)
{
	uint8_t page[572] = "\0\x89\x02\x38\0\0\0\0linux   libata  ";
	struct bytes identify;
	bool libata;

	page[56] = ATA_IDENTIFY;
	page[60] = 0x40;
	assert_true(parse_ata_information(fenced(page, 572), &libata, &identify));
	assert_true(libata && identify.length == ATA_PAGE && identify.data[0] == 0x40);
	page[8] = 'L';
	assert_true(parse_ata_information(fenced(page, 572), &libata, &identify));
	assert_false(libata);
	assert_false(parse_ata_information(fenced(page, 571), &libata, &identify));
	page[56] = 0xa1;
	assert_false(parse_ata_information(fenced(page, 572), &libata, &identify));
}

TEST(mode_pages_are_found_behind_descriptors_and_other_pages)
{
	static const char all[] =
		"0036 00 10 0000 0008" DESCRIPTOR "4a01 0004 ffffffff" CACHING CONTROL;
	struct caching_page caching;
	struct control_page control;

	assert_true(parse_caching_page(hex(all), MODE_FORM_10, &caching));
	assert_true(caching.write_cache && caching.read_cache && caching.read_ahead);
	assert_true(caching.supports_fua && !caching.write_protected);
	assert_true(parse_control_page(hex(all), MODE_FORM_10, &control));
	assert_true(control.free_reordering && control.error_aborts_others);
	assert_false(control.queuing_disabled);
	for (size_t length = 0; length < 56; length++)
		assert_false(parse_control_page(cut(all, length), MODE_FORM_10, &control));
	assert_true(parse_caching_page(hex("11 00 80 00 08 0c 01 00" EIGHT_ZEROES "20 00"),
				       MODE_FORM_6, &caching));
	assert_false(caching.write_cache || caching.read_cache || caching.read_ahead);
	assert_true(caching.write_protected && !caching.supports_fua);
}

TEST(mode_data_with_lying_lengths_is_refused)
{
	struct caching_page caching;

	assert_false(parse_caching_page(hex("16 00 00 00" CACHING), MODE_FORM_6, &caching));
	assert_false(parse_caching_page(hex("ff 00 00 f0" CACHING), MODE_FORM_6, &caching));
	assert_false(parse_caching_page(hex("ff 00 00 00 08 ff 04 00"), MODE_FORM_6, &caching));
	assert_false(parse_caching_page(hex("ff 00 00 00 08 00 04 00"), MODE_FORM_6, &caching));
}

TEST(switching_the_write_cache_changes_one_bit_and_drops_the_descriptor)
{
	uint8_t data[MODE_DATA_SIZE];
	size_t length = build_write_cache_data(hex("1f 00 10 08" DESCRIPTOR CACHING), MODE_FORM_6,
					       false, data);

	assert_int_equal(length, 24);
	assert_memory_equal(
		data, hex("00000000 08 12 10 00 ffff 0000 ffff ffff 80 14 0000 00 000000").data,
		24);
	assert_true(is_caching_page_alone(fenced(data, length), MODE_FORM_6));
	assert_false(build_write_cache_data(hex("0f 00 00 00" CONTROL), MODE_FORM_6, true, data));
}

TEST(failure_prediction)
{
	bool failing;

	assert_true(parse_failure_prediction(hex("2f 00 0007 0000 03 03 5d 10 26"), &failing));
	assert_true(failing);
	/* A test of the reporting, and a warning about temperature. */
	assert_true(parse_failure_prediction(hex("2f 00 0007 0000 03 03 5d ff 26"), &failing));
	assert_false(failing);
	assert_true(parse_failure_prediction(hex("af 00 0007 0000 03 03 0b 01 26"), &failing));
	assert_false(failing);
	assert_false(parse_failure_prediction(hex("2f 00 0007 0000 03 09 5d 10 26"), &failing));
}

TEST(temperature_and_error_counters)
{
	static const char errors[] = "03 00 0012 0005 00 02 ffff 0006 00 08 0000000100000002";
	uint64_t count;
	int celsius;

	assert_true(parse_temperature(hex("0d 00 000c 0000 03 02 0026 0001 03 02 0041"), &celsius));
	assert_int_equal(celsius, 38);
	assert_false(parse_temperature(hex("0d 00 0006 0000 03 02 00ff"), &celsius));
	assert_true(parse_uncorrected_errors(hex(errors), LOG_READ_ERRORS, &count));
	assert_int_equal(count, 0x100000002);
	assert_false(parse_uncorrected_errors(hex(errors), LOG_WRITE_ERRORS, &count));
	for (size_t length = 0; length < 22; length++)
		assert_false(
			parse_uncorrected_errors(cut(errors, length), LOG_READ_ERRORS, &count));
}

TEST(link_errors_are_summed_over_ports_and_phys)
{
	uint64_t count;

	assert_true(parse_link_errors(hex("18 00 00a0 0001 03 64 06 00 01 02" PHY_START
					  "00000003" PHY_END PHY_START "00000040" PHY_END
					  "0002 03 34 06 00 01 01" PHY_START "00000500" PHY_END),
				      &count));
	assert_int_equal(count, 0x543);
	assert_false(parse_link_errors(
		hex("18 00 0038 0001 03 34 00 00 01 01" PHY_START "00000003" PHY_END), &count));
}
