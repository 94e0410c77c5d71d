/*
 * The sg transport. Each tag has its own descriptor and mapped buffer: a descriptor holds only 16
 * commands, hides the order in which they finish, and copies the data of all but one.
 *
 * The three calls of each command go through syscall(): in a program with threads, libc's own
 * wrappers spend 1% of a command's time on being cancellable. */
#include <errno.h>
#include <fcntl.h>
#include <scsi/sg.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "cdb/decode.h"
#include "cdb/trim.h"
#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/discard.h"
#include "drive/linux/error_ring.h"
#include "drive/linux/internal.h"
#include "drive/linux/kernel_log.h"

/* glibc's header lacks these. Without the second, commands that wait in the host leave newest
 * first, which looks like starvation in the drive. */
enum { FLAG_MAPPED = 0x04, FLAG_AT_TAIL = 0x10 };

/* Newer architectures have only the slower call. The older one ignores the extra arguments. */
#ifndef SYS_epoll_wait
#define SYS_epoll_wait SYS_epoll_pwait
#endif

struct slot {
	int fd;
	bool met_reset; /* its command was outstanding when libata reset the link */
	struct sg_device *device;
	sg_io_hdr_t header;
	struct cdb cdb;
	uint8_t sense[SENSE_SIZE];
	uint8_t *buffer;
	uint32_t size; /* of the buffer; 0 while the slot is closed */
};

/* Every discard of a drive is collected through this one slot. */
struct discard_slot {
	struct slot slot;
	struct discarder discarder;
};

static const int directions[] = {
	[DATA_NONE] = SG_DXFER_NONE, [DATA_IN] = SG_DXFER_FROM_DEV, [DATA_OUT] = SG_DXFER_TO_DEV};

static sg_io_hdr_t new_header(struct cdb *cdb, uint8_t *sense)
{
	return (sg_io_hdr_t){
		.interface_id = 'S',
		.cmdp = cdb->bytes,
		.sbp = sense,
		.mx_sb_len = SENSE_SIZE,
		.timeout = COMMAND_TIMEOUT / MILLISECOND,
		.flags = FLAG_AT_TAIL,
	};
}

static void set_command(sg_io_hdr_t *header, const struct command *command)
{
	header->cmd_len = command->cdb.length;
	header->dxfer_direction = directions[command->direction];
	header->dxfer_len = command->length;
}

static void set_reply(struct reply *reply, const sg_io_hdr_t *header)
{
	reply->status = header->status;
	reply->host_status = (uint8_t)header->host_status;
	reply->sense_length = header->sb_len_wr;
	reply->residual = header->resid > 0 ? header->resid : 0;
}

static int refused(const char *what, struct error *error)
{
	if (errno == ENODEV || errno == ENXIO || errno == ENOENT)
		return fail(error, ERROR_FAILED, "the drive was removed or set offline");
	if (errno == EMFILE || errno == ENFILE)
		return fail(
			error, ERROR_FAILED,
			"too many open files: each tag needs a file descriptor; raise 'ulimit -n' "
			"or use fewer tags");
	if (errno == ENOMEM)
		return fail(error, ERROR_FAILED,
			    "out of memory: cannot %s; use fewer tags or smaller commands", what);
	return fail(error, ERROR_FAILED, "cannot %s: %s", what, strerror(errno));
}

int sg_io(int fd, const struct command *command, uint8_t *data, struct reply *reply)
{
	struct cdb cdb = command->cdb;
	sg_io_hdr_t header = new_header(&cdb, reply->sense);

	set_command(&header, command);
	header.dxferp = data;
	if (ioctl(fd, SG_IO, &header))
		return -1;
	set_reply(reply, &header);
	return 0;
}

static int sg_execute(struct backend *backend, const struct command *command, uint8_t *data,
		      struct reply *reply, struct error *error)
{
	struct sg_device *device = sg_device(backend);
	timer_t timer;

	/* Some drivers, virtio-scsi among them, never time a command out. */
	if (alarm_set(&timer, 2 * COMMAND_TIMEOUT))
		return refused("set a timer", error);
	int status = sg_io(device->fd, command, data, reply);

	alarm_clear(timer);
	if (!status || errno != EINTR)
		return status ? refused("send a command", error) : 0;
	device->in_flight++;
	return fail(error, ERROR_FAILED,
		    "a command never completed, and the kernel has not timed it out");
}

static void close_slot(struct sg_device *device, unsigned tag)
{
	struct slot *slot = &device->slots[tag];

	if (!slot->size)
		return;
	if (slot->buffer != MAP_FAILED)
		munmap(slot->buffer, slot->size);
	if (slot->fd >= 0)
		close(slot->fd);
	slot->size = 0;
}

