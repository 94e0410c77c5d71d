/* Reads drives' identities, and their health if it is there, from what other tools wrote. */
#pragma once

#include "core/drive.h"
#include "core/error.h"

enum { LARGEST_DUMP_FILE = 16 << 20, MAX_DUMPS = 1024 };

/* One drive's part of a file. */
struct dump {
	unsigned line; /* where it starts; 0 in a binary file */
	bool usable; /* `drive` and `health` are filled in */
	/* Why it is not usable, or a warning about it. The kind is ERROR_NONE unless it
	 * is damaged. */
	struct error problem;
	struct drive drive;
	struct health health;
};

struct dumps {
	struct dump *items; /* the caller frees this, after a failure too */
	unsigned count;
};

/* Takes a file from `skdump --save`, or text that holds the output of `hdparm --Istdout` or of
 * smartctl. Fails unless at least one drive is usable. */
int dumps_parse(struct bytes file, struct dumps *dumps, struct error *error);
