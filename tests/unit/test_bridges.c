/* The letters of usb-storage.quirks. */
#include "tests/unit/unit.h"

#include "core/bridges.h"
#include "drive/device/internal.h"

TEST(the_first_entry_for_a_bridge_replaces_its_built_in_flags)
{
	static const char *const cases[][2] = {
		{"", "t"},
		{"0bc2:2320:u,2109:0712:g", "t"},
		{"0bc2:2320:u, 2109:0711:g", "t"},
		{",,2109,2109:,2109:0711", "t"},
		{"2109:0711:", ""},
		{"0bc2:2320:u,0x2109:711:GF\n,2109:0711:y", "fg"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(bridge_quirks_in_force("2109:0711", 0, true, cases[i][0]).text,
				    cases[i][1]);
}

TEST(built_in_flags_depend_on_the_revision_and_the_driver)
{
	assert_string_equal(bridge_quirks_in_force("13fd:3940", 0x309, true, "").text, "rt");
	assert_string_equal(bridge_quirks_in_force("13fd:3940", 0x310, true, "").text, "");
	assert_string_equal(bridge_quirks_in_force("0bc2:331a", 0, true, "").text, "jt");
	assert_string_equal(bridge_quirks_in_force("0bc2:331a", 0, false, "").text, "j");
}

TEST(the_entry_without_uas_loses_no_flag_and_holds_only_letters)
{
	assert_string_equal(bridge_entry_without_uas("1234:5678", "").text, "1234:5678:u");
	assert_string_equal(bridge_entry_without_uas("4971:8024", "").text, "4971:8024:uy");
	assert_string_equal(bridge_entry_without_uas("2109:0711", "$(g)'u").text, "2109:0711:gtu");
}

static bool is_asked_for_its_cache(const char *name, const char *quirks)
{
	struct error error;
	struct device *device = device_open(name, 1, false, &error);
	uint8_t data[MODE_REPLY_SIZE];

	TEXT_SET(device->path.bridge_quirks, "%s", quirks);
	bool asked = device_caching_page(device, data, &(struct caching_page){0}).length;

	device_close(device, &error);
	return asked;
}

TEST(no_mode_page_is_asked_where_the_kernel_asks_none)
{
	assert_true(is_asked_for_its_cache("sim:hdd,bus=usb", "t"));
	assert_false(is_asked_for_its_cache("sim:hdd,bus=usb", "w"));
	assert_true(is_asked_for_its_cache("sim:hdd,bus=uas", "w"));
	assert_false(is_asked_for_its_cache("sim:hdd,bus=uas", "y"));
}
