/* Names and figures, worded the same in every section. */
#include <math.h>
#include <string.h>

#include "analysis/decision.h"
#include "analysis/interval.h"
#include "report/sections.h"

struct line node_title(const struct path *path)
{
	struct line line;

	TEXT_SET(line.text, "%s", path->node);
	if (*path->block)
		TEXT_ADD(line.text, " (%s)", path->block);
	return line;
}

struct phrase level_text(unsigned level)
{
	struct phrase phrase = {"off"};

	if (level)
		TEXT_SET(phrase.text, "%u", level);
	return phrase;
}

struct phrase latency_text(double microseconds)
{
	return microseconds > 0 ? duration_text(microseconds / 1e6) : (struct phrase){"-"};
}

struct phrase speed_text(unsigned rpm)
{
	struct phrase phrase = {""};

	if (rpm == RPM_SOLID_STATE)
		TEXT_SET(phrase.text, "solid state");
	else if (rpm != RPM_UNKNOWN)
		TEXT_SET(phrase.text, "%u rpm", rpm);
	return phrase;
}

const char *rate_unit(const struct setup *setup)
{
	if (has_trait(setup, TRAIT_RANDOM))
		return "IOPS";
	return has_trait(setup, TRAIT_TAKES_TURNS) ? "total MB/s" : "MB/s";
}

double rate_of(const struct point *point)
{
	return has_trait(&point->setup, TRAIT_RANDOM) ? point->iops : point->bytes_per_second / 1e6;
}

struct phrase measure_text(const struct page *page, const struct point *point, double figure)
{
	/* Rounded up, so that no interval looks narrower than it is. */
	double percent = fmax(1, ceil(100 * point_margin(point)));
	struct phrase phrase = {"queue full"};

	if (is_refused(point))
		return phrase;
	TEXT_SET(phrase.text, "%s%s%s", point->faults.errors || point->faults.wrong ? "!" : "",
		 point->flags ? "*" : "", number_text(figure).text);
	if (has_interval(point))
		TEXT_ADD(phrase.text, " %s%s%.0f%%", percent < 10 ? " " : "", page->plus_minus,
			 percent);
	return phrase;
}

struct phrase stream_name(const struct setup *setup, unsigned stream)
{
	const struct workload_kind *kind = setup->kind;
	struct phrase phrase;

	if (stream < COUNT_OF(kind->stream_names) && kind->stream_names[stream])
		TEXT_SET(phrase.text, "%s", kind->stream_names[stream]);
	else
		TEXT_SET(phrase.text, "%s %u", kind == &workload_clients ? "client" : "reader",
			 stream + 1);
	return phrase;
}

bool is_refused(const struct point *point)
{
	return point->flags & FLAG_TASK_SET_FULL;
}

bool compares_depths(const struct result *result)
{
	return strcmp(result->command, "run") != 0 && strcmp(result->command, "soak") != 0;
}

bool gives_advice(const struct result *result)
{
	return compares_depths(result) || shallowest_with_wrong_data(result) ||
	       result->recommendation.verdict == VERDICT_HARMS;
}

bool has_interval(const struct point *point)
{
	return point->iops > 0 && point->iops_high >= point->iops;
}

bool has_bystander(const struct setup *setup)
{
	return setup->kind == &workload_bystander || setup->kind == &workload_write_bystander;
}
