/*
 * Reads the array of Unraid's md driver, or of NonRAID, its fork. The driver neither claims its
 * members nor is their holder. Only the KEY=VALUE lines of its status file name them. */
#include "drive/linux/stack/readers.h"

enum { FIRST_PARITY = 0, SECOND_PARITY = UNRAID_SLOTS - 1 };

static void take_slot(struct unraid_status *status, const char *key, unsigned long number,
		      const char *value)
{
	if (number >= UNRAID_SLOTS)
		return;
	if (!strcmp(key, "rdevName"))
		TEXT_SET(status->slots[number].member, "%s", value);
	else if (!strcmp(key, "diskName"))
		TEXT_SET(status->slots[number].volume, "%s", value);
	else if (!strcmp(key, "rdevStatus"))
		TEXT_SET(status->slots[number].status, "%s", value);
	else if (!strcmp(key, "diskId"))
		status->slots[number].assigned = *value;
}

/* A parity slot that was never filled is "disabled", and counts in mdNumDisabled. */
static bool is_lost(const struct unraid_status *status, unsigned number)
{
	static const char *const sound[] = {"", "DISK_OK", "DISK_NP", "DISK_NEW", NULL};
	const char *word = status->slots[number].status;

	if ((number == FIRST_PARITY || number == SECOND_PARITY) && !strcmp(word, "DISK_NP_DSBL"))
		return status->slots[number].assigned;
	return name_index(sound, word) < 0;
}

void unraid_parse(FILE *table, struct unraid_status *status)
{
	char line[512], action[16] = "";
	bool syncing = false;

	*status = (struct unraid_status){0};
	while (table && fgets(line, sizeof(line), table)) {
		line[strcspn(line, "\n")] = '\0';
		char *value = strchr(line, '=');

		if (!value)
			continue;
		*value++ = '\0';
		char *slot = strchr(line, '.');

		if (slot) {
			*slot++ = '\0';
			take_slot(status, line, strtoul(slot, NULL, 10), value);
		} else if (!strcmp(line, "mdResync")) {
			syncing = strtoull(value, NULL, 10);
		} else if (!strcmp(line, "mdResyncAction")) {
			TEXT_SET(action, "%s", value);
		}
	}
	for (unsigned i = 0; i < UNRAID_SLOTS; i++) {
		status->present |= *status->slots[i].member != '\0';
		status->state.missing += is_lost(status, i);
	}
	status->state.degraded = status->state.missing;
	status->state.rebuilding = syncing && !strncmp(action, "recon", 5);
	status->state.scrubbing = syncing && !strncmp(action, "check", 5);
}

static void read_status(const char *file, struct unraid_status *status)
{
	FILE *table = fopen(file, "re");

	unraid_parse(table, status);
	if (table)
		fclose(table);
}

static void unraid_refresh(struct layer *array)
{
	struct unraid_status status;

	read_status(array->source, &status);
	array->state = status.state;
}

static void read_array(struct stack *stack, const char *name, const char *pause)
{
	struct unraid_status status;
	char file[PATH_MAX];

	TEXT_SET(file, "%s/proc/%s", linux_root(), name);
	read_status(file, &status);
	if (!status.present)
		return;
	struct layer *array = stack_add(stack, "the array", file);

	layer_set_type(array, FAMILY_POOL, "unraid");
	TEXT_SET(array->title, "the Unraid array");
	TEXT_SET(array->pause, "%s", pause);
	array->refresh = unraid_refresh;
	for (unsigned i = 0; i < UNRAID_SLOTS; i++) {
		struct layer *member = stack_named(stack, status.slots[i].member);
		struct layer *volume = stack_named(stack, status.slots[i].volume);

		layer_link(array, member);
		layer_link(volume, member);
		if (volume)
			layer_set_type(volume, FAMILY_BLOCK, "unraid");
	}
}

void unraid_read(struct stack *stack)
{
	read_array(stack, "mdstat", "mdcmd nocheck PAUSE");
	read_array(stack, "nmdstat", "nmdctl check PAUSE");
}
