/* Ends the program where memory that it cannot do without has run out, and gives memory back. */
#include "core/xalloc.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "core/error.h"

void *xcheck(void *allocated)
{
	if (allocated)
		return allocated;
	fputs("tagdepth: out of memory\n", stderr);
	exit(ERROR_FAILED);
}

void release_zero_pages(void *allocated, size_t size)
{
	size_t page = (size_t)sysconf(_SC_PAGESIZE);
	char *end = (char *)allocated + size;
	char *at = (char *)allocated + MIN(size, -(uintptr_t)allocated % page), *first = at;

	for (;; at += page) {
		bool whole = (size_t)(end - at) >= page;

		if (whole && !*at && !memcmp(at, at + 1, page - 1))
			continue;
		/* The heap is anonymous memory, so these pages read as zeros again. */
		if (first < at)
			(void)madvise(first, at - first, MADV_DONTNEED);
		if (!whole)
			return;
		first = at + page;
	}
}
