/* Lists the conditions of a run, and finds those in which two runs differ. */
#include <math.h>

#include "judge/compare/conditions.h"

#include "core/random.h"
#include "judge/compare/thresholds.h"

enum relevance { ONLY_REPORTED, AFFECTS_SPEED };

struct condition_list {
	struct condition items[MAX_CONDITIONS];
	unsigned count;
};

static void add(struct condition_list *list, const char *key, enum relevance relevance,
		const char *value)
{
	assert(list->count < MAX_CONDITIONS);
	struct condition *condition = &list->items[list->count++];

	*condition = (struct condition){.key = key, .affects_speed = relevance == AFFECTS_SPEED};
	TEXT_SET(condition->value, "%s", value);
}

static const char *state(enum tristate value)
{
	return value == STATE_UNKNOWN ? "" : value == STATE_ON ? "on" : "off";
}

static const char *truth(bool value)
{
	return value ? "true" : "false";
}

static struct phrase number(uint64_t value)
{
	return value ? format_phrase("%ju", (uintmax_t)value) : (struct phrase){""};
}

static struct phrase size(uint64_t bytes)
{
	return bytes ? size_text(bytes) : (struct phrase){""};
}

static void add_drive(struct condition_list *list, const struct drive *drive)
{
	add(list, "simulated", AFFECTS_SPEED, truth(drive->simulated));
	add(list, "model", AFFECTS_SPEED, drive->model);
	add(list, "firmware", AFFECTS_SPEED, drive->firmware);
	add(list, "blocks", AFFECTS_SPEED, number(drive->blocks).text);
	add(list, "block_size", AFFECTS_SPEED, number(drive->block_size).text);
	add(list, "write_cache", AFFECTS_SPEED, state(drive->write_cache));
	add(list, "read_cache", AFFECTS_SPEED, state(drive->read_cache));
	add(list, "read_ahead", AFFECTS_SPEED, state(drive->read_ahead));
	add(list, "free_reordering", AFFECTS_SPEED, state(drive->free_reordering));
}

static void add_path(struct condition_list *list, const struct path *path)
{
	add(list, "bus", AFFECTS_SPEED, bus_names[path->bus]);
	add(list, "driver", AFFECTS_SPEED, path->driver);
	add(list, "adapter", AFFECTS_SPEED, path->adapter);
	add(list, "bridge", AFFECTS_SPEED, path->bridge);
	add(list, "ncq", AFFECTS_SPEED, state(path->ncq));
	add(list, "kernel", ONLY_REPORTED, path->kernel);
	add(list, "depth_limit", ONLY_REPORTED, number(path->depth_limit).text);
	add(list, "max_transfer", ONLY_REPORTED, size(path->max_transfer).text);
	add(list, "link_power", AFFECTS_SPEED, path->link_power);
}

/* The block layer's settings affect only a run that used the block layer. */
static void add_block_layer(struct condition_list *list, const struct measurement *run)
{
	const struct path *path = &run->path;
	enum relevance relevance = ONLY_REPORTED;

	for (unsigned i = 0; i < run->point_count; i++)
		relevance = run->points[i]->setup.via == VIA_SG ? relevance : AFFECTS_SPEED;
	add(list, "scheduler", relevance, path->scheduler);
	add(list, "nr_requests", relevance, number(path->nr_requests).text);
	for_each_setting (setting)
		if (is_queue_limit(setting))
			add(list, setting_names[setting], relevance,
			    number(queue_limit_of(path, setting)).text);
}

static void list_conditions(struct condition_list *list, const struct measurement *run)
{
	const struct conditions *conditions = &run->conditions;
	const struct block_range *range = &conditions->range;
	struct phrase blocks = format_phrase("%ju:%ju", (uintmax_t)range->first,
					     (uintmax_t)(range->first + range->blocks));

	list->count = 0;
	add_drive(list, &run->device);
	add_path(list, &run->path);
	add_block_layer(list, run);
	add(list, "command", ONLY_REPORTED, run->command);
	add(list, "tool", ONLY_REPORTED, run->tool);
	add(list, "range", AFFECTS_SPEED, range->blocks ? blocks.text : "");
	add(list, "ata_commands", AFFECTS_SPEED, truth(conditions->ata_commands));
	add(list, "in_use", AFFECTS_SPEED, truth(conditions->in_use));
	add(list, "stripe_members", AFFECTS_SPEED, number(MAX(conditions->stripe_members, 1)).text);
	add(list, "stripe_blocks", AFFECTS_SPEED, number(conditions->stripe_blocks).text);
}

unsigned changed_conditions(const struct measurement *before, const struct measurement *after,
			    struct condition_change changes[MAX_CONDITIONS])
{
	struct condition_list old, new;
	unsigned count = 0;

	list_conditions(&old, before);
	list_conditions(&new, after);
	for (unsigned i = 0; i < old.count; i++) {
		if (!*old.items[i].value || !*new.items[i].value ||
		    !strcmp(old.items[i].value, new.items[i].value))
			continue;
		changes[count].key = old.items[i].key;
		TEXT_SET(changes[count].before, "%s", old.items[i].value);
		TEXT_SET(changes[count].after, "%s", new.items[i].value);
		count++;
	}
	return count;
}

uint64_t conditions_digest(const struct measurement *run)
{
	struct condition_list list;
	/* `run` times writes differently from a sweep. */
	uint64_t hash = compares_depths(run);

	list_conditions(&list, run);
	for (unsigned i = 0; i < list.count; i++)
		if (list.items[i].affects_speed)
			hash = digest(hash, list.items[i].value, strlen(list.items[i].value) + 1);
	return hash;
}

bool same_part_of_drive(const struct measurement *a, const struct measurement *b)
{
	const struct block_range *one = &a->conditions.range, *other = &b->conditions.range;

	/* A saved result may not say. A stripe's range is a share of all its drives. */
	if (!one->blocks || !other->blocks || !a->device.blocks || !b->device.blocks ||
	    a->conditions.stripe_blocks || b->conditions.stripe_blocks)
		return true;
	return fabs(ratio_of(one->first, a->device.blocks) -
		    ratio_of(other->first, b->device.blocks)) <= SAME_RANGE_SHARE &&
	       fabs(ratio_of(one->blocks, a->device.blocks) /
			    ratio_of(other->blocks, b->device.blocks) -
		    1) <= SAME_RANGE_SHARE;
}
