/*
 * A second process that outlives SIGKILL. Closing a descriptor does not cancel its commands, so
 * the guardian keeps the claim until the drive is idle, and then puts the settings back. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "drive/linux/internal.h"

/* In memory that both processes share. */
struct guardian {
	struct undo undo;
	struct saved_queue queue;
	bool drained;
	uint32_t failed_before; /* the count of failures when queue_depth was last seen intact */
	uint64_t recoveries; /* libata's, before the run */
	char read_ahead[SAVED_VALUE_SIZE];
	uint8_t block[LARGEST_BLOCK];
	pid_t pid;
	int pipe_end; /* the parent's end of a pipe; the guardian acts when it closes */
};

enum { POLL_US = 10000, POLLS_A_SECOND = 100, HIGHEST_FD = 4096, QUEUE_FULLS_TO_LOWER = 10 };
enum { CLAIMED_SECONDS = 600, SHARED_SECONDS = 10 };

static bool is_needed(const struct sg_device *device, int fd)
{
	if (!device)
		return false;
	for (unsigned i = 0; i < device->claim_count; i++)
		if (device->claims[i] == fd)
			return true;
	for (int i = 0; i < ATTR_COUNT; i++)
		if (device->attributes[i] == fd)
			return true;
	return fd == device->fd || fd == device->queue;
}

static void wait_until_idle(const struct sg_device *device, uint64_t seconds)
{
	/* Commands that wait in the host are not counted, so one idle reading is not enough. */
	enum { IDLE_READINGS = 5 };
	uint64_t polls = POLLS_A_SECOND * seconds;
	uint32_t busy;

	for (int idle = 0; idle < IDLE_READINGS && polls--; usleep(POLL_US)) {
		if (!attribute_read(device->attributes[ATTR_BUSY], &busy))
			return;
		idle = busy ? 0 : idle + 1;
	}
}

uint64_t count_recoveries(const struct sg_device *device)
{
	return device->view.path.libata ? sysfs_number(device->sysfs, "iotmo_cnt") : 0;
}

static bool ncq_is_on(const struct sg_device *device, struct guardian *guardian)
{
	const struct command *probe = &guardian->undo.ncq_probe;
	struct reply reply;

	if (guardian->undo.sends_nothing)
		return count_recoveries(device) == guardian->undo.recoveries_with_ncq;
	return probe->length && !sg_io(device->fd, probe, guardian->block, &reply) &&
	       !reply.status && !reply.host_status;
}

static void restore_depth(const struct sg_device *device, struct guardian *guardian)
{
	const struct undo *undo = &guardian->undo;
	uint32_t original = device->view.queue_depth, depth, failed;
	bool libata = device->view.path.libata;

	if (!attribute_read(device->attributes[ATTR_DEPTH], &depth) ||
	    !attribute_read(device->attributes[ATTR_FAILED], &failed) || depth == original)
		return;
	/* Only repeated TASK SET FULL makes the kernel lower it, and libata never reports that. */
	bool by_kernel = depth < original &&
			 failed - guardian->failed_before > QUEUE_FULLS_TO_LOWER && !libata &&
			 !undo->depth_overruled;

	if (!undo->depth_changed && !by_kernel)
		return;
	/* Writing any depth above 1 turns NCQ on, even if libata has turned it off after errors.
	 * That cannot have happened at depth 1. */
	if (libata && depth > 1 && original > 1 && !ncq_is_on(device, guardian))
		original = 1;
	attribute_write(device->attributes[ATTR_DEPTH], original);
}

static void restore(const struct sg_device *device, struct guardian *guardian)
{
	enum { TRIES = 4 }; /* the first may only collect a unit attention */
	struct undo *undo = &guardian->undo;
	struct reply reply;

	for (int tries = undo->mode_select.length ? TRIES : 0; tries--;)
		if (sg_io(device->fd, &undo->mode_select, undo->mode_data, &reply) ||
		    (!reply.status && !reply.host_status) || reply.host_status == HOST_TIME_OUT)
			break;
	/* After a rescan during the run, the kernel could take the cache to be off for good, and
	 * send the drive no flushes. */
	if (undo->cache_switched)
		rescan_disk(device);
	restore_depth(device, guardian);
	restore_queue(device->queue, &guardian->queue);
	/* libata rescans the disk a moment after each recovery. */
	if (!undo->sends_nothing && count_recoveries(device) != guardian->recoveries) {
		sleep(1);
		undo_rescan(device, guardian->read_ahead);
	}
}

void guardian_detach(void)
{
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, GUARDIAN_NAME);
}

void guardian_await(int pipe_end, const struct sg_device *device)
{
	char byte;

	guardian_detach();
	for (int fd = 0; fd < HIGHEST_FD; fd++)
		if (fd != pipe_end && !is_needed(device, fd))
			close(fd);
	while (read(pipe_end, &byte, 1) < 0 && errno == EINTR)
		continue;
}

/* The parent has threads, so nothing here may take a lock. */
static void run_guardian(const struct sg_device *device, struct guardian *guardian, int pipe_end)
{
	guardian_await(pipe_end, device);
	if (!guardian->drained && !guardian->undo.sends_nothing)
		wait_until_idle(device, device->claim_count ? CLAIMED_SECONDS : SHARED_SECONDS);
	restore(device, guardian);
	/* A write that is still in the drive would land on whatever the disk is used for next. */
	if (!guardian->drained && guardian->undo.writes)
		wait_until_idle(device, UINT_MAX);
	_exit(0);
}

struct undo *guardian_start(struct backend *backend, struct error *error)
{
	struct sg_device *device = sg_device(backend);
	struct guardian *guardian = mmap(NULL, sizeof(*guardian), PROT_READ | PROT_WRITE,
					 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	int ends[2] = {-1, -1};
	pid_t pid = -1;

	if (guardian != MAP_FAILED && !pipe2(ends, O_CLOEXEC)) {
		attribute_read(device->attributes[ATTR_FAILED], &guardian->failed_before);
		guardian->recoveries = count_recoveries(device);
		keep_read_ahead(device, guardian->read_ahead);
		pid = fork();
		if (pid == 0)
			run_guardian(device, guardian, ends[0]);
	}
	if (pid < 0)
		error_set(error, ERROR_FAILED,
			  "cannot start the process that restores settings: %s", strerror(errno));
	close(ends[0]);
	if (pid < 0) {
		close(ends[1]);
		munmap(guardian, sizeof(*guardian));
		return NULL;
	}
	guardian->pid = pid;
	guardian->pipe_end = ends[1];
	device->guardian = guardian;
	return &guardian->undo;
}

struct saved_queue *guardian_saved_queue(struct sg_device *device)
{
	return &device->guardian->queue;
}

void guardian_inform(struct sg_device *device, const struct counters *counters)
{
	if (device->guardian && counters->queue_depth >= device->view.queue_depth)
		device->guardian->failed_before = counters->failed;
}

void guardian_dismiss(struct sg_device *device)
{
	struct guardian *guardian = device->guardian;
	int status = 0;

	if (!guardian)
		return;
	guardian->drained = !device->in_flight;
	close(guardian->pipe_end);
	/* With a command stuck in the drive, the guardian outlives this process. */
	for (int polls = 3 * POLLS_A_SECOND; polls-- && !waitpid(guardian->pid, &status, WNOHANG);)
		usleep(POLL_US);
	if (WIFSIGNALED(status))
		restore(device, guardian);
	release_queue(&guardian->queue);
	munmap(guardian, sizeof(*guardian));
}
