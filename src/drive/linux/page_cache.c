/* Drops a trial's own blocks from the page cache, and no others. */
#include <fcntl.h>
#include <unistd.h>

#include "drive/linux/block_internal.h"

#define STEP MIB

/* The kernel keeps a page that is only partly in the range. A length of 0 is all that follows. */
void drop_pages(int fd, uint64_t offset, uint64_t length)
{
	uint64_t page = getpagesize(), first = offset - offset % page;

	posix_fadvise(fd, (off_t)first,
		      length ? (off_t)(roundup(offset + length, page) - first) : 0,
		      POSIX_FADV_DONTNEED);
}

void drop_ahead(int fd, struct dropped_ranges *ranges, uint64_t offset, uint64_t reach)
{
	unsigned at = 0;

	/* Readers of the same blocks share a range, or one would drop what the other has read. */
	while (at < ranges->count &&
	       (offset < ranges->items[at].first || offset > ranges->items[at].end))
		at++;
	if (at == COUNT_OF(ranges->items)) {
		drop_ranges(fd, ranges);
		at = 0;
	}
	if (at == ranges->count) {
		ranges->items[at].first = ranges->items[at].end = offset;
		ranges->count++;
	}
	uint64_t end = ranges->items[at].end;

	if (end >= offset + reach)
		return;
	ranges->items[at].end = roundup(offset + reach, STEP);
	drop_pages(fd, end, ranges->items[at].end - end);
}

void drop_ranges(int fd, struct dropped_ranges *ranges)
{
	for (unsigned i = 0; i < ranges->count; i++)
		drop_pages(fd, ranges->items[i].first,
			   ranges->items[i].end - ranges->items[i].first);
	ranges->count = 0;
}
