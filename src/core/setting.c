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
const char *const switch_names[] = {"as-found", "0", "1", "unsupported", NULL};
static const size_t places[SETTING_COUNT] = {SETTINGS(PLACE, SETTING_OMITTED)};

/* A multipath map also has a scheduler of its own, and sends its requests past that of the path. */
const struct restriction_kind restriction_kinds[] = {
	[RESTRICTION_WHOLE_REQUESTS] =
		{"a multipath map or a pass-through program sends the disk whole "
		 "requests, and one over a new limit would fail",
		 "set it in multipath.conf and create the map anew, or stop that program first",
		 "ENV{DM_MULTIPATH_DEVICE_PATH}!=\"1\", TEST!=\"holders/*/mq\"",
		 "the paths of multipath maps, for which multipath.conf has max_sectors_kb"},
	[RESTRICTION_ZONES] =
		{"the disk is host-managed, and writes to a zone could fail or lose their order",
		 "set it before the disk is mounted", "ATTR{queue/zoned}!=\"host-managed\"",
		 "host-managed disks"},
	[RESTRICTION_OWN_READ_AHEAD] =
		{"a file system on the disk, such as ZFS, reads ahead by rules of its own, "
		 "so the figures for a copy do not hold for its files",
		 "limit the file system's own prefetching", NULL, NULL},
};

const struct restriction_kind *restriction_on(enum setting setting, const struct drive *drive,
					      const struct path *path)
{
	const bool applies[RESTRICTION_COUNT] = {
		[RESTRICTION_WHOLE_REQUESTS] = path->whole_requests,
		[RESTRICTION_ZONES] = drive->zoning == ZONING_HOST_MANAGED,
		[RESTRICTION_OWN_READ_AHEAD] = path->read_ahead.out_of_reach,
	};

	for (enum restriction restriction = 0; restriction < RESTRICTION_COUNT; restriction++)
		if (applies[restriction] && is_restricted_by(&setting_kinds[setting], restriction))
			return &restriction_kinds[restriction];
	return NULL;
}

enum setting first_restricted(const struct queue_settings *settings, const struct drive *drive,
			      const struct path *path)
{
	for_each_setting (setting)
		if (settings->of[setting] && restriction_on(setting, drive, path))
			return setting;
	return SETTING_NONE;
}

unsigned read_ahead_of_files(const struct path *path)
{
	return path->read_ahead.largest_kb ? path->read_ahead.largest_kb : path->read_ahead_kb;
}

struct line volume_read_ahead_file(const struct upper_volume *volume)
{
	if (!strncmp(volume->name, "btrfs-", strlen("btrfs-")))
		return format_line("/sys/class/bdi/%s/read_ahead_kb", volume->name);
	return format_line("/sys/block/%s/queue/read_ahead_kb", volume->name);
}

bool is_queue_limit(enum setting setting)
{
	return places[setting];
}

struct phrase setting_file(enum setting setting, const char *name, const struct path *path)
{
	return format_phrase(
		"%s%s", setting_kinds[setting].has_sas_name && path->sas_names ? "sas_" : "", name);
}

struct phrase setting_attribute(enum setting setting, bool sas_names)
{
	const struct setting_kind *kind = &setting_kinds[setting];

	return format_phrase(
		"%s/%s", kind->folder,
		setting_file(setting, kind->name, &(struct path){.sas_names = sas_names}).text);
}

unsigned *queue_limit_in(struct path *path, enum setting setting)
{
	return places[setting] ? (unsigned *)((char *)path + places[setting]) : NULL;
}

unsigned queue_limit_of(const struct path *path, enum setting setting)
{
	return places[setting] ? *(const unsigned *)((const char *)path + places[setting]) : 0;
}

bool can_be_switched(const struct path *path, enum setting setting)
{
	return path->switches.of[setting] == SWITCH_OFF || path->switches.of[setting] == SWITCH_ON;
}

bool uses_scheduler(const struct path *path, enum scheduler scheduler)
{
	return !strcmp(path->scheduler, scheduler_names[scheduler]);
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
