/* `tagdepth hunt`: runs the quirk probes. */
#include <string.h>

#include "cli/jobs.h"
#include "judge/probe/probe.h"
#include "load/tuning/tuning.h"

static enum via path_of(const struct plan *plan)
{
	return plan_asks_for(plan, ATTRIBUTE_VIA, VIA_DIRECT) ? VIA_DIRECT : VIA_SG;
}

static void measure(struct job *job)
{
	const struct options *options = &job->set->options;
	unsigned depths[MAX_DEPTH + 1] = {1}, given = options->plan.depth_count;
	struct device *device = job->volume.members[0];

	allow_uncounted_commands(job);
	/* Depth 1 is every probe's control. */
	memcpy(depths + 1, options->plan.depths, sizeof(options->plan.depths));
	session_set_depths(job->session, depths, given ? given + 1 : 0);
	session_set_path(job->session, path_of(&options->plan));
	run_hunt(job->session, &job->result->run, options->probes);
	test_remedies(job->session, job->result);
	if (!options->probes)
		run_features_last(job->session, &job->result->run);
	struct faults faults = total_faults(&job->result->run);

	if (device->ata_after_failure && device->ata_commands && faults.errors > faults.fatal)
		add_detail(&job->result->run,
			   "After the first abort, reads and writes went by ATA "
			   "PASS-THROUGH, so that libata would not turn NCQ off.");
}

static int hunt(const struct options *options)
{
	const struct plan *plan = &options->plan;
	struct error error;

	if (plan->asked[ATTRIBUTE_VIA].count > 1 ||
	    plan_asks_for(plan, ATTRIBUTE_VIA, VIA_BUFFERED)) {
		error_set(&error, ERROR_USAGE,
			  "hunt takes --via sg or --via direct; 'tagdepth sweep' takes buffered, "
			  "and several paths");
		return print_error(NULL, &error);
	}
	return run_jobs(options,
			&(struct job_kind){.writes = options->serial_count || options->scratch,
					   .time_limit = options->time,
					   .plays_sequences = true,
					   .measure = measure});
}

const struct subcommand subcommand_hunt = {
	.name = "hunt",
	.operands = "DEVICE...",
	.summary = "Probe for firmware quirks, and recommend a depth that avoids them",
	.options = (const char *const[]){MEASURING_OPTIONS, "probe", "max-latency", "try-settings",
					 "scratch", "via", "allow-resets", NULL},
	.common = (const char *const[]){"output", "probe", "destroy-data", "scratch",
					"allow-stalls", "time", "verbose", NULL},
	.examples = "  sudo tagdepth hunt /dev/sg2 --output hunt.json\n"
		    "  tagdepth hunt sim:hdd,age_ms=0\n"
		    "  sudo tagdepth hunt /dev/sg2 --destroy-data SERIAL\n",
	.main = hunt,
};
