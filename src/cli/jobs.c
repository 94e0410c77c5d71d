/* Runs a measuring subcommand on each drive in parallel, and works out the exit status. */
#include "cli/jobs.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/resource.h>

#include "cli/operands.h"
#include "cli/scratch.h"

void jobs_fail(struct job_set *set, const char *subject, const struct error *error)
{
	int status = print_error(subject, error);

	set->status = MAX(set->status, status);
}

/* libata turns NCQ off at the fourth aborted read or write, which is too soon to confirm a fault.
 * The drive gets the same commands by ATA PASS-THROUGH, where libata does not count aborts. */
void allow_uncounted_commands(struct job *job)
{
	const struct options *options = &job->set->options;
	struct device *device = job->volume.members[0];

	device->ata_after_failure =
		!options->commands_chosen && !plan_asks(&options->plan, ATTRIBUTE_VIA) &&
		device->path.libata && device->path.ncq == STATE_ON && !device->in_use &&
		device->ata.lba48 && device_may_query_ata(device);
}

void raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static int prepare(struct job_set *set, struct error *error)
{
	struct options *options = &set->options;
	uint32_t seed;

	if (scratch_choose_disk(options, error) ||
	    options_count_operands(options, 1, options->stripe ? MAX_MEMBERS : MAX_DRIVES, error) ||
	    check_destinations(options, error))
		return -1;
	if (options->allow_nonblank && !options->serial_count)
		return fail(error, ERROR_USAGE,
			    "--allow-nonblank applies to writes, which need --destroy-data");
	if (options->stripe && options->operand_count < 2)
		return fail(error, ERROR_USAGE, "--stripe needs at least two drives");
	if (!options->seed_given) {
		if (getrandom(&seed, sizeof(seed), 0) < 0)
			return fail(error, ERROR_FAILED, "there is no random seed; give --seed");
		options->seed = seed;
	}
	raise_descriptor_limit();
	/* Otherwise what a finished drive frees stays in its thread's arena. */
	mallopt(M_ARENA_MAX, 1);
	mallopt(M_MMAP_THRESHOLD, 512 * KIB);
	return signal_thread_start(set, error);
}

static void run_and_save(struct job_set *set)
{
	struct error error;
	bool ready = !open_drives(set);

	if (ready && trace_open(&set->trace, set->options.trace, &error)) {
		jobs_fail(set, NULL, &error);
		ready = false;
	}
	if (ready)
		measure_and_save(set);
	for (unsigned i = 0; !ready && i < set->job_count; i++)
		volume_close(&set->jobs[i].volume);
	close_devices(set, 0, set->device_count);
	signal_thread_stop();
	if (!ready)
		return;
	if (trace_close(&set->trace, &error))
		jobs_fail(set, NULL, &error);
	unblock_signals();
	print_results(set);
}

int run_jobs(const struct options *options, const struct job_kind *kind)
{
	static struct job_set set = {.lock = PTHREAD_MUTEX_INITIALIZER};
	struct error error;

	set.options = *options;
	set.kind = *kind;
	int refused = operands_expand(&set.options, options->serial_count > 0);

	if (refused)
		return refused;
	if (prepare(&set, &error))
		return print_error(NULL, &error);
	run_and_save(&set);
	for (unsigned i = 0; i < set.job_count; i++) {
		session_free(set.jobs[i].session);
		result_free(set.jobs[i].result);
	}
	merge_free(&set.merge);
	int signal = atomic_load(&set.stop_signal);

	if (signal)
		return EXIT_SIGNALLED + signal;
	return !set.status && set.unanswered ? EXIT_NO_ANSWER : set.status;
}
