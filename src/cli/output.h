/* A file that is written whole or not at all. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

#include "cli/overwrite.h"

struct output {
	FILE *stream;
	enum file_kind kind;
	char path[PATH_MAX];
	char temporary[PATH_MAX]; /* empty where there is no file to replace, as with a pipe */
};

/* Fails, as bad usage, if `path` cannot be written or must not be replaced. It leaves nothing
 * behind. */
int output_check(const char *path, enum file_kind kind, struct error *error);
/* A NULL or "-" path is standard output. */
int output_open(struct output *output, const char *path, enum file_kind kind, struct error *error);
/* Puts the file in place if all of it was written, and otherwise leaves what was there before. */
int output_finish(struct output *output, struct error *error);
void output_discard(struct output *output);
/* Removes what a killed program had begun to write in `folder`. */
void output_remove_abandoned(const char *folder);
bool output_is_stdout(const char *path);
/* Whether two paths, either of which may be NULL or not exist yet, lead to one file. */
bool output_same_file(const char *first, const char *second);
/* A name in `folder` that no file has yet. */
void output_unused_name(char path[PATH_MAX], const char *folder, const char *stem,
			const char *ending);
/* For what would otherwise be lost. */
const char *output_temporary_folder(void);
