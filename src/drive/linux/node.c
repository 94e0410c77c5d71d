/* Finds which device a file is, without hanging on a network mount whose server is dead. */
#include <fcntl.h>
#include <linux/loop.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/internal.h"

enum { LOOKUP_SECONDS = 2 };

bool node_at(const char *path, struct node *node)
{
	struct statx status;

	if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE, &status))
		return false;
	*node = (struct node){makedev(status.stx_rdev_major, status.stx_rdev_minor),
			      S_ISBLK(status.stx_mode)};
	return true;
}

struct lookup {
	char loop[PATH_MAX], path[PATH_MAX];
	struct node node;
	bool found;
};

static void *look_up(void *context)
{
	struct lookup *lookup = context;
	int fd = open(lookup->loop, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct loop_info64 info = {0};

	lookup->found = fd >= 0 && !ioctl(fd, LOOP_GET_STATUS64, &info);
	lookup->node = (struct node){info.lo_rdevice, true};
	if (fd >= 0)
		close(fd);
	if (!lookup->found)
		lookup->found = node_at(lookup->path, &lookup->node);
	return NULL;
}

/* No signal but SIGKILL ends a wait for a dead server, so a thread does the waiting. */
bool node_look_up(const char *loop, const char *path, struct node *node)
{
	struct lookup *lookup = xcalloc(1, sizeof(*lookup));
	struct timespec deadline;
	pthread_t thread;

	TEXT_SET(lookup->loop, "%s", loop ? loop : "");
	TEXT_SET(lookup->path, "%s", path);
	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += LOOKUP_SECONDS;
	if (pthread_create(&thread, NULL, look_up, lookup)) {
		look_up(lookup);
	} else if (pthread_timedjoin_np(thread, NULL, &deadline)) {
		/* The thread keeps `lookup`. A file on a network mount is not a local disk. */
		pthread_detach(thread);
		*node = (struct node){0};
		return true;
	}
	bool found = lookup->found;

	*node = lookup->node;
	free(lookup);
	return found;
}
