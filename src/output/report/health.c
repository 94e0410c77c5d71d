/* Words a drive's SMART health, and warns about it. */
#include "output/report/sections.h"

struct line health_text(const struct health *health, const struct drive *drive)
{
	struct line line = {""};

	if (*health->overall)
		TEXT_LIST(line.text, "%s", health->overall);
	if (health->bad_sectors >= 0)
		TEXT_LIST(line.text, "%jd %s%s", (intmax_t)health->bad_sectors,
			  drive->ata ? "bad sector" : "uncorrected error",
			  health->bad_sectors == 1 ? "" : "s");
	if (health->crc_errors >= 0)
		TEXT_LIST(line.text, "%jd CRC error%s", (intmax_t)health->crc_errors,
			  health->crc_errors == 1 ? "" : "s");
	if (health->has_temperature)
		TEXT_LIST(line.text, "%.0f C", health->celsius);
	if (!*line.text && *health->missing)
		TEXT_SET(line.text, "unknown: %s", health->missing);
	return line;
}

struct line poor_health_text(const struct measurement *run)
{
	const struct health *health =
		health_is_poor(&run->health_after) ? &run->health_after : &run->health_before;

	if (run_health(run) == HEALTH_GOOD)
		return (struct line){""};
	return format_line("The drive's health is poor: %s.",
			   health_text(health, &run->device).text);
}

void warn_of_health(struct page *page, const struct health *health)
{
	if (health_is_failing(health))
		page_say(page, TONE_WARNING,
			 "Warning: the drive says that it is failing. Copy its data off before "
			 "putting any load on it.");
	else if (health->bad_sectors > 0)
		page_say(page, TONE_WARNING,
			 "Warning: the drive has bad sectors, so reads may fail at any depth.");
	if (health->crc_errors > 0)
		page_say(page, TONE_PLAIN,
			 "The link has had CRC errors. If their count rises, check the cable.");
}
