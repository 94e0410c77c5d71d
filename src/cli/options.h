/* The command line, parsed. */
#pragma once

#include "cli/cli.h"
#include "load/sequencer/sweep.h"

enum { MAX_DRIVES = 256 };

struct options {
	const struct subcommand *subcommand;
	char *const *operands;
	unsigned operand_count;

	struct plan plan;
	struct position start, end;
	uint64_t time, max_latency; /* 0 if not given */
	uint64_t seed;
	bool seed_given, range_given;
	const char *serials[MAX_DRIVES + 1];
	unsigned serial_count;
	unsigned probes; /* a bit for each; 0 if none was named */
	unsigned alternatives; /* likewise */
	unsigned stripe, resets_allowed;
	bool commands_chosen; /* --commands was given */
	bool ata_commands, no_verify, raise_depth, allow_stalls, allow_nonblank, allow_degraded;

	double tolerance; /* a share; negative if not given */
	bool undo, shrink, keep_serials, try_settings;

	bool json, verbose, help;
	unsigned format; /* an index into the subcommand's `formats` */
	const char *output, *trace, *load, *log, *scratch;
};

/* `words` starts with the subcommand's name. */
int options_parse(struct options *options, const struct subcommand *subcommand, int count,
		  char **words, struct error *error);
void options_describe(const struct subcommand *subcommand);
/* Fails unless there are from `least` to `most` operands. */
int options_count_operands(const struct options *options, unsigned least, unsigned most,
			   struct error *error);
