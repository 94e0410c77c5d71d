/* Words an alert, a verdict or a fault, for one drive or for its model. */
#include "output/report/decision_text.h"

const char *flag_explanation(unsigned flags)
{
	if (flags & FLAG_INSTANT_FLUSH)
		return "the cache does not empty for a flush, which is normal if it is "
		       "non-volatile "
		       "or battery-backed, so only reads time the medium";
	if (flags & FLAG_CACHED)
		return "commands were answered without the medium, from the cache or from "
		       "unwritten SMR zones; use a wider --range, over blocks that have been "
		       "written, and for writes sweep with --write-cache off";
	if (flags & FLAG_UNWRITTEN)
		return "the blocks read are unwritten, so the drive need not look at its medium; "
		       "a sweep or hunt that writes, with --destroy-data, fills what it reads";
	if (flags & FLAG_CPU_BOUND)
		return "this machine's CPU set the pace, not the drive; use a faster or idler "
		       "machine";
	if (flags & FLAG_SIBLING_BOUND)
		return "a sibling on the same adapter set the pace; measure this drive alone";
	if (flags & FLAG_FOREIGN_IO)
		return "other users' commands disturbed it; measure when the disk is idle";
	if (flags & FLAG_TASK_SET_FULL)
		return "the drive refused some of the commands and the kernel retried them, so "
		       "that depth never reached it";
	return "there are too few usable trials; allow more --time";
}

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the long ones are split. */
const char *const plain_reasons[CAUSE_COUNT] = {
	[CAUSE_WRONG_UNQUEUED] = "The drive gives wrong data at depth 1 too. Queuing is not the "
				 "cause, and no depth helps.",
	[CAUSE_WRONG_SUSPECTED] = "The drive gave wrong data while queuing, but it is not "
				  "confirmed that queuing is the cause.",
	[CAUSE_WRONG_UNKNOWN] = "The drive gave wrong data, and the cause is unknown.",
	[CAUSE_FAILING_DRIVE] =
		"The drive reports that it is failing. No depth helps against that.",
	[CAUSE_BAD_MEDIA] =
		"The drive has bad media. Queuing is not the cause, and no depth helps.",
	[CAUSE_BAD_LINK] = "The link is bad: it had CRC or other errors during the run. No depth "
			   "helps against that.",
	[CAUSE_ERRORS_UNQUEUED] = "Commands fail at depth 1 too, so no depth helps.",
	[CAUSE_STRIPE] = "A stripe gives no recommendation; sweep each drive for that.",
	[CAUSE_FILE_SYSTEM] = "No recommendation: these figures are the file system's. To measure "
			      "its disks, leave out --scratch.",
	[CAUSE_INCOMPLETE] = "No recommendation: the run did not finish.",
	[CAUSE_ONE_POINT] = "This compares no depths; 'tagdepth sweep' does.",
	[CAUSE_PATH_LIMIT_1] = "There is nothing to compare: the path takes one command at a time.",
	[CAUSE_TOO_FEW_DEPTHS] = "Inconclusive: a verdict needs random reads or a stream at two "
				 "depths or more, and the --time to measure them.",
	[CAUSE_OUT_OF_TIME] = "Inconclusive: there was time for too few rounds; allow more --time.",
	[CAUSE_NOT_CURED] = "Queuing harms this drive, but a cap on the depth did not cure that "
			    "through the block layer, so none is advised.",
	[CAUSE_LATENCY_UNCHECKED] = "Inconclusive: --max-latency could not be checked.",
	[CAUSE_NOISE] = "Inconclusive: the depths differ by less than the noise, and yet are not "
			"shown to be equal; allow more --time, on an idle machine.",
	[CAUSE_TOO_SHALLOW] = "Inconclusive: nothing gains at the depths measured, but many drives "
			      "begin to only later; it takes depths up to 8 or more.",
};

