/*
 * Reads ZFS pools. ZFS is no holder of its devices, so the pools come from procfs, and their
 * members from the labels in udev's database, which can be read without waking a disk. */
#include <sys/sysmacros.h>

#include "drive/linux/stack/readers.h"

struct udev_record {
	bool exists, member;
	char label[256], guid[32];
	char volume[256]; /* the dataset of a ZFS volume */
};

static void take_value(const char *line, const char *key, char *value, size_t size)
{
	if (!strncmp(line, key, strlen(key)))
		text_set(value, size, "%s", line + strlen(key));
}

/* udev writes a blank in a label as an underscore, and ZFS allows both. */
static bool same_label(const char *name, const char *label)
{
	for (; *name && (*name == *label || (*name == ' ' && *label == '_')); name++)
		label++;
	return !*name && !*label;
}

static struct udev_record read_record(const struct layer *device)
{
	FILE *table =
		open_table(linux_root(), format_phrase("run/udev/data/b%u:%u",
						       major(device->number), minor(device->number))
						 .text);
	struct udev_record record = {.exists = table};
	char line[1024];

	while (table && fgets(line, sizeof(line), table)) {
		line[strcspn(line, "\n")] = '\0';
		record.member |= !strcmp(line, "E:ID_FS_TYPE=zfs_member");
		take_value(line, "E:ID_FS_LABEL=", record.label, sizeof(record.label));
		take_value(line, "E:ID_FS_UUID=", record.guid, sizeof(record.guid));
		take_value(line, "S:zvol/", record.volume, sizeof(record.volume));
	}
	if (table)
		fclose(table);
	return record;
}

static void zfs_refresh(struct layer *pool)
{
	char state[32];

	pool->state.degraded = sysfs_text(pool->source, "state", state, sizeof(state)) &&
			       strcmp(state, "ONLINE") != 0;
	pool->state.missing = pool->state.degraded;
}

static bool is_pool(const struct layer *layer)
{
	return layer->refresh == zfs_refresh;
}

/* A disk from another machine may carry the name of a pool here, but not its GUID. A cache device
 * or a spare names no pool, and so may belong to any. */
static bool is_member(const struct udev_record *record, const struct layer *pool)
{
	char guid[32];

	if (*record->guid && sysfs_text(pool->source, "guid", guid, sizeof(guid)))
		return !strcmp(guid, record->guid);
	return !*record->label || same_label(pool->name, record->label);
}

void zfs_read(struct stack *stack)
{
	size_t first = stack->layers.count;
	glob_t pools;

	for (size_t i = sysfs_glob(linux_root(), "proc/spl/kstat/zfs/*/state", &pools); i--;) {
		*strrchr(pools.gl_pathv[i], '/') = '\0';
		struct layer *pool =
			stack_add(stack, basename(pools.gl_pathv[i]), pools.gl_pathv[i]);
		struct line title = format_line("ZFS pool %s", pool->title);

		layer_set_type(pool, FAMILY_POOL, "zfs");
		TEXT_SET(pool->pause, "zpool scrub -p");
		text_add_shell_word(pool->pause, sizeof(pool->pause), pool->title);
		TEXT_SET(pool->title, "%s", title.text);
		pool->refresh = zfs_refresh;
		zfs_refresh(pool);
		if (!pool->state.degraded)
			zpool_read_scan(pool);
	}
	globfree(&pools);
	for (size_t i = 0; i < first && first < stack->layers.count; i++) {
		struct layer *device = stack->layers.items[i];
		struct udev_record record = read_record(device);

		layer_link(device, zfs_pool_of(stack, record.volume));
		for (size_t n = first; record.member && n < stack->layers.count; n++)
			if (is_member(&record, stack->layers.items[n]))
				layer_link(stack->layers.items[n], device);
	}
}

struct layer *zfs_pool_of(const struct stack *stack, const char *dataset)
{
	size_t length = strcspn(dataset, "/@");

	for (size_t i = 0; length && i < stack->layers.count; i++) {
		struct layer *pool = stack->layers.items[i];

		if (is_pool(pool) && !strncmp(pool->name, dataset, length) && !pool->name[length])
			return pool;
	}
	return NULL;
}

bool zfs_may_use(const struct stack *stack, const struct layer *disk)
{
	bool imported = false, unplaced = false;

	for (size_t i = 0; i < stack->layers.count; i++) {
		const struct layer *pool = stack->layers.items[i];

		imported |= is_pool(pool);
		unplaced |= is_pool(pool) && !pool->lower.count;
	}
	return disk && imported && (unplaced || !read_record(disk).exists);
}

void zfs_assume_member(struct stack *stack, struct layer *disk)
{
	for (size_t i = 0; i < stack->layers.count; i++)
		if (is_pool(stack->layers.items[i]))
			layer_link(stack->layers.items[i], disk);
}
