/* A drive's own opinion of itself, and what in it should worry its owner. */
#include <string.h>

#include "report/sections.h"

/* Most disks are rated to 60 degrees, and most SSDs to 70. */
#define HOT_CELSIUS 60

struct line health_text(const struct health *health)
{
	struct line line = {""};

	if (*health->overall)
		TEXT_LIST(line.text, "%s", health->overall);
	if (health->bad_sectors >= 0)
		TEXT_LIST(line.text, "%jd bad sector%s", (intmax_t)health->bad_sectors,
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

static bool is_failing(const struct health *health)
{
	static const char *const states[] = {"BAD_ATTRIBUTE_NOW", "BAD_SECTOR_MANY", "BAD_STATUS",
					     NULL};

	return name_index(states, health->overall) >= 0;
}

static intmax_t growth(int64_t before, int64_t after)
{
	return before >= 0 && after > before ? after - before : 0;
}

void warn_of_health(struct page *page, const struct health *before, const struct health *after)
{
	const struct health *latest = *after->overall || after->has_temperature ? after : before;
	intmax_t sectors = growth(before->bad_sectors, after->bad_sectors);
	intmax_t crc_errors = growth(before->crc_errors, after->crc_errors);

	if (is_failing(before) || is_failing(after))
		page_say(page, TONE_WARNING,
			 "Warning: the drive says that it is failing (%s). Copy its data off, and "
			 "replace it.",
			 is_failing(after) ? after->overall : before->overall);
	if (sectors)
		page_say(page, TONE_WARNING,
			 "Warning: bad sectors rose by %jd during the run. The medium is failing.",
			 sectors);
	else if (latest->bad_sectors > 0)
		page_say(page, TONE_WARNING, "Warning: the drive counts %jd bad sector%s.",
			 (intmax_t)latest->bad_sectors, latest->bad_sectors == 1 ? "" : "s");
	if (crc_errors)
		page_say(page, TONE_WARNING,
			 "Warning: CRC errors rose by %jd during the run. Check the cable and the "
			 "backplane before blaming the drive.",
			 crc_errors);
	else if (latest->crc_errors > 0)
		page_say(
			page, TONE_PLAIN,
			"The link has had CRC errors in its life (%jd). If that count rises, check "
			"the cable.",
			(intmax_t)latest->crc_errors);
	if (latest->has_temperature && latest->celsius >= HOT_CELSIUS)
		page_say(page, TONE_WARNING,
			 "Warning: the drive is at %.0f C, and may slow itself.", latest->celsius);
	if (*after->ncq_error && strcmp(after->ncq_error, before->ncq_error) != 0)
		page_say(page, TONE_WARNING,
			 "Warning: the drive logged a failed queued command: %s.",
			 after->ncq_error);
}
