#include "cli/saved.h"

#include <sys/stat.h>

static bool would_replace_operand(const struct options *options)
{
	struct stat output, input;

	if (output_is_stdout(options->output) || stat(options->output, &output))
		return false;
	for (unsigned i = 0; i < options->operand_count; i++)
		if (!stat(options->operands[i], &input) && input.st_dev == output.st_dev &&
		    input.st_ino == output.st_ino)
			return true;
	return false;
}

int open_output_for_saved(const struct options *options, struct output *output, struct error *error)
{
	if (options_count_operands(options, 1, UINT_MAX, error))
		return -1;
	if (would_replace_operand(options))
		return fail(error, ERROR_USAGE,
			    "--output would replace a result that is being read; give it a name of "
			    "its own");
	return output_open(output, options->output, error);
}

void reject_saved(void *context, const char *source, const struct error *error)
{
	(void)context;
	complain(source, error);
}
