#include <string.h>

#include "cli/campaign.h"
#include "probe/probe.h"

static void measure(struct job *job)
{
	const struct options *options = &job->campaign->options;
	unsigned depths[MAX_DEPTH + 1] = {1}, given = options->plan.depth_count;

	/* Depth 1 is every probe's control. */
	memcpy(depths + 1, options->plan.depths, sizeof(options->plan.depths));
	session_set_depths(job->session, depths, given ? given + 1 : 0);
	job->unfinished_probes = hunt_measure(job->session, options->probes);
}

static void conclude(struct job *job)
{
	hunt_conclude(job->session, job->campaign->options.probes, job->unfinished_probes);
}

static int hunt(const struct options *options)
{
	return campaign_run(options, &(struct method){.writes = options->serial_count,
						      .time_limit = options->time,
						      .measure = measure,
						      .conclude = conclude});
}

const struct subcommand subcommand_hunt = {
	.name = "hunt",
	.operands = "DEVICE...",
	.summary = "Probe for firmware quirks, and recommend a depth that avoids them",
	.options = (const char *const[]){MEASURING_OPTIONS, "probe", "max-latency", NULL},
	.examples = "  sudo tagdepth hunt /dev/sg2 --output hunt.json\n"
		    "  tagdepth hunt sim:hdd,age_ms=0 --probe starvation\n"
		    "  sudo tagdepth hunt /dev/sg2 --destroy-data SERIAL\n",
	.main = hunt,
};
