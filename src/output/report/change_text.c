/* Words the changes, gaps and conditions of a comparison. */
#include <math.h>

#include "output/report/comparison.h"

const char *drive_identity(const struct measurement *run)
{
	return *run->serial ? run->serial : run->device.id;
}

struct phrase short_node(const char *node)
{
	enum { WIDTH = 16 };

	return strlen(node) > WIDTH ? format_phrase("%.*s...", WIDTH - 3, node)
				    : format_phrase("%s", node);
}

struct line label_of(const char *node, const char *identity)
{
	if (!*node)
		return format_line("drive %s", *identity ? identity : "without an id");
	return format_line(*identity ? "%s (%s)" : "%s", short_node(node).text, identity);
}

struct line drive_label(const struct measurement *run)
{
	return label_of(run->path.node, drive_identity(run));
}

const char *metric_title(enum metric metric)
{
	static const char *const titles[METRIC_COUNT] = {
		[METRIC_WRONG_DATA] = "wrong data",
		[METRIC_HEALTH] = "health",
		[METRIC_BAD_SECTORS] = "bad sectors",
		[METRIC_ERRORS] = "failed commands",
		[METRIC_CRC_ERRORS] = "CRC errors",
		[METRIC_KERNEL_EVENTS] = "kernel events",
		[METRIC_RECOVERED] = "recovered errors",
		[METRIC_READER_WAIT] = "reader's p99",
		[METRIC_FINDING] = "finding",
		[METRIC_STALLS] = "stalls",
		[METRIC_LONGEST_STALL] = "longest stall",
		[METRIC_THROUGHPUT] = "throughput",
		[METRIC_DEPTH_LIMIT] = "depth limit",
		[METRIC_LONGEST_WAIT] = "longest wait",
		[METRIC_P99] = "p99",
	};

	return titles[metric];
}

struct line change_load(const struct change *change)
{
	if (change->metric == METRIC_KERNEL_EVENTS)
		return format_line("%s", kernel_event_names[change->event]);
	if (!change->setup.kind)
		return format_line("%s", change->finding ? change->finding->probe : "");
	struct line line = setup_title(&change->setup);

	if (change->metric == METRIC_DEPTH_LIMIT || change->metric == METRIC_READER_WAIT ||
	    change->first == change->last)
		TEXT_ADD(line.text, " %s", at_level_text(change->last).text);
	else if (change->first <= 1)
		TEXT_ADD(line.text, " up to depth %u", change->last);
	else
		TEXT_ADD(line.text, " at depths %u to %u", change->first, change->last);
	return line;
}

static bool is_cut(const struct change *change)
{
	return change->setup.kind && change->size_before != change->setup.size;
}

struct phrase change_figure(const struct change *change, double value)
{
	switch (change->metric) {
	case METRIC_THROUGHPUT:
	case METRIC_DEPTH_LIMIT:
		if (has_trait(&change->setup, TRAIT_RANDOM) && !is_cut(change))
			return format_phrase("%s IOPS",
					     number_text(value / change->setup.size).text);
		return format_phrase("%s MB/s", number_text(value / 1e6).text);
	case METRIC_LONGEST_STALL:
	case METRIC_LONGEST_WAIT:
	case METRIC_P99:
	case METRIC_READER_WAIT:
		return latency_text(value);
	case METRIC_HEALTH:
		return format_phrase("%s", health_grade_names[HEALTH_GOOD + (int)value]);
	case METRIC_FINDING:
		return value > 0 ? format_phrase("above %.0f", value) : (struct phrase){"-"};
	default:
		return format_phrase("%.0f", value);
	}
}

static struct line throughput_text(const struct change *change, const char *reference)
{
	struct line line =
		format_line("%s is %.0f%% %s: %s, against %s for %s", change_load(change).text,
			    100 * fabs(1 - change->after / change->before),
			    change->after < change->before ? "slower" : "faster",
			    change_figure(change, change->after).text,
			    change_figure(change, change->before).text, reference);

	if (change->metric == METRIC_DEPTH_LIMIT)
		TEXT_ADD(line.text, " at depth %u%s", change->first,
			 change->advised && change->real
				 ? ". That is the price of the advised depth"
				 : ", which this path does not allow");
	if (is_cut(change))
		TEXT_ADD(line.text, ", whose commands had %s: a transfer limit cut the size",
			 size_text(change->size_before).text);
	return line;
}

static struct line finding_text(const struct change *change, const char *reference)
{
	const struct finding *finding = change->finding;
	struct line line = format_line("%s (%s)", finding->probe, cause_names[finding->cause]);

	if (finding->depth)
		TEXT_ADD(line.text, " above depth %u", finding->depth);
	if (change->not_tested_in_baseline)
		TEXT_ADD(line.text, "; %s did not look for it, or could not rule it out",
			 reference);
	else if (change->grade == GRADE_PASS)
		TEXT_ADD(line.text, ", as for %s", reference);
	else if (change->before > 0)
		TEXT_ADD(line.text, ", against depth %.0f for %s", change->before, reference);
	else
		TEXT_ADD(line.text, " is new");
	return line;
}

