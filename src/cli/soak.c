/* `tagdepth soak`: searches for a fault, saves the commands before it, and shrinks them. */
#include "cli/jobs.h"
#include "core/text.h"
#include "load/search/search.h"
#include "output/report/repeat.h"

#define DEFAULT_TIME (3600 * SECOND)

static void say_how_to_repeat(const struct job *job)
{
	const struct drive *drive = &job->volume.members[0]->drive;
	struct repeat repeat = {.device = job->name,
				.serial = *drive->token ? drive->token : drive->serial};

	print_message(job->name, "to repeat this run: %s",
		      repeat_command(&job->result->run, repeat).text);
}

static void measure(struct job *job)
{
	const struct options *options = &job->set->options;

	allow_uncounted_commands(job);
	if (!run_search(job->session, (struct search){options->time, .plan = &options->plan}))
		return;
	if (session_first_fault(job->session))
		save_last_commands(job, session_first_fault(job->session));
	say_how_to_repeat(job);
	session_shrink(job->session, LONG_SHRINKING_TIME);
}

static int soak(const struct options *given)
{
	struct options timed = *given, *options = &timed;

	timed.time = given->time ? given->time : DEFAULT_TIME;
	if (plan_asks(&options->plan, ATTRIBUTE_FUA) && !options->serial_count &&
	    !options->scratch) {
		print_message(NULL,
			      "--fua applies to writes, which need --destroy-data or --scratch");
		return ERROR_USAGE;
	}
	return run_jobs(options,
			&(struct job_kind){.writes = options->serial_count || options->scratch,
					   .stalls = true,
					   .plays_sequences = true,
					   .ignores_speed = true,
					   .measure = measure});
}

const struct subcommand subcommand_soak = {
	.name = "soak",
	.operands = "DEVICE...",
	.summary = "Search (for an hour) for a fault, and shrink it to a short sequence file",
	.options = (const char *const[]){MEASURING_OPTIONS, "size", "fua", "no-verify", "scratch",
					 "allow-resets", NULL},
	.common = (const char *const[]){"time", "destroy-data", "allow-resets", "output", "verbose",
					NULL},
	.examples = "  sudo tagdepth soak /dev/sg2 --time 8h --destroy-data SERIAL\n"
		    "  tagdepth soak sim:hdd,error_above=8 --time 10m --seed 7\n",
	.main = soak,
};
