/* Fills in an error, and ends the program where memory that it cannot do without has run out. */
#include "core/error.h"

#include "core/text.h"
#include "core/xalloc.h"

void error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
	FORMATTED(text, format);
	error->kind = kind;
	TEXT_SET(error->message, "%s", text);
}

void *xcheck(void *allocated)
{
	if (allocated)
		return allocated;
	fputs("tagdepth: out of memory\n", stderr);
	exit(ERROR_FAILED);
}
