/* Reads the targets from sysfs and the stack graph. */
#include "apply/targets.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/stack/stack.h"

struct reading {
	struct targets *targets;
	struct scsi_table table;
	struct uses uses;
};

/* The inode of a sysfs folder is new each time that the device is added. */
static int open_folder(const char *folder, struct identity *identity)
{
	int fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat status = {0};
	char boot[40];

	if (fd >= 0)
		fstat(fd, &status);
	sysfs_text(linux_root(), "proc/sys/kernel/random/boot_id", boot, sizeof(boot));
	TEXT_SET(identity->attachment, "%s %ju", boot, (uintmax_t)status.st_ino);
	return fd;
}

int target_open(const struct target *target)
{
	struct identity now;
	int fd = open_folder(target->folder, &now);

	if (!strcmp(now.attachment, target->identity.attachment))
		return fd;
	close(fd);
	return -1;
}

static size_t add_target(struct targets *targets, const char *folder, struct target *target)
{
	target->folder = xcheck(strdup(folder));
	close(open_folder(folder, &target->identity));
	targets->items = xgrow(targets->items, targets->count);
	targets->items[targets->count] = *target;
	return targets->count++;
}

/* An array without a superblock has a UUID of zeros. */
static void identify_volume(const struct layer *layer, struct identity *identity)
{
	char *id = identity->id;

	TEXT_SET(identity->model, "%s", layer->kind->what);
	if (sysfs_text(layer->source, "md/uuid", id, sizeof(identity->id)) && id[strspn(id, "0-:")])
		return;
	if (!sysfs_text(layer->source, "dm/uuid", id, sizeof(identity->id)))
		TEXT_SET(identity->id, "%s", layer->number ? layer->title : layer->name);
}

/* The same layers as the script in the exported rules reaches. */
static void add_volume(struct targets *targets, const struct layer *layer, struct target *disk)
{
	enum layer_family family = layer->kind->family;
	bool btrfs = family == FAMILY_POOL && !strcmp(layer->type, "btrfs");
	char folder[PATH_MAX];
	size_t index = 0;

	if (!btrfs && family != FAMILY_MD && family != FAMILY_MAPPER &&
	    strncmp(layer->name, "bcache", strlen("bcache")) != 0)
		return;
	TEXT_SET(folder, "%s/%s", layer->source, btrfs ? "bdi" : "queue");
	while (index < targets->count && strcmp(targets->items[index].folder, folder) != 0)
		index++;
	if (index == targets->count) {
		struct target volume = {0};

		sysfs_name(layer->source, btrfs ? "bdi" : ".", volume.name, sizeof(volume.name));
		identify_volume(layer, &volume.identity);
		add_target(targets, folder, &volume);
	}
	disk->volumes = xgrow(disk->volumes, disk->volume_count);
	disk->volumes[disk->volume_count++] = index;
}

static void add_disk(void *context, const char *sysfs, const struct host_view *view)
{
	struct reading *reading = context;
	const struct path *path = &view->path;
	struct target disk = {.path = *path, .suspended = view->suspended};
	struct identity *identity = &disk.identity;
	struct layer_list above = {0};
	char folder[PATH_MAX];

	if (!*path->block)
		return;
	TEXT_SET(disk.name, "%s", path->block);
	TEXT_SET(identity->model, "%s %s %s", view->inquiry.vendor, view->inquiry.model,
		 view->inquiry.firmware);
	sysfs_text(sysfs, "wwid", identity->id, sizeof(identity->id) - SERIAL_SIZE - 2);
	if (*view->kept.serial)
		TEXT_LIST(identity->id, "%s", view->kept.serial);
	TEXT_SET(identity->link, "%s %s %s", path->driver, path->adapter, path->bridge);
	disk_usage(sysfs, &reading->table, &reading->uses, &disk.usage);
	layers_on_disk(reading->uses.stack, &reading->table, sysfs, &above);
	for (size_t i = 0; i < above.count; i++)
		add_volume(reading->targets, above.items[i], &disk);
	free(above.items);
	TEXT_SET(folder, "%s/block/%s", sysfs, path->block);
	disk.sysfs = xcheck(strdup(sysfs));
	disk.block = xcheck(strdup(folder));
	TEXT_ADD(folder, "/queue");
	add_target(reading->targets, folder, &disk);
}

void targets_read(struct targets *targets)
{
	struct reading reading = {.targets = targets};

	*targets = (struct targets){0};
	uses_gather(&reading.uses);
	scsi_table_read(&reading.table);
	linux_views(add_disk, &reading);
	scsi_table_free(&reading.table);
	uses_free(&reading.uses);
}

void targets_free(struct targets *targets)
{
	for_each_target (target, targets) {
		free(target->folder);
		free(target->sysfs);
		free(target->block);
		free(target->volumes);
	}
	free(targets->items);
}

struct rule_effect *effects_on(const struct targets *targets, const struct rules *rules)
{
	struct rule_effect *effects = xcalloc(targets->count + 1, sizeof(*effects));

	for_each_target (disk, targets) {
		if (!disk->block)
			continue;
		unsigned limit = (effects[disk - targets->items] = rules_effect(rules, disk->block))
					 .volume_read_ahead_kb;

		for (size_t i = 0; limit && i < disk->volume_count; i++) {
			unsigned *own = &effects[disk->volumes[i]].settings.read_ahead_kb;

			*own = *own ? MIN(*own, limit) : limit;
		}
	}
	return effects;
}

struct phrase target_file(const struct target *target, enum setting setting)
{
	return file_from_queue(setting, target->path.sas_names);
}

struct phrase target_value(const struct target *target, const char *file)
{
	struct phrase value = {""};
	int folder = target_open(target);

	if (folder >= 0) {
		queue_file_read(folder, file, value.text);
		close(folder);
	}
	return value;
}

void target_tunables(const struct target *disk, struct saved_queue *saved)
{
	int queue = target_open(disk);

	save_tunables(queue, disk->folder, saved);
	close(queue);
}

bool value_meets(enum setting setting, const char *value, unsigned wanted)
{
	if (setting_kinds[setting].is_limit)
		return *value && strtoul(value, NULL, 10) <= wanted;
	return !strcmp(value, setting_value(setting, wanted).text);
}
