/* What the reader of a result should know about the drive and the way to it. */
#include <string.h>

#include "cli/campaign.h"
#include "core/text.h"

/* A run takes minutes, so this is said at once as well as kept. */
static void caution(struct job *job, const char *text)
{
	notice(job->name, "%s", text);
	result_note(job->result, "%s", text);
}

static const struct path *narrowest_path(const struct volume *volume)
{
	unsigned member = 0;

	while (volume->members[member]->path.depth_limit != volume->depth_limit)
		member++;
	return &volume->members[member]->path;
}

static void caution_about_depth(struct job *job)
{
	const struct options *options = &job->campaign->options;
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
	caution(job, line.text);
}

void caution_about_path(struct job *job)
{
	const struct volume *volume = &job->volume;
	double share = ratio_of(volume->end - volume->first, volume->capacity);

	for (unsigned i = 0; i < volume->count; i++)
		if (volume->members[i]->in_use)
			notice(volume->members[i]->path.node,
			       "the disk is in use (%s), so it is only read and no setting is "
			       "changed",
			       volume->members[i]->users);
	caution_about_depth(job);
	if (share < 0.5 && job->result->device.rpm != RPM_SOLID_STATE)
		result_note(
			job->result,
			"The range is %s%% of the drive, so any seeks are shorter than over all "
			"of it.",
			number_text(100 * share).text);
}

static void warn_of_state(struct job *job, const struct health *health)
{
	struct line line;

	if (!*health->overall || !strcmp(health->overall, "GOOD"))
		return;
	TEXT_SET(line.text, "The drive reports its health as %s", health->overall);
	if (health->bad_sectors > 0)
		TEXT_ADD(line.text, ", with %jd bad sectors", (intmax_t)health->bad_sectors);
	TEXT_ADD(line.text, ". It may be failing: back it up, and judge its model by another.");
	caution(job, line.text);
}

static void warn_of_change(struct job *job, const struct health *before, const struct health *after)
{
	struct line line;

	if (strcmp(before->overall, after->overall) != 0)
		warn_of_state(job, after);
	if (before->bad_sectors >= 0 && after->bad_sectors > before->bad_sectors) {
		TEXT_SET(line.text, "Bad sectors rose from %jd to %jd: the drive may be failing.",
			 (intmax_t)before->bad_sectors, (intmax_t)after->bad_sectors);
		caution(job, line.text);
	}
	if (before->crc_errors >= 0 && after->crc_errors > before->crc_errors) {
		TEXT_SET(line.text,
			 "CRC errors on the link rose from %jd to %jd: check the cable and the "
			 "connectors.",
			 (intmax_t)before->crc_errors, (intmax_t)after->crc_errors);
		caution(job, line.text);
	}
}

void record_health(struct job *job, bool before)
{
	struct result *result = job->result;

	device_health(job->volume.members[0],
		      before ? &result->health_before : &result->health_after);
	if (before)
		warn_of_state(job, &result->health_before);
	else
		warn_of_change(job, &result->health_before, &result->health_after);
}
