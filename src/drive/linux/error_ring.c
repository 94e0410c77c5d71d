/* Reads the `ering` file, which has a line for each error, newest first: "[TIME]Name, Name". */
#include "drive/linux/error_ring.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "drive/linux/internal.h"

static const struct {
	unsigned bit;
	const char *in_ring, *in_log;
} kinds[] = {
	{EMASK_HOST_BUS, "HostBusError", "host bus error"},
	{EMASK_LINK, "BusError", "ATA bus error"},
	{EMASK_TIMEOUT, "Timeout", "timeout"},
	{EMASK_PROTOCOL, "HostStateMachineError", "HSM violation"},
	{EMASK_MEDIUM, "MediaError", "media error"},
	{EMASK_DEVICE, "DeviceError", "device error"},
};

struct error_ring *error_ring_open(const char *sysfs)
{
	glob_t files;
	/* Behind a port multiplier there are several. */
	int fd = sysfs_glob(sysfs, "../../../link*/dev*/ata_device/*/ering", &files) == 1
			 ? open(files.gl_pathv[0], O_RDONLY | O_CLOEXEC)
			 : -1;

	globfree(&files);
	if (fd < 0)
		return NULL;
	struct error_ring *ring = xcalloc(1, sizeof(*ring));

	ring->fd = fd;
	error_ring_news(ring);
	return ring;
}

static unsigned emask_of(char *line)
{
	unsigned emask = 0;

	for (const char *name; (name = strsep(&line, "], "));)
		for (size_t i = 0; i < COUNT_OF(kinds); i++)
			emask |= strcmp(name, kinds[i].in_ring) ? 0 : kinds[i].bit;
	return emask;
}

unsigned error_ring_take(struct error_ring *ring, char *text)
{
	struct error_ring before = *ring;
	unsigned emask = 0;

	TEXT_SET(ring->newest, "%.*s", (int)strcspn(text, "\n"), text);
	for (char *line; (line = strsep(&text, "\n")) &&
			 strncmp(line, before.newest, sizeof(before.newest) - 1) != 0;)
		emask |= emask_of(line);
	return emask;
}

unsigned error_ring_news(struct error_ring *ring)
{
	char text[4096];
	ssize_t length = ring ? pread(ring->fd, text, sizeof(text) - 1, 0) : 0;

	if (length <= 0)
		return 0;
	text[length] = '\0';
	return error_ring_take(ring, text);
}

void error_ring_close(struct error_ring *ring)
{
	if (ring)
		close(ring->fd);
	free(ring);
}

const char *emask_name(unsigned emask)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (emask & kinds[i].bit)
			return kinds[i].in_log;
	return "unknown error";
}
