/* The output of `list`: a row for each drive, and its details under the table. */
#include "core/known.h"
#include "output/report/report.h"
#include "output/report/sections.h"

static const char *or_dash(const char *text)
{
	return *text ? text : "-";
}

static struct line array_text(const struct path *path)
{
	struct line line = format_line("%s", path->array);

	if (path->degraded)
		TEXT_LIST(line.text, "%s", "degraded");
	if (path->scrubbing)
		TEXT_LIST(line.text, "%s", "being checked");
	return line;
}

static const char *in_use_word(const struct listed_drive *listed)
{
	if (*listed->users)
		return "yes";
	return listed->path.may_be_zfs ? "unknown" : "no";
}

static void add_row(struct libscols_table *table, const struct listed_drive *listed)
{
	const struct drive *drive = &listed->drive;
	const struct known_quirk *found[MAX_KNOWN];
	struct drive unrevised = *drive;

	*unrevised.firmware = '\0';
	table_row(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%u\t%s\t%s\t%s", listed->path.node,
		  or_dash(listed->path.block), drive_title(&unrevised).text, drive->firmware,
		  drive->blocks ? capacity_text(drive->blocks * drive->block_size).text : "-",
		  bus_names[listed->path.bus], or_dash(listed->path.ata_port), drive->queue_depth,
		  in_use_word(listed), or_dash(array_text(&listed->path).text),
		  known_quirks(drive, found) ? "yes" : "-");
}

static void show_details(struct page *page, const struct listed_drive *listed)
{
	const struct drive *drive = &listed->drive;
	char medium[200] = "";

	if (drive->simulated)
		TEXT_LIST(medium, "%s", "simulated");
	if (drive->raid_volume)
		TEXT_LIST(medium, "%s", "RAID volume");
	if (drive->block_size)
		TEXT_LIST(medium, "sectors of %u/%u bytes", drive->block_size,
			  drive->physical_block_size);
	if (drive->rpm != RPM_UNKNOWN)
		TEXT_LIST(medium, "%s", speed_text(drive->rpm).text);
	if (drive->zoning != ZONING_NONE)
		TEXT_LIST(medium, "%s zones", zoning_names[drive->zoning]);
	if (drive->actuator_count > 1)
		TEXT_LIST(medium, "%u actuators", drive->actuator_count);
	if (drive->write_cache != STATE_UNKNOWN)
		TEXT_LIST(medium, "write cache %s", drive->write_cache == STATE_ON ? "on" : "off");
	page_gap(page);
	page_fact(page, TONE_PLAIN, listed->path.node, "%s", attachment_text(&listed->path).text);
	page_fact(page, TONE_PLAIN, "  medium", "%s", medium);
	page_fact(page, TONE_PLAIN, "  depth limits", "%s", limits_text(&listed->path).text);
	page_fact(page, TONE_PLAIN, "  in use", "%s",
		  listed->path.may_be_zfs && !*listed->users
			  ? "perhaps by ZFS, whose disks udev does not show; 'tagdepth info' finds "
			    "out"
			  : listed->users);
	if (listed->rule.installed)
		page_fact(page, TONE_PLAIN, "  udev rule", "%s%s",
			  *listed->rule.unmet ? "installed, but not in force: " : "in force",
			  listed->rule.unmet);
	show_known_quirks(page, drive, "  known quirks");
}

static void show_unmet_rules(struct page *page, const struct listed_drive *drives, unsigned count)
{
	char names[LONGEST_TEXT / 2] = "";

	for (unsigned i = 0; i < count; i++)
		if (*drives[i].rule.unmet)
			TEXT_LIST(names, "%s", drives[i].path.block);
	page_gap(page);
	if (*names)
		page_say(page, TONE_WARNING,
			 "A rule is installed but not in force on %s. 'tagdepth apply RESULT' sets "
			 "it again.",
			 names);
}

void report_list(FILE *out, const struct listed_drive *drives, unsigned count)
{
	struct libscols_table *table = table_new("<node\t<disk\t<model\t<firmware\tsize\t<bus\t<"
						 "port\tdepth\t<in use\t<array\t<quirks");
	struct page page = plain_page(out);

	for (unsigned i = 0; i < count; i++)
		add_row(table, &drives[i]);
	page_table(&page, table);
	for (unsigned i = 0; i < count; i++)
		show_details(&page, &drives[i]);
	show_unmet_rules(&page, drives, count);
}
