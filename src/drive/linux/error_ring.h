/* libata's record of the errors that it counts against a drive: time-outs, link errors, and reads
 * and writes that were aborted without sense data. Medium errors and failed queries are not in it.
 */
#pragma once

/* The bits of libata's Emask. */
enum {
	EMASK_DEVICE = 0x01,
	EMASK_PROTOCOL = 0x02,
	EMASK_TIMEOUT = 0x04,
	EMASK_MEDIUM = 0x08,
	EMASK_LINK = 0x10,
	EMASK_HOST_BUS = 0x20,
	EMASK_HOST_INTERNAL = 0x40,
};

struct error_ring {
	int fd;
	char newest[160]; /* the first line, when it was last read */
};

/* `sysfs` is the SCSI device's folder. NULL if it has no ring that is known to be its own. */
struct error_ring *error_ring_open(const char *sysfs);
/* These two take NULL. */
void error_ring_close(struct error_ring *ring);
/* Returns the Emask of the entries that are new since the last call. */
unsigned error_ring_news(struct error_ring *ring);
/* The same for the text of the file, which is cut up. */
unsigned error_ring_take(struct error_ring *ring, char *text);
/* The most telling of an Emask's bits, in the words of libata's log. */
const char *emask_name(unsigned emask);
