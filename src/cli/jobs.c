/* Runs a measuring subcommand on each drive in parallel, and works out the exit status. */
#include "cli/jobs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>

#include "cli/scratch.h"

void jobs_fail(struct job_set *set, const char *subject, const struct error *error)
{
	int status = print_error(subject, error);

	set->status = MAX(set->status, status);
}

static void *measure(void *context)
{
	struct job *job = context;

	job->set->kind.measure(job);
	atomic_store(&job->progress.activity, NULL);
	return NULL;
}

/* Each drive has a thread, because sending a command can sleep. */
static void measure_all(struct job_set *set)
{
	bool started[MAX_DRIVES] = {false};
	struct error error;

	for (unsigned i = 1; i < set->job_count; i++) {
		struct job *job = &set->jobs[i];
		int cause = pthread_create(&job->thread, NULL, measure, job);

		started[i] = !cause;
		if (!cause)
			continue;
		error_set(&error, ERROR_FAILED, "cannot start a thread: %s", strerror(cause));
		session_fail(job->session, &error);
	}
	measure(&set->jobs[0]);
	for (unsigned i = 1; i < set->job_count; i++)
		if (started[i])
			pthread_join(set->jobs[i].thread, NULL);
}

static void conclude(struct job *job)
{
	struct job_set *set = job->set;
	struct error error;

	if (job->result->run.sibling_count && !job->volume.stripe)
		check_siblings(job->session);
	volume_release(&job->volume);
	int failed = session_finish(job->session, &error);

	if (set->kind.conclude)
		set->kind.conclude(job);
	record_health_after(job);
	note_stripe_mismatches(job);
	analyse(job->result);
	explain_result(job->result);
	if (found_trouble(job->result))
		set->status = MAX(set->status, EXIT_TROUBLE);
	set->unanswered |= compares_depths(&job->result->run) &&
			   measures_one_drive(&job->result->run) &&
			   !job->result->recommendation.decision.depth;
	if (failed)
		jobs_fail(set, job->name, &error);
}

static void measure_and_analyse(struct job_set *set)
{
	struct error error;

	/* A simulated adapter is shared among the drives that hold buffers. Without this, the
	 * result would depend on which thread started first. */
	for (unsigned i = 0; i < set->job_count; i++)
		if (volume_reserve(&set->jobs[i].volume, 1, ATA_PAGE, &error))
			session_fail(set->jobs[i].session, &error);
	measure_all(set);
	for (unsigned i = 0; i < set->job_count; i++)
		volume_release(&set->jobs[i].volume);
	for (unsigned i = 0; i < set->job_count; i++)
		conclude(&set->jobs[i]);
}

/* A stripe's members use its first drive's clock, so that one goes last. */
static void close_devices(struct job_set *set)
{
	struct error error;

	for (unsigned i = 0; i < set->job_count; i++)
		volume_close(&set->jobs[i].volume);
	for (unsigned i = set->device_count; i--;)
		if (device_close(set->devices[i], &error))
			jobs_fail(set, set->names[i], &error);
}

/* Each tag takes a descriptor. */
static void raise_descriptor_limit(void)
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
	return signal_thread_start(set, error);
}

static void run_and_save(struct job_set *set)
{
	struct error error;
	bool ready = !open_drives(set) && set->job_count;

	if (ready && trace_open(&set->trace, set->options.trace, &error)) {
		jobs_fail(set, NULL, &error);
		ready = false;
	}
	if (ready)
		measure_and_analyse(set);
	close_devices(set);
	signal_thread_stop();
	if (!ready)
		return;
	save_results(set);
	if (trace_close(&set->trace, &error))
		jobs_fail(set, NULL, &error);
	unblock_signals();
	print_results(set);
}

int run_jobs(const struct options *options, const struct job_kind *kind)
{
	static struct job_set set;
	struct error error;

	set.options = *options;
	set.kind = *kind;
	if (prepare(&set, &error))
		return print_error(NULL, &error);
	run_and_save(&set);
	for (unsigned i = 0; i < set.job_count; i++) {
		session_free(set.jobs[i].session);
		result_free(set.jobs[i].result);
		free(set.jobs[i].tracer.last);
	}
	int signal = atomic_load(&set.stop_signal);

	if (signal)
		return EXIT_SIGNALLED + signal;
	return !set.status && set.unanswered ? EXIT_NO_ANSWER : set.status;
}
