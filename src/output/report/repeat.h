/* The command that repeats a finding, rebuilt from its result. */
#pragma once

#include "core/measurement.h"
#include "output/report/page.h"

/* `probe` is the one that found it, and `load` the load that shows it. Where either is NULL or
 * empty, more of the run is repeated. It shows nothing for a stripe. */
void show_repeat(struct page *page, const struct measurement *run, const char *probe,
		 const struct setup *load);
