/* Turns the names that people know disks by into the disks' nodes. */
#pragma once

#include "cli/options.h"

/* Replaces each mount point, volume or libata name among the operands with the disks behind it,
 * and leaves each disk once. If the command `destroys` data, such a name is refused. The new
 * operands last until the next call. Returns 0, or an exit status once the error is printed. */
int operands_expand(struct options *options, bool destroys);
