/* The one name of a drive, in reports and exports alike. */
#pragma once

#include "core/record.h"

/* Vendor, model and firmware. */
struct line drive_title(const struct drive *drive);
