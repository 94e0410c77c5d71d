/* Records to JSON, as src/result/fields.c describes them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/series.h"
#include "core/text.h"
#include "result/builder.h"
#include "result/fields.h"
#include "result/result.h"

/* NOLINTBEGIN(misc-no-recursion): it follows the tables, which nest five deep. */
static void write_field(struct builder *builder, json_object *parent, const struct field *field,
			const char *record);

static json_object *write_object(struct builder *builder, json_object *parent, const char *key,
				 const struct field *fields, const void *record)
{
	json_object *object = build(builder, parent, key, json_object_new_object());

	for (; fields->key; fields++)
		write_field(builder, object, fields, record);
	return object;
}

static void write_list(struct builder *builder, json_object *parent, const struct field *field,
		       const char *record)
{
	json_object *list = build(builder, parent, field->key, json_object_new_array());
	unsigned count;
	const char *items = field_items(field, record, &count);

	for (size_t i = 0; i < count; i++)
		write_field(builder, list, field->inner, items + i * field->inner->size);
}

static void write_points(struct builder *builder, json_object *parent, const char *key,
			 const struct result *result)
{
	json_object *list = build(builder, parent, key, json_object_new_array());
	struct point *sorted[MAX_POINTS];

	for (unsigned i = 0; i < result->point_count; i++)
		sorted[i] = result->points[i];
	qsort(sorted, result->point_count, sizeof(struct point *), compare_points);
	for (unsigned i = 0; i < result->point_count; i++)
		write_object(builder, list, NULL, point_fields, sorted[i]);
}

static void write_bits(struct builder *builder, json_object *parent, const struct field *field,
		       unsigned bits)
{
	json_object *list = build(builder, parent, field->key, json_object_new_array());

	for (unsigned i = 0; field->names[i]; i++)
		if (bits & 1U << i)
			build_text(builder, list, NULL, field->names[i]);
}

static void write_figures(struct builder *builder, json_object *parent, const char *key,
			  const struct finding *finding)
{
	json_object *object = build(builder, parent, key, json_object_new_object());

	for (unsigned i = 0; i < finding->figure_count; i++)
		if (isfinite(finding->figures[i].value))
			build_real(builder, object, finding->figures[i].name,
				   finding->figures[i].value);
}

static void write_real(struct builder *builder, json_object *parent, const struct field *field,
		       double value)
{
	struct phrase digits;

	if (!(field->rules & RULE_EXACT) || !isfinite(value)) {
		build_real(builder, parent, field->key, value);
		return;
	}
	/* Times are whole nanoseconds, so fifteen figures hold them. */
	TEXT_SET(digits.text, "%.15g", value);
	build(builder, parent, field->key, json_object_new_double_s(value, digits.text));
}

static bool is_empty(const struct field *field, const char *record)
{
	const char *at = record + field->offset;

	if (field->type == FIELD_TEXT)
		return !*at;
	if (field->type == FIELD_LIST)
		return !*(const unsigned *)(record + field->companion);
	if (field->type != FIELD_OBJECT)
		return !*at && !memcmp(at, at + 1, field->size - 1);
	for (const struct field *inner = field->inner; inner->key; inner++)
		if (!is_empty(inner, at))
			return false;
	return true;
}

static bool is_null(const struct field *field, const char *record)
{
	if (field->rules & RULE_GUARDED)
		return !*(const bool *)(record + field->companion);
	if (field->type == FIELD_READING)
		return *(const int64_t *)(record + field->offset) < 0;
	return (field->type == FIELD_TRISTATE || (field->rules & RULE_NULLABLE)) &&
	       is_empty(field, record);
}

static void write_field(struct builder *builder, json_object *parent, const struct field *field,
			const char *record)
{
	const void *at = record + field->offset;
	const char *key = field->key;

	if ((field->rules & RULE_SPARSE) && is_empty(field, record))
		return;
	if (is_null(field, record)) {
		build_null(builder, parent, key);
		return;
	}
	switch (field->type) {
	case FIELD_TEXT:
		build_text(builder, parent, key, at);
		break;
	case FIELD_BOOL:
		build_bool(builder, parent, key, *(const bool *)at);
		break;
	case FIELD_UNSIGNED:
		build_count(builder, parent, key, *(const unsigned *)at);
		break;
	case FIELD_WIDE:
	case FIELD_READING:
		build_count(builder, parent, key, *(const uint64_t *)at);
		break;
	case FIELD_REAL:
		write_real(builder, parent, field, *(const double *)at);
		break;
	case FIELD_NAME:
		build_text(builder, parent, key, field->names[*(const unsigned *)at]);
		break;
	case FIELD_TRISTATE:
		build_bool(builder, parent, key, *(const enum tristate *)at == STATE_ON);
		break;
	case FIELD_BITS:
		write_bits(builder, parent, field, *(const unsigned *)at);
		break;
	case FIELD_WORKLOAD:
		build_text(builder, parent, key, (*(const struct workload_kind *const *)at)->name);
		break;
	case FIELD_OBJECT:
		write_object(builder, parent, key, field->inner, at);
		break;
	case FIELD_LIST:
		write_list(builder, parent, field, record);
		break;
	case FIELD_FIGURES:
		write_figures(builder, parent, key, (const struct finding *)record);
		break;
	case FIELD_POINTS:
		write_points(builder, parent, key, (const struct result *)record);
		break;
	}
}
/* NOLINTEND(misc-no-recursion) */

json_object *result_json(const struct result *result)
{
	json_object *document = json_object_new_object();
	struct builder builder = {0};

	build_count(&builder, document, "format", RESULT_FORMAT);
	for (const struct field *field = result_fields; field->key; field++)
		write_field(&builder, document, field, (const char *)result);
	build_known_quirks(&builder, document, &result->device);
	return build_finish(&builder, document);
}

static void write_if_known(struct builder *builder, json_object *parent, const char *key,
			   const struct field *fields, const void *record)
{
	if (record)
		write_object(builder, parent, key, fields, record);
	else
		build_null(builder, parent, key);
}

json_object *drive_json(const struct drive *drive, const struct path *path,
			const struct health *health, const char *users)
{
	struct builder builder = {0};
	json_object *document = json_object_new_object();
	json_object *device = write_object(&builder, document, "device", drive_fields, drive);

	build_text(&builder, device, "serial", drive->serial);
	if (*drive->token)
		build_text(&builder, device, "token", drive->token);
	write_if_known(&builder, document, "path", path_fields, path);
	write_if_known(&builder, document, "health", health_fields, health);
	if (users) {
		build_bool(&builder, document, "in_use", *users);
		build_text(&builder, document, "users", users);
	} else {
		build_null(&builder, document, "in_use");
		build_null(&builder, document, "users");
	}
	if (path)
		build_bool(&builder, document, "degraded", path->degraded);
	build_known_quirks(&builder, document, drive);
	return build_finish(&builder, document);
}

const char *json_line(json_object *document)
{
	return document ? json_object_to_json_string_ext(
				  document, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE)
			: NULL;
}
