/* For LD_PRELOAD. After a thread has mapped eight buffers in a row, its calloc() and mmap() fail
 * until it unmaps one, as they do when the last buffer has filled the address space. */
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static _Thread_local unsigned mappings;

static bool full(void)
{
	if (mappings < 8)
		return false;
	errno = ENOMEM;
	return true;
}

void *calloc(size_t count, size_t size)
{
	void *memory = full() ? NULL : reallocarray(NULL, count, size);

	return memory ? memset(memory, 0, count * size) : NULL;
}

void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset)
{
	__typeof__(mmap64) *next = dlsym(RTLD_NEXT, "mmap64");

	if (full())
		return MAP_FAILED;
	mappings += fd >= 0;
	return next(address, size, protection, flags, fd, offset);
}

int munmap(void *address, size_t size)
{
	__typeof__(munmap) *next = dlsym(RTLD_NEXT, "munmap");

	mappings = 0;
	return next(address, size);
}
