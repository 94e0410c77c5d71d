/* Adds the mounted file systems to the stack, each above all the devices that it uses. */
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "drive/linux/stack/readers.h"

static bool find_option(const struct mount_entry *mount, const char *key, char value[PATH_MAX])
{
	const char *at = strstr(mount->options, key);

	if (!at)
		return false;
	at += strlen(key);
	text_set(value, PATH_MAX, "%.*s", (int)strcspn(at, ","), at);
	unescape_path(value);
	return true;
}

static struct layer *btrfs_pool_above(const struct layer *device)
{
	for (size_t i = 0; device && i < device->upper.count; i++)
		if (device->upper.items[i]->kind == layer_kind_of(FAMILY_POOL, "btrfs"))
			return device->upper.items[i];
	return NULL;
}

/* The thread that writes ext4's journal is named after the journal's device, if it has its own. */
static struct layer *ext4_journal(const struct stack *stack, const struct layer *device)
{
	char thread[32];
	uint64_t pid = sysfs_number(linux_root(),
				    format_line("sys/fs/ext4/%s/journal_task", device->name).text);

	sysfs_text(linux_root(), format_phrase("proc/%ju/comm", (uintmax_t)pid).text, thread,
		   sizeof(thread));
	return strncmp(thread, "jbd2/", 5) ? NULL : stack_named(stack, thread + 5);
}

static void link_devices(const struct stack *stack, struct layer *layer, struct mount_entry *mount)
{
	struct layer *device = stack_block_device(stack, mount->number);
	char path[PATH_MAX], *rest;

	layer_link(layer, device);
	if (!strcmp(mount->type, "btrfs"))
		layer_link(layer, btrfs_pool_above(stack_node(stack, mount->source)));
	else if (!strcmp(mount->type, "zfs"))
		layer_link(layer, zfs_pool_of(stack, mount->source));
	else if (!strcmp(mount->type, "overlay") && find_option(mount, ",upperdir=", path))
		layer_link(layer, file_system_at(stack, path));
	else if (!strcmp(mount->type, "bcachefs"))
		for (char *node = mount->source; (node = strtok_r(node, ":", &rest)); node = NULL)
			layer_link(layer, stack_node(stack, node));
	else if (device && !strncmp(mount->type, "ext", 3))
		layer_link(layer, ext4_journal(stack, device));
	if (device && find_option(mount, ",logdev=", path))
		layer_link(layer, stack_node(stack, path));
	if (device && find_option(mount, ",rtdev=", path))
		layer_link(layer, stack_node(stack, path));
}

static struct layer *add_file_system(struct stack *stack, struct mount_entry *mount)
{
	struct layer *layer = stack_file_system(stack, mount->number);

	if (layer)
		return layer;
	layer = stack_add(stack, mount->point, NULL);
	layer_set_type(layer, FAMILY_MOUNT, mount->type);
	layer->number = mount->number;
	layer->mount_point = xcheck(strdup(mount->point));
	link_devices(stack, layer, mount);
	return layer;
}

void file_systems_read(struct stack *stack)
{
	FILE *table = open_table(linux_root(), "proc/self/mountinfo");
	struct mount_entry mount;

	while (mount_next(table, &mount)) {
		struct layer *layer = add_file_system(stack, &mount);

		stack->mounts = xgrow(stack->mounts, stack->mount_count);
		stack->mounts[stack->mount_count++] =
			(struct mount_point){xcheck(strdup(mount.point)), layer};
	}
	if (table)
		fclose(table);
}

struct layer *file_system_at(const struct stack *stack, const char *path)
{
	struct layer *found = NULL;
	size_t longest = 0;

	for (size_t i = 0; i < stack->mount_count; i++) {
		const char *point = stack->mounts[i].path;
		size_t length = strcmp(point, "/") ? strlen(point) : 0;

		if (length < longest || strncmp(path, point, length) != 0 ||
		    (path[length] && path[length] != '/'))
			continue;
		longest = length;
		found = stack->mounts[i].file_system;
	}
	return found;
}

static const char *type_by_magic(int fd)
{
	struct statfs system = {0};

	fstatfs(fd, &system);
	switch ((uint32_t)system.f_type) {
	case EXT4_SUPER_MAGIC:
		return "ext4";
	case XFS_SUPER_MAGIC:
		return "xfs";
	case BTRFS_SUPER_MAGIC:
		return "btrfs";
	default:
		return "";
	}
}

struct layer *stack_directory(struct stack *stack, int fd, struct mount_entry *mount)
{
	struct stat file;

	/* Inside a chroot, the mount that holds the root is not listed. */
	if (!mount_of(fd, mount)) {
		*mount = (struct mount_entry){.number = fstat(fd, &file) ? 0 : file.st_dev};
		TEXT_SET(mount->type, "%s", type_by_magic(fd));
	}
	struct layer *layer = add_file_system(stack, mount);

	/* The node that the mount table names may be gone, or be another device's by now. */
	if (!strcmp(mount->type, "btrfs"))
		layer_link(layer, btrfs_pool_of(stack, fd));
	return layer;
}
