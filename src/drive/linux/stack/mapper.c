/* Asks device-mapper for a volume's targets, which sysfs does not show, and for its state. */
#include <fcntl.h>
#include <linux/dm-ioctl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "drive/linux/stack/readers.h"

#define SMALLEST_REPLY (16 * KIB)
#define LARGEST_REPLY (16 * MIB)

/* A table can hold an encryption key. */
static void free_reply(struct dm_ioctl *reply)
{
	explicit_bzero(reply, reply->data_size);
	free(reply);
}

static struct dm_ioctl *ask(dev_t number, unsigned flags)
{
	char control[PATH_MAX];
	struct dm_ioctl *reply = NULL;

	TEXT_SET(control, "%s/dev/mapper/control", linux_root());
	int fd = open(control, O_RDONLY | O_CLOEXEC);

	for (size_t size = SMALLEST_REPLY; fd >= 0 && !reply && size <= LARGEST_REPLY; size *= 4) {
		reply = xcalloc(1, size + 1);
		*reply = (struct dm_ioctl){.version = {DM_VERSION_MAJOR},
					   .data_size = size,
					   .data_start = sizeof(*reply),
					   .flags = flags | DM_NOFLUSH_FLAG | DM_SECURE_DATA_FLAG,
					   .dev = number};
		if (ioctl(fd, DM_TABLE_STATUS, reply) || (reply->flags & DM_BUFFER_FULL_FLAG)) {
			free_reply(reply);
			reply = NULL;
		}
	}
	if (fd >= 0)
		close(fd);
	return reply;
}

/*
 * raid:   LEVEL COUNT HEALTH DONE/TOTAL ACTION ...
 * mirror: COUNT DEVICE... DONE/TOTAL 1 HEALTH ...
 * HEALTH has a letter for each member: A is in sync, a is not yet, and any other is lost. */
void mapper_parse_status(const char *type, const char *status, struct array_state *state)
{
	char health[256] = "", action[16] = "", done[24], total[24];
	const char *ratio = strchr(status, '/');

	if (!strcmp(type, "raid")) {
		if (sscanf(status, "%*s %*s %255s %*s %15s", health, action) < 1)
			return;
	} else if (!strcmp(type, "mirror") && ratio) {
		while (ratio > status && ratio[-1] != ' ')
			ratio--;
		if (sscanf(ratio, "%23[0-9]/%23[0-9] %*s %255s", done, total, health) != 3)
			return;
		state->rebuilding |= strcmp(done, total) != 0;
	}
	for (const char *member = health; *member; member++)
		state->missing += *member != 'A' && *member != 'a';
	state->degraded = state->missing;
	state->rebuilding |= strchr(health, 'a') || !strcmp(action, "reshape");
	state->scrubbing |= !strcmp(action, "check") || !strcmp(action, "repair");
}

/* Of a volume's targets, the one that needs most care gives its kind. */
static unsigned care_needed(const struct layer_kind *kind)
{
	return 8 * !(kind->traits & BEARS_SETTINGS) + 4 * !(kind->traits & BEARS_SCRATCH) +
	       2 * !!(kind->traits & LAYER_ARRAY) + !(kind->traits & LAYER_DIRECT);
}

static void read_targets(struct layer *layer, bool with_state)
{
	struct dm_ioctl *reply = ask(layer->number, with_state ? 0 : DM_STATUS_TABLE_FLAG);
	char level[16];

	if (!reply)
		return;
	const char *start = (char *)reply + reply->data_start, *at = start;

	layer->state = (struct array_state){0};
	layer->suspended = reply->flags & DM_SUSPEND_FLAG;
	for (unsigned i = 0; i < reply->target_count; i++) {
		const struct dm_target_spec *target = (const void *)at;
		const char *type = target->target_type, *words = at + sizeof(*target);

		if (with_state)
			mapper_parse_status(type, words, &layer->state);
		if (!strcmp(type, "raid") && sscanf(words, "%15s", level) == 1)
			type = level;
		if (!i ||
		    care_needed(layer_kind_of(FAMILY_MAPPER, type)) > care_needed(layer->kind))
			layer_set_type(layer, FAMILY_MAPPER, type);
		at = start + target->next;
	}
	free_reply(reply);
}

static void mapper_refresh(struct layer *layer)
{
	read_targets(layer, true);
	if (layer_has(layer, LAYER_ARRAY) && layer_lost_members(layer))
		layer->state.degraded = true;
}

void mapper_read(struct layer *layer)
{
	char name[DM_NAME_LEN], uuid[DM_UUID_LEN];

	if (sysfs_text(layer->source, "dm/name", name, sizeof(name)))
		TEXT_SET(layer->title, "device-mapper %s", name);
	TEXT_SET(layer->pause, "dmsetup message");
	text_add_shell_word(layer->pause, sizeof(layer->pause), name);
	TEXT_ADD(layer->pause, " 0 idle");
	sysfs_text(layer->source, "dm/uuid", uuid, sizeof(uuid));
	layer_set_type(layer, FAMILY_MAPPER,
		       strncmp(uuid, "mpath-", 6) ? "unreadable" : "multipath");
	/* The status of a thin volume is read from the disk, which would wake it. */
	read_targets(layer, false);
	layer->refresh = mapper_refresh;
}
