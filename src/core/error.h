/* A function that can fail returns -1 (or NULL) and fills in a struct error. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "core/util.h"

/* The values are the program's exit statuses. */
enum error_kind {
	ERROR_NONE = 0,
	ERROR_USAGE = 2, /* a bad option or input file */
	ERROR_UNSAFE = 3, /* refused before any write */
	ERROR_FAILED = 4,
};

struct error {
	enum error_kind kind;
	char message[640];
	/* The message may name this machine's mount points, volumes, pools or programs, after the
	 * `fixed_length` characters that come from its format alone. */
	bool is_private;
	size_t fixed_length;
};

/* Every refusal is private. */
void error_set(struct error *error, enum error_kind kind, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* What a result may say of the error: of a private one, only the words before the first name. */
void error_for_result(const struct error *error, char *text, size_t size);

/* Macros, so that analysers can see the -1. */
#define fail(error, kind, ...) (error_set(error, kind, __VA_ARGS__), -1)
#define fail_private(error, kind, ...) \
	(error_set(error, kind, __VA_ARGS__), (error)->is_private = true, -1)
#define fail_no_memory(error) fail(error, ERROR_FAILED, "out of memory")
