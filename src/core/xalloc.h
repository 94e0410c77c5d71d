/* Allocates small records. If memory runs out, the program says so and ends, and the guardian puts
 * the drive's settings back. The tags' buffers are large, so their failure is an ordinary error. */
#pragma once

#include <stdlib.h>
#include <string.h>

/* Returns `allocated` unless it is NULL. */
void *xcheck(void *allocated) __attribute__((returns_nonnull));
/* For a library call that returns non-zero only for lack of memory. */
#define xcheck_status(status) ((status) ? (void)xcheck(NULL) : (void)0)
#define xcalloc(count, size) xcheck(calloc(count, size))
/* Makes room for one more item after `count`, doubling at powers of two. */
#define xgrow(items, count) \
	((count) & ((count)-1) ? (items) \
			       : xcheck(reallocarray(items, 2 * (size_t)(count) + 1, \
						     sizeof(__typeof__(*(items))))))
/* Gives back the pages of a heap record that hold only zeros. Its contents stay the same. */
void release_zero_pages(void *allocated, size_t size);
