/* Reads saved results, which are untrusted. docs/results.md has what is accepted. */
#pragma once

#include "judge/result/result.h"

enum {
	MAX_FILE_MIB = 64,
	/* Of one document. Parsed JSON takes far more memory than its text. */
	MAX_NESTING = 32,
	MAX_OBJECTS = 100000,
	MAX_VALUES = 1000000,
};

/* `source` is printable: a file's name, with ":LINE" for each document after its first. */
struct result_sink {
	/* The result is the callee's to free. It has been analysed again, and its points are in the
	 * order of compare_points(). */
	void (*take)(void *context, const char *source, struct result *result);
	void (*reject)(void *context, const char *source, const struct error *error);
	void *context;
};

/* walk.c. Files, folders (in order of name, to any depth) and "-" for standard input. Goes on after
 * an error. Returns the exit status of the worst one, 0 if there was none, and counts the
 * files that had one in `unread`, unless that is NULL. */
int read_results(char *const *paths, unsigned count, const struct result_sink *sink,
		 unsigned *unread);
/* parse.c. The same for the contents of one file. */
int parse_results(const char *source, const char *bytes, size_t length,
		  const struct result_sink *sink);

/* load.c. The same for one document; NULL after an error. */
struct result *load_result(json_object *document, struct error *error);
