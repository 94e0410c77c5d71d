/* Expands the table of settings, and words their values. */
#include "core/setting.h"

#include <stddef.h>

#include "core/drive.h"
#include "core/text.h"

#define LIMIT_KIND(constant, member, ...) \
	{.name = #member, .folder = "queue", .is_limit = true, .exported = true, __VA_ARGS__},
#define OTHER_KIND(constant, member, ...) {.name = __VA_ARGS__},
#define LIMIT_NAME(constant, member, ...) #member,
#define OTHER_NAME(constant, member, name, ...) name,
#define PLACE(constant, member, ...) [SETTING_##constant] = offsetof(struct path, member),

const struct setting_kind setting_kinds[] = {SETTINGS(LIMIT_KIND, OTHER_KIND)};
const char *const setting_names[] = {SETTINGS(LIMIT_NAME, OTHER_NAME) NULL};
const char *const scheduler_names[] = {"as-found", "none", "mq-deadline", "bfq", NULL};
static const size_t places[SETTING_COUNT] = {SETTINGS(PLACE, SETTING_OMITTED)};

bool is_queue_limit(enum setting setting)
{
	return places[setting];
}

unsigned *queue_limit_in(struct path *path, enum setting setting)
{
	return places[setting] ? (unsigned *)((char *)path + places[setting]) : NULL;
}

unsigned queue_limit_of(const struct path *path, enum setting setting)
{
	return places[setting] ? *(const unsigned *)((const char *)path + places[setting]) : 0;
}

bool same_settings(const struct queue_settings *a, const struct queue_settings *b)
{
	return !memcmp(a->of, b->of, sizeof(a->of));
}

bool changes_nothing(const struct queue_settings *settings)
{
	return same_settings(settings, &(struct queue_settings){0});
}

struct phrase setting_value(enum setting setting, unsigned value)
{
	const char *const *choices = setting_kinds[setting].choices;

	return choices ? format_phrase("%s", choices[value]) : format_phrase("%u", value);
}

struct phrase setting_value_text(enum setting setting, unsigned value)
{
	uint64_t unit = setting_kinds[setting].unit;

	return unit ? size_text(value * unit) : setting_value(setting, value);
}
