/* `tagdepth hunt`: runs the quirk probes. */
#include <string.h>

#include "cli/jobs.h"
#include "judge/probe/probe.h"
#include "load/tuning/tuning.h"

static void measure(struct job *job)
{
	const struct options *options = &job->set->options;
	unsigned depths[MAX_DEPTH + 1] = {1}, given = options->plan.depth_count;

	/* Depth 1 is every probe's control. */
	memcpy(depths + 1, options->plan.depths, sizeof(options->plan.depths));
	session_set_depths(job->session, depths, given ? given + 1 : 0);
	run_hunt(job->session, &job->result->run, options->probes);
	test_remedies(job->session, job->result);
}

static int hunt(const struct options *options)
{
	return run_jobs(options,
			&(struct job_kind){.writes = options->serial_count || options->scratch,
					   .time_limit = options->time,
					   .measure = measure});
}

const struct subcommand subcommand_hunt = {
	.name = "hunt",
	.operands = "DEVICE...",
	.summary = "Probe for firmware quirks, and recommend a depth that avoids them",
	.options = (const char *const[]){MEASURING_OPTIONS, "probe", "max-latency", "try-settings",
					 "scratch", NULL},
	.examples = "  sudo tagdepth hunt /dev/sg2 --output hunt.json\n"
		    "  tagdepth hunt sim:hdd,age_ms=0\n"
		    "  sudo tagdepth hunt /dev/sg2 --destroy-data SERIAL\n",
	.main = hunt,
};
