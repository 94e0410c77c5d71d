/* Adds to a measurement, and looks things up in it. */
#include "core/measurement.h"

#include "core/text.h"
#include "core/xalloc.h"

bool same_series(const struct setup *a, const struct setup *b)
{
	return a->kind == b->kind && a->size == b->size && a->streams == b->streams &&
	       a->same_blocks == b->same_blocks && a->fua == b->fua &&
	       a->write_cache == b->write_cache;
}

void faults_add(struct faults *sum, const struct faults *more)
{
	sum->errors += more->errors;
	sum->media_errors += more->media_errors;
	sum->recovered += more->recovered;
	sum->retries += more->retries;
	sum->foreign += more->foreign;
	sum->checked += more->checked;
	sum->wrong += more->wrong;
	sum->overwritten += more->overwritten;
	sum->stalls += more->stalls;
	sum->overtakes += more->overtakes;
}

void measurement_free(struct measurement *run)
{
	for (unsigned i = 0; i < run->point_count; i++) {
		free(run->points[i]->trials);
		free(run->points[i]->streams);
		free(run->points[i]);
	}
	free(run->points);
}

struct point *find_point(const struct measurement *run, const struct setup *setup)
{
	for (unsigned i = 0; i < run->point_count; i++) {
		struct point *point = run->points[i];

		if (setup_level(&point->setup) == setup_level(setup) &&
		    same_series(&point->setup, setup))
			return point;
	}
	return NULL;
}

struct point *add_point(struct measurement *run, const struct setup *setup, struct error *error)
{
	if (run->point_count == MAX_POINTS) {
		error_set(error, ERROR_USAGE, "a result holds at most %d points", MAX_POINTS);
		return NULL;
	}
	struct point *point = xcalloc(1, sizeof(*point));

	point->setup = *setup;
	run->points = xgrow(run->points, run->point_count);
	return run->points[run->point_count++] = point;
}

void add_note(struct measurement *run, const char *format, ...)
{
	struct line note;

	FORMATTED(text, format);
	TEXT_SET(note.text, "%s", text);
	for (unsigned i = 0; i < run->note_count; i++)
		if (!strcmp(run->notes[i].text, note.text))
			return;
	if (run->note_count < MAX_NOTES)
		run->notes[run->note_count++] = note;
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
	return sum;
}

bool compares_depths(const struct measurement *run)
{
	return name_index((const char *[]){"run", "soak", NULL}, run->command) < 0;
}
