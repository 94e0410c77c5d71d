#include "core/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

void text_set(char *text, size_t size, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
}

void text_add(char *text, size_t size, const char *format, ...)
{
	size_t used = strlen(text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text + used, size - used, format, arguments);
	va_end(arguments);
}

void text_escape(char *text, size_t size, const char *raw, size_t length)
{
	size_t used = 0;

	for (size_t i = 0; i < length; i++) {
		unsigned char byte = raw[i];
		bool printable = byte >= ' ' && byte <= '~';

		if (used + (printable ? 1 : 4) >= size)
			break;
		if (printable)
			text[used++] = (char)byte;
		else
			used += snprintf(text + used, 5, "\\x%02x", byte);
	}
	text[used] = '\0';
}

int name_index(const char *const *names, const char *name)
{
	for (int i = 0; names[i]; i++)
		if (!strcasecmp(names[i], name))
			return i;
	return -1;
}

struct phrase size_text(uint64_t bytes)
{
	static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
	struct phrase phrase;
	size_t unit = 0;

	for (; bytes && bytes % KIB == 0 && unit + 1 < COUNT_OF(units); unit++)
		bytes /= KIB;
	TEXT_SET(phrase.text, "%ju %s", (uintmax_t)bytes, units[unit]);
	return phrase;
}

struct phrase number_text(double value)
{
	struct phrase phrase;
	double size = fabs(value);

	TEXT_SET(phrase.text, "%.*f",
		 size >= 99.95 || size == 0 ? 0
		 : size >= 9.995	    ? 1
					    : 2,
		 value);
	return phrase;
}

struct phrase capacity_text(uint64_t bytes)
{
	static const char *const units[] = {"kB", "MB", "GB", "TB", "PB"};
	double value = (double)bytes / 1000;
	struct phrase phrase;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		value /= 1000;
	TEXT_SET(phrase.text, "%.*f %s", value < 99.95, value, units[unit]);
	return phrase;
}

struct phrase duration_text(double seconds)
{
	struct phrase phrase;

	if (seconds < 0.9995e-3)
		TEXT_SET(phrase.text, "%.0f us", seconds * 1e6);
	else if (seconds < 0.9995)
		TEXT_SET(phrase.text, "%.*f ms", seconds < 9.95e-3, seconds * 1e3);
	else if (seconds < 600)
		TEXT_SET(phrase.text, "%.*f s", seconds < 9.95, seconds);
	else
		TEXT_SET(phrase.text, "%.0f min", seconds / 60);
	return phrase;
}
