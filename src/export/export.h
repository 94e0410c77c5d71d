/* Merged results for people, scripts, udev and kernel tables. A failed write shows in ferror(). */
#pragma once

#include <stdio.h>

#include "result/merge.h"

/* Each returns -1 if memory ran out. */
int export_text(FILE *out, const struct merge *merge);
int export_json(FILE *out, const struct merge *merge);
int export_udev(FILE *out, const struct merge *merge);
int export_freebsd(FILE *out, const struct merge *merge);
int export_linux(FILE *out, const struct merge *merge);
