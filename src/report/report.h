/* Results and drives as text for people. A failed write shows in ferror(out). */
#pragma once

#include <stdio.h>

#include "core/record.h"

/* text.c. `plot` adds a small chart, for terminals. */
void report_text(FILE *out, const struct result *result, bool plot);

/* drives.c */
struct listed_drive {
	struct drive drive;
	struct path path;
	char users[400]; /* empty if it is not in use */
};

void report_list(FILE *out, const struct listed_drive *drives, unsigned count);
/* `path` and `users` are NULL for a saved dump. */
void report_info(FILE *out, const struct drive *drive, const struct path *path,
		 const struct health *health, const char *users);
