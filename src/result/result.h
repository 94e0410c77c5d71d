/* The result file. docs/result-format.md describes it. */
#pragma once

#include <json-c/json.h>

#include "core/record.h"

enum { RESULT_FORMAT = 1 };

/* write.c. Each returns a document for the caller to put, or NULL if memory ran out. */
json_object *result_json(const struct result *result);
/* What `list` and `info` show. Unlike a result, it may hold the serial and who uses the disk.
 * `path`, `health` and `users` are NULL where they are not known. */
json_object *drive_json(const struct drive *drive, const struct path *path,
			const struct health *health, const char *users);
/* On one line. The text lasts as long as the document; NULL if memory ran out. */
const char *json_line(json_object *document);
