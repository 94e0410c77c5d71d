/* Changes one value of a JSON line. Most changes of bytes would only break its syntax, and so never
 * reach the analysis or the reports. */
#include <json-c/json.h>

#include "core/random.h"
#include "core/util.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static json_object *another_value(json_object *old, uint64_t *random)
{
	static const double numbers[] = {0,  1,	  2,   31,     64,   255,  256,	 257,	4096,
					 -1, 0.5, 1e9, 1e-300, 1e-9, 1e12, 1e15, 1e300, 0x1p32};
	char text[256];

	switch (random_below(random, 8) ? json_object_get_type(old) : json_type_null) {
	case json_type_boolean:
		return json_object_new_boolean(!json_object_get_boolean(old));
	case json_type_int:
	case json_type_double:
		return json_object_new_double(numbers[random_below(random, COUNT_OF(numbers))]);
	case json_type_string:
		strncpy(text, json_object_get_string(old), sizeof(text) - 1);
		return json_object_new_string_len(
			text, (int)LLVMFuzzerMutate((uint8_t *)text,
						    strnlen(text, sizeof(text) - 1), sizeof(text)));
	case json_type_array:
		return json_object_new_array();
	default:
		return old ? NULL : json_object_new_int(1);
	}
}

static bool change_inside(json_object *value, uint64_t *random);

static void change_member(json_object *object, uint64_t *random) // NOLINT(misc-no-recursion)
{
	uint64_t skip = random_below(random, json_object_object_length(object));
	struct json_object_iterator at = json_object_iter_begin(object);

	while (skip--)
		json_object_iter_next(&at);
	json_object *member = json_object_iter_peek_value(&at);

	if (!change_inside(member, random))
		json_object_object_add(object, json_object_iter_peek_name(&at),
				       another_value(member, random));
}

static void change_item(json_object *array, uint64_t *random) // NOLINT(misc-no-recursion)
{
	size_t index = random_below(random, json_object_array_length(array));
	json_object *item = json_object_array_get_idx(array, index);

	if (!random_below(random, 8))
		json_object_array_del_idx(array, index, 1);
	else if (!random_below(random, 8))
		json_object_array_add(array, json_object_get(item));
	else if (!change_inside(item, random))
		json_object_array_put_idx(array, index, another_value(item, random));
}

/* False if the value itself is the thing to change. */
static bool change_inside(json_object *value, uint64_t *random) // NOLINT(misc-no-recursion)
{
	if (!random_below(random, 20))
		return false;
	if (json_object_is_type(value, json_type_object) && json_object_object_length(value))
		change_member(value, random);
	else if (json_object_is_type(value, json_type_array) && json_object_array_length(value))
		change_item(value, random);
	else
		return false;
	return true;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
	uint64_t random = seed;
	const uint8_t *second_line = memchr(data, '\n', size);
	size_t start = second_line && seed % 2 ? (size_t)(second_line + 1 - data) : 0, length = 0;
	json_tokener *tokener = json_tokener_new();
	json_object *document = json_tokener_parse_ex(tokener, (char *)data + start, size - start);
	size_t end = start + json_tokener_get_parse_end(tokener);
	const char *text = NULL;

	if (random_below(&random, 5) && change_inside(document, &random))
		text = json_object_to_json_string_length(document, JSON_C_TO_STRING_PLAIN, &length);
	if (text && start + length + 1 + size - end <= room) {
		memmove(data + start + length + 1, data + end, size - end);
		memcpy(data + start, text, length);
		data[start + length] = '\n';
		size += start + length + 1 - end;
	} else {
		size = LLVMFuzzerMutate(data, size, room);
	}
	json_object_put(document);
	json_tokener_free(tokener);
	return size;
}
