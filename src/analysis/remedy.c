/* Commands that apply the advice and undo it. Only what this path accepts is offered. */
#include <fnmatch.h>
#include <string.h>

#include "analysis/choice.h"
#include "core/text.h"

#define HEX4 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f]"

bool is_hardware_id(const char *text)
{
	return !fnmatch(HEX4 ":" HEX4, text, 0);
}

/* A saved result may hold anything, and these commands get pasted into a root shell. */
static const char *block_name(const struct path *path)
{
	const char *name = path->block;

	return *name && !name[strspn(name, "abcdefghijklmnopqrstuvwxyz")] ? name : "sdX";
}

static struct remedy *add(struct result *result, enum scope scope)
{
	struct recommendation *advice = &result->recommendation;
	struct remedy *remedy = &advice->remedies[MIN(advice->remedy_count, MAX_REMEDIES - 1)];

	advice->remedy_count = remedy - advice->remedies + 1;
	remedy->scope = scope;
	return remedy;
}

static void set_by_echo(struct remedy *remedy, const char *block, const char *file, unsigned value,
			unsigned old_value)
{
	TEXT_SET(remedy->apply, "echo %u > /sys/block/%s/%s", value, block, file);
	if (old_value)
		TEXT_SET(remedy->undo, "echo %u > /sys/block/%s/%s", old_value, block, file);
	else
		TEXT_SET(remedy->undo,
			 "# the earlier value was not recorded; a reboot restores it");
}

static void remedy_depth(struct result *result)
{
	static const char quirks[] = "/sys/module/usb_storage/parameters/quirks";
	struct recommendation *advice = &result->recommendation;
	const struct path *path = &result->path;

	if (path->bus == BUS_UAS && advice->verdict != VERDICT_HARMS &&
	    result->conditions.max_latency_us <= 0) {
		TEXT_ADD(advice->reason, " USB allows no depth to be set, and retries alone are no "
					 "reason to end queuing.");
	} else if (path->bus == BUS_UAS && is_hardware_id(path->bridge)) {
		struct remedy *remedy = add(result, SCOPE_BRIDGE);

		TEXT_SET(remedy->what, "USB allows no depth to be set. Keep this bridge from uas, "
				       "which ends queuing, and plug it in again");
		/* Entries for other bridges must survive both. */
		TEXT_SET(remedy->apply, "echo \"%s:u,$(cat %s)\" > %s", path->bridge, quirks,
			 quirks);
		TEXT_SET(remedy->undo, "echo \"$(sed s/%s:u,// %s)\" > %s", path->bridge, quirks,
			 quirks);
	} else if (path->depth_writable) {
		struct remedy *remedy = add(result, advice->scope);

		TEXT_SET(remedy->what, "Set the depth to %u", advice->depth);
		set_by_echo(remedy, block_name(path), "device/queue_depth", advice->depth,
			    result->device.queue_depth);
	} else {
		TEXT_ADD(advice->reason, " This driver allows no depth to be set.");
	}
}

static void remedy_size(struct result *result, const struct finding *finding)
{
	struct remedy *remedy =
		add(result, path_is_usb(&result->path) ? SCOPE_BRIDGE : SCOPE_ADAPTER);

	TEXT_SET(remedy->what, "Keep commands to %s; large transfers then take more of them",
		 size_text(finding->size).text);
	set_by_echo(remedy, block_name(&result->path), "queue/max_sectors_kb", finding->size / 1024,
		    result->path.max_sectors_kb);
}

static void remedy_write_through(struct result *result)
{
	struct remedy *remedy = add(result, SCOPE_MODEL);
	const char *block = block_name(&result->path);

	TEXT_SET(remedy->what, "Turn the write cache off, which the drive may remember; unflushed "
			       "writes get slower");
	TEXT_SET(remedy->apply,
		 "echo 'write through' | tee /sys/block/%s/device/scsi_disk/*/cache_type", block);
	TEXT_SET(remedy->undo,
		 "echo 'write back' | tee /sys/block/%s/device/scsi_disk/*/cache_type", block);
}

void find_remedies(struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	bool write_through = false;

	advice->remedy_count = 0;
	if (advice->change)
		remedy_depth(result);
	for (unsigned i = 0; i < result->finding_count; i++) {
		const struct finding *finding = &result->findings[i];

		if (finding->verdict != FINDING_FOUND)
			continue;
		if (finding->fix == FIX_SIZE && finding->size >= 4096)
			remedy_size(result, finding);
		write_through |= finding->fix == FIX_WRITE_THROUGH;
		if (finding->fix != FIX_DEPTH && finding->fix != FIX_NO_QUEUING && !finding->depth)
			TEXT_ADD(advice->reason, " No depth helps against %s.", finding->probe);
	}
	if (write_through && result->device.write_cache != STATE_OFF)
		remedy_write_through(result);
}
