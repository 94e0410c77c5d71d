/* From the names on the command line to jobs that are ready to measure. */
#include <string.h>
#include <time.h>

#include "cli/campaign.h"
#include "config.h"
#include "core/text.h"

#define TIME_ALONE (3 * SECOND)

static struct access access_for(const struct campaign *campaign)
{
	const struct options *options = &campaign->options;
	const struct plan *plan = &options->plan;
	struct access access = {
		.start = options->start,
		.end = options->end,
		.serials = options->serials,
		.writes = campaign->method.writes,
		.fua = plan->fua,
		.switches_cache = plan->cache_on || plan->cache_off,
		.ata_commands = options->ata_commands,
		.allow_nonblank = options->allow_nonblank,
		.allow_degraded = options->allow_degraded,
	};

	if (options->raise_depth)
		access.raise_to = plan->depth_count ? plan_deepest(plan) : MAX_DEPTH;
	return access;
}

static int check_stalls(const struct campaign *campaign, const struct device *device,
			struct error *error)
{
	if (!campaign->method.stalls || !device->in_use || campaign->options.allow_stalls)
		return 0;
	return fail(error, ERROR_UNSAFE,
		    "the disk is in use (%s), and %s would stall its users; release it, or add "
		    "--allow-stalls",
		    device->usage.users, campaign->options.subcommand->name);
}

static int open_drive(struct campaign *campaign, const char *name, struct error *error)
{
	struct access access = access_for(campaign);
	struct device *device = device_open(name, campaign->options.seed, true, error);
	struct error ignored;

	if (!device)
		return -1;
	for (unsigned i = 0; i < campaign->device_count; i++)
		device_compare_serials(device, campaign->devices[i]);
	if (check_stalls(campaign, device, error) || device_grant(device, &access, error)) {
		device_close(device, &ignored);
		return -1;
	}
	campaign->names[campaign->device_count] = name;
	campaign->devices[campaign->device_count++] = device;
	return 0;
}

static void share_adapters(struct campaign *campaign)
{
	for (unsigned i = 0; i < campaign->device_count; i++) {
		const char *host = campaign->devices[i]->view.host;
		unsigned sharers = 0;

		for (unsigned other = 0; *host && other < campaign->device_count; other++)
			sharers += !strcmp(host, campaign->devices[other]->view.host);
		device_share_adapter(campaign->devices[i], sharers);
	}
}

static void note_siblings(const struct campaign *campaign, const struct device *device,
			  struct result *result)
{
	for (unsigned i = 0; i < campaign->device_count && result->sibling_count < MAX_SIBLINGS;
	     i++) {
		const struct device *other = campaign->devices[i];
		bool shares =
			*device->view.uplink && !strcmp(device->view.uplink, other->view.uplink);

		if (other != device && (shares || campaign->options.stripe)) {
			struct line *line = &result->siblings[result->sibling_count++];

			TEXT_SET(line->text, "%s %s %s", other->drive.vendor, other->drive.model,
				 other->drive.firmware);
		}
	}
}

static void describe(const struct job *job, struct result *result)
{
	const struct options *options = &job->campaign->options;
	const struct volume *volume = &job->volume;
	const struct device *first = volume->members[0];
	bool writes = job->campaign->method.writes;
	time_t now = time(NULL);

	TEXT_SET(result->tool, "%s", PACKAGE_STRING);
	TEXT_SET(result->command, "%s", options->subcommand->name);
	TEXT_SET(result->suite, "%s", options->plan.suite ? options->plan.suite->name : "");
	/* A simulated run has no date, so that it repeats exactly. */
	if (!first->drive.simulated)
		strftime(result->started, sizeof(result->started), "%FT%TZ", gmtime(&now));
	result->device = first->drive;
	result->path = first->path;
	result->conditions = (struct conditions){
		.seed = options->seed,
		.range = {volume->first, volume->end - volume->first},
		.ata_commands = options->ata_commands,
		.in_use = volume_in_use(volume),
		.allow_stalls = options->allow_stalls,
		.writes = writes,
		.verify = writes && !options->no_verify,
		.max_latency_us = (double)options->max_latency / MICROSECOND,
		.stripe_blocks = options->stripe,
		.stripe_members = options->stripe ? volume->count : 0,
	};
	note_siblings(job->campaign, first, result);
}

static int make_job(struct campaign *campaign, unsigned first, unsigned count, struct error *error)
{
	struct job *job = &campaign->jobs[campaign->job_count];
	struct session_options session = {.time_limit = campaign->method.time_limit,
					  .control = &campaign->control,
					  .progress = &job->progress};

	job->campaign = campaign;
	job->name = campaign->names[first];
	job->tracer = (struct tracer){.trace = &campaign->trace,
				      .control = &campaign->control,
				      .drive = campaign->job_count + 1};
	campaign->job_count++;
	if (volume_init(&job->volume, campaign->devices + first, count, campaign->options.stripe,
			error) ||
	    plan_check(&campaign->options.plan, &job->volume, error) ||
	    (campaign->method.keeps_last_commands && tracer_keep_last(&job->tracer, error)))
		return -1;
	job->result = result_new();
	if (!job->result)
		return fail_no_memory(error);
	describe(job, job->result);
	caution_about_path(job);
	record_health_before(job);
	for (unsigned i = 0; i < count && !campaign->options.allow_degraded; i++)
		if (device_check_health(job->volume.members[i], &job->health[i], error))
			return -1;
	/* Each drive that shares an adapter is measured once more at the end, alone. */
	if (job->result->sibling_count && !job->volume.stripe)
		session.time_limit -=
			MIN(session.time_limit / 5, campaign->device_count * TIME_ALONE);
	if (campaign->options.trace || campaign->method.keeps_last_commands)
		session.observer = tracer_observer(&job->tracer, volume_now(&job->volume));
	job->session = session_new(&job->volume, job->result, &session, error);
	return job->session ? 0 : -1;
}

/* A stray word may be part of a mistyped --range, so no drive is opened until all are checked. */
static int check_names(struct campaign *campaign)
{
	const struct options *options = &campaign->options;
	struct error error;

	for (unsigned i = 0; i < options->operand_count; i++) {
		if (!device_check_name(options->operands[i], &error) ||
		    (error.kind != ERROR_USAGE && !options->serial_count))
			continue;
		error.kind = ERROR_USAGE;
		campaign_fail(campaign, options->operands[i], &error);
		return -1;
	}
	return 0;
}

int enlist_drives(struct campaign *campaign)
{
	const struct options *options = &campaign->options;
	unsigned members = options->stripe ? options->operand_count : 1;
	struct error error;

	if (check_names(campaign))
		return -1;
	for (unsigned i = 0; i < options->operand_count; i++) {
		if (!open_drive(campaign, options->operands[i], &error))
			continue;
		campaign_fail(campaign, options->operands[i], &error);
		if (error.kind != ERROR_FAILED || options->stripe) {
			campaign->status = error.kind;
			return -1;
		}
	}
	share_adapters(campaign);
	for (unsigned first = 0; first < campaign->device_count; first += members) {
		if (make_job(campaign, first, members, &error)) {
			campaign_fail(campaign, campaign->names[first], &error);
			return -1;
		}
	}
	return 0;
}
