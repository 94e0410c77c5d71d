/* A model's speeds and odd drives in words. */
#pragma once

#include "output/export/facts.h"

/* The first of that workload, or NULL. */
const struct speed *speed_of(const struct model *model, const struct workload_kind *kind);
/* From the slowest drive to the fastest, as a share of the median. */
double speed_spread(const struct speed *speed);
/* A rate in bytes a second, in the unit of its workload. */
struct phrase speed_figure(const struct speed *speed, double rate);
struct line model_speed_text(const struct speed *speed);
/* Its serial number where the result holds it, and otherwise its id. */
const char *odd_identity(const struct odd_drive *odd);
struct sentence odd_drive_text(const struct odd_drive *odd);
