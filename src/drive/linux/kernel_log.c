/* Reads /dev/kmsg, where each read gives "priority,sequence,time,flags;text" and further lines. */
#include "drive/linux/kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"

int kernel_log_open(bool only_new)
{
	int fd = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd >= 0)
		lseek(fd, 0, only_new ? SEEK_END : SEEK_DATA);
	return fd;
}

size_t kernel_log_next(int fd, char text[KERNEL_MESSAGE_SIZE])
{
	for (;;) {
		ssize_t length = read(fd, text, KERNEL_MESSAGE_SIZE - 1);

		/* EPIPE: unread messages were overwritten, and the next read gives the oldest. */
		if (length < 0 && (errno == EPIPE || errno == EINTR))
			continue;
		if (length <= 0)
			return 0;
		text[length] = '\0';
		const char *start = strchr(text, ';'), *end = start ? strchr(start, '\n') : NULL;

		if (!end)
			continue;
		memmove(text, start + 1, end - start);
		return end - start;
	}
}

bool kernel_log_warn(const char *text)
{
	struct line message = format_line("<4>tagdepth: %s\n", text);
	int fd = open("/dev/kmsg", O_WRONLY | O_CLOEXEC);
	bool written = fd >= 0 && write(fd, message.text, strlen(message.text)) > 0;

	close(fd);
	return written;
}
