/* The table of all options, and the functions that read their values. */
#include "cli/option_table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "judge/probe/probe.h"
#include "judge/result/result.h"

enum { LONGEST_DAYS = 366, MOST_RESETS = 1000, LARGEST_STRIPE = 1 << 24 };

/* Returns the index of `value`, or -1 with the reason in `problem`. */
static int choose(const char *const *names, const char *value, const char **problem)
{
	static char reason[400];
	char list[360] = "";
	int index = name_index(names, value);

	for (const char *const *name = names; *name; name++)
		TEXT_LIST(list, "%s", *name);
	TEXT_SET(reason, "it is not one of %s", list);
	*problem = index < 0 ? reason : NULL;
	return index;
}

static const char *count_up_to(const char *value, unsigned most, unsigned *count)
{
	static char reason[64];
	uint64_t number;

	TEXT_SET(reason, "it is not a whole number from 1 to %u", most);
	if (read_count(value, &number) || !number || number > most)
		return reason;
	*count = number;
	return NULL;
}

static const char *add_once(unsigned *list, unsigned *count, unsigned room, unsigned value)
{
	for (unsigned i = 0; i < *count; i++)
		if (list[i] == value)
			return NULL;
	if (*count == room)
		return "there are too many";
	list[(*count)++] = value;
	return NULL;
}

static const char *take_workload(struct options *options, const char *value)
{
	const char *names[MAX_WORKLOADS + 1] = {NULL}, *problem;
	unsigned count = 0;

	for (const struct workload_kind *const *kind = workload_kinds; *kind; kind++)
		if (is_nameable(*kind))
			names[count++] = (*kind)->name;
	int index = choose(names, value, &problem);

	if (index >= 0)
		plan_add_workload(&options->plan, workload_named(names[index]));
	return problem;
}

static const char *take_suite(struct options *options, const char *value)
{
	const char *names[MAX_WORKLOADS + 1] = {NULL}, *problem;

	for (unsigned i = 0; suites[i].name; i++)
		names[i] = suites[i].name;
	int index = choose(names, value, &problem);

	if (index >= 0)
		options->plan.suite = &suites[index];
	return problem;
}

static const char *take_probe(struct options *options, const char *value)
{
	const char *names[PROBE_COUNT + 1] = {NULL}, *problem;

	for (unsigned i = 0; i < PROBE_COUNT; i++)
		names[i] = probes[i]->name;
	int index = choose(names, value, &problem);

	if (index >= 0)
		options->probes |= 1U << index;
	return problem;
}

static const char *take_alternative(struct options *options, const char *value)
{
	const char *problem;
	int index = choose(alternative_names, value, &problem);

	if (index >= 0)
		options->alternatives |= 1U << index;
	return problem;
}

static const char *take_depth(struct options *options, const char *value)
{
	struct plan *plan = &options->plan;
	unsigned depth = 0;
	const char *problem =
		strcasecmp(value, "off") ? count_up_to(value, MAX_DEPTH, &depth) : NULL;

	return problem ? problem : add_once(plan->depths, &plan->depth_count, MAX_DEPTH, depth);
}

static const char *read_attribute(const struct attribute_kind *kind, const char *value,
				  unsigned *number)
{
	const char *names[MAX_VALUES_ASKED] = {NULL}, *problem = NULL;
	unsigned count = 0;
	uint64_t bytes;

	if (kind->type == TYPE_COUNT)
		return count_up_to(value, kind->most, number);
	if (kind->type == TYPE_BYTES) {
		if ((problem = read_size(value, &bytes)))
			return problem;
		*number = bytes;
		return !bytes || bytes > MAX_TRANSFER ? "it is not from one block to 32 MiB" : NULL;
	}
	for (const char *const *name = kind->choices + kind->has_unnamed_default; *name; name++)
		names[count++] = *name;
	names[count] = kind->all_choices;
	*number = choose(names, value, &problem) + kind->has_unnamed_default;
	return problem;
}

