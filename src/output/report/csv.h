/* Cells of a CSV file. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Text that a drive or a file chose, quoted. */
void csv_text(FILE *out, const char *text);
/* A comma, and then the figure if it is known. */
void csv_figure(FILE *out, bool known, int decimals, double value);
