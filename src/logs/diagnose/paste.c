/* Removes colour codes, mail quoting and Markdown's escapes from a line. */
#include "logs/diagnose/paste.h"

#include <string.h>

/* The length of the colour code at `text`. Its ESC may have been spelled out, or lost. */
static size_t colour_code(const char *text)
{
	static const char *const starts[] = {"\033[", "[", "#033[", "^[[", "\\x1b[", "\\033["};

	for (size_t i = 0; i < sizeof(starts) / sizeof(*starts); i++) {
		if (*text != *starts[i] || strncmp(text, starts[i], strlen(starts[i])) != 0)
			continue;
		size_t start = strlen(starts[i]), end = start + strspn(text + start, "0123456789;");

		if (*text == '\033' && text[end])
			return end + 1;
		if (text[end] == 'm' && end > start)
			return end + 1;
	}
	return 0;
}

size_t paste_clean(struct paste *paste, const char *line, size_t length, bool whole, char *text)
{
	bool margin = !paste->inside_line;
	char *out = text;

	for (const char *at = line; at < line + length; at++) {
		unsigned char byte = *at;
		size_t code =
			byte == '\033' || byte == '[' || byte == '#' || byte == '^' || byte == '\\'
				? colour_code(at)
				: 0;

		if (code) {
			at += code - 1;
		} else if (byte <= ' ' || byte > '~' || (margin && (byte == '>' || byte == '|'))) {
			/* The kernel writes ASCII. The rest is a no-break space, or in a prefix. */
			if (!margin)
				paste->gap = ' ';
		} else if (byte != '\\' || !at[1] || !strchr("[]_*#(){}<>/", at[1])) {
			if (paste->gap)
				*out++ = paste->gap;
			paste->gap = '\0';
			margin = false;
			*out++ = (char)byte;
		}
	}
	if (whole && !paste->gap)
		paste->gap = '\n';
	paste->inside_line = !whole;
	return out - text;
}
