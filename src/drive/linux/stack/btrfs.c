/* Reads the devices and the state of each mounted btrfs. It is no holder of its devices. */
#include <fcntl.h>
#include <linux/btrfs.h>
#include <linux/btrfs_tree.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uuid.h>

#include "drive/linux/stack/readers.h"

static bool read_uuid(int fd, char uuid[UUID_STR_LEN])
{
	struct btrfs_ioctl_fs_info_args info = {0};

	if (ioctl(fd, BTRFS_IOC_FS_INFO, &info))
		return false;
	uuid_unparse_lower(info.fsid, uuid);
	return true;
}

static bool is_in_pool(int fd, const struct layer *pool)
{
	char uuid[UUID_STR_LEN];

	return read_uuid(fd, uuid) && !strcmp(uuid, pool->name);
}

static const char *mount_point_of(const struct layer *pool)
{
	return pool->upper.count ? pool->upper.items[0]->mount_point : "";
}

/* Returns -1 if the pool is not mounted here, or another mount hides it. */
static int open_pool(const struct layer *pool)
{
	int fd = open(mount_point_of(pool), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd < 0 || is_in_pool(fd, pool))
		return fd;
	close(fd);
	return -1;
}

static void say_how_to_pause(struct layer *pool)
{
	const char *point = mount_point_of(pool);
	char shown[160];

	text_escape(shown, sizeof(shown), point, strlen(point));
	TEXT_SET(pool->pause, "btrfs scrub cancel");
	text_add_shell_word(pool->pause, sizeof(pool->pause), shown);
}

/* btrfs tells of a scrub only through a mount. */
static void btrfs_refresh(struct layer *pool)
{
	struct array_state state = {0};
	int fd = open_pool(pool);
	char operation[32];
	glob_t members;

	sysfs_text(pool->source, "exclusive_operation", operation, sizeof(operation));
	state.rebuilding = !strcmp(operation, "device replace");
	for (size_t i = sysfs_glob(pool->source, "devinfo/*", &members); i--;) {
		struct btrfs_ioctl_scrub_args scrub = {
			.devid = strtoull(basename(members.gl_pathv[i]), NULL, 10)};

		state.missing += sysfs_number(members.gl_pathv[i], "missing") != 0;
		state.scrubbing |= fd >= 0 && !state.rebuilding &&
				   !ioctl(fd, BTRFS_IOC_SCRUB_PROGRESS, &scrub);
	}
	globfree(&members);
	if (fd >= 0)
		close(fd);
	state.degraded = state.missing || layer_lost_members(pool);
	pool->state = state;
	if (state.scrubbing)
		say_how_to_pause(pool);
}

void btrfs_read(struct stack *stack)
{
	glob_t pools;

	for (size_t i = sysfs_glob(linux_root(), "sys/fs/btrfs/*/devices", &pools); i--;) {
		*strrchr(pools.gl_pathv[i], '/') = '\0';
		const char *folder = pools.gl_pathv[i];
		struct layer *pool = stack_add(stack, basename(folder), folder);

		layer_set_type(pool, FAMILY_POOL, "btrfs");
		TEXT_SET(pool->title, "a file system");
		pool->refresh = btrfs_refresh;
		link_members(stack, pool, "devices/*");
	}
	globfree(&pools);
}

struct layer *btrfs_pool_of(const struct stack *stack, int directory)
{
	int fd = openat(directory, ".", O_RDONLY | O_CLOEXEC);
	struct layer *found = NULL;

	if (fd < 0)
		return NULL;
	for (size_t i = 0; !found && i < stack->layers.count; i++) {
		struct layer *pool = stack->layers.items[i];

		if (pool->refresh == btrfs_refresh && is_in_pool(fd, pool))
			found = pool;
	}
	close(fd);
	return found;
}

static uint64_t room_under(const char *group, const char *limit, const char *used)
{
	uint64_t most = sysfs_number(group, limit);

	return most ? surplus(most, sysfs_number(group, used)) : UINT64_MAX;
}

/* sysfs does not show which groups of a higher level hold the subvolume, so all of them count. */
uint64_t btrfs_quota_room(int fd)
{
	struct btrfs_ioctl_ino_lookup_args subvolume = {.objectid = BTRFS_FIRST_FREE_OBJECTID};
	uint64_t room = UINT64_MAX;
	char uuid[UUID_STR_LEN];
	glob_t groups;

	if (!read_uuid(fd, uuid) || ioctl(fd, BTRFS_IOC_INO_LOOKUP, &subvolume))
		return room;
	struct line pattern = format_line("sys/fs/btrfs/%s/qgroups/{0_%ju,[1-9]*_*}", uuid,
					  (uintmax_t)subvolume.treeid);

	for (size_t i = sysfs_glob(linux_root(), pattern.text, &groups); i--;) {
		uint64_t referenced =
			room_under(groups.gl_pathv[i], "max_referenced", "referenced");
		uint64_t exclusive = room_under(groups.gl_pathv[i], "max_exclusive", "exclusive");

		room = MIN(room, MIN(referenced, exclusive));
	}
	globfree(&groups);
	return room;
}
