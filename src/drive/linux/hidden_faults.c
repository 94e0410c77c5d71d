/* sd sends a command again after an error or a time-out, so the request succeeds. This
 * sees both. */
#include <errno.h>
#include <stdlib.h>

#include "cdb/ata_reply.h"
#include "drive/linux/block_internal.h"
#include "drive/linux/error_ring.h"

/* libata turns NCQ off at the fourth error, so each must be seen before the next comes. */
#define ERROR_CHECK_PERIOD (20 * MILLISECOND)

static bool reports_sense(const struct host_view *view)
{
	struct ata_identity identity;
	struct bytes identify;
	bool libata;

	return parse_ata_information((struct bytes){view->ata_information, ATA_INFORMATION_SIZE},
				     &libata, &identify) &&
	       parse_identify(identify, &identity) && identity.reports_sense;
}

void hidden_faults_begin(struct hidden_faults *watch, const struct sg_device *device, uint64_t now)
{
	error_ring_news(device->ring);
	watch->ring_misses_errors =
		device->view.path.libata && (!device->ring || reports_sense(&device->view));
	watch->timeouts = sysfs_number(device->sysfs, "iotmo_cnt");
	watch->last_rise = 0;
	watch->last_progress = watch->last_check = now;
}

/* iotmo_cnt is missing before Linux 6.1, and under libata every error raises it. There only the
 * silence tells: refilling stops at 10 s, and sd's usual limit is 30 s. */
static bool timed_out(const struct hidden_faults *watch, const struct sg_device *device,
		      uint64_t silence)
{
	char count[32];

	if (device->view.path.libata ||
	    !sysfs_text(device->sysfs, "iotmo_cnt", count, sizeof(count)))
		return silence > MAX(1, sysfs_number(device->sysfs, "timeout")) * SECOND * 3 / 5;
	return strtoull(count, NULL, 0) != watch->timeouts;
}

/* iotmo_cnt rises when libata starts its recovery, which is before the ring or a request shows why.
 * It rises by the number of commands in the drive. A small rise may be another user's failed query,
 * and is only counted. Returns whether a whole queue was aborted for no cause that has shown. */
static bool count_unexplained(struct hidden_faults *watch, const struct sg_device *device,
			      bool explained)
{
	enum { SEVERAL = 4 };
	uint64_t timeouts = sysfs_number(device->sysfs, "iotmo_cnt");
	bool queue_aborted = watch->last_rise >= SEVERAL && !explained;

	watch->unexplained -= watch->last_rise && (explained || queue_aborted);
	watch->last_rise = explained ? 0 : timeouts - watch->timeouts;
	watch->unexplained += watch->last_rise > 0;
	watch->timeouts = timeouts;
	return queue_aborted;
}

int hidden_fault(struct hidden_faults *watch, const struct sg_device *device, uint64_t now,
		 bool failed)
{
	uint64_t silence = now - watch->last_progress;

	watch->last_progress = now;
	if (silence > SECOND && !device->ring && timed_out(watch, device, silence))
		return ETIMEDOUT;
	if (!failed && now - watch->last_check < ERROR_CHECK_PERIOD)
		return 0;
	unsigned emask = error_ring_news(device->ring);

	watch->last_check = now;
	if (watch->ring_misses_errors && count_unexplained(watch, device, emask || failed))
		return EIO;
	if (emask & EMASK_TIMEOUT)
		return ETIMEDOUT;
	if (!emask || failed)
		return 0;
	return emask & EMASK_LINK ? ECOMM : EIO;
}