static int map_slot(struct slot *slot, int poller)
{
	struct epoll_event event = {EPOLLIN | EPOLLET, {.ptr = slot}};
	int size = (int)slot->size;
	struct stat status;

	if (slot->fd < 0 || fstat(slot->fd, &status))
		return -1;
	/* The number is pinned by the descriptor through which the drive was identified. */
	errno = ENODEV;
	if (!S_ISCHR(status.st_mode) || status.st_rdev != slot->device->number)
		return -1;
	/* The kernel gives a smaller buffer without saying so. */
	if (ioctl(slot->fd, SG_SET_RESERVED_SIZE, &size) ||
	    ioctl(slot->fd, SG_GET_RESERVED_SIZE, &size))
		return -1;
	errno = ENOMEM;
	if (size < (int)slot->size)
		return -1;
	slot->buffer = mmap(NULL, slot->size, PROT_READ | PROT_WRITE, MAP_SHARED, slot->fd, 0);
	return slot->buffer == MAP_FAILED ? -1 : epoll_ctl(poller, EPOLL_CTL_ADD, slot->fd, &event);
}

static int open_slot(struct sg_device *device, unsigned tag, uint32_t size, struct error *error)
{
	struct slot *slot = &device->slots[tag];

	*slot = (struct slot){
		.fd = open(device->view.path.node, O_RDWR | O_NONBLOCK | O_CLOEXEC),
		.device = device,
		.header = new_header(&slot->cdb, slot->sense),
		.buffer = MAP_FAILED,
		.size = size,
	};
	slot->header.flags |= FLAG_MAPPED;
	slot->header.pack_id = (int)tag;
	if (!map_slot(slot, device->leader->poller))
		return 0;
	refused("set up a tag's buffer", error);
	close_slot(device, tag);
	return -1;
}

static int sg_reserve(struct backend *backend, unsigned tags, uint32_t bytes, struct error *error)
{
	struct sg_device *device = sg_device(backend);
	uint32_t page = getpagesize(), size = roundup(MAX(bytes, 1), page);

	error_ring_news(device->ring);
	for (unsigned tag = 0; !tags && tag < MAX_DEPTH; tag++)
		close_slot(device, tag);
	for (unsigned tag = 0; tag < tags; tag++) {
		if (device->slots[tag].size >= size)
			continue;
		/* A mapped buffer cannot grow. */
		close_slot(device, tag);
		if (open_slot(device, tag, size, error))
			return -1;
	}
	return 0;
}

static uint8_t *sg_buffer(struct backend *backend, unsigned tag)
{
	return sg_device(backend)->slots[tag].buffer;
}

static int open_discards(struct sg_device *device)
{
	struct discarder discarder;

	if (discarder_open(&discarder, device))
		return -1;
	device->discards = xcalloc(1, sizeof(*device->discards));
	*device->discards =
		(struct discard_slot){{.fd = discarder.sockets[0], .device = device}, discarder};
	return epoll_ctl(device->leader->poller, EPOLL_CTL_ADD, discarder.sockets[0],
			 &(struct epoll_event){EPOLLIN, {.ptr = &device->discards->slot}});
}

static int send_discard(struct sg_device *device, unsigned tag, const struct cdb *cdb,
			struct error *error)
{
	uint64_t size = device->view.block_size;
	struct block_range range;

	trim_range(cdb, (struct bytes){0}, &range);
	if ((!device->discards && open_discards(device)) ||
	    discarder_send(&device->discards->discarder, tag, range.first * size,
			   range.blocks * size))
		return refused("discard through the block layer", error);
	device->in_flight++;
	return 0;
}

static int sg_send(struct backend *backend, unsigned tag, const struct command *command,
		   struct error *error)
{
	struct sg_device *device = sg_device(backend);
	struct slot *slot = &device->slots[tag];

	if (command->cdb.bytes[0] == SCSI_WRITE_SAME_16)
		return send_discard(device, tag, &command->cdb, error);
	slot->cdb = command->cdb;
	slot->met_reset = false;
	set_command(&slot->header, command);
	if (syscall(SYS_write, slot->fd, &slot->header, sizeof(slot->header)) < 0)
		return refused("send a command", error);
	device->in_flight++;
	return 0;
}

