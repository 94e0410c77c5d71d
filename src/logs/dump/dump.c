/* Tells the formats of saved identities apart, and finds where each drive starts in a text. */
#include <ctype.h>

#include "core/paste.h"
#include "core/xalloc.h"
#include "logs/dump/internal.h"

enum { MAX_JSON = 16 * MAX_DUMPS };

static void end_drive(struct reader *reader)
{
	end_hex(reader);
	record_finish(reader);
}

/* smartctl's banner, a command at a prompt, or the device name that hdparm prints as a heading. */
static bool starts_output(const char *line)
{
	if (starts_with(line, "smartctl version") || starts_with(line, "smartctl pre-") ||
	    (starts_with(line, "smartctl ") && isdigit(line[strlen("smartctl ")])))
		return true;
	if (starts_with(line, "/dev/"))
		return strchr(line, ':') && !strchr(line, ' ');
	return (strstr(line, "smartctl ") || strstr(line, "hdparm ")) && strstr(line, "/dev/");
}

static void read_line(struct reader *reader, const char *line)
{
	if (!*line || read_ioctl_line(reader, line) || read_table_line(reader, line) ||
	    read_hdparm_line(reader, line))
		return;
	drop_stray_words(reader);
	if (starts_output(line))
		end_drive(reader);
	else
		read_smartctl_line(reader, line);
}

static void read_text(struct reader *reader, char *text)
{
	const char *end = text + strlen(text);

	reader->line = 1;
	reader->not_json_until = text;
	while (text < end && !reader->too_many && reader->json_count <= MAX_JSON) {
		/* Several documents may have been joined into an array. */
		size_t skipped = strspn(text, "[, ");
		size_t taken = 0;

		if (text[skipped] == '{')
			taken = read_smartctl_json(reader, text + skipped, end - text - skipped);
		if (taken) {
			for (const char *next = text + skipped + taken; text < next; text++)
				reader->line += *text == '\n';
			continue;
		}
		read_line(reader, strsep(&text, "\n"));
		reader->line++;
	}
	end_drive(reader);
}

/* The first damaged drive explains a failure best, and else the first that was left out. */
static int require_a_drive(const struct dumps *dumps, struct error *error)
{
	const struct dump *cause = NULL;

	for (unsigned i = 0; i < dumps->count; i++) {
		const struct dump *dump = &dumps->items[i];

		if (dump->usable)
			return 0;
		if (!cause || (dump->problem.kind && !cause->problem.kind))
			cause = dump;
	}
	if (!cause)
		return fail(error, ERROR_USAGE,
			    "neither the output of 'smartctl -i', -x, -j or '-r ioctl,2' or of "
			    "'hdparm --Istdout', nor a file from 'skdump --save'");
	if (!cause->line)
		return fail(error, ERROR_USAGE, "%s", cause->problem.message);
	return fail(error, ERROR_USAGE, "line %u: %s", cause->line, cause->problem.message);
}

int dumps_parse(struct bytes file, struct dumps *dumps, struct error *error)
{
	struct reader reader = {.dumps = dumps, .record.health = HEALTH_UNKNOWN};

	*dumps = (struct dumps){0};
	if (file.length > LARGEST_DUMP_FILE)
		return fail(error, ERROR_USAGE, "is over %s, the limit for saved identities",
			    size_text(LARGEST_DUMP_FILE).text);
	if (is_skdump(file)) {
		if (read_skdump(&reader, file, error))
			return -1;
	} else {
		char *text = clean_text((const char *)file.data, file.length);

		read_text(&reader, text);
		free(text);
	}
	if (reader.too_many)
		return fail(error, ERROR_USAGE, "holds more than %d drives, the limit for one file",
			    MAX_DUMPS);
	if (reader.json_count > MAX_JSON)
		return fail(error, ERROR_USAGE,
			    "holds more than %d JSON documents, the limit for one file", MAX_JSON);
	return require_a_drive(dumps, error);
}
