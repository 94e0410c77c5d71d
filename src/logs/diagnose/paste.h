/* Undoes what terminals, editors and mail programs do to a pasted log. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { LONGEST_LINE = 4096 };

/* The state between two lines. It starts as zeros. */
struct paste {
	char gap; /* the blank or line break that is owed before the next word */
	bool inside_line; /* the last piece was not the end of its line */
};

/*
 * Appends a line, or a piece of a long one, to `text` as printable ASCII, and returns the number of
 * bytes added: at most `length` + 1. Words are parted by one blank, or by one '\n' where a line
 * ended without a blank and may have been broken inside a word. `line` is NUL-terminated. */
size_t paste_clean(struct paste *paste, const char *line, size_t length, bool whole, char *text);
