/* Bounded strings, and quantities as people read them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/util.h"

/* Both cut what does not fit. */
void text_set(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
void text_add(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
#define TEXT_SET(array, ...) text_set(array, sizeof(array), __VA_ARGS__)
#define TEXT_ADD(array, ...) text_add(array, sizeof(array), __VA_ARGS__)
/* Appends one more item to a list. */
#define TEXT_LIST(array, format, ...) \
	TEXT_ADD(array, "%s" format, *(array) ? ", " : "", __VA_ARGS__)

/* Copies untrusted bytes as printable ASCII, the rest as \xNN. Text passes through here on its way
 * in, so that whatever is in memory is safe to show in a terminal. */
void text_escape(char *text, size_t size, const char *raw, size_t length);

/* The index of `name` in a NULL-terminated list, or -1. Case is ignored. */
int name_index(const char *const *names, const char *name);

/* Returned by value, so that several can stand in one printf: size_text(n).text */
struct phrase {
	char text[48];
};

struct phrase size_text(uint64_t bytes); /* 4 KiB */
struct phrase capacity_text(uint64_t bytes); /* 4.3 GB */
struct phrase duration_text(double seconds); /* 27 ms */
struct phrase number_text(double value); /* three significant figures, no exponent */
