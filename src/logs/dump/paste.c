/* Undoes what terminals, editors, mail programs and forums do to a tool's output. */
#include <iconv.h>

#include "core/xalloc.h"
#include "logs/dump/internal.h"

/* Windows PowerShell redirects output as UTF-16, with a byte-order mark. Returns the length. */
static size_t copy_as_bytes(struct bytes file, char *text, size_t room)
{
	bool little = file.length >= 2 && !memcmp(file.data, "\xff\xfe", 2);
	bool big = file.length >= 2 && !memcmp(file.data, "\xfe\xff", 2);
	char *in, *out = text;

	if (!little && !big) {
		if (file.length)
			memcpy(text, file.data, file.length);
		return file.length;
	}
	/* The C library has UCS-2 built in, where UTF-16 needs a module. Only ASCII
	 * matters here. */
	iconv_t converter = iconv_open("UTF-8//IGNORE", little ? "UCS-2LE" : "UCS-2BE");

	xcheck_status((intptr_t)converter == -1);
	memcpy(&in, &file.data, sizeof(in)); /* iconv's prototype lacks the const */
	iconv(converter, &in, &file.length, &out, &room);
	iconv_close(converter);
	return out - text;
}

/* The length of the colour or cursor code at `text`, which starts with ESC. */
static size_t escape_length(const char *text)
{
	size_t length = text[1] == '[' ? 2 + strspn(text + 2, "0123456789;?") : 1;

	return length + (text[length] >= '@' && text[length] <= '~');
}

/* Every character that is not printable ASCII becomes one blank, as a no-break space should. */
static size_t reduce_to_ascii(char *text, size_t length)
{
	size_t kept = 0;

	for (size_t at = 0; at < length;) {
		uint8_t byte = text[at];

		if (byte == '\033') {
			at += escape_length(text + at);
			continue;
		}
		at++;
		if (byte == '\r')
			at += text[at] == '\n';
		while (byte >= 0xc0 && (text[at] & 0xc0) == 0x80)
			at++;
		if (byte == '\r' || byte == '\n')
			text[kept++] = '\n';
		else
			text[kept++] = (char)(byte >= ' ' && byte <= '~' ? byte : ' ');
	}
	return kept;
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

char *clean_paste(struct bytes file)
{
	size_t room = file.length + file.length / 2; /* two bytes of UTF-16 may become three */
	char *text = xcalloc(room + 2, 1), *out = text;
	size_t length = reduce_to_ascii(text, copy_as_bytes(file, text, room));

	text[length] = '\n';
	for (const char *start = text, *next; start <= text + length; start = next) {
		const char *end = rawmemchr(start, '\n');

		next = end + 1;
		for (size_t mark; (mark = mark_length(openings, start, end, false));)
			start += mark;
		for (size_t mark; (mark = mark_length(closings, start, end, true));)
			end -= mark;
		memmove(out, start, end - start);
		out += end - start;
		*out++ = '\n';
	}
	*out = '\0';
	return text;
}
