/* Option values, as people type them. */
#include "tests/unit/unit.h"

#include "core/quantity.h"

struct example {
	const char *text;
	uint64_t value;
};

typedef const char *reader(const char *text, uint64_t *value);

static void expect_all(reader *read, const struct example *example)
{
	for (; example->text; example++) {
		uint64_t value = 0;
		const char *problem = read(example->text, &value);

		check(!problem && value == example->value, "'%s' gives %ju: %s", example->text,
		      (uintmax_t)value, problem ? problem : "no error");
	}
}

static void refuse_all(reader *read, const char *reason, const char *const *text)
{
	for (; *text; text++) {
		uint64_t value;
		const char *problem = read(*text, &value);

		check(problem && strstr(problem, reason), "'%s': %s", *text,
		      problem ? problem : "accepted");
	}
}

#define EXPECT(read, ...) expect_all(read, (const struct example[]){__VA_ARGS__, {NULL, 0}})
#define REFUSE(read, reason, ...) refuse_all(read, reason, (const char *[]){__VA_ARGS__, NULL})

static const char *duration(const char *text, uint64_t *value)
{
	return read_duration(text, false, value);
}

static const char *latency(const char *text, uint64_t *value)
{
	return read_duration(text, true, value);
}

static const char *range(const char *text, uint64_t *value)
{
	struct position start, end;

	*value = 0;
	return read_range(text, &start, &end);
}

TEST(counts)
{
	EXPECT(read_count, {"0", 0}, {"32", 32}, {" 32\r\n", 32}, {"010", 10},
	       {"9223372036854775807", INT64_MAX});
	REFUSE(read_count, "not a number", "", " ", "-1", "many", ".", "1.2.3");
	REFUSE(read_count, "whole number", "1.5", "4k");
	REFUSE(read_count, "more after", "1,000", "1 2", "0x10", "1e3");
	REFUSE(read_count, "too large", "9223372036854775808", "18446744073709551617",
	       "1000000000000000000000000000000000000000");
}

TEST(decimals)
{
	double value;

	assert_null(read_decimal(".25", &value));
	assert_near(value, 0.25, 0);
	assert_non_null(read_decimal("nan", &value));
	assert_non_null(read_decimal("inf", &value));
	assert_non_null(read_decimal("0,25", &value));
	assert_non_null(read_decimal("25%", &value));
}

TEST(sizes)
{
	EXPECT(read_size, {"8192", 8192}, {"512B", 512}, {"512 bytes", 512}, {"4k", 4096},
	       {"4K", 4096}, {"4kB", 4096}, {"4 KiB", 4096}, {"4kib", 4096}, {"0.5k", 512},
	       {"1MiB", MIB}, {"1.5G", 1536 * MIB}, {"2T", 2048 * GIB});
	REFUSE(read_size, "its unit", "4x", "4kk", "4 blocks", "4%", "4kibibytesandmore");
	REFUSE(read_size, "whole number of bytes", "4.096");
	REFUSE(read_size, "more after", "4,096", "4k4");
	REFUSE(read_size, "too large", "8192P", "8192.0P");
}

TEST(durations)
{
	EXPECT(duration, {"30", 30 * SECOND}, {"90s", 90 * SECOND}, {"0.5", 500 * MILLISECOND},
	       {"5m", 300 * SECOND}, {"5 Mins", 300 * SECOND}, {"1h30m", 5400 * SECOND},
	       {"1 hour 30 minutes", 5400 * SECOND}, {"1.5hrs", 5400 * SECOND},
	       {"2d", 172800 * SECOND}, {"250ms", 250 * MILLISECOND}, {"50us", 50 * MICROSECOND});
	REFUSE(duration, "needs a unit", "1h30", "1:30", "1,5s");
	REFUSE(duration, "its unit", "3 weeks", "5k");
	REFUSE(duration, "not a number", "", "-5s", "s");
	REFUSE(duration, "too large", "200000d", "100000d100000d");
	EXPECT(latency, {"250 ms", 250 * MILLISECOND});
	REFUSE(latency, "needs a unit", "250");
}

TEST(ranges)
{
	struct position start, end;

	assert_null(read_range("1GiB : 2.5g", &start, &end));
	assert_true(!start.in_percent && start.bytes == GIB);
	assert_true(!end.in_percent && end.bytes == 2560 * MIB);
	assert_null(read_range("0:12.5%", &start, &end));
	assert_true(!start.in_percent && !start.bytes && end.in_percent && end.percent == 12.5);
	assert_null(read_range(":", &start, &end));
	assert_true(start.in_percent && start.percent == 0 && end.in_percent && end.percent == 100);
	assert_null(read_range("1048576:2GiB", &start, &end));
	assert_int_equal(start.bytes, MIB);
	REFUSE(range, "START:END", "", "10%", "1G-2G");
	REFUSE(range, "past 100%", "0:101%");
	REFUSE(range, "more after", "0:1G:2G");
}

/* A wrong guess here would write where the user meant it not to. */
TEST(an_ambiguous_range_is_refused)
{
	REFUSE(range, "powers of 1000", "0:500GB", "1TB:");
	REFUSE(range, "give each a unit", "10:20%", "1:2GiB", "100:200g");
}

TEST(any_size_reads_back_as_it_is_printed)
{
	uint64_t random = 1;

	for (int i = 0; i < 10000; i++) {
		uint64_t bytes = random_below(&random, 5000) << i % 50;

		EXPECT(read_size, {size_text(bytes).text, bytes});
	}
}
