/* Makes the temporary file of --scratch. It has no name, so it is freed however tagdepth ends. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "core/random.h"
#include "core/stamp.h"
#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/block_internal.h"
#include "drive/linux/stack/stack.h"

/* More than any drive's cache holds, if the drive can write it in FILL_TIME. */
#define LARGEST (2 * GIB)
#define SMALLEST (64 * MIB)
#define FILL_TIME (10 * SECOND)
#define PIECE MIB
enum { SHARE_OF_FREE = 10 };

/* ext4 then ignores O_DIRECT. */
static bool journals_data(int fd)
{
	char folder[PATH_MAX], name[64], options[2048];
	struct stat status = {0};

	fstat(fd, &status);
	TEXT_SET(folder, "%s/sys/dev/block/%u:%u", linux_root(), major(status.st_dev),
		 minor(status.st_dev));
	sysfs_name(folder, ".", name, sizeof(name));
	TEXT_SET(folder, "%s/proc/fs/ext4/%s", linux_root(), name);
	sysfs_raw_text(folder, "options", options, sizeof(options));
	return strstr(options, "data=journal");
}

static void find_indirection(const struct disk_set *set, int fd, struct scratch_file *file)
{
	int flags = 0;

	ioctl(fd, FS_IOC_GETFLAGS, &flags);
	if (*set->indirect)
		TEXT_SET(file->indirect, "%s", set->indirect);
	else if (flags & FS_ENCRYPT_FL)
		TEXT_SET(file->indirect, "the file system encrypts");
	else if ((flags & FS_JOURNAL_DATA_FL) || journals_data(fd))
		TEXT_SET(file->indirect, "the file system journals data");
}

/* A block that has only been allocated is read without the disk, and written with the journal. */
static int fill(struct backend *backend, int fd, const atomic_int *stop_signal, uint64_t *bytes)
{
	uint64_t end = backend->transport->now(backend) + FILL_TIME, done = 0;
	uint8_t *data = xcheck(aligned_alloc(getpagesize(), PIECE));
	ssize_t written = PIECE;

	/* Allocating at once keeps the file in few extents. Not every file system can. */
	if (fallocate(fd, 0, 0, (off_t)*bytes) && errno != EOPNOTSUPP)
		written = -1;
	while (written == PIECE && done < *bytes && !atomic_load(stop_signal) &&
	       !atomic_load(&backend->halt.raised) &&
	       (done < SMALLEST || backend->transport->now(backend) < end)) {
		stamp_fill(data, &(struct stamp){scramble(end), done / 512, 0}, PIECE / 512, 512);
		errno = ENOSPC;
		written = pwrite(fd, data, PIECE, (off_t)done);
		done += PIECE;
	}
	int cause = errno;

	free(data);
	errno = cause;
	*bytes = MAX(done, PIECE);
	return written != PIECE || ftruncate(fd, (off_t)*bytes) || fsync(fd) ? -1 : 0;
}

static int check_disk(const struct sg_device *device, const char *directory, struct disk_set *set,
		      struct error *error)
{
	if (linux_scratch_disks(directory, true, set, error))
		return -1;
	for (unsigned i = 0; i < set->count; i++)
		if (linux_same_disk(device->view.path.node, set->disks[i].node))
			return 0;
	return fail(error, ERROR_USAGE, "the folder of --scratch is on %s, not on this disk",
		    set->disks[0].block);
}

/* Otherwise each write takes new space, and an extent is freed only when all of it is replaced. */
static int overwrite_in_place(int fd, struct error *error)
{
	struct statfs system;
	int flags = 0;

	if (fstatfs(fd, &system) || (uint32_t)system.f_type != BTRFS_SUPER_MAGIC)
		return 0;
	ioctl(fd, FS_IOC_GETFLAGS, &flags);
	/* The compression that the file has from its directory must be cleared first. */
	flags &= ~(FS_COMPR_FL | FS_NOCOMP_FL);
	ioctl(fd, FS_IOC_SETFLAGS, &flags);
	flags |= FS_NOCOW_FL;
	if (!ioctl(fd, FS_IOC_SETFLAGS, &flags) && !ioctl(fd, FS_IOC_GETFLAGS, &flags) &&
	    (flags & FS_NOCOW_FL))
		return 0;
	return fail(error, ERROR_UNSAFE,
		    "refusing to write: btrfs will not overwrite the scratch file in place, so it "
		    "could take more than its share of the free space");
}

static int make_file(struct backend *backend, int fd, const atomic_int *stop_signal,
		     struct scratch_file *file, struct error *error)
{
	struct statvfs space;

	if (fd < 0 && (errno == EOPNOTSUPP || errno == EINVAL || errno == EISDIR))
		return fail(error, ERROR_USAGE,
			    "--scratch needs a file system with unnamed files (O_TMPFILE) and "
			    "direct I/O, such as ext4, XFS or btrfs");
	/* A set-group-ID directory would have the file charged to its group's quota. */
	if (fd < 0 || fchown(fd, -1, getegid()) || fstatvfs(fd, &space))
		return fail(error, ERROR_FAILED, "cannot make the scratch file: %s",
			    strerror(errno));
	if (overwrite_in_place(fd, error))
		return -1;
	uint64_t quota = btrfs_quota_room(fd);

	file->free_bytes = MIN((uint64_t)space.f_bavail * space.f_frsize, quota);
	file->bytes = MIN(LARGEST, file->free_bytes / SHARE_OF_FREE / PIECE * PIECE);
	if (file->bytes < SMALLEST)
		return fail(error, ERROR_UNSAFE,
			    "--scratch takes at most a tenth of the free space, and so needs %s "
			    "free; there is %s",
			    size_text(SMALLEST * SHARE_OF_FREE).text,
			    size_text(file->free_bytes / MIB * MIB).text);
	if (fill(backend, fd, stop_signal, &file->bytes))
		return fail(error, ERROR_FAILED, "cannot fill the scratch file: %s",
			    strerror(errno));
	return backend_is_halted(backend, error) ? -1 : 0;
}

struct block_io *block_open_scratch(struct backend *backend, const char *directory,
				    const atomic_int *stop_signal, struct scratch_file *file,
				    struct error *error)
{
	struct disk_set *set = xcalloc(1, sizeof(*set));
	int status = check_disk(sg_device(backend), directory, set, error), fd = -1;

	*file = (struct scratch_file){0};
	if (!status)
		status = watch_scratch(sg_device(backend), directory, error);
	if (!status) {
		/* With O_EXCL, nobody can give the file a name later. */
		fd = open(directory, O_TMPFILE | O_EXCL | O_RDWR | O_DIRECT | O_CLOEXEC, 0600);
		status = make_file(backend, fd, stop_signal, file, error);
	}
	if (!status)
		find_indirection(set, fd, file);
	free(set);
	if (!status)
		return block_open(backend, fd, true, true, error);
	close(fd);
	return NULL;
}
