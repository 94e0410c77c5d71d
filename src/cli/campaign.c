#include "cli/campaign.h"

#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>

void campaign_fail(struct campaign *campaign, const char *subject, const struct error *error)
{
	int status = complain(subject, error);

	campaign->status = MAX(campaign->status, status);
}

static void *measure(void *context)
{
	struct job *job = context;

	job->campaign->method.measure(job);
	job->duration = session_elapsed(job->session);
	atomic_store(&job->progress.activity, NULL);
	return NULL;
}

/* Each drive has a thread, because sending a command can sleep. */
static void measure_all(struct campaign *campaign)
{
	bool started[MAX_DRIVES] = {false};
	struct error error;

	for (unsigned i = 1; i < campaign->job_count; i++) {
		struct job *job = &campaign->jobs[i];
		int cause = pthread_create(&job->thread, NULL, measure, job);

		started[i] = !cause;
		if (!cause)
			continue;
		error_set(&error, ERROR_FAILED, "cannot start a thread: %s", strerror(cause));
		session_fail(job->session, &error);
	}
	measure(&campaign->jobs[0]);
	for (unsigned i = 1; i < campaign->job_count; i++)
		if (started[i])
			pthread_join(campaign->jobs[i].thread, NULL);
}

static void conclude(struct job *job)
{
	struct campaign *campaign = job->campaign;
	struct session *session = job->session;

	if (job->result->sibling_count && !job->volume.stripe)
		check_siblings(session);
	volume_release(&job->volume);
	session_finish(session);
	/* The wait for slower drives is not this one's time. */
	job->result->seconds = to_seconds(job->duration);
	if (campaign->method.conclude)
		campaign->method.conclude(job);
	record_health_after(job);
	place_mismatches(job);
	choose_depth(job->result);
	if (job->faulted || found_trouble(job->result))
		campaign->status = MAX(campaign->status, EXIT_TROUBLE);
	if (session->stop == STOP_FAILED)
		campaign_fail(campaign, job->name, &session->error);
	if (session->private_cause.kind)
		campaign_fail(campaign, job->name, &session->private_cause);
}

static void conduct(struct campaign *campaign)
{
	struct error error;

	/* A simulated adapter is shared among the drives that hold buffers. Without this, the
	 * result would depend on which thread started first. */
	for (unsigned i = 0; i < campaign->job_count; i++)
		if (volume_reserve(&campaign->jobs[i].volume, 1, ATA_PAGE, &error))
			session_fail(campaign->jobs[i].session, &error);
	measure_all(campaign);
	for (unsigned i = 0; i < campaign->job_count; i++)
		volume_release(&campaign->jobs[i].volume);
	for (unsigned i = 0; i < campaign->job_count; i++)
		conclude(&campaign->jobs[i]);
}

/* A stripe's members use its first drive's clock, so that one goes last. */
static void close_devices(struct campaign *campaign)
{
	struct error error;

	for (unsigned i = campaign->device_count; i--;)
		if (device_close(campaign->devices[i], &error))
			campaign_fail(campaign, campaign->names[i], &error);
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

static int prepare(struct campaign *campaign, struct error *error)
{
	struct options *options = &campaign->options;
	uint32_t seed;

	if (options_count_operands(options, 1, options->stripe ? MAX_MEMBERS : MAX_DRIVES, error) ||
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
	return watcher_start(campaign, error);
}

static void carry_out(struct campaign *campaign)
{
	struct error error;
	bool ready = !enlist_drives(campaign) && campaign->job_count;

	if (ready && trace_open(&campaign->trace, campaign->options.trace, &error)) {
		campaign_fail(campaign, NULL, &error);
		ready = false;
	}
	if (ready)
		conduct(campaign);
	close_devices(campaign);
	watcher_stop();
	if (!ready)
		return;
	save_results(campaign);
	if (trace_close(&campaign->trace, &error))
		campaign_fail(campaign, NULL, &error);
	watcher_release_signals();
	print_results(campaign);
}

int campaign_run(const struct options *options, const struct method *method)
{
	static struct campaign campaign;
	struct error error;

	campaign.options = *options;
	campaign.method = *method;
	if (prepare(&campaign, &error))
		return complain(NULL, &error);
	carry_out(&campaign);
	for (unsigned i = 0; i < campaign.job_count; i++) {
		session_free(campaign.jobs[i].session);
		result_free(campaign.jobs[i].result);
		tracer_free(&campaign.jobs[i].tracer);
	}
	int signal = atomic_load(&campaign.control.stop_signal);

	return signal ? EXIT_SIGNALLED + signal : campaign.status;
}
