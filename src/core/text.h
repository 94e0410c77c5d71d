/* Bounded strings, and quantities as people read them. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>

#include "core/util.h"

/* Both cut what does not fit. */
void text_set(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
void text_add(char *text, size_t size, const char *format, ...) PRINTF_LIKE(3, 4);
#define TEXT_SET(array, ...) text_set(array, sizeof(array), __VA_ARGS__)
#define TEXT_ADD(array, ...) text_add(array, sizeof(array), __VA_ARGS__)
/* Appends one more item to a list. */
#define TEXT_LIST(array, format, ...) \
	TEXT_ADD(array, "%s" format, *(array) ? ", " : "", __VA_ARGS__)

enum { LONGEST_TEXT = 2048 };

/* Declares `text`, and formats the enclosing function's arguments into it. */
#define FORMATTED(text, format) \
	char text[LONGEST_TEXT]; \
	va_list arguments; \
	va_start(arguments, format); \
	vsnprintf(text, sizeof(text), format, arguments); \
	va_end(arguments)

/* Copies untrusted bytes as printable ASCII, the rest as \xNN. Text passes through here on its way
 * in, so that whatever is in memory is safe to show in a terminal. */
void text_escape(char *text, size_t size, const char *raw, size_t length);

/* Two digits for each byte, with blanks between. */
void hex_text(char *text, size_t size, const uint8_t *bytes, unsigned count);

/* Appends a blank and one word of a shell command, quoted if it needs to be. */
void text_add_shell_word(char *text, size_t size, const char *word);

/* The index of `name` in a NULL-terminated list, or -1. Case is ignored. */
int name_index(const char *const *names, const char *name);

/* Returned by value, so that several can stand in one printf: size_text(n).text */
struct phrase {
	char text[48];
};

struct line {
	char text[400];
};

struct phrase format_phrase(const char *format, ...) PRINTF_LIKE(1, 2);
struct line format_line(const char *format, ...) PRINTF_LIKE(1, 2);
struct phrase counted(uint64_t count, const char *noun); /* 1 run, 2 runs */
struct phrase size_text(uint64_t bytes); /* 4 KiB */
struct phrase capacity_text(uint64_t bytes); /* 4.3 GB */
struct phrase duration_text(double seconds); /* 27 ms */
struct phrase number_text(double value); /* three significant figures, no exponent */
