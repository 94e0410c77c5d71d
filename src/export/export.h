/* Merged results for people, scripts, udev and kernel tables. A failed write shows in ferror(). */
#pragma once

#include <stdio.h>

#include "merge/merge.h"

void export_text(FILE *out, const struct merge *merge);
void export_json(FILE *out, const struct merge *merge);
void export_udev(FILE *out, const struct merge *merge);
void export_freebsd(FILE *out, const struct merge *merge);
void export_linux(FILE *out, const struct merge *merge);
