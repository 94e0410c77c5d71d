/* What --scratch needs before a run. */
#pragma once

#include "cli/jobs.h"

/* Checks the other options against it, and leaves one operand: a disk that the folder is on. */
int scratch_choose_disk(struct options *options, struct error *error);
/* Makes the file, and says what it takes. Both do nothing without --scratch. */
int scratch_open(struct job *job, struct error *error);
