/* Reads an md array's level and state. */
#include "drive/linux/stack/readers.h"

struct members {
	unsigned faulty;
	unsigned lost; /* md still has them as in sync */
};

static bool is_reachable(const struct layer *array, const char *name)
{
	for (size_t i = 0; i < array->lower.count; i++)
		if (!strcmp(array->lower.items[i]->name, name))
			return !layer_is_lost(array->lower.items[i]);
	return false;
}

static struct members count_members(const struct layer *array)
{
	struct members members = {0};
	char state[128];
	glob_t found;

	for (size_t i = sysfs_glob(array->source, "md/dev-*", &found); i--;) {
		const char *name = basename(found.gl_pathv[i]) + strlen("dev-");

		sysfs_text(found.gl_pathv[i], "state", state, sizeof(state));
		if (strstr(state, "faulty"))
			members.faulty++;
		else if (strstr(state, "in_sync") && !is_reachable(array, name))
			members.lost++;
	}
	globfree(&found);
	return members;
}

static void md_refresh(struct layer *layer)
{
	static const char *const rebuilds[] = {"recover", "resync", "reshape", NULL};
	static const char *const scrubs[] = {"check", "repair", NULL};
	uint64_t empty_slots = sysfs_number(layer->source, "md/degraded");
	struct members members = count_members(layer);
	char action[16], condition[16];

	sysfs_text(layer->source, "md/sync_action", action, sizeof(action));
	sysfs_text(layer->source, "md/array_state", condition, sizeof(condition));
	/* Synology and QNAP mirror their system over every disk, with more slots than bays. */
	bool is_wide_mirror = !strcmp(layer->type, "raid1") && !members.faulty &&
			      sysfs_number(layer->source, "md/raid_disks") >= empty_slots + 2;

	layer->state = (struct array_state){
		.missing = empty_slots + members.lost,
		/* raid0 and linear count no missing members, and are "broken" without one. */
		.degraded = (empty_slots && !is_wide_mirror) || members.lost ||
			    !strcmp(condition, "broken"),
		.rebuilding = name_index(rebuilds, action) >= 0,
		.scrubbing = name_index(scrubs, action) >= 0,
	};
}

void md_read(struct layer *layer)
{
	char level[32];

	sysfs_text(layer->source, "md/level", level, sizeof(level));
	layer_set_type(layer, FAMILY_MD, *level ? level : "inactive");
	TEXT_SET(layer->pause, "echo idle >/sys/block/%s/md/sync_action", layer->title);
	layer->refresh = md_refresh;
}
