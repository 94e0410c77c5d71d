/* Gives a volume's tags their buffers, if those fit in memory. */
#include <pthread.h>

#include "core/text.h"
#include "drive/device/volume.h"
#include "drive/linux/memory.h"

/* Smaller loads are checked only before the run, because a look at procfs takes time. */
#define SMALL_LOAD (4 * MIB)

uint64_t volume_buffer_bytes(const struct volume *volume, unsigned tags, uint32_t bytes)
{
	/* A stripe has a buffer for the whole request, and one on each drive. */
	return (uint64_t)tags * bytes * (volume->stripe ? volume->count + 1 : 1);
}

/* Buffers are pinned while in use, so the kernel would kill a program, and maybe another one. */
int check_buffers_fit(uint64_t bytes, enum error_kind kind, struct error *error)
{
	struct free_memory memory = linux_free_memory();

	if (bytes <= memory.bytes / 4 * 3)
		return 0;
	return fail(error, kind,
		    "not enough memory: the load's buffers would take %s, and may have three "
		    "quarters of the %s that %s has free. Use a lower --depth, a smaller --size or "
		    "fewer drives",
		    size_text(roundup(bytes, MIB)).text, size_text(memory.bytes / MIB * MIB).text,
		    memory.by_cgroup ? "tagdepth's control group" : "the machine");
}

void volume_release(struct volume *volume)
{
	volume->transport->reserve(volume, 0, 0, NULL);
	volume->fitted = (struct fitted_buffers){0};
}

/* The drives of a run take turns here, so that each sees what the others have taken. */
static int reserve_checked(struct volume *volume, unsigned tags, uint32_t bytes,
			   struct error *error)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	uint64_t needed = volume_buffer_bytes(volume, tags, bytes);

	pthread_mutex_lock(&lock);
	int status = check_buffers_fit(needed, ERROR_FAILED, error);

	if (status) {
		volume_release(volume);
		status = check_buffers_fit(needed, ERROR_FAILED, error);
	}
	if (!status)
		status = volume->transport->reserve(volume, tags, bytes, error);
	pthread_mutex_unlock(&lock);
	volume->fitted = (struct fitted_buffers){volume->transport, tags, bytes};
	return status;
}

int volume_reserve(struct volume *volume, unsigned tags, uint32_t bytes, struct error *error)
{
	const struct fitted_buffers *fitted = &volume->fitted;
	bool fits = volume_buffer_bytes(volume, tags, bytes) <= SMALL_LOAD ||
		    (fitted->transport == volume->transport && tags <= fitted->tags &&
		     bytes <= fitted->bytes);

	if (!(fits ? volume->transport->reserve : reserve_checked)(volume, tags, bytes, error))
		return 0;
	/* Whatever ran out will be needed to save the result. */
	volume_release(volume);
	return -1;
}