static uint64_t sg_now(struct backend *backend)
{
	struct timespec now;

	(void)backend;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

/* libata logs nothing when ATA PASS-THROUGH fails, not even a reset of the link. src/logs/diagnose
 * reads this line as it would libata's exception. */
static void log_failure(const struct slot *slot, unsigned emask)
{
	const struct sg_device *device = slot->device;
	struct cdb_meaning meaning;
	struct block_range trimmed;

	cdb_decode(&slot->cdb, &meaning);
	if (meaning.action == CDB_TRIM &&
	    trim_range(&slot->cdb, (struct bytes){slot->buffer, slot->header.dxfer_len}, &trimmed))
		meaning.lba = trimmed.first;
	if (meaning.ata)
		kernel_log_warn(format_line("%s: pass-through command 0x%02x of %u bytes at block "
					    "%ju failed with %u outstanding, Emask 0x%x (%s)",
					    device->view.path.ata_port, meaning.ata_command,
					    slot->header.dxfer_len, (uintmax_t)meaning.lba,
					    device->in_flight + 1, emask, emask_name(emask))
					.text);
}

/* After a link error, libata fails every outstanding command as if the drive had aborted it. The
 * first is marked as the link's error and the others as aborted, or else a bad cable would seem to
 * fail more in a deep queue. */
static void examine_libata_failure(struct slot *slot, struct reply *reply)
{
	struct sg_device *device = slot->device;
	enum outcome outcome = reply_outcome(reply);

	if (outcome != OUTCOME_FAILED && outcome != OUTCOME_MEDIUM_ERROR)
		return;
	if (slot->met_reset && outcome == OUTCOME_FAILED) {
		reply->host_status = HOST_SOFT_ERROR;
		return;
	}
	unsigned emask = error_ring_news(device->ring) & ~(unsigned)EMASK_DEVICE;

	for (unsigned tag = 0; emask && tag < MAX_DEPTH; tag++)
		device->slots[tag].met_reset = true;
	if (emask & EMASK_LINK)
		reply->host_status = HOST_LINK_ERROR;
	if (!emask)
		emask = EMASK_DEVICE | (outcome == OUTCOME_MEDIUM_ERROR ? EMASK_MEDIUM : 0);
	log_failure(slot, emask);
}

static int sg_collect(struct backend *backend, struct completion *done, uint64_t *when,
		      struct error *error)
{
	struct sg_device *device = sg_device(backend);
	struct epoll_event events[MAX_DEPTH];
	/* A timer in the set costs less than a time limit on every wait. The wait is interrupted
	 * when the process is stopped, and what completed meanwhile must not look overdue. */
	long ready = TEMP_FAILURE_RETRY(
		syscall(SYS_epoll_wait, device->poller, events, MAX_DEPTH, -1, NULL, 0));
	int count = 0;

	if (ready < 0)
		return refused("wait for commands", error);
	*when = sg_now(backend);
	for (int i = 0; i < ready; i++) {
		struct slot *slot = events[i].data.ptr;
		sg_io_hdr_t header;

		if (syscall(SYS_read, slot ? slot->fd : device->ticker, &header, sizeof(header)) <
		    0) {
			/* Removal wakes every descriptor, with or without a command. */
			if (errno == EAGAIN)
				continue;
			return refused("collect a command", error);
		}
		if (!slot)
			continue;
		struct completion *completion = &done[count++];

		slot->device->in_flight--;
		completion->tag = header.pack_id;
		completion->member = slot->device->member;
		set_reply(&completion->reply, &header);
		if (!header.sb_len_wr)
			continue;
		memcpy(completion->reply.sense, slot->sense, SENSE_SIZE);
		if (slot->device->ring)
			examine_libata_failure(slot, &completion->reply);
	}
	return count;
}

static void sg_join(struct backend *backend, struct backend *leader, unsigned member)
{
	sg_device(backend)->leader = sg_device(leader);
	sg_device(backend)->member = member;
}

int sg_start(struct sg_device *device, struct error *error)
{
	struct itimerspec tick = {{0, COLLECT_TICK}, {0, COLLECT_TICK}};
	struct epoll_event event = {EPOLLIN, {.ptr = NULL}};

	/* Allocated now, because the buffers may take the last of the address space. */
	device->slots = xcalloc(MAX_DEPTH, sizeof(*device->slots));
	device->leader = device;
	device->ring = error_ring_open(device->sysfs);
	device->poller = epoll_create1(EPOLL_CLOEXEC);
	if (device->poller >= 0)
		device->ticker = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
	if (device->ticker < 0 || timerfd_settime(device->ticker, 0, &tick, NULL) ||
	    epoll_ctl(device->poller, EPOLL_CTL_ADD, device->ticker, &event))
		return refused("set up polling", error);
	return 0;
}

void sg_stop(struct sg_device *device)
{
	for (unsigned tag = 0; device->slots && tag < MAX_DEPTH; tag++)
		close_slot(device, tag);
	free(device->slots);
	if (device->discards)
		discarder_close(&device->discards->discarder);
	free(device->discards);
	error_ring_close(device->ring);
	close(device->poller);
	close(device->ticker);
}

const struct transport_ops sg_transport = {
	.execute = sg_execute,
	.reserve = sg_reserve,
	.buffer = sg_buffer,
	.send = sg_send,
	.collect = sg_collect,
	.now = sg_now,
	.join = sg_join,
	.close = linux_close,
};
