/* `tagdepth info`: shows drives, or what other tools saved of their identity and health. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/operands.h"
#include "cli/options.h"
#include "core/xalloc.h"
#include "judge/result/result.h"
#include "logs/dump/dump.h"
#include "output/report/report.h"

/* `shown` counts the drives so far. */
static void show(const struct options *options, unsigned *shown, const struct drive *drive,
		 const struct path *path, const struct health *health, const char *users)
{
	if (options->json) {
		print_json(stdout, drive_json(drive, path, health, users));
	} else {
		if (*shown)
			fputs("\n\n", stdout);
		report_info(stdout, drive, path, health, users);
	}
	++*shown;
	fflush(stdout); /* before any message about the next drive */
}

static int load_dumps(const char *name, struct dumps *dumps, struct error *error)
{
	struct stat status;

	if (!stat(name, &status) && (S_ISBLK(status.st_mode) || S_ISCHR(status.st_mode)))
		return fail(error, ERROR_USAGE, "is a device, not a dump; leave out --load");
	uint8_t *data = xcalloc(LARGEST_DUMP_FILE + 1, 1);
	FILE *file = strcmp(name, "-") != 0 ? fopen(name, "re") : stdin;
	size_t length = file ? fread(data, 1, LARGEST_DUMP_FILE + 1, file) : 0;
	int result = !file || ferror(file)
			     ? fail(error, ERROR_USAGE, "cannot be read: %s", strerror(errno))
			     : dumps_parse((struct bytes){data, length}, dumps, error);

	if (file)
		fclose(file);
	free(data);
	return result;
}

static int show_dumps(const struct options *options)
{
	struct dumps dumps = {0};
	struct error error;
	unsigned shown = 0;
	int status = EXIT_CLEAN;

	if (load_dumps(options->load, &dumps, &error)) {
		free(dumps.items);
		return print_error(options->load, &error);
	}
	for (const struct dump *dump = dumps.items; dump < dumps.items + dumps.count; dump++) {
		if (*dump->problem.message)
			print_message(
				options->load, "%s %u: %s%s", dump->line ? "line" : "drive",
				dump->line ? dump->line : (unsigned)(dump - dumps.items) + 1,
				dump->usable ? "warning: " : "left out: ", dump->problem.message);
		if (dump->usable)
			show(options, &shown, &dump->drive, NULL, &dump->health, NULL);
		status = MAX(status, (int)dump->problem.kind);
	}
	free(dumps.items);
	return status;
}

static int show_device(const struct options *options, const char *name, unsigned *shown,
		       struct error *error)
{
	struct device *device = device_open(name, 0, false, error);
	struct health health;

	if (!device)
		return -1;
	device_health(device, &health);
	show(options, shown, &device->drive, &device->path, &health, device->usage.users);
	return device_close(device, error);
}

/* A drive that cannot be opened does not hide the others. The status is that of the first such. */
static int show_devices(const struct options *options)
{
	struct options named = *options;
	struct error error;
	unsigned shown = 0;
	int status = operands_expand(&named, false);

	if (status)
		return status;
	if (options_count_operands(&named, 1, MAX_DRIVES, &error))
		return print_error(NULL, &error);
	for (unsigned i = 0; i < named.operand_count; i++) {
		if (!show_device(options, named.operands[i], &shown, &error))
			continue;
		int failure = print_error(named.operands[i], &error);

		status = status ? status : failure;
	}
	return status;
}

static int info(const struct options *options)
{
	if (options->load && options->operand_count) {
		print_message(NULL, "give a DEVICE or --load, not both");
		return ERROR_USAGE;
	}
	return options->load ? show_dumps(options) : show_devices(options);
}

const struct subcommand subcommand_info = {
	.name = "info",
	.operands = "DEVICE...",
	.summary = "Show each drive's identity, depth limits, settings and health",
	.options = (const char *const[]){"load", "json", NULL},
	.examples = "  sudo tagdepth info /dev/sg1\n"
		    "  sudo tagdepth info /mnt/data\n"
		    "  tagdepth info sim:sata --json\n"
		    "  tagdepth info --load smartctl-x.txt\n",
	.main = info,
};
