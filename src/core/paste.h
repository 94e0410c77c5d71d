/* Undoes what terminals, editors, mail programs and forums do to text that is saved or pasted. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct decoded_text {
	char *bytes; /* for the caller to free; NULL if the text is not in a wide encoding */
	size_t length;
	const char *encoding;
	bool whole; /* if not, `bytes` ends where the text is cut or damaged */
};

/* Turns UTF-16 or UTF-32, as Windows PowerShell saves a command's output, into UTF-8. */
struct decoded_text decode_wide_text(const char *bytes, size_t length);

struct cleaned_line {
	size_t length;
	bool ended_in_blank;
};

/*
 * Copies a line to `text` as printable ASCII, without colour codes, Markdown's escapes, and the
 * blanks, quoting and markup around it. Any other character becomes one blank. `line` is followed
 * by a NUL or a line break, and `text` has room for `length` bytes and may be `line` itself.
 * `starts` and `ends` are false where a long line was cut.
 */
struct cleaned_line clean_line(const char *line, size_t length, bool starts, bool ends, char *text);
/* All the lines of a file, each ended by '\n'. The caller frees the text. */
char *clean_text(const char *bytes, size_t length);
