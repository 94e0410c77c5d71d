/* Reads, writes and searches the record. */
#include "apply/record.h"

#include <errno.h>
#include <sys/stat.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "judge/result/builder.h"
#include "judge/result/result.h"

enum { RECORD_FORMAT = 1, LARGEST_RECORD = 16 << 20, DEEPEST_NESTING = 6 };

enum text_kind { ANY_TEXT, FILE_NAME, SETTING_VALUE };

struct member {
	const char *key;
	size_t offset, size;
	enum text_kind kind;
};

#define MEMBER(type, key, member, kind) \
	{ \
		key, offsetof(struct type, member), sizeof(((struct type *)NULL)->member), kind \
	}

static const struct member value_members[] = {
	MEMBER(old_value, "model", identity.model, ANY_TEXT),
	MEMBER(old_value, "id", identity.id, ANY_TEXT),
	MEMBER(old_value, "link", identity.link, ANY_TEXT),
	MEMBER(old_value, "attachment", identity.attachment, ANY_TEXT),
	MEMBER(old_value, "file", file, FILE_NAME),
	MEMBER(old_value, "old", old, SETTING_VALUE),
	MEMBER(old_value, "set", set, SETTING_VALUE),
	{0},
};

static const struct member step_members[] = {
	MEMBER(apply_step, "attachment", attachment, ANY_TEXT),
	MEMBER(apply_step, "file", file, FILE_NAME),
	MEMBER(apply_step, "before", before, SETTING_VALUE),
	MEMBER(apply_step, "after", after, SETTING_VALUE),
	{0},
};

static json_object *member_of(json_object *object, const char *key, json_type type)
{
	json_object *member = NULL;

	json_object_object_get_ex(object, key, &member);
	return json_object_is_type(member, type) ? member : NULL;
}

static bool read_item(json_object *object, const struct member *members, void *item)
{
	for (const struct member *member = members; member->key; member++) {
		const char *text =
			json_object_get_string(member_of(object, member->key, json_type_string));

		if (!text || strlen(text) >= member->size ||
		    (member->kind == FILE_NAME && setting_of_file(text) == SETTING_COUNT) ||
		    (member->kind == SETTING_VALUE &&
		     text[strspn(text, "0123456789abcdefghijklmnopqrstuvwxyz-_")]))
			return false;
		text_escape((char *)item + member->offset, member->size, text, strlen(text));
	}
	return true;
}

static void build_item(json_object *list, const struct member *members, const void *item)
{
	json_object *object = build_object(list, NULL);

	for (const struct member *member = members; member->key; member++)
		build_text(object, member->key, (const char *)item + member->offset);
}

void record_add(struct record *record, const struct old_value *value)
{
	record->values = xgrow(record->values, record->count);
	record->values[record->count++] = *value;
}

static bool read_change(json_object *change, struct record *record)
{
	json_object *list = member_of(change, "steps", json_type_array);
	json_object *rule = member_of(change, "rule", json_type_string);
	json_object *earlier = member_of(change, "earlier", json_type_int);
	struct apply_steps *steps = &record->steps;

	if (!list || !rule || !earlier || (uint64_t)json_object_get_int64(earlier) > record->count)
		return false;
	record->unfinished = true;
	record->rule = strtoull(json_object_get_string(rule), NULL, 16);
	record->earlier = json_object_get_int64(earlier);
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		steps->items = xgrow(steps->items, steps->count);
		if (!read_item(json_object_array_get_idx(list, i), step_members,
			       &steps->items[steps->count++]))
			return false;
	}
	return true;
}

static bool read_document(json_object *document, struct record *record)
{
	json_object *list = member_of(document, "values", json_type_array), *change;

	if (!list || json_object_get_int(member_of(document, "record_format", json_type_int)) !=
			     RECORD_FORMAT)
		return false;
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct old_value value = {0};

		if (!read_item(json_object_array_get_idx(list, i), value_members, &value))
			return false;
		record_add(record, &value);
	}
	record->earlier = record->count;
	return !json_object_object_get_ex(document, "unfinished", &change) ||
	       read_change(change, record);
}

