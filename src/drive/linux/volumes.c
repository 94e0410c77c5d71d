/* Finds the disks behind a directory, an md or device-mapper volume, or a libata name. */
#include <errno.h>
#include <fcntl.h>
#include <linux/btrfs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <uuid.h>

#include "core/text.h"
#include "drive/linux/internal.h"

static int add_disk(const struct host_view *view, struct disk_set *set, struct error *error)
{
	struct named_disk disk = {0};

	if (*view->path.node)
		TEXT_SET(disk.node, "%s", view->path.node);
	else
		TEXT_SET(disk.node, "/dev/%s", view->path.block);
	TEXT_SET(disk.block, "%s", view->path.block);
	TEXT_SET(disk.ata_port, "%s", view->path.ata_port);
	for (unsigned i = 0; i < set->count; i++)
		if (!strcmp(set->disks[i].node, disk.node))
			return 0;
	if (set->count == MAX_NAMED_DISKS)
		return fail(error, ERROR_USAGE, "has over %d disks or paths behind it; name fewer",
			    MAX_NAMED_DISKS);
	set->disks[set->count++] = disk;
	return 0;
}

static int add_bottom_device(const char *block, struct disk_set *set, struct error *error)
{
	char link[PATH_MAX], sysfs[PATH_MAX], name[64];
	struct host_view view;

	TEXT_SET(link, "%s/device", block);
	if (realpath(link, sysfs) && sysfs_name(sysfs, "scsi_device/*", name, sizeof(name)) &&
	    is_disk(sysfs)) {
		view_from_sysfs(sysfs, &view);
		return add_disk(&view, set, error);
	}
	sysfs_name(block, ".", name, sizeof(name));
	list_once(set->others, sizeof(set->others), name);
	return 0;
}

static bool find_whole_device(const char *folder, char block[PATH_MAX])
{
	if (!realpath(folder, block))
		return false;
	if (sysfs_number(block, "partition"))
		*strrchr(block, '/') = '\0';
	return true;
}

static bool is_volume(const char *block)
{
	char name[64];

	return sysfs_name(block, "{md,dm,slaves/*}", name, sizeof(name));
}

/* NOLINTNEXTLINE(misc-no-recursion): the kernel allows no cycle among volumes. */
static int add_matches(const char *folder, const char *pattern, struct disk_set *set,
		       struct error *error)
{
	char block[PATH_MAX];
	glob_t found;
	size_t count = sysfs_glob_sorted(folder, pattern, &found);
	int status = 0;

	for (size_t i = 0; i < count && !status; i++) {
		if (!find_whole_device(found.gl_pathv[i], block))
			continue;
		if (!is_volume(block)) {
			status = add_bottom_device(block, set, error);
			continue;
		}
		list_once(set->volumes, sizeof(set->volumes), strrchr(block, '/') + 1);
		status = add_matches(block, "slaves/*", set, error);
	}
	globfree(&found);
	return status;
}

static struct phrase block_folder(dev_t number)
{
	return format_phrase("sys/dev/block/%u:%u", major(number), minor(number));
}

static int check_found(const struct disk_set *set, struct error *error)
{
	if (set->count)
		return 0;
	if (*set->others)
		return fail(error, ERROR_USAGE,
			    "is on %s, and not on a SCSI, SATA or USB disk; 'tagdepth list' shows "
			    "those",
			    set->others);
	if (*set->volumes)
		return fail(error, ERROR_USAGE, "has no disk behind it: %s has no members",
			    set->volumes);
	if (!strcmp(set->file_system, "zfs"))
		return fail(error, ERROR_USAGE,
			    "is on ZFS, whose disks sysfs does not show; 'zpool status -LP' lists "
			    "them");
	return fail(error, ERROR_USAGE,
		    "is on a file system%s%s that has no disk of its own; 'tagdepth list' shows "
		    "the disks",
		    *set->file_system ? " of type " : "", set->file_system);
}

/* btrfs gives its files device numbers that are not those of its disks. */
static int add_btrfs(int directory, struct disk_set *set, struct error *error)
{
	struct btrfs_ioctl_fs_info_args info = {0};
	char uuid[UUID_STR_LEN];
	int fd = openat(directory, ".", O_RDONLY | O_CLOEXEC);
	int cause = fd < 0 || ioctl(fd, BTRFS_IOC_FS_INFO, &info) ? errno : 0;

	if (fd >= 0)
		close(fd);
	if (cause)
		return fail(error, ERROR_FAILED, "cannot ask btrfs for its disks: %s",
			    strerror(cause));
	uuid_unparse_lower(info.fsid, uuid);
	return add_matches(linux_root(), format_line("sys/fs/btrfs/%s/devices/*", uuid).text, set,
			   error);
}

