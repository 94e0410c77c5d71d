/* All that a second person needs in order to judge a result. */
#include <string.h>

#include "report/sections.h"

static void show_range(struct page *page, const struct result *result)
{
	const struct block_range *range = &result->conditions.range;

	if (!range->blocks)
		return;
	if (range->blocks == result->device.blocks)
		page_fact(page, TONE_PLAIN, "Range", "the whole drive");
	else
		page_fact(page, TONE_PLAIN, "Range", "%s from block %ju",
			  capacity_text(range->blocks * result->device.block_size).text,
			  (uintmax_t)range->first);
}

/* Every run has a range. Without one the keys were left out, and their zeros are not facts. */
static bool has_conditions(const struct result *result)
{
	return result->conditions.range.blocks;
}

static void show_run(struct page *page, const struct result *result)
{
	struct line line;

	if (!*result->command)
		return;
	TEXT_SET(line.text, "%s%s%s", result->command, *result->suite ? " --suite " : "",
		 result->suite);
	if (has_conditions(result))
		TEXT_ADD(line.text, " with seed %ju", (uintmax_t)result->conditions.seed);
	if (result->seconds > 0)
		TEXT_ADD(line.text, ", for %s", duration_text(result->seconds).text);
	page_fact(page, TONE_PLAIN, "Run", "%s", line.text);
}

void show_conditions(struct page *page, const struct result *result)
{
	const struct conditions *conditions = &result->conditions;

	show_run(page, result);
	page_fact(page, TONE_PLAIN, "Started", "%s", result->started);
	page_fact(page, TONE_PLAIN, "Measured by", "%s", result->tool);
	if (has_conditions(result))
		page_fact(page, TONE_PLAIN, "Commands", "%s; %s%s",
			  conditions->ata_commands ? "ATA" : "SCSI",
			  !conditions->writes  ? "reads only"
			  : conditions->verify ? "reads, and writes that were read back"
					       : "reads, and writes that were not read back",
			  conditions->in_use ? "; the disk was in use" : "");
	show_range(page, result);
	if (conditions->max_latency_us > 0)
		page_fact(page, TONE_PLAIN, "Limit on p99", "%s",
			  latency_text(conditions->max_latency_us).text);
	page_fact(page, TONE_PLAIN, "Id", "%s", result->device.id);
	show_medium(page, &result->device);
	if (has_conditions(result))
		show_settings(page, &result->device);
	if (result->path.bus != BUS_SCSI || *result->path.node || *result->path.driver ||
	    *result->path.adapter)
		page_fact(page, TONE_PLAIN, "Bus", "%s", attachment_text(&result->path).text);
	page_fact(page, TONE_PLAIN, "Depth limits", "%s", limits_text(&result->path).text);
	page_fact(page, TONE_PLAIN, "Kernel", "%s", result->path.kernel);
	page_fact(page, TONE_PLAIN, "Health before", "%s",
		  health_text(&result->health_before, &result->device).text);
	page_fact(page, TONE_PLAIN, "Health after", "%s",
		  health_text(&result->health_after, &result->device).text);
}

struct line unlike_conditions(const struct result *a, const struct result *b)
{
	const struct block_range *ranges[] = {&a->conditions.range, &b->conditions.range};
	const struct {
		bool differs;
		const char *name;
	} aspects[] = {
		{a->device.simulated != b->device.simulated, "being simulated"},
		{strcmp(a->device.model, b->device.model) != 0, "model"},
		{strcmp(a->device.firmware, b->device.firmware) != 0, "firmware"},
		{a->device.write_cache != b->device.write_cache, "write cache"},
		{strcmp(attachment_text(&a->path).text, attachment_text(&b->path).text) != 0,
		 "bus or adapter"},
		{strcmp(a->path.kernel, b->path.kernel) != 0, "kernel"},
		{a->conditions.ata_commands != b->conditions.ata_commands, "command set"},
		{ranges[0]->first != ranges[1]->first || ranges[0]->blocks != ranges[1]->blocks,
		 "range"},
		{a->conditions.stripe_members != b->conditions.stripe_members, "striping"},
		{a->conditions.in_use != b->conditions.in_use, "being in use"},
	};
	struct line line = {""};

	for (size_t i = 0; i < COUNT_OF(aspects); i++)
		if (aspects[i].differs)
			TEXT_LIST(line.text, "%s", aspects[i].name);
	return line;
}
