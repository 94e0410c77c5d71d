/* Prints messages to standard error, and JSON documents. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "core/text.h"
#include "judge/result/result.h"

void print_message(const char *subject, const char *format, ...)
{
	char raw[2 * LONGEST_TEXT], safe[2 * LONGEST_TEXT];

	FORMATTED(text, format);
	TEXT_SET(raw, "%.1000s%s%s", subject ? subject : "", subject ? ": " : "", text);
	/* A file's name can hold escape codes too. */
	text_escape(safe, sizeof(safe), raw, strlen(raw));
	fprintf(stderr, "%stagdepth: %s\n", isatty(STDERR_FILENO) ? ERASE_LINE : "", safe);
}

int print_error(const char *subject, const struct error *error)
{
	print_message(subject, "%s", error->message);
	return error->kind;
}

void print_json(FILE *out, json_object *document)
{
	fprintf(out, "%s\n", json_line(document));
	json_object_put(document);
}
