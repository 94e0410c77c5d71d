/* Decodes wide text, and removes colour codes, quoting and markup from lines. */
#include "core/paste.h"

#include <iconv.h>
#include <string.h>
#include <strings.h>

#include "core/util.h"
#include "core/xalloc.h"

static const char *wide_encoding(const char *bytes, size_t length)
{
	static const struct {
		char start[5];
		unsigned char length;
		const char *encoding;
	} marks[] = {
		{"\xff\xfe\0\0", 4, "UTF-32"}, {"\0\0\xfe\xff", 4, "UTF-32"},
		{"\xff\xfe", 2, "UTF-16"},     {"\xfe\xff", 2, "UTF-16"},
		{"{\0", 2, "UTF-16LE"},	       {"\0{", 2, "UTF-16BE"},
	};

	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (length >= marks[i].length && !memcmp(bytes, marks[i].start, marks[i].length))
			return marks[i].encoding;
	return NULL;
}

struct decoded_text decode_wide_text(const char *bytes, size_t length)
{
	struct decoded_text text = {.encoding = wide_encoding(bytes, length)};

	if (!text.encoding)
		return text;
	size_t room = 2 * length;
	char *out = text.bytes = xcalloc(room + 1, 1), *in;
	iconv_t converter = iconv_open("UTF-8", text.encoding);

	memcpy(&in, &bytes, sizeof(in)); /* iconv's prototype lacks the const */
	text.whole = iconv(converter, &in, &length, &out, &room) != (size_t)-1;
	text.length = out - text.bytes;
	iconv_close(converter);
	return text;
}

/* The length of the colour or cursor code at `text`. A colour's ESC may be spelled out, or lost. */
static size_t terminal_code(const char *text)
{
	static const char *const starts[] = {"[", "#033[", "^[[", "\\x1b[", "\\033["};

	if (*text == '\033') {
		size_t length = text[1] == '[' ? 2 + strspn(text + 2, "0123456789;?") : 1;

		return length + (text[length] >= '@' && text[length] <= '~');
	}
	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		if (*text != *starts[i] || strncmp(text, starts[i], strlen(starts[i])) != 0)
			continue;
		size_t start = strlen(starts[i]), end = start + strspn(text + start, "0123456789;");

		if (text[end] == 'm' && end > start)
			return end + 1;
	}
	return 0;
}

static size_t reduce_to_ascii(const char *line, size_t length, char *text)
{
	char *out = text;

	for (const char *at = line, *end = line + length; at < end;) {
		unsigned char byte = *at;
		size_t code =
			byte == '\033' || byte == '[' || byte == '#' || byte == '^' || byte == '\\'
				? terminal_code(at)
				: 0;

		at += code ? code : 1;
		if (code)
			continue;
		while (byte >= 0xc0 && at < end && (*at & 0xc0) == 0x80)
			at++;
		if (byte == '\\' && at < end && *at == '\\')
			*out++ = *at++;
		else if (byte == '\\' && at < end && *at && strchr("[]_*#(){}<>/", *at))
			continue;
		*out++ = (char)(byte >= ' ' && byte <= '~' ? byte : ' ');
	}
	return out - text;
}

/* Mail quotes with > or |, and forums mark code with backquotes or tags. */
static const char *const openings[] = {" ", ">", "|", "`", "[code]", "<code>", "<pre>", NULL};
static const char *const closings[] = {" ", "`", "[/code]", "</code>", "</pre>", "<br>", NULL};

static size_t mark_length(const char *const *marks, const char *start, const char *end, bool at_end)
{
	for (; *marks; marks++) {
		size_t length = strlen(*marks);

		if (length <= (size_t)(end - start) &&
		    !strncasecmp(at_end ? end - length : start, *marks, length))
			return length;
	}
	return 0;
}

struct cleaned_line clean_line(const char *line, size_t length, bool starts, bool ends, char *text)
{
	const char *start = text, *end = text + reduce_to_ascii(line, length, text);

	for (size_t mark; starts && (mark = mark_length(openings, start, end, false));)
		start += mark;
	bool ended_in_blank = end > start && end[-1] == ' ';

	for (size_t mark; ends && (mark = mark_length(closings, start, end, true));)
		end -= mark;
	memmove(text, start, end - start);
	return (struct cleaned_line){end - start, ended_in_blank};
}

char *clean_text(const char *bytes, size_t length)
{
	struct decoded_text wide = decode_wide_text(bytes, length);

	length = wide.bytes ? wide.length : length;
	char *text = xcalloc(length + 2, 1), *out = text;

	if (length)
		memcpy(text, wide.bytes ? wide.bytes : bytes, length);
	free(wide.bytes);
	text[length] = '\n';
	for (const char *start = text, *next; start <= text + length; start = next) {
		const char *end = start;

		while (*end != '\n' && *end != '\r')
			end++;
		next = end + 1 + (*end == '\r' && end[1] == '\n');
		out += clean_line(start, end - start, true, true, out).length;
		*out++ = '\n';
	}
	*out = '\0';
	return text;
}
