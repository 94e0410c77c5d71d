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

/* NOLINTBEGIN(misc-no-recursion): it follows the tables, which nest three deep. */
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
	default:
		return digest(hash, at, field->size);
	}
}
/* NOLINTEND(misc-no-recursion) */

#define DIGEST(hash, value) digest(hash, &(value), sizeof(value))

static uint64_t digest_subject(const struct result *result)
{
	const struct drive *drive = &result->device;
	const char *const names[] = {drive->vendor,	   drive->model,
				     drive->firmware,	   drive->id,
				     drive->inquiry_model, drive->inquiry_firmware,
				     result->path.adapter, result->path.bridge};
	uint64_t hash = DIGEST(0, drive->simulated);

	for (size_t i = 0; i < COUNT_OF(names); i++)
		hash = digest_text(hash, names[i]);
	hash = DIGEST(hash, result->conditions.seed);
	return DIGEST(hash, result->conditions.max_latency_us);
}

uint64_t result_digest(const struct result *result)
{
	uint64_t hash = digest_subject(result);

	for (unsigned i = 0; i < result->point_count; i++)
		hash = digest_fields(hash, point_fields, result->points[i]);
	for (unsigned i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];
		const unsigned facts[] = {finding->verdict, finding->depth, finding->reset_depth};

		hash = DIGEST(digest_text(hash, finding->probe), facts);
	}
	if (has_trials(result))
		return hash;
	/* Then these are all that is left to tell two runs apart. */
	return DIGEST(digest_text(hash, result->started), result->recommendation.depth);
}