/* `value` is NULL for a switch. */
static const char *take_attribute(struct options *options, enum load_attribute attribute,
				  const char *value)
{
	const struct attribute_kind *kind = &attribute_kinds[attribute];
	struct asked_values *asked = &options->plan.asked[attribute];
	unsigned number = true;
	const char *problem = value ? read_attribute(kind, value, &number) : NULL;

	if (problem)
		return problem;
	if (!kind->is_list)
		asked->count = 0;
	if (!kind->choices || kind->choices[number])
		return add_once(asked->values, &asked->count, MAX_VALUES_ASKED, number);
	for (unsigned choice = kind->has_unnamed_default; choice < number; choice++)
		add_once(asked->values, &asked->count, MAX_VALUES_ASKED, choice);
	return NULL;
}

static const char *take_stripe(struct options *options, const char *value)
{
	return count_up_to(value, LARGEST_STRIPE, &options->stripe);
}

static const char *take_resets(struct options *options, const char *value)
{
	options->resets_allowed = 0;
	return strcmp(value, "0") != 0 ? count_up_to(value, MOST_RESETS, &options->resets_allowed)
				       : NULL;
}

static const char *take_commands(struct options *options, const char *value)
{
	const char *problem;

	options->commands_chosen = true;
	options->ata_commands = choose((const char *[]){"scsi", "ata", NULL}, value, &problem);
	return problem;
}

static const char *take_format(struct options *options, const char *value)
{
	const char *problem;

	options->format = choose(options->subcommand->formats, value, &problem);
	return problem;
}

static const char *take_duration(const char *value, bool unit_required, uint64_t *duration)
{
	const char *problem = read_duration(value, unit_required, duration);

	if (!problem && (!*duration || *duration > SECOND * 86400 * LONGEST_DAYS))
		return "it must be more than zero, and at most a year";
	return problem;
}

static const char *take_time(struct options *options, const char *value)
{
	return take_duration(value, false, &options->time);
}

/* A bare 250 would mean seconds, and so rule out nothing. */
static const char *take_max_latency(struct options *options, const char *value)
{
	return take_duration(value, true, &options->max_latency);
}

static const char *take_range(struct options *options, const char *value)
{
	if (options->range_given)
		return "there can be only one range";
	options->range_given = true;
	return read_range(value, &options->start, &options->end);
}

static const char *take_seed(struct options *options, const char *value)
{
	const char *problem = read_count(value, &options->seed);

	options->seed_given = true;
	if (!problem && options->seed >> 53)
		return "it is over 2^53, which not every reader of JSON keeps exactly";
	return problem;
}

/* A bare 0.1 could be a tenth or a thousandth. */
static const char *take_tolerance(struct options *options, const char *value)
{
	char *end;
	double percent = strtod(value, &end);

	if (end == value || strcmp(end + strspn(end, " "), "%") != 0 ||
	    !(percent >= 0 && percent < 100))
		return "it is not a percentage from 0% to 99%, such as 10%";
	options->tolerance = percent / 100;
	return NULL;
}

static const char *take_serial(struct options *options, const char *value)
{
	if (options->serial_count == MAX_DRIVES)
		return "there are too many";
	options->serials[options->serial_count++] = value;
	return NULL;
}

#define MEMBER(name) .member = offsetof(struct options, name)
#define LIST(function) .take = (function), .is_list = true

