/* Builds JSON without a check after each call: running out of memory is noticed at the end. */
#pragma once

#include <json-c/json.h>

#include "core/drive.h"

struct builder {
	bool failed;
};

/* Adds `value` to an object, or to an array if `key` is NULL. Returns it, or NULL on failure. */
json_object *build(struct builder *, json_object *parent, const char *key, json_object *value);
void build_null(struct builder *, json_object *parent, const char *key);
void build_text(struct builder *, json_object *parent, const char *key, const char *text);
void build_bool(struct builder *, json_object *parent, const char *key, bool value);
void build_count(struct builder *, json_object *parent, const char *key, uint64_t count);
/* To seven figures, or whole. What is not finite becomes null. */
void build_real(struct builder *, json_object *parent, const char *key, double value);
/* With 0 as null. */
void build_figure(struct builder *, json_object *parent, const char *key, double value);
void build_known_quirks(struct builder *, json_object *parent, const struct drive *drive);
/* Returns the document, or frees it and returns NULL if anything failed. */
json_object *build_finish(const struct builder *, json_object *document);
