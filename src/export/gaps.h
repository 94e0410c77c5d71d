/* What an export leaves open, lest silence be taken for a clean bill of health. */
#pragma once

#include "export/comment.h"

/* Names the inconclusive models and the faults that no limit cures, and counts the unread files.
 * Returns whether there were any. */
bool print_gaps(FILE *out, const struct merge *merge, bool in_c);
/* Of the limits that are not for a kernel's tables. */
void count_other_limits(FILE *out, size_t count);
