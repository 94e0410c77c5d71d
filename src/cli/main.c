/* Chooses the subcommand, and checks standard output and standard error. */
#include <errno.h>
#include <linux/major.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "cli/options.h"
#include "config.h"

/* A heading in the help stands over its row and those up to the next heading. */
static const struct {
	const struct subcommand *subcommand;
	const char *heading;
} subcommands[] = {
	{&subcommand_diagnose, "Look at disks, without loading them"},
	{&subcommand_watch, NULL},
	{&subcommand_list, NULL},
	{&subcommand_info, NULL},
	{&subcommand_sweep, "Measure a drive's queuing"},
	{&subcommand_hunt, NULL},
	{&subcommand_run, NULL},
	{&subcommand_soak, "Provoke and repeat a fault"},
	{&subcommand_replay, NULL},
	{&subcommand_report, "Use saved results"},
	{&subcommand_apply, NULL},
	{&subcommand_recommend, NULL},
	{&subcommand_compare, NULL},
};

static void describe_program(FILE *out)
{
	fputs("Usage: tagdepth COMMAND [OPTION]... [DEVICE]...\n"
	      "Measures what a drive's command queuing delivers, and recommends a tag depth.\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
		const struct subcommand *subcommand = subcommands[i].subcommand;

		if (subcommands[i].heading)
			fprintf(out, "\n%s:\n", subcommands[i].heading);
		fprintf(out, "  %-10s %s\n", subcommand->name, subcommand->summary);
	}
	fputs("\nDEVICE is /dev/sgN, a whole disk, a link to either, or sim:NAME[,KEY=VALUE]...\n"
	      "Nothing is written to a drive without --destroy-data.\n"
	      "\nExamples:\n"
	      "  sudo tagdepth diagnose            # a disk gives errors\n"
	      "  sudo tagdepth sweep /dev/sg1      # which depth suits this disk?\n"
	      "  tagdepth sweep sim:hdd            # the same, on a simulated one\n"
	      "  tagdepth sweep --help             # a command's options\n",
	      out);
}

static int run_subcommand(const struct subcommand *subcommand, int count, char **words)
{
	struct options options;
	struct error error;

	if (options_parse(&options, subcommand, count, words, &error))
		return print_error(NULL, &error);
	if (!options.help)
		return subcommand->main(&options);
	options_describe(subcommand);
	return EXIT_CLEAN;
}

static int dispatch(int count, char **words)
{
	bool help =
		!strcmp(words[0], "help") || !strcmp(words[0], "--help") || !strcmp(words[0], "-h");
	const char *name = words[help];

	if (!name) {
		describe_program(stdout);
		return EXIT_CLEAN;
	}
	if (!strcmp(name, "--version") || !strcmp(name, "-V")) {
		puts(PACKAGE_STRING);
		return EXIT_CLEAN;
	}
	for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
		const struct subcommand *subcommand = subcommands[i].subcommand;

		if (strcmp(subcommand->name, name) != 0)
			continue;
		if (!help)
			return run_subcommand(subcommand, count, words);
		options_describe(subcommand);
		return EXIT_CLEAN;
	}
	print_message(NULL, "'%s' is not a command; 'tagdepth --help' lists them", name);
	return ERROR_USAGE;
}

/* Text must never reach a drive. If a stream is closed, the drive's node would take its number. */
static const char *stream_problem(int fd)
{
	struct stat status;

	if (fstat(fd, &status))
		return "is closed";
	if (S_ISBLK(status.st_mode) ||
	    (S_ISCHR(status.st_mode) && major(status.st_rdev) == SCSI_GENERIC_MAJOR))
		return "is a drive";
	return NULL;
}

static bool streams_are_safe(void)
{
	const char *output = stream_problem(STDOUT_FILENO), *errors = stream_problem(STDERR_FILENO);

	if (!output != !errors)
		fprintf(output ? stderr : stdout,
			"tagdepth: standard %s %s; send it to a file or to /dev/null\n",
			output ? "output" : "error", output ? output : errors);
	return !output && !errors;
}

int main(int argc, char **argv)
{
	setlocale(LC_CTYPE, "");
	/* A closed pipe or a file size limit must not end a run before it has restored
	 * and saved. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	if (!streams_are_safe())
		return ERROR_USAGE;
	if (argc < 2) {
		describe_program(stderr);
		return ERROR_USAGE;
	}
	int status = dispatch(argc - 1, argv + 1);

	if (!fflush(stdout) && !ferror(stdout))
		return status;
	int cause = errno;

	print_message(NULL, "cannot write to standard output: %s", strerror(cause));
	return MAX(status, cause == EPIPE ? EXIT_SIGNALLED + SIGPIPE : ERROR_FAILED);
}
