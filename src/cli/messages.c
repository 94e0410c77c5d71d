/* What every subcommand prints. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "core/text.h"
#include "result/result.h"

void notice(const char *subject, const char *format, ...)
{
	char raw[2048] = "", safe[4096];
	va_list arguments;

	if (subject)
		TEXT_SET(raw, "%.1000s: ", subject);
	va_start(arguments, format);
	vsnprintf(raw + strlen(raw), sizeof(raw) - strlen(raw), format, arguments);
	va_end(arguments);
	/* A file's name can hold escape codes too. */
	text_escape(safe, sizeof(safe), raw, strlen(raw));
	fprintf(stderr, "%stagdepth: %s\n", isatty(STDERR_FILENO) ? ERASE_LINE : "", safe);
}

int complain(const char *subject, const struct error *error)
{
	notice(subject, "%s", error->message);
	return error->kind;
}

bool print_json(FILE *out, json_object *document)
{
	const char *line = document ? json_line(document) : NULL;

	if (line)
		fprintf(out, "%s\n", line);
	json_object_put(document);
	return line;
}
