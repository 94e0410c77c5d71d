/* Shows which drive a result is about, and the limit on its depth. */
#include <string.h>

#include "output/report/sections.h"

/* Returns what did not fit on the line. */
static struct line show_drive(struct page *page, const struct measurement *run)
{
	const struct drive *drive = &run->device;
	char name[820], traits[160] = "";

	if (drive->raid_volume)
		TEXT_LIST(traits, "%s", "RAID volume");
	if (drive->blocks)
		TEXT_LIST(traits, "%s", capacity_text(drive->blocks * drive->block_size).text);
	if (drive->rpm != RPM_UNKNOWN)
		TEXT_LIST(traits, "%s", speed_text(drive->rpm).text);
	if (drive->write_cache != STATE_UNKNOWN)
		TEXT_LIST(traits, "write cache %s", drive->write_cache == STATE_ON ? "on" : "off");
	if (run->conditions.ata_commands)
		TEXT_LIST(traits, "%s", "ATA commands");
	TEXT_SET(name, "%s%s   %s", drive_title(drive).text, drive->simulated ? " (simulated)" : "",
		 node_title(&run->path).text);
	if (*traits && strlen(name) + strlen("   ") + strlen(traits) <= PAGE_WIDTH) {
		page_say(page, TONE_PLAIN, "%s   %s", name, traits);
		return (struct line){""};
	}
	page_say(page, TONE_PLAIN, "%s", name);
	return format_line("%s", traits);
}

static struct line depth_in_force_text(const struct measurement *run)
{
	const struct path *path = &run->path;
	unsigned in_force = run->device.queue_depth;
	const struct depth_limit *next = NULL;

	if (!in_force)
		return (struct line){""};
	struct phrase depth = level_of_queue_depth(run, in_force) || !run->device.ncq_depth
				      ? format_phrase("Depth in force %u", in_force)
				      : (struct phrase){"NCQ is off"};

	for (const struct depth_limit *limit = path->limits;
	     limit < path->limits + path->limit_count; limit++)
		if (strcmp(limit->layer, path->limited_by) != 0 &&
		    (!next || limit->depth < next->depth))
			next = limit;
	if (!path->depth_limit)
		return format_line("%s", depth.text);
	if (next && path->depth_limit == in_force && !strcmp(path->limited_by, "queue_depth"))
		return format_line("%s, set by queue_depth (%s allows %u)", depth.text, next->layer,
				   next->depth);
	return format_line("%s; the limit is %u, set by %s", depth.text, path->depth_limit,
			   path->limited_by);
}

void show_header(struct page *page, const struct measurement *run)
{
	const struct conditions *conditions = &run->conditions;
	struct line traits = show_drive(page, run), depth = depth_in_force_text(run);

	page_say(page, TONE_PLAIN, "%s%s%s", traits.text, *traits.text && *depth.text ? "   " : "",
		 depth.text);
	if (conditions->stripe_blocks)
		page_say(page, TONE_PLAIN, "A stripe of %u drives, %u blocks to each in turn",
			 conditions->stripe_members, conditions->stripe_blocks);
	if (*conditions->scratch_indirect)
		page_say(page, TONE_WARNING,
			 "Every workload ran in a scratch file of %s, and %s. The figures are what "
			 "a "
			 "program gets from that file system, and a depth is the program's "
			 "requests. "
			 "They say nothing about this drive or its model.",
			 size_text(conditions->scratch_bytes).text, conditions->scratch_indirect);
	else if (conditions->scratch_bytes)
		page_say(page, TONE_PLAIN,
			 "The writes went to a scratch file of %s, through the block layer",
			 size_text(conditions->scratch_bytes).text);
	/* It is there only after --keep-serials. */
	if (*run->serial && !page->brief)
		page_say(page, TONE_PLAIN, "Serial number %s", run->serial);
	for (unsigned i = 0; i < run->sibling_count && !page->brief; i++)
		page_say(page, TONE_QUIET, "Measured beside %s", run->siblings[i].text);
	show_known_quirks(page, &run->device, "Known quirk");
}
