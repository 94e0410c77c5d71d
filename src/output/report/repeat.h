/* The command that repeats a run or a finding, rebuilt from its result. */
#pragma once

#include "core/measurement.h"
#include "output/report/page.h"

struct command_line {
	char text[LONGEST_TEXT];
	bool destroys_data;
};

/* Where `probe` or `load` is NULL or empty, more of the run is repeated. */
struct repeat {
	const char *probe; /* that found the fault */
	const struct setup *load; /* that shows it */
	const char *device, *serial; /* NULL for the words DEVICE and SERIAL */
};

/* It has the run's range, load and seed. It is empty for a stripe. */
struct command_line repeat_command(const struct measurement *run, struct repeat repeat);
/* A soak that reads the run's range at one depth. */
struct command_line soak_command(const struct measurement *run, unsigned depth);
void show_repeat(struct page *page, const struct measurement *run, const char *probe,
		 const struct setup *load);
