/* Tells a RAID volume from a disk. */
#pragma once

#include "core/drive.h"

bool is_raid_volume(const struct drive *drive, const struct path *path);
