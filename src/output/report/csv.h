/* Cells of a CSV file. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "core/setup.h"

/* Text that a drive or a file chose, quoted. */
void csv_text(FILE *out, const char *text);
/* A comma, and then the figure if it is known. */
void csv_figure(FILE *out, bool known, int decimals, double value);

/* A comma and a cell for each attribute from `first` up to `end`. `setup` may be NULL. */
void csv_attribute_names(FILE *out, enum load_attribute first, enum load_attribute end);
void csv_attributes(FILE *out, const struct setup *setup, enum load_attribute first,
		    enum load_attribute end);
