/* Every option, and how its value is read. */
#pragma once

#include "cli/options.h"

struct option_kind {
	const char *name;
	const char *value; /* as the help shows it; NULL for a switch */
	const char *help;
	const char *heading; /* in the help, of this row and those up to the next heading */
	/* Returns NULL, or the reason why the value is bad. Without it, see `member`. */
	const char *(*take)(struct options *, const char *value);
	size_t member; /* the offset of a switch's bool, or of a file's name */
	bool is_list; /* `take` is called for each item between commas */
	const struct attribute_kind
		*attribute; /* that it sets, which says if it is a list; or NULL */
};

enum { MAX_OPTIONS = 64 };

extern const struct option_kind option_kinds[];
extern const unsigned option_count;
