/* Fills in an error. */
#include "core/error.h"

#include <string.h>

#include "core/text.h"

void error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
	FORMATTED(text, format);
	error->kind = kind;
	TEXT_SET(error->message, "%s", text);
	error->is_private = kind == ERROR_UNSAFE;
	error->fixed_length = MIN(strcspn(format, "%"), strlen(error->message));
}

void error_for_result(const struct error *error, char *text, size_t size)
{
	const char *message = error->message;
	size_t length = error->is_private ? error->fixed_length : strlen(message), clause = length;

	while (clause && message[length] && !strchr(",.:;(", message[clause]))
		clause--;
	while (clause && message[clause - 1] == ' ')
		clause--;
	text_escape(text, size, message, clause ? clause : length);
	if (!clause)
		text_add(text, size, "...");
}
