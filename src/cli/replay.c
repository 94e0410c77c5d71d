/* `tagdepth replay`: checks a sequence file or a trace, and sends it. */
#include "cli/jobs.h"
#include "load/search/search.h"

struct replay {
	const char *path;
	struct sequence sequence;
	struct demands demands;
};

/* A sequence file names a trim that libata forbids, as --probes does. A trace does not. */
static int check(struct job *job, struct error *error)
{
	const struct replay *replay = job->set->kind.context;
	struct error forbidden, cause;

	if (!sequence_check(&replay->sequence, &job->volume, &forbidden))
		return 0;
	volume_name_trim(&job->volume, !replay->sequence.trace);
	if (sequence_check(&replay->sequence, &job->volume, &cause))
		return fail(error, cause.kind, "%.200s: %s", replay->path, cause.message);
	print_message(job->name, "%s; it is sent because the file asks for it", forbidden.message);
	return 0;
}

static void measure(struct job *job)
{
	const struct options *options = &job->set->options;
	const struct replay *replay = job->set->kind.context;

	allow_uncounted_commands(job);
	if (options->no_verify && replay->demands.verifies)
		add_note(&job->result->run,
			 "With --no-verify, the file's 'verify' steps check nothing.");
	run_replay(job->session, &replay->sequence, &replay->demands, &options->plan,
		   options->time);
	const struct load_history *fault =
		options->shrink ? session_first_fault(job->session) : NULL;

	if (fault && fault->fault == FAULT_STALL)
		shrink_stall(job->session, LONG_SHRINKING_TIME, LONG_SHRINKING_TIME);
	else if (fault)
		session_shrink(job->session, LONG_SHRINKING_TIME);
}

static int load(const struct options *options, struct replay *replay, struct error *error)
{
	if (sequence_load(replay->path, &replay->sequence, error) ||
	    sequence_demands(&replay->sequence, &replay->demands, error))
		return -1;
	if (!replay->demands.needs_consent || options->serial_count)
		return 0;
	return fail(error, ERROR_UNSAFE,
		    "line %ju: writes, trims and flushes go only to a drive whose data may be "
		    "destroyed. To consent, add "
		    "--destroy-data with the serial number that 'tagdepth info' shows. Nothing was "
		    "sent",
		    (uintmax_t)replay->demands.first_change);
}

/* A command that is not queued waits until the queue has drained, and the others wait for it. */
static bool may_stall_others(const struct demands *demands)
{
	return (demands->operations & ~(1U << OP_READ)) || (demands->flags & COMMAND_UNQUEUED);
}

static int replay(const struct options *given)
{
	struct options options = *given;
	struct replay replay = {0};
	struct error error;

	if (options_count_operands(given, 2, MAX_DRIVES + 1, &error) ||
	    check_inputs_kept(given, given->output, &error) ||
	    check_inputs_kept(given, given->trace, &error))
		return print_error(NULL, &error);
	replay.path = *options.operands++;
	options.operand_count--;
	int status =
		load(given, &replay, &error)
			? print_error(replay.path, &error)
			: run_jobs(&options,
				   &(struct job_kind){.writes = replay.demands.needs_consent,
						      .stalls = may_stall_others(&replay.demands),
						      .plays_sequences = true,
						      .ignores_speed = true,
						      .expects_faults = true,
						      .context = &replay,
						      .check = check,
						      .measure = measure});

	sequence_free(&replay.sequence);
	return status;
}

const struct subcommand subcommand_replay = {
	.name = "replay",
	.operands = "FILE DEVICE...",
	.summary = "Send the commands of a sequence file or a trace",
	.options = (const char *const[]){MEASURING_OPTIONS, "no-verify", "shrink", "allow-resets",
					 NULL},
	.common = (const char *const[]){"destroy-data", "shrink", "depths", "allow-resets",
					"output", "verbose", NULL},
	.examples = "  sudo tagdepth replay tagdepth-soak-7.seq /dev/sg2 --destroy-data SERIAL\n"
		    "  sudo tagdepth replay commands.csv /dev/sg2 --depths 1,8,32\n"
		    "  echo 'read random 8 x100' | tagdepth replay - sim:hdd\n",
	.main = replay,
};
