/* Reads an md array's level and state. */
#include "drive/linux/stack/readers.h"

static bool has_faulty_member(const char *array)
{
	bool faulty = false;
	char state[128];
	glob_t members;

	for (size_t i = sysfs_glob(array, "md/dev-*", &members); i--;)
		faulty |= sysfs_text(members.gl_pathv[i], "state", state, sizeof(state)) &&
			  strstr(state, "faulty");
	globfree(&members);
	return faulty;
}

/* Synology and QNAP mirror their system over every disk, with more slots than there are bays. */
static bool has_only_unused_slots(const struct layer *layer)
{
	return !strcmp(layer->type, "raid1") &&
	       sysfs_number(layer->source, "md/raid_disks") >= layer->state.missing + UINT64_C(2) &&
	       !has_faulty_member(layer->source);
}

void md_read(struct layer *layer)
{
	static const char *const rebuilds[] = {"recover", "resync", "reshape", NULL};
	static const char *const scrubs[] = {"check", "repair", NULL};
	struct array_state *state = &layer->state;
	char level[32], action[16], condition[16];

	sysfs_text(layer->source, "md/level", level, sizeof(level));
	sysfs_text(layer->source, "md/sync_action", action, sizeof(action));
	sysfs_text(layer->source, "md/array_state", condition, sizeof(condition));
	layer_set_type(layer, FAMILY_MD, *level ? level : "inactive");
	state->missing = sysfs_number(layer->source, "md/degraded");
	/* raid0 and linear have no count of missing members, and are "broken" without one. */
	state->degraded =
		(state->missing && !has_only_unused_slots(layer)) || !strcmp(condition, "broken");
	state->rebuilding = name_index(rebuilds, action) >= 0;
	state->scrubbing = name_index(scrubs, action) >= 0;
	TEXT_SET(layer->pause, "echo idle >/sys/block/%s/md/sync_action", layer->title);
	layer->refresh = md_read;
}
