/* Finds errors that the disks of one adapter have in common. */
#include "logs/diagnose/diagnosis.h"

/* From this many disks with the same errors, what they share is likelier than each one's cable. */
enum { MANY_DISKS = 3 };

/* libata ports whose adapter the log does not give are taken to share one. */
static bool same_adapter(const struct logged_device *a, const struct logged_device *b)
{
	if (a->kind != b->kind || (a->facts | b->facts) & F_USB || a->replaced || b->replaced)
		return false;
	return a->kind == KIND_ATA ? a->adapter == b->adapter
				   : a->has_address && b->has_address && a->host == b->host;
}

/* Returns the kind of error, or 0 if the drive or its commands account for it. */
static uint64_t shareable_error(const struct disk_diagnosis *disk)
{
	enum disk_cause cause = disk->causes[0].cause;
	uint64_t facts = disk->device->facts;

	if (!disk->cause_count)
		return 0;
	if (cause == DISK_LINK && facts & (F_LINK_ERROR | F_TRANSPORT))
		return F_LINK_ERROR;
	if (disk->causes[0].confidence != CONFIDENCE_POSSIBLE)
		return 0;
	if (facts & F_TIMEOUT)
		return F_TIMEOUT;
	return cause == DISK_MEDIA ? 0 : facts & F_ABORTED;
}

void find_shared_errors(struct diagnosis *diagnosis)
{
	for (unsigned i = 0; i < diagnosis->count; i++) {
		struct logged_device *device = diagnosis->disks[i].device;
		uint64_t error = shareable_error(&diagnosis->disks[i]);
		bool by_all = device->kind == KIND_SCSI || device->adapter;
		unsigned alike = 1;

		for (unsigned k = 0; error && k < diagnosis->count && alike < MANY_DISKS; k++) {
			const struct disk_diagnosis *other = &diagnosis->disks[k];

			if (k == i || !same_adapter(device, other->device))
				continue;
			if (shareable_error(other) == error)
				alike++;
			else if (other->device->attached)
				by_all = false;
		}
		if (alike > 1)
			device->facts |=
				(error == F_LINK_ERROR ? F_SHARED_LINK_ERRORS : F_SHARED_FAILURES) |
				(alike == MANY_DISKS || by_all ? F_SHARED_WIDELY : 0);
	}
}
