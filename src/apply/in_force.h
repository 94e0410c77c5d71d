/* Whether the installed rules are in force, for `list`. */
#pragma once

#include "output/report/report.h"

/* Fills in each drive's `rule`. It sends no command to a disk. */
void check_rules_in_force(struct listed_drive *drives, unsigned count);
