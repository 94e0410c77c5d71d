#include "result/builder.h"

#include <math.h>

#include "core/known.h"
#include "core/text.h"
#include "result/fields.h"

static bool attach(json_object *parent, const char *key, json_object *value)
{
	return parent && !(key ? json_object_object_add(parent, key, value)
			       : json_object_array_add(parent, value));
}

json_object *build(struct builder *builder, json_object *parent, const char *key,
		   json_object *value)
{
	if (value && attach(parent, key, value))
		return value;
	json_object_put(value);
	builder->failed = true;
	return NULL;
}

void build_null(struct builder *builder, json_object *parent, const char *key)
{
	builder->failed |= !attach(parent, key, NULL);
}

void build_text(struct builder *builder, json_object *parent, const char *key, const char *text)
{
	build(builder, parent, key, json_object_new_string(text));
}

void build_bool(struct builder *builder, json_object *parent, const char *key, bool value)
{
	build(builder, parent, key, json_object_new_boolean(value));
}

void build_count(struct builder *builder, json_object *parent, const char *key, uint64_t count)
{
	struct phrase digits;

	if (count <= LARGEST_EXACT) {
		build(builder, parent, key, json_object_new_uint64(count));
		return;
	}
	TEXT_SET(digits.text, "%ju", (uintmax_t)count);
	build_text(builder, parent, key, digits.text);
}

void build_real(struct builder *builder, json_object *parent, const char *key, double value)
{
	struct phrase digits;

	if (!isfinite(value)) {
		build_null(builder, parent, key);
		return;
	}
	if (fabs(value) >= 1e6 && fabs(value) < 1e15)
		TEXT_SET(digits.text, "%.0f", value);
	else
		TEXT_SET(digits.text, "%.7g", value);
	build(builder, parent, key, json_object_new_double_s(value, digits.text));
}

void build_figure(struct builder *builder, json_object *parent, const char *key, double value)
{
	build_real(builder, parent, key, value == 0 ? NAN : value);
}

void build_known_quirks(struct builder *builder, json_object *parent, const struct drive *drive)
{
	json_object *list = build(builder, parent, "known_quirks", json_object_new_array());
	const struct known_quirk *found[MAX_KNOWN];
	unsigned count = known_quirks(drive, found);

	for (unsigned i = 0; i < count; i++) {
		const struct known_quirk *quirk = found[i];
		json_object *row = build(builder, list, NULL, json_object_new_object());

		build_text(builder, row, "source", quirk->source);
		build_text(builder, row, "effect", quirk->effect);
		build_real(builder, row, "min_tags", quirk->min_tags < 0 ? NAN : quirk->min_tags);
		build_real(builder, row, "max_tags", quirk->max_tags < 0 ? NAN : quirk->max_tags);
		build_text(builder, row, "adapter", quirk->adapter);
		build_text(builder, row, "reason", quirk->reason);
	}
}

json_object *build_finish(const struct builder *builder, json_object *document)
{
	if (!builder->failed)
		return document;
	json_object_put(document);
	return NULL;
}
