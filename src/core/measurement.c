/* Adds to a measurement, and looks things up in it. */
#include "core/measurement.h"

#include "core/text.h"
#include "core/xalloc.h"

void faults_add(struct faults *sum, const struct faults *more)
{
	sum->errors += more->errors;
	sum->media_errors += more->media_errors;
	sum->fatal += more->fatal;
	sum->aborted += more->aborted;
	sum->recovered += more->recovered;
	sum->retries += more->retries;
	sum->foreign += more->foreign;
	sum->checked += more->checked;
	sum->wrong += more->wrong;
	sum->overwritten += more->overwritten;
	sum->stalls += more->stalls;
	sum->overtakes += more->overtakes;
}

static void free_points(struct point **points, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		free(points[i]->trials);
		free(points[i]->streams);
		free(points[i]->order.ranks);
		free(points[i]);
	}
	free(points);
}

void measurement_free(struct measurement *run)
{
	free_points(run->points, run->point_count);
	free_points(run->remedy_points, run->remedy_point_count);
	free(run->reproducer.sequence);
}

struct point *find_point(const struct measurement *run, const struct setup *setup)
{
	struct point **points = setup->tests_remedy ? run->remedy_points : run->points;
	unsigned count = setup->tests_remedy ? run->remedy_point_count : run->point_count;

	for (unsigned i = 0; i < count; i++)
		if (setup_level(&points[i]->setup) == setup_level(setup) &&
		    same_series(&points[i]->setup, setup))
			return points[i];
	return NULL;
}

struct point *add_point(struct measurement *run, const struct setup *setup, struct error *error)
{
	struct point ***points = setup->tests_remedy ? &run->remedy_points : &run->points;
	unsigned *count = setup->tests_remedy ? &run->remedy_point_count : &run->point_count;
	unsigned most = setup->tests_remedy ? MAX_REMEDY_POINTS : MAX_POINTS;

	if (*count == most) {
		error_set(error, ERROR_USAGE, "a result holds at most %u points", most);
		return NULL;
	}
	struct point *point = xcalloc(1, sizeof(*point));

	point->setup = *setup;
	*points = xgrow(*points, *count);
	return (*points)[(*count)++] = point;
}

static void keep_note(struct measurement *run, const char *text, bool is_detail)
{
	struct line note = format_line("%s", text);

	for (unsigned i = 0; i < run->note_count; i++)
		if (!strcmp(run->notes[i].text, note.text))
			return;
	if (run->note_count == MAX_NOTES)
		return;
	run->note_is_detail[run->note_count] = is_detail;
	run->notes[run->note_count++] = note;
}

void add_note(struct measurement *run, const char *format, ...)
{
	FORMATTED(text, format);
	keep_note(run, text, false);
}

void add_detail(struct measurement *run, const char *format, ...)
{
	FORMATTED(text, format);
	keep_note(run, text, true);
}

void point_add_trial(struct point *point, const struct trial *trial)
{
	point->trials = xgrow(point->trials, point->trial_count);
	point->trials[point->trial_count++] = *trial;
}

struct faults total_faults(const struct measurement *run)
{
	struct faults sum = {0};

	for (unsigned i = 0; i < run->point_count; i++)
		faults_add(&sum, &run->points[i]->faults);
	for (unsigned i = 0; i < run->remedy_point_count; i++)
		faults_add(&sum, &run->remedy_points[i]->faults);
	return sum;
}

bool compares_depths(const struct measurement *run)
{
	return name_index((const char *[]){"run", "soak", "replay", NULL}, run->command) < 0;
}

bool measures_one_drive(const struct measurement *run)
{
	return !run->conditions.stripe_blocks && !*run->conditions.scratch_indirect;
}

bool failed_in_block_layer(const struct measurement *run)
{
	struct faults sum = {0};

	for (unsigned i = 0; i < run->point_count; i++)
		if (run->points[i]->setup.via == VIA_BUFFERED)
			faults_add(&sum, &run->points[i]->faults);
	for (unsigned i = 0; i < run->remedy_point_count; i++)
		faults_add(&sum, &run->remedy_points[i]->faults);
	return sum.errors || sum.wrong;
}

unsigned setting_in_force(const struct measurement *run, enum setting setting)
{
	if (setting == SETTING_QUEUE_DEPTH)
		return run->device.queue_depth;
	if (setting == SETTING_WRITE_CACHE)
		return run->device.write_cache != STATE_OFF;
	if (setting_kinds[setting].of_volumes)
		return read_ahead_of_files(&run->path);
	if (setting_kinds[setting].supported_by)
		return run->path.switches.of[setting];
	return queue_limit_of(&run->path, setting);
}

enum health_grade run_health(const struct measurement *run)
{
	enum health_grade worse = MAX(run->health_before.grade, run->health_after.grade);

	return worse ? worse : HEALTH_GOOD;
}

uint64_t kernel_faults(const struct measurement *run)
{
	uint64_t faults = 0;

	for (enum kernel_event event = 0; event < EVENT_COUNT; event++)
		faults += event_is_fault(event) ? run->kernel_counts.of[event] : 0;
	return faults;
}
