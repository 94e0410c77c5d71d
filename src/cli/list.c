/* `tagdepth list`: shows the machine's disks. */
#include "cli/options.h"
#include "core/text.h"
#include "core/xalloc.h"
#include "judge/result/result.h"
#include "output/report/report.h"

struct listing {
	struct listed_drive *drives;
	unsigned count;
};

static void collect(void *context, const struct drive *drive, const struct path *path,
		    const char *users)
{
	struct listing *listing = context;

	listing->drives = xgrow(listing->drives, listing->count);
	listing->drives[listing->count] = (struct listed_drive){.drive = *drive, .path = *path};
	TEXT_SET(listing->drives[listing->count].users, "%s", users);
	listing->count++;
}

static int list(const struct options *options)
{
	struct listing listing = {0};
	struct error error;

	if (options_count_operands(options, 0, 0, &error))
		return print_error(NULL, &error);
	unsigned unasked = device_list(collect, &listing);

	for (unsigned i = 0; options->json && i < listing.count; i++) {
		const struct listed_drive *each = &listing.drives[i];

		print_json(stdout, drive_json(&each->drive, &each->path, NULL, each->users));
	}
	if (!listing.count)
		print_message(NULL,
			      "no SCSI, SATA or USB disk was found; 'tagdepth sweep sim:hdd' tries "
			      "a simulated one");
	else if (!options->json)
		report_list(stdout, listing.drives, listing.count);
	if (unasked)
		print_message(NULL,
			      "SCSI drives were not asked whether other hosts have reserved them; "
			      "'tagdepth info' asks");
	free(listing.drives);
	return EXIT_CLEAN;
}

const struct subcommand subcommand_list = {
	.name = "list",
	.operands = "",
	.summary = "List the disks on this machine, without waking them",
	.options = (const char *const[]){"json", NULL},
	.examples = "  tagdepth list\n"
		    "  tagdepth list --json | jq -r .path.node\n",
	.main = list,
};
