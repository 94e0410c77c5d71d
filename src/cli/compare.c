/* `tagdepth compare`. */
#include "cli/options.h"

static int compare(const struct options *options)
{
	print_message(NULL, "%s is not built yet", options->subcommand->name);
	return ERROR_FAILED;
}

const struct subcommand subcommand_compare = {
	.name = "compare",
	.operands = "BASELINE NEW",
	.summary = "Pass or fail new results against a baseline",
	.options = (const char *const[]){"tolerance", "format", "json", "output", NULL},
	.formats = (const char *const[]){"text", "json", "csv", "html", NULL},
	.examples = "  tagdepth compare baseline/ new/\n",
	.main = compare,
};
