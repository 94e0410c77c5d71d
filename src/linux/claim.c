/* Takes a disk for ourselves, and looks for data on it. The sg path itself protects nothing. */
#include <blkid.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "linux/internal.h"

/* udev and the guardian of a killed run let go within moments, so refusals wait this long. */
enum { PATIENCE = 10, PAUSE_US = 100000 };

static bool lock(int fd)
{
	for (int tries = PATIENCE; flock(fd, LOCK_EX | LOCK_NB); usleep(PAUSE_US))
		if (!tries--)
			return false;
	return true;
}

/* Opens the node of a block device in sysfs, and makes sure that it is still that device. */
static int open_block(const char *folder, int flags)
{
	char name[64], node[80];
	struct stat status;

	sysfs_name(folder, ".", name, sizeof(name));
	TEXT_SET(node, "/dev/%s", name);
	/* Read-only, because closing a node that was open for writing makes udev probe it. */
	int fd = open(node, O_RDONLY | O_NONBLOCK | O_CLOEXEC | flags);

	if (fd >= 0 && (fstat(fd, &status) || !S_ISBLK(status.st_mode) ||
			status.st_rdev != sysfs_device_number(folder))) {
		close(fd);
		errno = ENOENT;
		return -1;
	}
	return fd;
}

static int claim_path(struct sg_device *device, const char *sysfs, enum claim *claim,
		      struct error *error)
{
	char name[32], folder[PATH_MAX];

	if (!sysfs_name(sysfs, "block/*", name, sizeof(name))) {
		*claim = CLAIM_NO_BLOCK_NODE;
		return 0;
	}
	if (device->claim_count == MAX_PATHS) {
		*claim = CLAIM_BUSY;
		return 0;
	}
	TEXT_SET(folder, "%s/block/%s", sysfs, name);
	int fd = open_block(folder, O_EXCL);

	if (fd >= 0)
		device->claims[device->claim_count++] = fd;
	else if (errno == EBUSY || errno == ENOENT)
		*claim = errno == EBUSY ? CLAIM_BUSY : CLAIM_NO_BLOCK_NODE;
	else if (errno == ENXIO)
		return fail(error, ERROR_FAILED, "/dev/%s was removed or set offline", name);
	else
		return fail(error, ERROR_FAILED, "cannot open /dev/%s: %s", name, strerror(errno));
	return 0;
}

/* A claim does not notice a program that merely has the disk open, such as a virtual machine. */
static bool has_lasting_users(const struct sg_device *device)
{
	char users[400];

	for (int tries = PATIENCE; tries--; usleep(PAUSE_US)) {
		name_users(device->sysfs, users, sizeof(users));
		if (!*users)
			return false;
	}
	return true;
}

int claim_disk(struct backend *backend, enum claim *claim, struct error *error)
{
	struct sg_device *device = sg_device(backend);
	char real[PATH_MAX];
	glob_t paths;

	if (!lock(device->fd))
		return fail(error, ERROR_UNSAFE,
			    "another tagdepth is using this drive, or it was named twice; wait for "
			    "that run to end");
	*claim = CLAIM_HELD;
	int status = claim_path(device, device->sysfs, claim, error);
	size_t count = disk_paths(device->sysfs, &paths);

	/* If the paths could not be listed, one of them may be in use. */
	if (!count && *claim == CLAIM_HELD)
		*claim = CLAIM_BUSY;
	for (size_t i = 0; i < count && !status && *claim == CLAIM_HELD; i++)
		if (realpath(paths.gl_pathv[i], real) && strcmp(real, device->sysfs) != 0)
			status = claim_path(device, real, claim, error);
	globfree(&paths);
	if (!status && *claim == CLAIM_HELD && has_lasting_users(device))
		*claim = CLAIM_BUSY;
	if (status || *claim != CLAIM_HELD)
		release_claims(device);
	return status;
}

/* An ambiguous or failed probe counts as a signature: nobody could say that the disk is empty. */
static void probe(int fd, const char *folder, char *text, size_t size)
{
	enum { AMBIGUOUS = -2, FOUND = 0, NOTHING = 1 };
	blkid_probe prober = blkid_new_probe();
	const char *type = "unknown";
	char name[64], shown[64];
	int answer = -1;

	if (prober && fd >= 0 && !ioctl(fd, BLKFLSBUF) &&
	    !blkid_probe_set_device(prober, fd, 0, 0)) {
		blkid_probe_set_superblocks_flags(prober, BLKID_SUBLKS_TYPE | BLKID_SUBLKS_BADCSUM);
		blkid_probe_enable_partitions(prober, 1);
		blkid_probe_set_partitions_flags(prober, BLKID_PARTS_FORCE_GPT);
		answer = blkid_do_safeprobe(prober);
	}
	sysfs_name(folder, ".", name, sizeof(name));
	if (answer == FOUND) {
		bool table = blkid_probe_lookup_value(prober, "TYPE", &type, NULL) &&
			     !blkid_probe_lookup_value(prober, "PTTYPE", &type, NULL);

		text_escape(shown, sizeof(shown), type, strlen(type));
		text_set(text, size, "%s of type %s on /dev/%s",
			 table ? "a partition table" : "a signature", shown, name);
	} else if (answer != NOTHING) {
		text_set(text, size, "%s on /dev/%s",
			 answer == AMBIGUOUS ? "several signatures"
					     : "blocks that could not be checked for signatures",
			 name);
	}
	blkid_free_probe(prober);
}

int find_signature(struct backend *backend, char *text, size_t size, struct error *error)
{
	struct sg_device *device = sg_device(backend);
	char folder[PATH_MAX];
	glob_t parts;

	*text = '\0';
	/* The lock keeps udev away for the rest of the run. */
	if (!lock(device->claims[0]))
		return fail(error, ERROR_UNSAFE, "another program has locked /dev/%s",
			    device->view.path.block);
	device->probed = true;
	TEXT_SET(folder, "%s/block/%s", device->sysfs, device->view.path.block);
	probe(device->claims[0], folder, text, size);
	for (size_t i = sysfs_glob(folder, "*/partition", &parts); i-- && !*text;) {
		*strrchr(parts.gl_pathv[i], '/') = '\0';
		int fd = open_block(parts.gl_pathv[i], 0);

		probe(fd, parts.gl_pathv[i], text, size);
		if (fd >= 0)
			close(fd);
	}
	globfree(&parts);
	return 0;
}

void release_claims(struct sg_device *device)
{
	while (device->claim_count) {
		int fd = device->claims[--device->claim_count];

		if (device->probed)
			ioctl(fd, BLKFLSBUF);
		close(fd);
	}
}
