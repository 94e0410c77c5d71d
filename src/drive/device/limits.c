/* Works out how many commands each layer of the path lets through. */
#include "core/text.h"
#include "drive/device/internal.h"

/* Of equal limits the first one binds, so the hardest to change are added first. */
void path_add_limit(struct path *path, const char *layer, unsigned depth)
{
	if (!depth || path->limit_count == MAX_LIMITS)
		return;
	struct depth_limit *limit = &path->limits[path->limit_count++];

	TEXT_SET(limit->layer, "%s", layer);
	limit->depth = depth;
	if (depth < path->depth_limit) {
		path->depth_limit = depth;
		TEXT_SET(path->limited_by, "%s", layer);
	}
}

static const char *adapter_layer(const struct path *path)
{
	if (path_is_usb(path))
		return path->bus == BUS_USB ? "usb-storage" : "the uas bridge";
	return "the adapter";
}

void path_find_limits(struct path *path, const struct host_view *view, const struct drive *drive)
{
	path->limit_count = 0;
	path->depth_limit = MAX_DEPTH;
	TEXT_SET(path->limited_by, "tagdepth");
	if (drive->ncq_depth)
		path_add_limit(path, "the drive's NCQ", drive->ncq_depth);
	else if (!drive->tagged && (drive->ata || path->bus == BUS_SCSI))
		path_add_limit(path, "the drive, which does not queue", 1);
	if (drive->queuing_disabled == STATE_ON)
		path_add_limit(path, "the drive's DQue bit", 1);
	path_add_limit(path, adapter_layer(path), view->can_queue);
	/* Some drivers ignore BLIST_NOTQ. Those that obey it lower queue_depth. */
	if (view->untagged && drive->tagged && view->queue_depth == 1)
		path_add_limit(path, "the kernel, which does not tag for this drive", 1);
	path_add_limit(path, "queue_depth", view->queue_depth);
	path_add_limit(path, "nr_requests", view->nr_requests);
	if (path->ncq == STATE_OFF && drive->ncq_depth && view->queue_depth > 1)
		path_add_limit(path, "libata, which has turned NCQ off", 1);
}

/* The block layer gives each busy drive of a host an equal share of its tags. */
void device_share_adapter(struct device *device, unsigned drives)
{
	if (drives > 1)
		path_add_limit(&device->path, "the adapter, shared with siblings",
			       MAX(1, device->view.can_queue / drives));
}