int record_parse(struct record *record, const char *text, struct error *error)
{
	json_tokener *tokener = xcheck(json_tokener_new_ex(DEEPEST_NESTING));
	json_object *document = json_tokener_parse_ex(tokener, text, -1);

	*record = (struct record){0};
	bool valid = read_document(document, record);

	json_object_put(document);
	json_tokener_free(tokener);
	if (valid)
		return 0;
	record_free(record);
	return fail(error, ERROR_USAGE,
		    RECORD_FILE " is damaged, or is from a later release. Remove it to go on "
				"without the old values");
}

int record_read(struct record *record, struct error *error)
{
	FILE *file = fopen(RECORD_FILE, "re");

	*record = (struct record){0};
	if (!file && errno == ENOENT)
		return 0;
	char *text = xcalloc(LARGEST_RECORD + 1, 1);
	int status = !file || (!fread(text, 1, LARGEST_RECORD, file) && ferror(file))
			     ? fail(error, ERROR_FAILED, "cannot read " RECORD_FILE ": %s",
				    strerror(errno))
			     : record_parse(record, text, error);

	if (file)
		fclose(file);
	free(text);
	return status;
}

void record_print(FILE *out, const struct record *record)
{
	json_object *document = xcheck(json_object_new_object());

	build_count(document, "record_format", RECORD_FORMAT);
	json_object *list = build_list(document, "values");

	for (size_t i = 0; i < record->count; i++)
		build_item(list, value_members, &record->values[i]);
	if (record->unfinished) {
		json_object *change = build_object(document, "unfinished");

		build_text(change, "rule", format_phrase("%jx", (uintmax_t)record->rule).text);
		build_count(change, "earlier", record->earlier);
		list = build_list(change, "steps");
		for (size_t i = 0; i < record->steps.count; i++)
			build_item(list, step_members, &record->steps.items[i]);
	}
	fprintf(out, "%s\n", json_line(document));
	json_object_put(document);
}

void record_free(struct record *record)
{
	free(record->values);
	free(record->steps.items);
	*record = (struct record){0};
}

/* A value that apply found within its limit, and did not change, may have been set by hand. It
 * says nothing of what the kernel gives a disk that is attached anew. */
static bool was_left_alone(const struct old_value *value)
{
	return !strcmp(value->old, value->set);
}

enum kinship kinship_of(const struct old_value *value, const struct target *target)
{
	const struct identity *then = &value->identity, *now = &target->identity;

	if (!strcmp(then->attachment, now->attachment))
		return KIN_SAME_ATTACHMENT;
	if (strcmp(then->model, now->model) != 0 || was_left_alone(value))
		return KIN_NONE;
	bool same_link = !strcmp(then->link, now->link);

	if (*now->id && !strcmp(then->id, now->id))
		return same_link ? KIN_SAME : KIN_MOVED;
	return same_link && *now->link ? KIN_TWIN : KIN_NONE;
}

const struct old_value *record_find(const struct record *record, const struct target *target,
				    const char *file, bool if_ruled)
{
	const struct old_value *found = NULL;
	enum kinship closest = KIN_NONE;

	for (size_t i = 0; i < record->earlier; i++) {
		const struct old_value *value = &record->values[i];
		enum kinship kinship =
			strcmp(value->file, file) != 0 ? KIN_NONE : kinship_of(value, target);

		if (kinship > closest && (kinship != KIN_TWIN || if_ruled)) {
			closest = kinship;
			found = value;
		}
	}
	return found;
}

bool record_has_set(const struct record *record, const struct target *target, const char *file,
		    const char *value)
{
	for (size_t i = 0; i < record->earlier; i++) {
		const struct old_value *each = &record->values[i];

		if (!strcmp(each->file, file) && !strcmp(each->set, value) &&
		    kinship_of(each, target))
			return true;
	}
	return false;
}
