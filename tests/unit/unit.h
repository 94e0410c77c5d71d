/* cmocka, and the few helpers that every test uses. */
#pragma once

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>
/* Ours has the same name, so tests use check() in place of fail() and fail_msg(). */
#undef fail

#include "cdb/cdb.h"
#include "core/random.h"
#include "core/text.h"

/* Defines a test and adds it to those that main() runs, so that none can be left off a list. */
#define TEST(name) \
	static void name(void **state); \
	__attribute__((constructor)) static void add_##name(void) \
	{ \
		add_test(#name, name); \
	} \
	static void name(void **state __attribute__((unused)))
void add_test(const char *name, CMUnitTestFunction function);

/* An assertion that says which case of a table or a loop broke it. */
#define check(holds, ...) ((holds) ? (void)0 : fail_check(__FILE__, __LINE__, #holds, __VA_ARGS__))
_Noreturn void fail_check(const char *file, int line, const char *claim, const char *format, ...)
	PRINTF_LIKE(4, 5);

#define assert_contains(text, part) check(strstr(text, part), "the text is \"%s\"", text)
#define assert_near(value, expected, tolerance) \
	check(fabs((double)(value) - (expected)) <= (tolerance), "%g is not %g", (double)(value), \
	      (double)(expected))

/* A copy that ends at an unreadable page, so that reading past it crashes even inside a library.
 * It lasts until the next call. */
struct bytes fenced(const void *data, size_t length);
/* The same from pairs of hexadecimal digits, which blanks may separate. */
struct bytes hex(const char *text);

/* Normally distributed, about 0 with a deviation of 1. */
double random_normal(uint64_t *random);
