/* Opens and closes a real drive, and gives its host operations. */
#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <scsi/sg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/block.h"
#include "drive/linux/internal.h"

static void host_view(struct backend *backend, struct host_view *view)
{
	*view = sg_device(backend)->view;
}

static int host_counters(struct backend *backend, struct counters *counters, struct error *error)
{
	const int *attributes = sg_device(backend)->attributes;
	struct timespec cpu;

	if (!attribute_read(attributes[ATTR_DONE], &counters->done) ||
	    !attribute_read(attributes[ATTR_FAILED], &counters->failed) ||
	    !attribute_read(attributes[ATTR_DEPTH], &counters->queue_depth))
		return fail(error, ERROR_FAILED, "the drive was removed");
	guardian_inform(sg_device(backend), counters);
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
	counters->cpu_time = cpu.tv_sec * SECOND + cpu.tv_nsec;
	return 0;
}

/* See Documentation/block/stat.rst. Since Linux 6.13 the count can include pass-through. */
static bool host_traffic(struct backend *backend, struct traffic *traffic)
{
	enum { READS = 0, WRITES = 4, IN_FLIGHT = 8, FIELDS };
	const struct sg_device *device = sg_device(backend);
	char block[PATH_MAX], line[320], *rest = line;
	uint64_t field[FIELDS];

	TEXT_SET(block, "%s/block/%s", device->sysfs, device->view.path.block);
	if (!sysfs_text(block, "stat", line, sizeof(line)) ||
	    sysfs_number(block, "queue/iostats_passthrough"))
		return false;
	for (size_t i = 0; i < FIELDS; i++)
		field[i] = strtoull(rest, &rest, 10);
	*traffic = (struct traffic){.done = field[READS] + field[WRITES],
				    .in_flight = field[IN_FLIGHT]};
	return true;
}

static int host_set_queue_depth(struct backend *backend, unsigned depth, struct error *error)
{
	if (!attribute_write(sg_device(backend)->attributes[ATTR_DEPTH], depth))
		return fail(error, ERROR_FAILED, "cannot set queue_depth to %u: %s", depth,
			    strerror(errno));
	return 0;
}

static void host_usage(struct backend *backend, struct usage *usage)
{
	find_usage(backend, usage);
	sg_device(backend)->read_ahead = usage->read_ahead;
}

static bool host_shares_serial(struct backend *backend, const char *serial, bool from_drive)
{
	return serial_is_shared(sg_device(backend)->sysfs, serial, from_drive);
}

static void host_rescan(struct backend *backend)
{
	rescan_disk(sg_device(backend));
}

static const struct host_ops linux_host = {
	.view = host_view,
	.counters = host_counters,
	.traffic = host_traffic,
	.set_queue_depth = host_set_queue_depth,
	.claim = claim_disk,
	.usage = host_usage,
	.watch = watch_disk,
	.shares_serial = host_shares_serial,
	.signature = find_signature,
	.read = read_contents,
	.rescan = host_rescan,
	.guard = guardian_start,
};

static int open_node(struct sg_device *device, struct error *error)
{
	const char *node = device->view.path.node;
	char folder[PATH_MAX];
	struct stat status;

	device->fd = open(node, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	if (device->fd < 0 && errno == EBUSY)
		return fail(error, ERROR_FAILED, "another program has opened %s exclusively", node);
	if (device->fd < 0 || fstat(device->fd, &status))
		return fail(error, ERROR_FAILED, "cannot open %s: %s", node, strerror(errno));
	TEXT_SET(folder, "%s/generic", device->sysfs);
	device->number = status.st_rdev;
	if (!S_ISCHR(status.st_mode) || device->number != sysfs_device_number(folder))
		return fail(error, ERROR_FAILED, "%s does not lead to this drive; try again", node);
	return 0;
}

static int open_attributes(struct sg_device *device, struct error *error)
{
	static const char *const names[] = {[ATTR_DONE] = "iodone_cnt",
					    [ATTR_FAILED] = "ioerr_cnt",
					    [ATTR_BUSY] = "device_busy",
					    [ATTR_DEPTH] = "queue_depth"};
	char file[PATH_MAX];

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		TEXT_SET(file, "%s/%s", device->sysfs, names[i]);
		/* In a container, sysfs is often mounted read-only. */
		if (i == ATTR_DEPTH && access(file, W_OK))
			device->view.path.depth_writable = false;
		bool writable = i == ATTR_DEPTH && device->view.path.depth_writable;

		device->attributes[i] = open(file, (writable ? O_RDWR : O_RDONLY) | O_CLOEXEC);
		if (device->attributes[i] < 0)
			return fail(error, ERROR_FAILED, "cannot open %s: %s", file,
				    strerror(errno));
	}
	TEXT_SET(file, "%s/block/%s/queue", device->sysfs, device->view.path.block);
	device->queue = open(file, O_PATH | O_DIRECTORY | O_CLOEXEC);
	TEXT_SET(file, "%s/rescan", device->sysfs);
	device->attributes[ATTR_RESCAN] = open(file, O_WRONLY | O_CLOEXEC);
	device->view.can_rescan = device->attributes[ATTR_RESCAN] >= 0;
	return 0;
}

/* sg never splits a command, and builds its buffers from pieces of 32 KiB. */
static int read_transfer_limit(struct sg_device *device, struct error *error)
{
	int bytes, pieces;

	if (ioctl(device->fd, BLKSECTGET, &bytes) ||
	    ioctl(device->fd, SG_GET_SG_TABLESIZE, &pieces))
		return fail(error, ERROR_FAILED, "cannot read the transfer limit: %s",
			    strerror(errno));
	uint64_t limit = MIN((uint64_t)bytes, 32 * KIB * pieces);

	device->view.path.max_transfer = limit - limit % getpagesize();
	return 0;
}

struct backend *linux_open(const char *name, struct error *error)
{
	struct sg_device *device = xcalloc(1, sizeof(*device));

	*device = (struct sg_device){
		.backend = {.transport = &sg_transport, .host = &linux_host, .block = &linux_block},
		.fd = -1,
		.queue = -1,
		.attributes = {-1, -1, -1, -1, -1},
		.poller = -1,
		.ticker = -1};
	int status = linux_locate(name, device->sysfs, error);

	if (!status && geteuid())
		status = fail(error, ERROR_FAILED,
			      "pass-through needs root; run tagdepth with sudo");
	if (!status)
		view_from_sysfs(device->sysfs, &device->view);
	if (status || open_node(device, error) || open_attributes(device, error) ||
	    read_transfer_limit(device, error) || sg_start(device, error)) {
		linux_close(&device->backend);
		return NULL;
	}
	return &device->backend;
}

void linux_close(struct backend *backend)
{
	struct sg_device *device = sg_device(backend);

	guardian_dismiss(device);
	watch_stop(device);
	sg_stop(device);
	release_claims(device);
	for (int i = 0; i < ATTR_COUNT; i++)
		close(device->attributes[i]);
	close(device->queue);
	close(device->fd);
	free(device);
}