static struct line figures_text(const struct change *change, const char *reference)
{
	struct phrase before = change_figure(change, change->before);
	struct phrase after = change_figure(change, change->after);

	switch (change->metric) {
	case METRIC_THROUGHPUT:
	case METRIC_DEPTH_LIMIT:
		return throughput_text(change, reference);
	case METRIC_FINDING:
		return finding_text(change, reference);
	case METRIC_BAD_SECTORS:
	case METRIC_CRC_ERRORS:
		return format_line("the drive's count of %s rose from %s to %s",
				   metric_title(change->metric), before.text, after.text);
	case METRIC_HEALTH:
		return format_line("the drive's health is %s, and was %s for %s", after.text,
				   before.text, reference);
	case METRIC_WRONG_DATA:
		return format_line("%s had wrong data, against %s for %s",
				   counted((uint64_t)change->after, "command").text, before.text,
				   reference);
	case METRIC_ERRORS:
		return format_line("%s failed, against %s for %s",
				   counted((uint64_t)change->after, "command").text, before.text,
				   reference);
	case METRIC_RECOVERED:
		return format_line("%s succeeded with a recovered error, against %s for %s",
				   counted((uint64_t)change->after, "command").text, before.text,
				   reference);
	case METRIC_KERNEL_EVENTS:
		return format_line("the kernel logged %s of the kind %s, against %s for %s",
				   counted((uint64_t)change->after, "event").text,
				   kernel_event_names[change->event], before.text, reference);
	case METRIC_READER_WAIT:
		return format_line("beside a stream, a random reader's p99 wait is %s at depth %u, "
				   "against %s at depth %u for %s",
				   after.text, change->last, before.text, change->first, reference);
	case METRIC_STALLS:
		return format_line("the whole drive stalled %s, against %s for %s",
				   counted((uint64_t)change->after, "time").text, before.text,
				   reference);
	default:
		return format_line("the %s%s%s is %s, against %s for %s",
				   metric_title(change->metric), change->setup.kind ? " of " : "",
				   change_load(change).text, after.text, before.text, reference);
	}
}

struct line change_text(const struct change *change, const char *reference)
{
	struct line line = figures_text(change, reference);

	TEXT_ADD(line.text, ".");
	if (change->grade == GRADE_INCONCLUSIVE && !change->finding)
		TEXT_ADD(line.text, " %s; measure it again.",
			 change->real && change->metric != METRIC_LONGEST_WAIT
				 ? "That is too near the tolerance to tell"
				 : "That may be chance");
	return line;
}

struct line gap_text(const struct gap *gap, const struct pair *pair)
{
	const struct measurement *run = &pair->after->result->run;
	struct line load = gap->setup.kind ? setup_title(&gap->setup) : (struct line){""};

	switch (gap->kind) {
	case GAP_NO_BASELINE:
		return format_line("the baseline has no result for this drive or its model.");
	case GAP_INCOMPLETE:
		return format_line("the run %s%s%s",
				   run->point_count ? "ended early" : "measured nothing",
				   *run->ended ? ": " : ".", run->ended);
	case GAP_NOTHING_SHARED:
		return format_line("the two runs have no usable point in common.");
	case GAP_RANGE:
		return format_line("the speeds are not comparable, because the runs had different "
				   "ranges; measure again with the baseline's --range.");
	case GAP_NOT_MEASURED:
		return format_line("%s was not measured at the baseline's depths.", load.text);
	case GAP_FLAGGED:
		return format_line("%s is not evidence about the drive: %s.", load.text,
				   flag_explanation(gap->flags));
	case GAP_DEPTHS:
		return format_line("%s above depth %s, which only the baseline has.", load.text,
				   level_text(gap->level).text);
	case GAP_ONLY_NEW:
		return format_line("%s, for which the baseline has no usable point.", load.text);
	case GAP_BASELINE_INCOMPLETE:
		return format_line("what the baseline did not reach, since it ended early.");
	default:
		return format_line("health, for lack of a reading.");
	}
}

struct line condition_text(const struct condition_change *change)
{
	return format_line("%s was %s, and is %s.", change->key, change->before, change->after);
}

struct line pairing_text(const struct pair *pair)
{
	if (!pair->before)
		return (struct line){""};
	struct line line = format_line("%s", pair->before->file.text);

	if (pair->pairing == PAIRED_DRIVE)
		TEXT_ADD(line.text, ", of the same drive");
	else if (pair->twins > 1)
		TEXT_ADD(line.text, ", the median of %u results of this model", pair->twins);
	else
		TEXT_ADD(line.text, ", of another drive of this model");
	if (strcmp(pair->before->result->run.device.firmware,
		   pair->after->result->run.device.firmware) != 0)
		TEXT_ADD(line.text, ", with firmware %s",
			 pair->before->result->run.device.firmware);
	return line;
}
