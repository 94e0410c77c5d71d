/* The drives of a machine: a row for each, and under the table what is too long for a row. */
#include "core/known.h"
#include "report/report.h"
#include "report/sections.h"

enum field { NODE, DISK, MODEL, FIRMWARE, CAPACITY, BUS, DEPTH, IN_USE, QUIRKS, FIELD_COUNT };

static struct line field_text(const struct listed_drive *listed, enum field field)
{
	const struct drive *drive = &listed->drive;
	const struct known_quirk *found[MAX_KNOWN];
	struct drive unrevised = *drive;
	struct line line;

	*unrevised.firmware = '\0';
	struct line model = drive_title(&unrevised);
	struct phrase capacity = capacity_text(drive->blocks * drive->block_size);
	char depth[16];
	const char *const texts[] = {
		[NODE] = listed->path.node,
		[DISK] = *listed->path.block ? listed->path.block : "-",
		[MODEL] = model.text,
		[FIRMWARE] = drive->firmware,
		[CAPACITY] = drive->blocks ? capacity.text : "-",
		[BUS] = bus_names[listed->path.bus],
		[DEPTH] = depth,
		[IN_USE] = *listed->users ? "yes" : "no",
		[QUIRKS] = known_quirks(drive, found) ? "yes" : "-",
	};

	TEXT_SET(depth, "%u", drive->queue_depth);
	TEXT_SET(line.text, "%s", texts[field]);
	return line;
}

static void show_details(struct page *page, const struct listed_drive *listed)
{
	const struct drive *drive = &listed->drive;
	char medium[200] = "";

	if (drive->simulated)
		TEXT_LIST(medium, "%s", "simulated");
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
	page_fact(page, TONE_PLAIN, "  in use", "%s", listed->users);
	show_known_quirks(page, drive, "  known quirks");
}

void report_list(FILE *out, const struct listed_drive *drives, unsigned count)
{
	static const char *const names[] = {"node", "disk",  "model",  "firmware", "size",
					    "bus",  "depth", "in use", "quirks"};
	struct table table = {.row_count = count};
	struct page page = plain_page(out);

	for (int field = 0; field < FIELD_COUNT; field++) {
		table_column(&table, field == CAPACITY || field == DEPTH ? 0 : COLUMN_LEFT,
			     names[field], "", "");
		for (unsigned row = 0; row < count; row++)
			table_cell(&table, row, "%s", field_text(&drives[row], field).text);
	}
	page_table(&page, &table);
	for (unsigned i = 0; i < count; i++)
		show_details(&page, &drives[i]);
}
