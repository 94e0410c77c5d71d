/* Formats bounded strings, escapes untrusted text, and words sizes and durations. */
#include "core/text.h"

#include <math.h>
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

void hex_text(char *text, size_t size, const uint8_t *bytes, unsigned count)
{
	*text = '\0';
	for (unsigned i = 0; i < count; i++)
		text_add(text, size, "%s%02x", i ? " " : "", bytes[i]);
}

void text_add_shell_word(char *text, size_t size, const char *word)
{
	static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
				    "0123456789%+,-./:=@_";

	if (*word && !word[strspn(word, plain)]) {
		text_add(text, size, " %s", word);
		return;
	}
	text_add(text, size, " '");
	for (; *word; word++)
		text_add(text, size, *word == '\'' ? "'\\'%c" : "%c", *word);
	text_add(text, size, "'");
}

int name_index(const char *const *names, const char *name)
{
	for (int i = 0; names[i]; i++)
		if (!strcasecmp(names[i], name))
			return i;
	return -1;
}

struct phrase format_phrase(const char *format, ...)
{
	struct phrase phrase;

	FORMATTED(text, format);
	TEXT_SET(phrase.text, "%s", text);
	return phrase;
}

struct line format_line(const char *format, ...)
{
	struct line line;

	FORMATTED(text, format);
	TEXT_SET(line.text, "%s", text);
	return line;
}

struct phrase counted(uint64_t count, const char *noun)
{
	return format_phrase("%ju %s%s", (uintmax_t)count, noun, count == 1 ? "" : "s");
}

struct phrase size_text(uint64_t bytes)
{
	static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
	size_t unit = 0;

	for (; bytes && bytes % KIB == 0 && unit + 1 < COUNT_OF(units); unit++)
		bytes /= KIB;
	return format_phrase("%ju %s", (uintmax_t)bytes, units[unit]);
}

struct phrase number_text(double value)
{
	int decimals = value == 0 ? 0 : (fabs(value) < 99.95) + (fabs(value) < 9.995);

	return format_phrase("%.*f", decimals, value);
}

struct phrase capacity_text(uint64_t bytes)
{
	static const char *const units[] = {"kB", "MB", "GB", "TB", "PB"};
	double value = (double)bytes / 1000;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
		value /= 1000;
	return format_phrase("%.*f %s", value < 99.95, value, units[unit]);
}

struct phrase duration_text(double seconds)
{
	if (seconds < 0.9995e-3)
		return format_phrase("%.0f us", seconds * 1e6);
	if (seconds < 0.9995)
		return format_phrase("%.*f ms", seconds < 9.95e-3, seconds * 1e3);
	if (seconds < 600)
		return format_phrase("%.*f s", seconds < 9.95, seconds);
	return format_phrase("%.0f min", seconds / 60);
}
