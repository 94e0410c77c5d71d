/* The subcommands. Each is one file that exports one descriptor. */
#pragma once

#include <json-c/json.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>

#include "core/error.h"

enum { EXIT_CLEAN = 0, EXIT_TROUBLE = 1, EXIT_NO_ANSWER = 5, EXIT_SIGNALLED = 128 };

struct options;

/* For an option that means something else to one subcommand. */
struct option_help {
	const char *name, *value, *help;
};

struct subcommand {
	const char *name;
	const char *operands; /* for the usage line */
	const char *summary;
	const char *const *options; /* the long names that it takes; NULL-terminated */
	/* Those that its help shows first, above the others in their groups. NULL if it has so few
	 * that they are one list. */
	const char *const *common;
	const char *const *formats; /* for --format; the first is the default */
	const struct option_help *own_help; /* ends with a NULL name; or is NULL */
	const char *examples;
	int (*main)(const struct options *); /* returns the exit status */
};

extern const struct subcommand subcommand_list, subcommand_info, subcommand_run, subcommand_sweep,
	subcommand_hunt, subcommand_soak, subcommand_replay, subcommand_report,
	subcommand_recommend, subcommand_diagnose, subcommand_compare, subcommand_watch,
	subcommand_apply;

/* Clears the progress bar. */
#define ERASE_LINE "\r\033[K"

/* jobs.c: each tag takes a descriptor, and so does each disk that `apply` locks. */
void raise_descriptor_limit(void);

/* signal_thread.c: those that ask a run to end. */
void ending_signals(sigset_t *signals);

/* messages.c: to standard error. `subject` is a device or a file, or NULL. */
void print_message(const char *subject, const char *format, ...) PRINTF_LIKE(2, 3);
/* Returns the error's exit status. */
int print_error(const char *subject, const struct error *error);
/* Prints a document on one line, and puts it. */
void print_json(FILE *out, json_object *document);
