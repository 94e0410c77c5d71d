#include "core/record.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/text.h"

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
	sum->stalls += more->stalls;
	sum->overtakes += more->overtakes;
}

struct result *result_new(void)
{
	struct result *result = calloc(1, sizeof(*result));

	if (result)
		result->health_before = result->health_after = HEALTH_UNKNOWN;
	return result;
}

void result_free(struct result *result)
{
	if (!result)
		return;
	for (unsigned i = 0; i < result->point_count; i++) {
		free(result->points[i]->trials);
		free(result->points[i]->streams);
		free(result->points[i]);
	}
	free(result->points);
	free(result);
}

struct point *result_point(const struct result *result, const struct setup *setup)
{
	for (unsigned i = 0; i < result->point_count; i++) {
		struct point *point = result->points[i];

		if (setup_level(&point->setup) == setup_level(setup) &&
		    same_series(&point->setup, setup))
			return point;
	}
	return NULL;
}

struct point *result_add_point(struct result *result, const struct setup *setup,
			       struct error *error)
{
	if (result->point_count == MAX_POINTS) {
		error_set(error, ERROR_USAGE, "a result holds at most %d points", MAX_POINTS);
		return NULL;
	}
	struct point **points =
		reallocarray(result->points, result->point_count + 1, sizeof(struct point *));
	struct point *point = points ? calloc(1, sizeof(*point)) : NULL;

	if (points)
		result->points = points;
	if (!point) {
		(void)fail_no_memory(error);
		return NULL;
	}
	point->setup = *setup;
	result->points[result->point_count++] = point;
	return point;
}

const struct finding *result_finding(const struct result *result, const char *probe)
{
	for (unsigned i = 0; i < result->finding_count; i++)
		if (!strcmp(result->findings[i].probe, probe))
			return &result->findings[i];
	return NULL;
}

void result_note(struct result *result, const char *format, ...)
{
	struct line note;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(note.text, sizeof(note.text), format, arguments);
	va_end(arguments);
	for (unsigned i = 0; i < result->note_count; i++)
		if (!strcmp(result->notes[i].text, note.text))
			return;
	if (result->note_count < MAX_NOTES)
		result->notes[result->note_count++] = note;
}

int point_add_trial(struct point *point, const struct trial *trial, struct error *error)
{
	struct trial *trials = reallocarray(point->trials, point->trial_count + 1, sizeof(*trials));

	if (!trials)
		return fail_no_memory(error);
	point->trials = trials;
	trials[point->trial_count++] = *trial;
	return 0;
}

void finding_figure(struct finding *finding, const char *name, double value)
{
	if (finding->figure_count == MAX_FIGURES)
		return;
	struct figure *figure = &finding->figures[finding->figure_count++];

	TEXT_SET(figure->name, "%s", name);
	figure->value = value;
}
