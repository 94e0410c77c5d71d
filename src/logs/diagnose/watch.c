/* Follows the kernel's log while a run lasts. */
#include "logs/diagnose/watch.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "core/xalloc.h"
#include "drive/linux/kernel_log.h"

struct log_watch {
	struct kernel_log *log;
	int messages, stop;
	pthread_t thread;
};

static void *follow(void *context)
{
	struct log_watch *watch = context;
	struct pollfd ready[] = {{watch->messages, POLLIN, 0}, {watch->stop, POLLIN, 0}};
	struct error error;

	while (!ready[1].revents && (poll(ready, COUNT_OF(ready), -1) >= 0 || errno == EINTR))
		if (log_read_messages(watch->log, watch->messages, &error))
			break;
	return NULL;
}

static void release(struct log_watch *watch)
{
	close(watch->messages);
	close(watch->stop);
	free(watch);
}

struct log_watch *log_watch_start(void)
{
	struct log_watch *watch = xcalloc(1, sizeof(*watch));

	watch->log = log_new();
	watch->stop = eventfd(0, EFD_CLOEXEC);
	watch->messages = watch->stop < 0 ? -1 : kernel_log_open(true);
	int cause =
		watch->messages < 0 ? errno : pthread_create(&watch->thread, NULL, follow, watch);

	if (!cause)
		return watch;
	log_free(watch->log);
	release(watch);
	errno = cause;
	return NULL;
}

struct kernel_log *log_watch_stop(struct log_watch *watch)
{
	struct kernel_log *log = watch->log;

	eventfd_write(watch->stop, 1);
	pthread_join(watch->thread, NULL);
	release(watch);
	log_flush(log);
	return log;
}
