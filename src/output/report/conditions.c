/* Shows the conditions of a run. */
#include "output/report/sections.h"

static void show_range(struct page *page, const struct measurement *run)
{
	const struct block_range *range = &run->conditions.range;

	if (!range->blocks)
		return;
	if (range->blocks == run->device.blocks)
		page_fact(page, TONE_PLAIN, "Range", "the whole drive");
	else
		page_fact(page, TONE_PLAIN, "Range", "%s from block %ju",
			  capacity_text(range->blocks * run->device.block_size).text,
			  (uintmax_t)range->first);
}

/* Every run records a range. A file without one omits all the conditions. */
static bool has_conditions(const struct measurement *run)
{
	return run->conditions.range.blocks;
}

static void show_run(struct page *page, const struct measurement *run)
{
	struct line line;

	if (!*run->command)
		return;
	TEXT_SET(line.text, "%s%s%s", run->command, *run->suite ? " --suite " : "", run->suite);
	if (has_conditions(run))
		TEXT_ADD(line.text, " with seed %ju", (uintmax_t)run->conditions.seed);
	if (run->seconds > 0)
		TEXT_ADD(line.text, ", for %s", duration_text(run->seconds).text);
	page_fact(page, TONE_PLAIN, "Run", "%s", line.text);
}

void show_conditions(struct page *page, const struct measurement *run)
{
	const struct conditions *conditions = &run->conditions;

	show_run(page, run);
	page_fact(page, TONE_PLAIN, "Started", "%s", run->started);
	page_fact(page, TONE_PLAIN, "Measured by", "%s", run->tool);
	if (has_conditions(run))
		page_fact(page, TONE_PLAIN, "Commands", "%s; %s%s",
			  conditions->ata_commands ? "ATA" : "SCSI",
			  !conditions->writes  ? "reads only"
			  : conditions->verify ? "reads, and writes that were read back"
					       : "reads, and writes that were not read back",
			  conditions->in_use ? "; the disk was in use" : "");
	show_range(page, run);
	if (conditions->max_latency_us > 0)
		page_fact(page, TONE_PLAIN, "Limit on p99", "%s",
			  latency_text(conditions->max_latency_us).text);
	page_fact(page, TONE_PLAIN, "Id", "%s", run->device.id);
	show_medium(page, &run->device);
	if (has_conditions(run))
		show_settings(page, &run->device);
	if (run->path.bus != BUS_SCSI || *run->path.node || *run->path.driver || *run->path.adapter)
		page_fact(page, TONE_PLAIN, "Bus", "%s", attachment_text(&run->path).text);
	page_fact(page, TONE_PLAIN, "Depth limits", "%s", limits_text(&run->path).text);
	page_fact(page, TONE_PLAIN, "Block layer", "%s", queue_text(&run->path).text);
	page_fact(page, TONE_PLAIN, "Link power", "%s", run->path.link_power);
	page_fact(page, TONE_PLAIN, "Kernel", "%s", run->path.kernel);
	page_fact(page, TONE_PLAIN, "Health before", "%s",
		  health_text(&run->health_before, &run->device).text);
	page_fact(page, TONE_PLAIN, "Health after", "%s",
		  health_text(&run->health_after, &run->device).text);
}
