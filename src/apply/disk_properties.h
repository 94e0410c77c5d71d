/* Gives the read-ahead limits of attached disks to the rules for volumes that appear later. */
#pragma once

#include "apply/targets.h"

/* Goes by the rules that are installed now. */
void update_disk_properties(const struct targets *targets);
