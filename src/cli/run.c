/* `tagdepth run`: measures one workload at one depth. */
#include "cli/plan_options.h"

#define DEFAULT_TIME (10 * SECOND)

static void measure(struct job *job)
{
	const struct options *options = &job->set->options;

	run_once(job->session, &options->plan, options->time);
}

static int complete_plan(struct options *options, struct error *error)
{
	struct plan *plan = &options->plan;
	bool several = plan->workload_count > 1 || plan->depth_count > 1;

	for_each_attribute (attribute)
		several |= plan->asked[attribute].count > 1;
	if (several)
		return fail(error, ERROR_USAGE,
			    "run takes one workload, depth, size, path and state of the cache; "
			    "'tagdepth sweep' takes several");
	if (!plan->workload_count)
		plan_add_workload(plan, &workload_randread);
	if (!plan->depth_count)
		plan->depths[plan->depth_count++] = 1;
	return check_options_apply(options, error);
}

static int run(const struct options *given)
{
	struct options options = *given;
	struct error error;

	options.time = given->time ? given->time : DEFAULT_TIME;
	if (complete_plan(&options, &error))
		return print_error(NULL, &error);
	return run_jobs(&options, &(struct job_kind){.writes = plan_writes(&options.plan),
						     .measure = measure});
}

const struct subcommand subcommand_run = {
	.name = "run",
	.operands = "DEVICE...",
	.summary = "Run one workload (randread) at one depth (1) for a time (10 s)",
	.options = (const char *const[]){MEASURING_OPTIONS, PLANNING_OPTIONS, NULL},
	.common = (const char *const[]){"workload", "depth", "size", "time", "output", NULL},
	.examples = "  # Where an option offers a list, or both, run takes one value.\n"
		    "  sudo tagdepth run /dev/sg1 --depth 32 --time 30s\n"
		    "  tagdepth run sim:hdd --workload read --size 1M --trace commands.csv\n"
		    "  sudo tagdepth run /dev/sg1 --workload randwrite --destroy-data SERIAL\n",
	.main = run,
};
