/* Parses a subcommand's words against the option table, and prints its help. */
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/option_table.h"
#include "core/text.h"

enum { FIRST_CODE = 256, LONGEST_LIST = 2048, HELP_COLUMN = 29, HELP_WIDTH = 80 };

static int take_value(struct options *options, const struct option_kind *kind, const char *value,
		      struct error *error)
{
	const char *problem = kind->take(options, value);

	return problem ? fail(error, ERROR_USAGE, "--%s '%.80s': %s", kind->name, value, problem)
		       : 0;
}

static int take_list(struct options *options, const struct option_kind *kind, const char *list,
		     struct error *error)
{
	char copy[LONGEST_LIST], *rest;
	unsigned items = 0;

	if (strlen(list) >= sizeof(copy))
		return fail(error, ERROR_USAGE, "--%s is over %d characters long", kind->name,
			    LONGEST_LIST - 1);
	TEXT_SET(copy, "%s", list);
	for (char *item = strtok_r(copy, ",", &rest); item; item = strtok_r(NULL, ",", &rest)) {
		item += strspn(item, " \t");
		for (char *end = strchr(item, '\0'); end > item && strchr(" \t\r\n", end[-1]);)
			*--end = '\0';
		if (*item && take_value(options, kind, item, error))
			return -1;
		items += *item != '\0';
	}
	return items ? 0 : fail(error, ERROR_USAGE, "--%s needs a value", kind->name);
}

static int take(struct options *options, const struct option_kind *kind, const char *value,
		struct error *error)
{
	const struct subcommand *subcommand = options->subcommand;
	void *member = (char *)options + kind->member;

	if (name_index(subcommand->options, kind->name) < 0)
		return fail(error, ERROR_USAGE,
			    "%s does not take --%s; 'tagdepth %s --help' lists its options",
			    subcommand->name, kind->name, subcommand->name);
	if (kind->take)
		return (kind->is_list || (kind->attribute && kind->attribute->is_list)
				? take_list
				: take_value)(options, kind, value, error);
	if (!kind->value)
		*(bool *)member = true;
	else if (*value)
		*(const char **)member = value;
	else
		return fail(error, ERROR_USAGE, "--%s needs a file's name", kind->name);
	return 0;
}

static int reject(int code, const char *word, const char *subcommand, struct error *error)
{
	char letter[] = {'-', (char)optopt, '\0'};

	if (optopt >= FIRST_CODE)
		return fail(error, ERROR_USAGE, "--%s %s", option_kinds[optopt - FIRST_CODE].name,
			    code == ':' ? "needs a value" : "takes no value");

	return fail(error, ERROR_USAGE, "'%.80s' is not an option; 'tagdepth %s --help' lists them",
		    optopt ? letter : word, subcommand);
}

int options_parse(struct options *options, const struct subcommand *subcommand, int count,
		  char **words, struct error *error)
{
	struct option known[MAX_OPTIONS + 2] = {{0}};

	*options = (struct options){.subcommand = subcommand,

				    .tolerance = -1,
				    .end = {.in_percent = true, .percent = 100}};
	for (unsigned i = 0; i < option_count; i++)
		known[i] = (struct option){option_kinds[i].name,
					   option_kinds[i].value ? required_argument : no_argument,
					   NULL, FIRST_CODE + (int)i};
	known[option_count] = (struct option){.name = "help", .val = 'h'};
	optind = 0;
	for (int code; (code = getopt_long(count, words, ":h", known, NULL)) >= 0;) {
		if (code == 'h')
			options->help = true;
		else if (code < FIRST_CODE)
			return reject(code, words[optind - 1], subcommand->name, error);
		else if (optarg == words[optind - 1] && !strncmp(optarg, "--", 2))
			return fail(error, ERROR_USAGE,
				    "--%s needs a value, but '%.80s' follows it",
				    option_kinds[code - FIRST_CODE].name, optarg);
		else if (take(options, &option_kinds[code - FIRST_CODE], optarg, error))
			return -1;
	}
	options->operands = words + optind;
	options->operand_count = count - optind;
	return 0;
}

int options_count_operands(const struct options *options, unsigned least, unsigned most,
			   struct error *error)
{
	const struct subcommand *subcommand = options->subcommand;

	if (options->operand_count > most)
		return fail(error, ERROR_USAGE, "'%.80s' is one too many: %s takes %s%s",
			    options->operands[most], subcommand->name,
			    most > 1 ? "no more"
			    : most   ? "one "
				     : "no device",
			    most == 1 ? subcommand->operands : "");
	if (options->operand_count < least)
		return fail(error, ERROR_USAGE, "%s needs %s; see 'tagdepth %s --help'",
			    subcommand->name, subcommand->operands, subcommand->name);
	return 0;
}

static void describe_option(const struct subcommand *subcommand, const struct option_kind *kind)
{
	char help[256], formats[128] = "", *rest;
	struct option_help shown = {kind->name, kind->value ? kind->value : "", kind->help};

	for (const struct option_help *own = subcommand->own_help; own && own->name; own++)
		if (!strcmp(own->name, kind->name))
			shown = *own;
	int column = printf("  --%s %s", shown.name, shown.value);

	for (int i = 0; !strcmp(kind->name, "format") && subcommand->formats[i]; i++)
		TEXT_LIST(formats, "%s%s", subcommand->formats[i], i ? "" : " (default)");
	TEXT_SET(help, "%s %s", shown.help, formats);
	for (char *word = strtok_r(help, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
		if (column + strlen(word) >= HELP_WIDTH) {
			putchar('\n');
			column = 0;
		}
		column += printf("%*s%s", MAX(1, HELP_COLUMN - column), "", word);
	}
	putchar('\n');
}

static bool is_common(const struct subcommand *subcommand, const struct option_kind *kind)
{
	return name_index(subcommand->common ? subcommand->common : subcommand->options,
			  kind->name) >= 0;
}

static void describe_groups(const struct subcommand *subcommand)
{
	const char *heading = NULL;

	for (const struct option_kind *kind = option_kinds; kind < option_kinds + option_count;
	     kind++) {
		if (kind->heading)
			heading = kind->heading;
		if (name_index(subcommand->options, kind->name) < 0 || is_common(subcommand, kind))
			continue;
		if (heading)
			printf("\n%s:\n", heading);
		heading = NULL;
		describe_option(subcommand, kind);
	}
}

void options_describe(const struct subcommand *subcommand)
{
	printf("Usage: tagdepth %s [OPTION]...%s%s\n%s.\n\n%s:\n", subcommand->name,
	       *subcommand->operands ? " " : "", subcommand->operands, subcommand->summary,
	       subcommand->common ? "Common options" : "Options");
	for (unsigned i = 0; i < option_count; i++)
		if (is_common(subcommand, &option_kinds[i]))
			describe_option(subcommand, &option_kinds[i]);
	describe_groups(subcommand);
	printf("\nExamples:\n%s", subcommand->examples);
}
