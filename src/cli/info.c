/* `tagdepth info`: shows one drive, or a saved dump of its IDENTIFY and SMART data. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/options.h"
#include "report/report.h"
#include "result/result.h"

static void show(const struct options *options, const struct drive *drive, const struct path *path,
		 const struct health *health, const char *users)
{
	if (options->json)
		print_json(stdout, drive_json(drive, path, health, users));
	else
		report_info(stdout, drive, path, health, users);
}

static int show_dump(const struct options *options, struct error *error)
{
	static uint8_t data[LARGEST_DUMP + 1];
	struct health health;
	struct drive drive;
	struct stat status;

	if (!stat(options->load, &status) && (S_ISBLK(status.st_mode) || S_ISCHR(status.st_mode)))
		return fail(error, ERROR_USAGE, "is a device, not a dump; leave out --load");
	FILE *file = strcmp(options->load, "-") != 0 ? fopen(options->load, "re") : stdin;
	size_t length = file ? fread(data, 1, sizeof(data), file) : 0;
	int cause = !file || ferror(file) ? errno : 0;

	if (file)
		fclose(file);
	if (cause)
		return fail(error, ERROR_USAGE, "cannot be read: %s", strerror(cause));
	if (dump_parse((struct bytes){data, length}, &drive, &health, error))
		return -1;
	show(options, &drive, NULL, &health, NULL);
	return 0;
}

static int show_device(const struct options *options, struct error *error)
{
	struct device *device = device_open(options->operands[0], 0, false, error);
	struct health health;

	if (!device)
		return -1;
	device_health(device, &health);
	show(options, &device->drive, &device->path, &health, device->usage.users);
	return device_close(device, error);
}

static int info(const struct options *options)
{
	struct error error;

	if (options->load && options->operand_count) {
		print_message(NULL, "give a DEVICE or --load, not both");
		return ERROR_USAGE;
	}
	if (options->load)
		return show_dump(options, &error) ? print_error(options->load, &error) : EXIT_CLEAN;
	if (options_count_operands(options, 1, 1, &error))
		return print_error(NULL, &error);
	return show_device(options, &error) ? print_error(options->operands[0], &error)
					    : EXIT_CLEAN;
}

const struct subcommand subcommand_info = {
	.name = "info",
	.operands = "DEVICE",
	.summary = "Show a drive's identity, depth limits, settings and health",
	.options = (const char *const[]){"load", "json", NULL},
	.examples = "  sudo tagdepth info /dev/sg1\n"
		    "  tagdepth info sim:sata --json\n"
		    "  tagdepth info --load disk.skdump\n",
	.main = info,
};