static int check_mount_point(const char *directory, const struct mount_entry *mount,
			     struct error *error)
{
	char real[PATH_MAX], shown[200];

	if (realpath(directory, real) && !strcmp(real, mount->point))
		return 0;
	text_escape(shown, sizeof(shown), mount->point, strlen(mount->point));
	return fail(error, ERROR_USAGE, "is a directory, but nothing is mounted on it%s%s",
		    *shown ? "; for the disks that hold it, name " : "", shown);
}

static int add_directory(const char *directory, bool mount_point, struct disk_set *set,
			 struct error *error)
{
	int fd = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct mount_entry mount;
	struct stat file;

	if (fd < 0)
		return fail(error, ERROR_USAGE, "cannot be opened: %s", strerror(errno));
	/* Inside a chroot, the mount that holds the root is not listed. */
	if (!mount_of(fd, &mount))
		mount = (struct mount_entry){.number = fstat(fd, &file) ? 0 : file.st_dev};
	text_escape(set->file_system, sizeof(set->file_system), mount.type, strlen(mount.type));
	int status = mount_point ? check_mount_point(directory, &mount, error) : 0;

	if (!status && !strcmp(mount.type, "btrfs"))
		status = add_btrfs(fd, set, error);
	else if (!status)
		status = add_matches(linux_root(), block_folder(mount.number).text, set, error);
	close(fd);
	return status ? -1 : check_found(set, error);
}

/* The length of "ata3" or "ata3.00", which a log follows with a colon; 0 for any other name. */
static size_t ata_name_length(const char *name)
{
	static const char digits[] = "0123456789";

	if (strncmp(name, "ata", 3) != 0 || !strspn(name + 3, digits))
		return 0;
	size_t length = 3 + strspn(name + 3, digits);

	if (name[length] == '.' && strspn(name + length + 1, digits) == 2)
		length += 3;
	return !name[length] || !strcmp(name + length, ":") ? length : 0;
}

static int add_ata_drives(const char *name, struct disk_set *set, struct error *error)
{
	size_t length = ata_name_length(name);
	struct scsi_table table;
	struct host_view view;
	int status = 0;

	scsi_table_read(&table);
	for (size_t i = 0; i < table.count && !status; i++) {
		const char *port = view.path.ata_port;

		view_from_sysfs(table.entries[i].sysfs, &view);
		if (!strncmp(port, name, length) && (!port[length] || port[length] == '.') &&
		    is_disk(table.entries[i].sysfs))
			status = add_disk(&view, set, error);
	}
	scsi_table_free(&table);
	if (!status && !set->count)
		return fail(error, ERROR_USAGE,
			    "no disk has this libata name now: the kernel may have dropped it, or "
			    "numbered the ports differently at this boot. 'tagdepth list' shows "
			    "each disk's port");
	return status;
}

int linux_disks_behind(const char *name, struct disk_set *set, struct error *error)
{
	char folder[PATH_MAX], block[PATH_MAX];
	struct stat file;

	*set = (struct disk_set){0};
	if (ata_name_length(name))
		return add_ata_drives(name, set, error) ? -1 : 1;
	if (stat(name, &file))
		return 0;
	if (S_ISDIR(file.st_mode))
		return add_directory(name, true, set, error) ? -1 : 1;
	TEXT_SET(folder, "%s/%s", linux_root(), block_folder(file.st_rdev).text);
	if (!S_ISBLK(file.st_mode) || !find_whole_device(folder, block) || !is_volume(block))
		return 0;
	return add_matches(block, ".", set, error) || check_found(set, error) ? -1 : 1;
}

int linux_disks_of_directory(const char *directory, struct disk_set *set, struct error *error)
{
	const char *nodes[MAX_NAMED_DISKS] = {0};
	unsigned chosen[MAX_NAMED_DISKS], kept = 0;

	*set = (struct disk_set){0};
	if (add_directory(directory, false, set, error))
		return -1;
	for (unsigned i = 0; i < set->count; i++)
		nodes[i] = set->disks[i].node;
	linux_choose_paths(nodes, set->count, chosen);
	for (unsigned i = 0; i < set->count; i++)
		if (chosen[i] == i)
			set->disks[kept++] = set->disks[i];
	set->count = kept;
	return 0;
}
