/* Bounded strings, escaping, and quantities as people read them. */
#include "tests/unit/unit.h"

TEST(what_does_not_fit_is_cut)
{
	char text[8] = "";

	TEXT_LIST(text, "%d", 1);
	TEXT_LIST(text, "%d", 22);
	assert_string_equal(text, "1, 22");
	TEXT_ADD(text, "%s", "abcdef");
	TEXT_ADD(text, "%s", "more");
	assert_string_equal(text, "1, 22ab");
}

TEST(control_codes_and_other_bytes_are_escaped)
{
	char text[64];

	text_escape(text, sizeof(text), "a\033[2J\n\0\177\233\"<", 11);
	assert_string_equal(text, "a\\x1b[2J\\x0a\\x00\\x7f\\x9b\"<");
	text_escape(text, 6, "ab\033", 3);
	assert_string_equal(text, "ab");
	text_escape(text, 7, "ab\033", 3);
	assert_string_equal(text, "ab\\x1b");
}

/* Text is escaped each time that it is read, so a saved result must not grow. */
TEST(escaped_text_is_printable_fits_and_stays_as_it_is)
{
	uint64_t random = 1;

	for (size_t i = 0; i < 5000; i++) {
		uint64_t raw[] = {random_next(&random), random_next(&random)};
		char text[80], again[80];
		size_t size = 1 + i % 70;

		memset(text, '#', sizeof(text));
		text_escape(text, size, (const char *)raw, sizeof(raw));
		assert_true(strlen(text) < size && text[size] == '#');
		for (const char *at = text; *at; at++)
			assert_in_range(*at, ' ', '~');
		text_escape(again, size, text, strlen(text));
		assert_string_equal(again, text);
	}
}

TEST(names_match_whole_and_in_any_case)
{
	static const char *const names[] = {"on", "off", NULL};

	assert_int_equal(name_index(names, "OFF"), 1);
	assert_int_equal(name_index(names, "of"), -1);
}

TEST(rounding_carries_into_the_next_unit)
{
	assert_string_equal(size_text(0).text, "0 B");
	assert_string_equal(size_text(1536).text, "1536 B");
	assert_string_equal(size_text(64 * KIB).text, "64 KiB");
	assert_string_equal(capacity_text(4335206400).text, "4.3 GB");
	assert_string_equal(capacity_text(960197124096).text, "960 GB");
	assert_string_equal(capacity_text(999900000000).text, "1.0 TB");
	assert_string_equal(duration_text(70e-6).text, "70 us");
	assert_string_equal(duration_text(999.9e-6).text, "1.0 ms");
	assert_string_equal(duration_text(0.027).text, "27 ms");
	assert_string_equal(duration_text(0.9999).text, "1.0 s");
	assert_string_equal(duration_text(3600).text, "60 min");
	assert_string_equal(number_text(0).text, "0");
	assert_string_equal(number_text(7.416).text, "7.42");
	assert_string_equal(number_text(9.999).text, "10.0");
	assert_string_equal(number_text(121800.4).text, "121800");
}