#define ATTRIBUTE_TAKER(constant, member, ...) \
	static const char *take_##member(struct options *options, const char *value) \
	{ \
		return take_attribute(options, ATTRIBUTE_##constant, value); \
	}
#define ATTRIBUTE_ROW(constant, member, name, value, help, ...) \
	{name, value, help, .take = take_##member, \
	 .attribute = &attribute_kinds[ATTRIBUTE_##constant]},

ATTRIBUTES(ATTRIBUTE_TAKER, ATTRIBUTE_OMITTED)

/* clang-format off */
const struct option_kind option_kinds[] = {
	{"workload", "A,B",
	 "read, randread, readers, bystander; with consent write, randwrite, randrw, rewrite, "
	 "seeks, clients",
	 LIST(take_workload),
	 .heading = "What to measure"},
	{"suite", "NAME", "a published experiment: two-readers, bonnie, iozone, lmdd or dbench",
	 .take = take_suite},
	{"probe", "A,B", "only these probes; tagdepth(8) lists them", LIST(take_probe)},
	{"depth", "N", "tags to keep outstanding: 1 to 256, or off for no NCQ", LIST(take_depth)},
	{"depths", "A,B", "the depths to try (default: doublings up to the limit)",
	 LIST(take_depth)},
	{"time", "T", "how long to run, or the most to take: 30, 90s, 5m, 2h", .take = take_time},
	{"range", "START:END", "the part of the drive to use: 0:10%, 1GiB:2GiB",
	 .take = take_range},
	{"max-latency", "T", "the p99 that every class of request must stay under: 250ms",
	 .take = take_max_latency},
	{"seed", "N", "repeat a run's addresses and order", .take = take_seed},

	{"commands", "scsi|ata", "READ and WRITE (default), or FPDMA in ATA PASS-THROUGH",
	 .take = take_commands,
	 .heading = "The commands that are sent"},
	ATTRIBUTES(ATTRIBUTE_ROW, ATTRIBUTE_OMITTED)
	{"stripe", "BLOCKS", "treat the drives as one volume, with chunks of so many blocks",
	 .take = take_stripe},

	{"scratch", "DIR", "run the writes in a temporary file in DIR, which destroys nothing",
	 MEMBER(scratch),
	 .heading = "Writing"},
	{"destroy-data", "SERIAL", "consent to write to the drive with this serial number",
	 .take = take_serial},
	{"allow-nonblank", NULL, "write although the disk holds data that is not tagdepth's",
	 MEMBER(allow_nonblank)},
	{"no-verify", NULL, "do not read writes back", MEMBER(no_verify)},

	{"try-settings", NULL, "on a disk in use, change settings for a moment to test a remedy",
	 MEMBER(try_settings),
	 .heading = "Disks in service, and their settings"},
	{"allow-stalls", NULL, "allow loads that stall a disk's other users", MEMBER(allow_stalls)},
	{"allow-degraded", NULL, "load a member of a degraded array, or a failing drive with data",
	 MEMBER(allow_degraded)},
	{"raise-depth", NULL, "raise the kernel's queue_depth for the run", MEMBER(raise_depth)},

	{"shrink", NULL, "after a fault, reduce the file to the steps that the fault needs", MEMBER(shrink),
	 .heading = "After a fault"},
	{"allow-resets", "N", "on an unused disk, go on after up to N time-outs or resets", .take = take_resets},

	{"load", "FILE", "read what smartctl, 'hdparm --Istdout' or 'skdump --save' wrote",
	 MEMBER(load),
	 .heading = "Input and output"},
	{"log", "FILE", "read a saved kernel log, or standard input for -", MEMBER(log)},
	{"tolerance", "N%", "the loss that still passes (10%)", .take = take_tolerance},
	{"undo", NULL, "put back the old settings, and remove the rule", MEMBER(undo)},
	{"with", "A,B", "take these of the other choices that results offer: priority, bfq", LIST(take_alternative)},
	{"format", "FORMAT", "one of", .take = take_format},
	{"verbose", NULL, "print the whole result, as 'report' does", MEMBER(verbose)},
	{"json", NULL, "print JSON, one document a line", MEMBER(json)},
	{"output", "FILE", "save in FILE, whole or not at all", MEMBER(output)},
	{"trace", "FILE", "write every command to FILE, as CSV", MEMBER(trace)},
	{"keep-serials", NULL, "save each drive's serial number in its result",
	 MEMBER(keep_serials)},
};

/* clang-format on */

const unsigned option_count = COUNT_OF(option_kinds);
_Static_assert(COUNT_OF(option_kinds) <= MAX_OPTIONS, "raise MAX_OPTIONS");
