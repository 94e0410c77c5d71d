/* Formats the drive names, depths and rates that several sections show. */
#include <math.h>
#include <string.h>

#include "judge/analysis/clean.h"
#include "judge/analysis/interval.h"
#include "output/report/sections.h"

struct line load_text(const struct setup *setup)
{
	if (has_trait(setup, TRAIT_PUBLIC) || operation_kind(setup->kind->operation)->has_range)
		return setup_title(setup);
	return format_line("the load with %s", setup->kind->title);
}

struct line drive_title(const struct drive *drive)
{
	/* "ATA" is a translator's filler, and not the maker. */
	bool has_vendor = *drive->vendor && strcmp(drive->vendor, "ATA") != 0;
	return format_line("%s%s%s%s%s", has_vendor ? drive->vendor : "", has_vendor ? " " : "",
			   drive->model, *drive->firmware ? " " : "", drive->firmware);
}

struct line workload_names(const struct workload_set *workloads)
{
	struct line line = {""};

	for (unsigned i = 0; i < workloads->count; i++)
		TEXT_LIST(line.text, "%s", workloads->items[i]->name);
	return line;
}

const char *serial_of(const struct measurement *run)
{
	return *run->serial ? run->serial : run->device.serial;
}

struct line node_title(const struct path *path)
{
	return format_line(*path->block ? "%s (%s)" : "%s", path->node, path->block);
}

struct line queue_text(const struct path *path)
{
	if (!*path->scheduler)
		return (struct line){""};
	struct line line =
		format_line("scheduler %s, nr_requests %u", path->scheduler, path->nr_requests);

	for_each_setting (setting)
		if (is_queue_limit(setting))
			TEXT_LIST(line.text, "%s %u", setting_names[setting],
				  queue_limit_of(path, setting));
	return line;
}

struct phrase level_text(unsigned level)
{
	return level ? format_phrase("%u", level) : (struct phrase){"off"};
}

struct phrase level_label(unsigned level)
{
	return level ? level_text(level) : (struct phrase){"NCQ off"};
}

struct phrase at_level_text(unsigned level)
{
	return level ? format_phrase("at depth %u", level) : (struct phrase){"with NCQ off"};
}

unsigned level_of_queue_depth(const struct measurement *run, unsigned queue_depth)
{
	return queue_depth == 1 && run->path.libata ? 0 : queue_depth;
}

struct phrase latency_text(double microseconds)
{
	return microseconds > 0 ? duration_text(microseconds / 1e6) : (struct phrase){"-"};
}

struct phrase speed_text(unsigned rpm)
{
	return rpm == RPM_SOLID_STATE ? (struct phrase){"solid state"}
				      : format_phrase("%u rpm", rpm);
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
	/* Rounded up, so that no interval looks narrower than it is, but not for an error of
	 * floating point. */
	double percent = fmax(1, ceil(100 * point_margin(point) - 1e-6));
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

	if (stream < COUNT_OF(kind->stream_names) && kind->stream_names[stream])
		return format_phrase("%s", kind->stream_names[stream]);
	return format_phrase("%s %u", kind->stream_noun ? kind->stream_noun : "stream", stream + 1);
}

bool is_refused(const struct point *point)
{
	return point->flags & FLAG_TASK_SET_FULL;
}

bool gives_advice(const struct result *result)
{
	for (unsigned i = 0; i < result->constraint_count; i++)
		if (unsafe_command_of(&result->constraints[i]))
			return true;
	return compares_depths(&result->run) || result->recommendation.alerts ||
	       result->recommendation.remedy_count;
}

bool names_probes(const struct measurement *run)
{
	enum { FEW_PROBES = 3 };

	return run->probe_count && run->probe_count <= FEW_PROBES;
}

bool asks_about_waits(const struct result *result)
{
	const struct plan *plan = &result->run.conditions.plan;

	for (unsigned i = 0; i < plan->workload_count; i++)
		if (plan->workloads[i]->traits & TRAIT_TAKES_TURNS)
			return true;
	for (unsigned i = 0; i < result->finding_count && names_probes(&result->run); i++)
		if (result->findings[i].setup.kind && has_bystander(&result->findings[i].setup))
			return true;
	return result->run.conditions.max_latency_us > 0;
}

bool has_interval(const struct point *point)
{
	return point->iops > 0 && point->iops_high >= point->iops;
}

struct line bound_text(uint64_t clean_commands)
{
	struct phrase digits = format_phrase("%ju", (uintmax_t)clean_bound(clean_commands));
	struct line line = {"fewer than 1 in "};

	if (clean_bound(clean_commands) < 2)
		return (struct line){"an unknown share of commands"};
	for (size_t left = strlen(digits.text), i = 0; left; left--, i++)
		TEXT_ADD(line.text, "%s%c", i && left % 3 == 0 ? "," : "", digits.text[i]);
	TEXT_ADD(line.text, " commands");
	return line;
}
