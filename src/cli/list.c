/* `tagdepth list`: shows the machine's disks. */
#include "apply/in_force.h"
#include "cli/options.h"
#include "core/text.h"
#include "core/xalloc.h"
#include "judge/result/builder.h"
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

static void print_listed(const struct listed_drive *listed)
{
	json_object *document = drive_json(&listed->drive, &listed->path, NULL, listed->users);

	if (listed->rule.installed) {
		json_object *rule = build_object(document, "rule");

		build_bool(rule, "in_force", !*listed->rule.unmet);
		build_optional_text(rule, "unmet", listed->rule.unmet);
	}
	print_json(stdout, document);
}

static int list(const struct options *options)
{
	struct listing listing = {0};
	struct error error;

	if (options_count_operands(options, 0, 0, &error))
		return print_error(NULL, &error);
	unsigned unasked = device_list(collect, &listing);

	check_rules_in_force(listing.drives, listing.count);
	for (unsigned i = 0; options->json && i < listing.count; i++)
		print_listed(&listing.drives[i]);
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
