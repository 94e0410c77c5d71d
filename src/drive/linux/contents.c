/* Reads a claimed disk through its block node, to see what is on it. */
#include <blkid.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/text.h"
#include "drive/linux/internal.h"

/* An ambiguous or failed probe counts as a signature, because the disk may hold data. */
static void probe(int fd, const char *folder, uint64_t offset, char *text, size_t size)
{
	enum { AMBIGUOUS = -2, FOUND = 0, NOTHING = 1 };
	blkid_probe prober = blkid_new_probe();
	const char *type = "unknown";
	char name[64], shown[64];
	int answer = -1;

	if (prober && fd >= 0 && !ioctl(fd, BLKFLSBUF) &&
	    !blkid_probe_set_device(prober, fd, (blkid_loff_t)offset, 0)) {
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

int find_signature(struct backend *backend, uint64_t offset, char *text, size_t size,
		   struct error *error)
{
	struct sg_device *device = sg_device(backend);
	char folder[PATH_MAX];
	glob_t parts;

	*text = '\0';
	/* The lock keeps udev away for the rest of the run. */
	if (!take_lock(device->claims[0]))
		return fail(error, ERROR_UNSAFE, "another program has locked /dev/%s",
			    device->view.path.block);
	device->probed = true;
	TEXT_SET(folder, "%s/block/%s", device->sysfs, device->view.path.block);
	probe(device->claims[0], folder, offset, text, size);
	for (size_t i = sysfs_glob(folder, "*/partition", &parts); i-- && !*text;) {
		*strrchr(parts.gl_pathv[i], '/') = '\0';
		int fd = open_block(parts.gl_pathv[i], 0);

		probe(fd, parts.gl_pathv[i], 0, text, size);
		if (fd >= 0)
			close(fd);
	}
	globfree(&parts);
	return 0;
}

bool read_contents(struct backend *backend, uint64_t offset, uint8_t *data, size_t length)
{
	int fd = sg_device(backend)->claims[0];

	/* Read-ahead would only cost time. */
	posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
	return pread(fd, data, length, (off_t)offset) == (ssize_t)length;
}
