/* `tagdepth soak`: runs a long mixed load, and saves the last commands before a fault. */
#include "cli/jobs.h"
#include "core/text.h"
#include "output/report/repeat.h"

#define DEFAULT_TIME (3600 * SECOND)

static void measure(struct job *job)
{
	const struct options *options = &job->set->options;

	job->faulted = run_soak(job->session, &options->plan, options->time);
}

static void say_how_to_repeat(const struct job *job)
{
	const struct drive *drive = &job->volume.members[0]->drive;
	struct repeat repeat = {.device = job->name,
				.serial = *drive->token ? drive->token : drive->serial};

	print_message(job->name, "to repeat this run: %s",
		      repeat_command(&job->result->run, repeat).text);
}

static int save_commands(const struct job *job, const char *folder)
{
	char stem[64], path[PATH_MAX];
	struct error error;

	TEXT_SET(stem, "tagdepth-soak-%ju", (uintmax_t)job->set->options.seed);
	if (job->set->job_count > 1)
		TEXT_ADD(stem, "-drive-%u", job->tracer.drive);
	output_unused_name(path, folder, stem, ".csv");
	if (tracer_save_last(&job->tracer, path, &error))
		return print_error(job->name, &error);
	print_message(job->name, "the last %ju commands are in %s",
		      (uintmax_t)MIN(job->tracer.seen, KEPT_COMMANDS), path);
	return 0;
}

static void conclude(struct job *job)
{
	if (!job->faulted)
		return;
	if (save_commands(job, "."))
		save_commands(job, output_temporary_folder());
	say_how_to_repeat(job);
}

static int soak(const struct options *given)
{
	struct options timed = *given, *options = &timed;

	timed.time = given->time ? given->time : DEFAULT_TIME;
	if (plan_asks(&options->plan, ATTRIBUTE_FUA) && !options->serial_count) {
		print_message(NULL, "--fua applies to writes, which need --destroy-data");
		return ERROR_USAGE;
	}
	return run_jobs(options, &(struct job_kind){.writes = options->serial_count,
						    .stalls = true,
						    .keeps_last_commands = true,
						    .ignores_speed = true,
						    .measure = measure,
						    .conclude = conclude});
}

const struct subcommand subcommand_soak = {
	.name = "soak",
	.operands = "DEVICE...",
	.summary = "Run a seeded mixed load (for an hour) that stops at the first fault",
	.options = (const char *const[]){MEASURING_OPTIONS, "size", "fua", "no-verify", NULL},
	.examples = "  sudo tagdepth soak /dev/sg2 --time 8h --destroy-data SERIAL\n"
		    "  tagdepth soak sim:hdd,error_above=8 --time 10m --seed 7\n",
	.main = soak,
};