const char *const alert_advice[CAUSE_COUNT] = {
	[CAUSE_WRONG_UNQUEUED] = "Do not trust it with data.",
	[CAUSE_WRONG_SUSPECTED] = "Do not trust it with data. 'tagdepth hunt' with a longer --time "
				  "can confirm the cause.",
	[CAUSE_WRONG_UNKNOWN] =
		"Do not trust it with data. 'tagdepth hunt' tells whether it is queuing.",
	[CAUSE_FAILING_DRIVE] = "Copy its data off and replace it.",
	[CAUSE_BAD_MEDIA] = "Copy its data off and replace it.",
	[CAUSE_BAD_LINK] = "Check the cable and the connectors, and test it again.",
	[CAUSE_ERRORS_UNQUEUED] = "Check the cable and the power; 'tagdepth hunt' tells whether "
				  "only large commands fail.",
	[CAUSE_FREEZES] =
		"Check its power supply, power management and firmware, and test it again.",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

const char check_files[] = "Check any files that it has held against a backup.";

void explain_plainly(char *text, size_t size, enum cause cause)
{
	SAY("%s", plain_reasons[cause]);
	if (alert_advice[cause])
		SAY("%s", alert_advice[cause]);
}

struct line limit_cause(const struct constraint *limit)
{
	static const char *const symptoms[CAUSE_COUNT] = {
		[CAUSE_TIMEOUT] = "a command timed out",
		[CAUSE_RESET] = "there was a time-out or a reset",
		[CAUSE_NCQ_DROPPED] = "libata turned NCQ off after errors",
		[CAUSE_FAILED_COMMAND] = "a command failed",
		[CAUSE_SUSPECTED] = "commands failed or a read starved",
		[CAUSE_TASK_SET_FULL] =
			"the drive answers TASK SET FULL, and the kernel retries unseen",
		[CAUSE_RETRIED_UNSEEN] =
			"the kernel retries commands unseen, after TASK SET FULL or after errors",
		[CAUSE_ERRORS_QUEUED] = "commands fail that succeed at depth 1",
		[CAUSE_PATTERN_QUEUED] = "some commands provoke a fault",
		[CAUSE_PATTERN_REPEATED] = "some commands provoke a fault",
		[CAUSE_STARVED_READ] = "a distant read waits for as long as a stream lasts",
	};
	const struct workload_kind *load = limit->setup.kind;
	struct line title = load ? setup_title(&limit->setup) : (struct line){"a workload"};
	struct line line = format_line("above %s, ", counted(limit->limit, "tag").text);

	/* Depth 1 is then only the depth that is left, and no measured edge. */
	bool no_edge = limit->limit == 1 && limit->setup.depth > 1 &&
		       (!limit->confirmed || cause_has(limit->cause, REPEAT_CONFIRMS) ||
			limit->cause == CAUSE_ERRORS_QUEUED);

	if (no_edge)
		TEXT_SET(line.text, "at depth %u, ", limit->setup.depth);
	if (is_wrong_data(limit->cause))
		TEXT_SET(line.text,
			 "it gives wrong data when queued, so queuing must be turned off");
	else if (limit->cause == CAUSE_MAX_LATENCY && limit->tested)
		TEXT_SET(line.text,
			 "beside a busy stream, a random reader's p99 is over --max-latency %s",
			 duration_text(limit->max_latency_us / 1e6).text);
	else if (limit->cause == CAUSE_MAX_LATENCY)
		TEXT_ADD(line.text, "the p99 of %s at the drive is over --max-latency %s",
			 title.text, duration_text(limit->max_latency_us / 1e6).text);
	else if (symptoms[limit->cause])
		TEXT_ADD(line.text, "%s", symptoms[limit->cause]);
	else if (!load)
		TEXT_ADD(line.text, "the saved result records a fault");
	else
		TEXT_ADD(line.text, "%s %sloses %.0f%%", title.text,
			 limit->cause == CAUSE_LOSS_SLOPE ? "gradually " : "", 100 * limit->loss);
	if (no_edge && limit->confirmed && limit->setup.depth > 2)
		TEXT_ADD(line.text, ", and no depth above 1 is shown to be clean. %s can show one",
			 limit->cause == CAUSE_ERRORS_QUEUED
				 ? "A longer --time"
				 : format_line("A long run of %s at a lower depth", title.text)
					   .text);
	return line;
}

static void explain_no_depth(char *text, size_t size, const struct decision *decision,
			     const struct curves *curves)
{
	if (plain_reasons[decision->cause])
		explain_plainly(text, size, decision->cause);
	else if (decision->limit.cause)
		SAY("Queuing may harm this drive, but that is not confirmed: %s.",
		    limit_cause(&decision->limit).text);
	else if (decision->cause == CAUSE_UNCONFIRMED)
		SAY("Inconclusive: %s looks wrong at depth %u, but that is not confirmed; allow "
		    "more --time.",
		    setup_title(&curves->suspect).text, curves->suspect.depth);
	else if (decision->cause == CAUSE_NO_EVIDENCE)
		SAY("Inconclusive: %s.", flag_explanation(curves->flags));
}

void explain_decision(char *text, size_t size, const struct decision *decision,
		      const struct curves *curves)
{
	struct line cause = limit_cause(&decision->limit);

	if (decision->verdict == VERDICT_INCONCLUSIVE)
		explain_no_depth(text, size, decision, curves);
	else if (decision->verdict == VERDICT_HARMS)
		SAY("Queuing harms this drive: %s.", cause.text);
	else if (decision->verdict == VERDICT_MEETS_LIMIT)
		SAY("The limit of --max-latency is met. What a deeper queue would gain was not "
		    "measured.");
	else if (decision->verdict == VERDICT_NO_EFFECT && decision->capped)
		SAY("The depth needs a limit: %s. No gain from queuing is shown.", cause.text);
	else if (decision->verdict == VERDICT_NO_EFFECT)
		SAY("Queuing gains nothing, up to depth %u.", curves->deepest);
	else if (!curves->gainer.kind)
		SAY("Queuing helps.");
	else
		SAY("Queuing helps: at depth %u, %s gains %.2f times over depth %u (95%% interval "
		    "%.2f to %s).",
		    curves->gainer.depth, setup_title(&curves->gainer).text, curves->gain.value,
		    curves->shallowest, curves->gain.low, number_text(curves->gain.high).text);
	if (decision->verdict == VERDICT_HELPS && decision->capped)
		SAY("But %s.", cause.text);
	if (curves->unmet.kind)
		SAY("No depth meets --max-latency: at depth %u, %s is already over it.",
		    curves->unmet.depth, setup_title(&curves->unmet).text);
}

void explain_fault(char *text, size_t size, unsigned alerts, enum fault_kind fault,
		   const char *needs)
{
	if (alerts && plain_reasons[__builtin_ctz(alerts)])
		explain_plainly(text, size, __builtin_ctz(alerts));
	else if (*needs)
		SAY("%s, and the fault needs %s.", fault_text(fault), needs);
	else
		SAY("%s, and its cause is not shown.",
		    fault ? fault_text(fault) : "There is a fault");
}

void explain_unsafe(char *text, size_t size, enum unsafe_command command)
{
	SAY("%s is not safe on this drive, and must be turned off.", unsafe_kinds[command].name);
}

struct line firmware_text(const char *faulty, const char *clear, unsigned faulty_drives)
{
	/* The fault of a single drive may be its own. */
	return format_line("Firmware %s has the fault and %s does not: %s %s.", faulty, clear,
			   faulty_drives > 1 ? "install" : "try", clear);
}
