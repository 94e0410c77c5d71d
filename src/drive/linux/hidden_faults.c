/* sd sends a command again after an error or a time-out, so the request succeeds. This
 * sees both. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/random.h"
#include "drive/linux/block_internal.h"

/* libata turns NCQ off at the fourth error, so each must be seen before the next comes. */
#define ERROR_CHECK_PERIOD (20 * MILLISECOND)

/* Unlike ioerr_cnt, libata's ring of errors does not change when smartd asks for a status. */
static uint64_t digest_errors(const struct hidden_faults *watch)
{
	char ring[4096];
	ssize_t length =
		watch->error_ring < 0 ? 0 : pread(watch->error_ring, ring, sizeof(ring), 0);

	return digest(0, ring, MAX(length, 0));
}

void hidden_faults_open(struct hidden_faults *watch, const struct sg_device *device)
{
	glob_t rings;

	watch->error_ring =
		sysfs_glob(device->sysfs, "../../../link*/dev*/ata_device/*/ering", &rings)
			? open(rings.gl_pathv[0], O_RDONLY | O_CLOEXEC)
			: -1;
	/* Behind a port multiplier the first may be another drive's, and ioerr_cnt has to do. */
	if (rings.gl_pathc > 1) {
		close(watch->error_ring);
		watch->error_ring = -1;
	}
	globfree(&rings);
}

void hidden_faults_begin(struct hidden_faults *watch, const struct sg_device *device, uint64_t now)
{
	watch->timeouts = sysfs_number(device->sysfs, "iotmo_cnt");
	watch->errors = digest_errors(watch);
	watch->last_progress = watch->last_check = now;
}

/* Before Linux 6.1 only the silence shows it: refilling stops at 10 s, and sd's limit is 30 s. */
static bool timed_out(const struct hidden_faults *watch, const struct sg_device *device,
		      uint64_t silence)
{
	char count[32];

	if (!sysfs_text(device->sysfs, "iotmo_cnt", count, sizeof(count)))
		return silence > 18 * SECOND;
	return strtoull(count, NULL, 0) != watch->timeouts;
}

int hidden_fault(struct hidden_faults *watch, const struct sg_device *device, uint64_t now,
		 bool failed)
{
	uint64_t silence = now - watch->last_progress, errors = watch->errors;

	watch->last_progress = now;
	if (silence > SECOND && timed_out(watch, device, silence))
		return ETIMEDOUT;
	if (watch->error_ring < 0 || (!failed && now - watch->last_check < ERROR_CHECK_PERIOD))
		return 0;
	watch->last_check = now;
	watch->errors = digest_errors(watch);
	return watch->errors != errors && !failed ? EIO : 0;
}
