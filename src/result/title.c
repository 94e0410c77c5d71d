#include "result/title.h"

#include <string.h>

#include "core/text.h"

struct line drive_title(const struct drive *drive)
{
	/* "ATA" is a translator's filler, and not the maker. */
	bool has_vendor = *drive->vendor && strcmp(drive->vendor, "ATA") != 0;
	struct line line;

	TEXT_SET(line.text, "%s%s%s%s%s", has_vendor ? drive->vendor : "", has_vendor ? " " : "",
		 drive->model, *drive->firmware ? " " : "", drive->firmware);
	return line;
}
