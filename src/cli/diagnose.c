/* `tagdepth diagnose`. */
#include "cli/options.h"

static int diagnose(const struct options *options)
{
	print_message(NULL, "%s is not built yet", options->subcommand->name);
	return ERROR_FAILED;
}

const struct subcommand subcommand_diagnose = {
	.name = "diagnose",
	.operands = "[DEVICE]...",
	.summary = "Say what is most likely wrong with each disk, without loading it",
	.options = (const char *const[]){"log", "json", NULL},
	.examples = "  sudo tagdepth diagnose\n",
	.main = diagnose,
};
