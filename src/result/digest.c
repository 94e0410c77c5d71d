/* Tells copies of a result from other runs. */
#include <string.h>

#include "core/random.h"
#include "result/fields.h"
#include "result/read.h"
#include "workload/workload.h"

static uint64_t digest_text(uint64_t hash, const char *text)
{
	return digest(hash, text, strlen(text) + 1);
}

/* NOLINTBEGIN(misc-no-recursion): it follows the tables, which nest five deep. */
static uint64_t digest_field(uint64_t hash, const struct field *field, const char *record);

static uint64_t digest_fields(uint64_t hash, const struct field *fields, const void *record)
{
	for (; fields->key; fields++)
		hash = digest_field(hash, fields, record);
	return hash;
}

static uint64_t digest_list(uint64_t hash, const struct field *field, const char *record)
{
	unsigned count;
	const char *items = field_items(field, record, &count);

	for (size_t i = 0; i < count; i++)
		hash = digest_field(hash, field->inner, items + i * field->inner->size);
	return digest(hash, &count, sizeof(count));
}

static uint64_t digest_points(uint64_t hash, const struct result *result)
{
	for (unsigned i = 0; i < result->point_count; i++)
		hash = digest_fields(hash, point_fields, result->points[i]);
	return hash;
}

static uint64_t digest_field(uint64_t hash, const struct field *field, const char *record)
{
	const void *at = record + field->offset;

	switch (field->type) {
	case FIELD_TEXT:
		return digest_text(hash, at);
	case FIELD_WORKLOAD:
		return digest_text(hash, (*(const struct workload_kind *const *)at)->name);
	case FIELD_OBJECT:
		return digest_fields(hash, field->inner, at);
	case FIELD_LIST:
		return digest_list(hash, field, record);
	case FIELD_POINTS:
		return digest_points(hash, (const struct result *)record);
	default:
		return digest(hash, at, field->size);
	}
}
/* NOLINTEND(misc-no-recursion) */

uint64_t result_digest(const struct result *result)
{
	return digest_fields(0, result_fields, result);
}
