/* `tagdepth sweep`: measures workloads against depths. */
#include "cli/plan_options.h"
#include "load/tuning/tuning.h"

static void measure(struct job *job)
{
	run_sweep(job->session, &job->set->options.plan);
	test_remedies(job->session, job->result);
}

static int sweep(const struct options *given)
{
	struct options options = *given;
	struct error error;

	if (options.plan.suite && options.plan.workload_count) {
		print_message(NULL, "--suite chooses the workloads; leave out --workload");
		return ERROR_USAGE;
	}
	plan_complete(&options.plan, options.serial_count || options.scratch, options.max_latency);
	if (check_options_apply(&options, &error))
		return print_error(NULL, &error);
	return run_jobs(&options, &(struct job_kind){.writes = plan_writes(&options.plan),
						     .fills = !options.stripe,
						     .time_limit = options.time,
						     .measure = measure});
}

const struct subcommand subcommand_sweep = {
	.name = "sweep",
	.operands = "DEVICE...",
	.summary = "Measure workloads against depths, and recommend a depth",
	.options = (const char *const[]){MEASURING_OPTIONS, PLANNING_OPTIONS, "suite",
					 "max-latency", "try-settings", NULL},
	.common = (const char *const[]){"output", "max-latency", "try-settings", "destroy-data",
					"scratch", "time", "verbose", NULL},
	.examples = "  tagdepth sweep sim:hdd\n"
		    "  sudo tagdepth sweep /dev/sg1 --output disk.json\n"
		    "  sudo tagdepth sweep /dev/sg1 --max-latency 250ms\n"
		    "  sudo tagdepth sweep /dev/sg1 --via sg,direct,buffered\n"
		    "  sudo tagdepth sweep --scratch /srv/tmp --try-settings\n"
		    "  sudo tagdepth sweep /dev/sg1 /dev/sg2 --output results/\n"
		    "  tagdepth sweep sim:dcas --suite bonnie --destroy-data SIM0001\n",
	.main = sweep,
};
