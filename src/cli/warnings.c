/* Warns about a drive's health, a limited depth, a narrow range or a disk in use. */
#include <string.h>

#include "cli/jobs.h"
#include "core/text.h"
#include "output/report/sections.h"

/* A run takes minutes, so this is said at once as well as kept. */
static void warn_and_note(struct job *job, const char *text)
{
	print_message(job->name, "%s", text);
	add_detail(&job->result->run, "%s", text);
}

static const struct path *narrowest_path(const struct volume *volume)
{
	unsigned member = 0;

	while (volume->members[member]->path.depth_limit != volume->depth_limit)
		member++;
	return &volume->members[member]->path;
}

static void warn_about_depth(struct job *job)
{
	const struct options *options = &job->set->options;
	const struct path *path = narrowest_path(&job->volume);
	unsigned asked = plan_deepest(&options->plan);
	struct line line;

	if (asked <= path->depth_limit)
		return;
	TEXT_SET(line.text, "Depth %u was not measured: the limit is %u, set by %s.", asked,
		 path->depth_limit, path->limited_by);
	if (!strcmp(path->limited_by, "queue_depth") && path->depth_writable &&
	    !options->raise_depth)
		TEXT_ADD(line.text, " It may be guarding against a fault; --raise-depth lifts it "
				    "for the run, if the driver allows.");
	warn_and_note(job, line.text);
}

static void say_in_use(const struct job *job, const struct device *device)
{
	const struct options *options = &job->set->options;
	const char *settings =
		options->try_settings
			? "its queue settings are changed only while a remedy is tested"
			: "no setting is changed";

	if (options->operand_count == 1)
		print_message(device->path.node, "the disk is in use (%s), so %s and %s",
			      device->usage.users,
			      options->scratch ? "it is written only through a scratch file"
					       : "it is only read",
			      settings);
	else if (!job->set->said_in_use)
		print_message(NULL, "a disk that is in use, such as %s, is only read, and %s",
			      device->path.node, settings);
	job->set->said_in_use = true;
}

void warn_about_path(struct job *job)
{
	const struct volume *volume = &job->volume;
	double share = ratio_of(volume->end - volume->first, volume->capacity);

	for (unsigned i = 0; i < volume->count; i++)
		if (volume->members[i]->in_use)
			say_in_use(job, volume->members[i]);
	warn_about_depth(job);
	if (share < 0.5 && job->result->run.device.rpm != RPM_SOLID_STATE)
		add_note(
			&job->result->run,
			"The range is only %s, so any seeks are shorter than over the whole drive.",
			capacity_text((volume->end - volume->first) * volume->block_size).text);
}

/* A stripe's result has its first drive's name, so the others' warnings need their own. */
static struct line about(const struct job *job, const struct device *device, struct line line)
{
	return job->volume.stripe ? format_line("%s: %s", device->path.node, line.text) : line;
}

static struct line poor_state_text(const struct job *job, const struct device *device,
				   const struct health *health)
{
	return about(job, device,
		     format_line("The drive's health is poor: %s. Back it up; its faults may not "
				 "be its model's.",
				 health_text(health, &device->drive).text));
}

/* The result is about to be printed, and its verdict has the health of its first drive. */
static void note_change(struct job *job, const struct device *device, const struct health *before,
			const struct health *after)
{
	struct measurement *run = &job->result->run;

	if (after->grade > before->grade && after->grade >= HEALTH_SUSPECT)
		(job->volume.stripe ? add_note : add_detail)(
			run, "%s", poor_state_text(job, device, after).text);
	if (count_rose(before->bad_sectors, after->bad_sectors))
		add_note(run, "%s",
			 about(job, device,
			       format_line("%s rose from %jd to %jd: the drive may be failing.",
					   device->drive.ata ? "Bad sectors" : "Uncorrected errors",
					   (intmax_t)before->bad_sectors,
					   (intmax_t)after->bad_sectors))
				 .text);
	if (count_rose(before->crc_errors, after->crc_errors))
		add_note(run, "%s",
			 about(job, device,
			       format_line("CRC errors on the link rose from %jd to %jd: check the "
					   "cable and "
					   "the connectors.",
					   (intmax_t)before->crc_errors,
					   (intmax_t)after->crc_errors))
				 .text);
}

void record_health_before(struct job *job)
{
	for (unsigned i = 0; i < job->volume.count; i++) {
		device_health(job->volume.members[i], &job->health[i]);
		if (job->health[i].grade >= HEALTH_SUSPECT)
			warn_and_note(
				job,
				poor_state_text(job, job->volume.members[i], &job->health[i]).text);
	}
	job->result->run.health_before = job->health[0];
}

void record_health_after(struct job *job)
{
	for (unsigned i = 0; i < job->volume.count; i++) {
		struct health before = job->health[i];

		device_health(job->volume.members[i], &job->health[i]);
		note_change(job, job->volume.members[i], &before, &job->health[i]);
	}
	job->result->run.health_after = job->health[0];
}

void note_stripe_mismatches(struct job *job)
{
	for (unsigned i = 0; job->volume.stripe && i < job->result->run.mismatch_count; i++) {
		uint64_t lba = job->result->run.mismatches[i].lba, own;
		unsigned member = stripe_place(&job->volume, lba, &own);

		add_note(&job->result->run,
			 "Block %ju of the stripe is block %ju of its drive %u, %s.",
			 (uintmax_t)lba, (uintmax_t)own, member + 1,
			 job->volume.members[member]->path.node);
	}
}
