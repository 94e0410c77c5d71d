#include "tests/unit/unit.h"

#include <stdlib.h>
#include <sys/mman.h>

static struct CMUnitTest tests[64];
static size_t test_count;

void add_test(const char *name, CMUnitTestFunction function)
{
	if (test_count == COUNT_OF(tests))
		abort();
	tests[test_count++] = (struct CMUnitTest){.name = name, .test_func = function};
}

/* An argument, which may hold * and ?, picks tests by name. */
int main(int argc, char **argv)
{
	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL) != 0;
}

void fail_check(const char *file, int line, const char *claim, const char *format, ...)
{
	va_list arguments;

	print_error("not true: %s\n", claim);
	va_start(arguments, format);
	vprint_error(format, arguments);
	va_end(arguments);
	print_error("\n");
	_fail(file, line);
	abort();
}

struct bytes fenced(const void *data, size_t length)
{
	enum { ROOM = 1 << 17 };
	static uint8_t *area;

	if (!area) {
		area = mmap(NULL, 2 * (size_t)ROOM, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		check(area != MAP_FAILED && !mprotect(area, ROOM, PROT_READ | PROT_WRITE), "mmap");
	}
	check(length <= ROOM, "%zu bytes", length);
	return (struct bytes){memmove(area + ROOM - length, data, length), length};
}

struct bytes hex(const char *text)
{
	uint8_t data[1024];
	size_t length = 0;

	for (; *(text += strspn(text, " ")); text += 2) {
		char pair[] = {text[0], text[1], '\0'}, *end;

		data[length++] = strtoul(pair, &end, 16);
		check(end == pair + 2 && length < sizeof(data), "bad hexadecimal at %s", text);
	}
	return fenced(data, length);
}

double random_normal(uint64_t *random)
{
	double radius = sqrt(-2 * log(random_fraction(random)));

	return radius * cos(2 * M_PI * random_fraction(random));
}
