/* Decodes one JSON document, fills in what it leaves out, and analyses it. */
#include <ctype.h>
#include <string.h>

#include "core/text.h"
#include "judge/analysis/interval.h"
#include "judge/result/fields.h"
#include "judge/result/read.h"
#include "logs/diagnose/events.h"

static int check_format(json_object *document, struct error *error)
{
	json_object *format = json_object_object_get(document, "format");
	bool is_number = json_object_is_type(format, json_type_int) ||
			 json_object_is_type(format, json_type_double);
	double number = is_number ? json_object_get_double(format) : 0;

	if (number == RESULT_FORMAT)
		return 0;
	if (number > RESULT_FORMAT)
		return fail(error, ERROR_USAGE,
			    "its format is %g, which is newer than this tagdepth reads (%d); "
			    "upgrade tagdepth",
			    number, RESULT_FORMAT);
	if (format && !is_number && json_object_object_get(document, "points"))
		return fail(error, ERROR_USAGE, "format must be a number");
	if (json_object_object_get(document, "device") &&
	    json_object_object_get_ex(document, "health", NULL))
		return fail(error, ERROR_USAGE,
			    "not a result, but the output of 'tagdepth info' or 'list'");
	return fail(error, ERROR_USAGE, "not a tagdepth result: it has no \"format\": %d",
		    RESULT_FORMAT);
}

/* What sysfs shows for a field that starts `skip` bytes into a string. */
static void as_in_sysfs(char *text, size_t size, json_object *string, size_t skip)
{
	size_t length = surplus(json_object_get_string_len(string), skip);

	*text = '\0';
	if (length)
		copy_padded(text, (const uint8_t *)json_object_get_string(string) + skip,
			    MIN(length, size - 1));
}

/* Rules have to match the kernel's strings, in which unprintable bytes are blanks, not escapes. */
static void find_inquiry_strings(json_object *device, struct drive *drive)
{
	enum { CUT = sizeof(drive->inquiry_firmware) - 1 };
	json_object *model = json_object_object_get(device, "inquiry_model");
	json_object *revision = json_object_object_get(device, "inquiry_firmware");
	json_object *firmware = json_object_object_get(device, "firmware");

	if (!json_object_object_get(device, "ata"))
		drive->ata = !strcmp(drive->vendor, "ATA");
	as_in_sysfs(drive->inquiry_model, sizeof(drive->inquiry_model),
		    model ? model : json_object_object_get(device, "model"), 0);
	/* Of ATA's eight characters, libata takes the last four unless they are blank. */
	as_in_sysfs(drive->inquiry_firmware, CUT + 1, revision ? revision : firmware,
		    !revision && drive->ata ? CUT : 0);
	if (!revision && !*drive->inquiry_firmware)
		as_in_sysfs(drive->inquiry_firmware, CUT + 1, firmware, 0);
}

static void trim(char *text)
{
	for (size_t length = strlen(text); length && text[length - 1] == ' '; length--)
		text[length - 1] = '\0';
}

static void lower_case(char *text)
{
	for (; *text; text++)
		*text = (char)tolower((unsigned char)*text);
}

/* As tagdepth itself writes them, so that one model or adapter has one name. */
static void tidy_names(struct measurement *run)
{
	trim(run->device.vendor);
	trim(run->device.model);
	trim(run->device.firmware);
	lower_case(run->path.adapter);
	lower_case(run->path.bridge);
}

/* Earlier results do not count a time-out or a reset. A sweep or hunt may have dropped the trial in
 * which it came; one that it kept shows a hung command as a stall or as starved. */
static void migrate_time_out(struct measurement *run)
{
	enum cause cause = run->failure.cause;
	bool one_trial = !compares_depths(run) && run->point_count == 1;
	struct point *point = one_trial ? run->points[0] : find_point(run, &run->failure.setup);

	if ((cause != CAUSE_TIMEOUT && cause != CAUSE_RESET) || !point || !point->trial_count ||
	    point->faults.fatal)
		return;
	struct faults *last = &point->trials[point->trial_count - 1].faults;

	last->fatal = one_trial || (cause == CAUSE_TIMEOUT && (last->overtakes || last->stalls));
	last->errors += last->fatal;
}

/* Earlier soaks do not record --depths. One that stayed under the depth in force had the option. */
static void migrate_soak_depth(struct measurement *run)
{
	struct plan *plan = &run->conditions.plan;

	if (run->point_count == 1 && is_soak(run) && !run->soaked_depth_count &&
	    !plan->depth_count && run->points[0]->setup.depth < run->device.queue_depth)
		plan->depths[plan->depth_count++] = run->points[0]->setup.depth;
}

/* A probe is only ever skipped or cut short. The other causes need figures. */
static int check_probes(const struct measurement *run, struct error *error)
{
	for (unsigned i = 0; i < run->probe_count; i++) {
		enum cause cause = run->probes[i].omitted;

		if (cause && cause_kinds[cause].verdict != FINDING_SKIPPED &&
		    cause != CAUSE_OUT_OF_TIME && cause != CAUSE_INCOMPLETE)
			return fail(
				error, ERROR_USAGE,
				"probes[%u].omitted is '%s', which is no reason to omit a probe", i,
				cause_names[cause]);
	}
	return 0;
}

static int decode_result(json_object *document, struct result *result, struct error *error)
{
	struct measurement *run = &result->run;

	run->path.depth_writable = true;
	if (decode_fields(document, measurement_fields, run, error) || check_probes(run, error))
		return -1;
	migrate_time_out(run);
	migrate_soak_depth(run);
	if (!json_object_object_get(document, "kernel_event_counts"))
		count_worded_events(run);
	health_grade_saved(&run->health_before, &run->device);
	health_grade_saved(&run->health_after, &run->device);
	tidy_names(run);
	find_inquiry_strings(json_object_object_get(document, "device"), &run->device);
	for (unsigned i = 0; i < run->point_count; i++) {
		struct point *point = run->points[i];

		point_summarise(point);
		if (!point->trial_count && point->bytes_per_second == 0)
			point->bytes_per_second = point->iops * point->setup.size;
	}
	for (unsigned i = 0; i < run->remedy_point_count; i++)
		point_summarise(run->remedy_points[i]);
	if (!json_object_object_get(document, "probes") || (run->point_count && !has_trials(run)))
		return decode_fields(document, conclusion_fields, result, error)
			       ? -1
			       : analyse_recorded(result, error);
	analyse(result);
	return 0;
}

struct result *load_result(json_object *document, struct error *error)
{
	if (check_format(document, error))
		return NULL;
	struct result *result = result_new();

	if (!decode_result(document, result, error))
		return result;
	result_free(result);
	return NULL;
}
