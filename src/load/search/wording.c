/* Puts a fault, and what it needs, into words: for the result, and for the file's comment. */
#include <ctype.h>

#include "core/xalloc.h"
#include "load/search/candidate.h"

static struct line request_text(const struct request *request)
{
	struct step step = request_step(request);

	return step_text(&step);
}

static void describe_outcome(struct reproducer *reproducer, const struct load_history *history)
{
	const struct trace_record *failed = &history->failed;

	hex_text(reproducer->sense, sizeof(reproducer->sense), failed->reply.sense,
		 history->fault == FAULT_TIME_OUT ? 0
						  : MIN(failed->reply.sense_length, SENSE_SIZE));
	if (history->fault == FAULT_STALL)
		TEXT_SET(reproducer->outcome, "nothing completed for %s",
			 duration_text(to_seconds(history->stall)).text);
	else if (history->fault == FAULT_WRONG_DATA)
		TEXT_SET(reproducer->outcome, "block %ju is %s", (uintmax_t)failed->mismatch.lba,
			 mismatch_names[failed->mismatch.kind]);
	else if (history->fault == FAULT_TIME_OUT)
		TEXT_SET(reproducer->outcome, "timed out after %s",
			 duration_text(to_seconds(failed->latency)).text);
	else
		reply_describe(&failed->reply, reproducer->outcome, sizeof(reproducer->outcome));
}

struct sighting describe_fault(struct reproducer *reproducer, const struct load_history *history,
			       struct volume *volume)
{
	const struct trace_record *failed = &history->failed;
	struct sighting sighting = {.failed = failed->request};
	struct cdb cdb = device_cdb(volume->members[0], &failed->request);

	TEXT_SET(reproducer->command, "%s", request_text(&failed->request).text);
	hex_text(reproducer->cdb, sizeof(reproducer->cdb), cdb.bytes, cdb.length);
	describe_outcome(reproducer, history);
	reproducer->outstanding_count = 0;
	reproducer->depth = 1;
	for (unsigned i = 0; i < history_count(history); i++) {
		const struct trace_record *other = history_record(history, i);

		if (other->tag == failed->tag || other->sent > failed->sent ||
		    other->sent + other->latency <= failed->sent)
			continue;
		sighting.outstanding |= 1U << other->request.operation;
		reproducer->depth += reproducer->depth < MAX_DEPTH;
		if (reproducer->outstanding_count < MAX_LISTED_OUTSTANDING)
			reproducer->outstanding[reproducer->outstanding_count++] =
				request_text(&other->request);
	}
	return sighting;
}

static struct phrase noun_of(const struct step *step)
{
	static const char *const nouns[OP_COUNT] = {[OP_INQUIRY] = "INQUIRY",
						    [OP_IDENTIFY] = "IDENTIFY",
						    [OP_SMART] = "SMART read",
						    [OP_LOG] = "log read"};

	return format_phrase("%s%s%s%s", step->flags & COMMAND_UNQUEUED ? "unqueued " : "",
			     step->flags & COMMAND_PRIORITY ? "high-priority " : "",
			     step->flags & COMMAND_FUA ? "FUA " : "",
			     nouns[step->operation] ? nouns[step->operation]
						    : operation_kind(step->operation)->name);
}

static struct line place_text(const struct step *step, const struct volume *volume)
{
	uint64_t lba = (uint64_t)step->offset, blocks = step->least.amount;

	switch (step->origin) {
	case FROM_RANDOM:
		return format_line("%s", step->offset ? " at an unaligned address" : "");
	case FROM_NEXT:
		return (struct line){" that starts where the last command ended"};
	case FROM_SAME:
		return format_line(" %s", !step->offset ? "at the last command's address"
					  : step->offset == -(int64_t)blocks
						  ? "that ends where the last command started"
						  : "that overlaps the last command");
	case FROM_LAST:
		return (struct line){" at the end of the range"};
	default:
		if (power_crossed(step))
			return format_line(" across a multiple of 2^%u blocks",
					   power_crossed(step));
		return lba == volume->first ? (struct line){" at the start of the range"}
					    : format_line(" at block %ju", (uintmax_t)lba);
	}
}

static struct line step_phrase(const struct step *step, const struct volume *volume)
{
	if (step->kind == STEP_WAIT)
		return (struct line){"an empty queue"};
	if (step->kind == STEP_IDLE)
		return format_line("%s of idle", duration_text(to_seconds(step->number)).text);
	struct phrase noun = noun_of(step);
	struct line line =
		step->number > 1
			? format_line("%ju %s%s", (uintmax_t)step->number, noun.text,
				      step->operation == OP_FLUSH ? "es" : "s")
			: format_line("%s %s", strchr("Iu", *noun.text) ? "an" : "a", noun.text);

	if (step->operation == OP_LOG)
		TEXT_ADD(line.text, " of %02Xh", (unsigned)step->offset);
	if (!has_address(step))
		return line;
	if (step->least.amount != usual_blocks(volume))
		TEXT_ADD(line.text, " of %s", counted(step->least.amount, "block").text);
	TEXT_ADD(line.text, "%s%s", place_text(step, volume).text,
		 step->overlapping ? ", sent without waiting for it" : "");
	return line;
}

static struct line phrases(const struct step *steps, unsigned count, const char *between,
			   const struct volume *volume)
{
	struct line line = {""};

	for (unsigned i = 0; i < count; i++)
		TEXT_ADD(line.text, "%s%s", i ? between : "", step_phrase(&steps[i], volume).text);
	return line;
}

static bool were_outstanding(const struct step *steps, unsigned count,
			     const struct sighting *sighting)
{
	for (unsigned i = 0; i < count; i++)
		if (steps[i].kind != STEP_COMMAND ||
		    !(sighting->outstanding >> steps[i].operation & 1))
			return false;
	return true;
}

void describe_needs(struct reproducer *reproducer, const struct candidate *candidate,
		    const struct sighting *sighting, const struct volume *volume)
{
	enum { MOST_WORDED = 5 };
	const struct step *steps = candidate->body.steps;
	unsigned others = candidate->body.count - 1;
	bool last_failed = reproducer->fault != FAULT_STALL &&
			   reproducer->fault != FAULT_WRONG_DATA &&
			   step_that_sent(&candidate->body, &sighting->failed) == (int)others;
	struct line needs = step_phrase(&steps[others], volume);

	if (others >= MOST_WORDED)
		TEXT_SET(needs.text, "the %s of the sequence",
			 counted(commands_in(&candidate->body), "command").text);
	else if (!last_failed)
		needs = phrases(steps, others + 1, ", then ", volume);
	else if (others && were_outstanding(steps, others, sighting))
		TEXT_ADD(needs.text, " while %s %s outstanding",
			 phrases(steps, others, " and ", volume).text,
			 others > 1 || steps->number > 1 ? "are" : "is");
	else if (others)
		TEXT_ADD(needs.text, " after %s", phrases(steps, others, " and ", volume).text);
	TEXT_SET(reproducer->needs, "%s%.350s", *reproducer->not_shrunk ? "no more than " : "",
		 needs.text);
	if (least_faulty_depth(reproducer) == 1)
		TEXT_ADD(reproducer->needs, ", even at depth 1");
	else
		TEXT_ADD(reproducer->needs, ", at depth %u%s", least_faulty_depth(reproducer),
			 reproducer->rates.count > 1 ? " or more" : "");
}

static struct phrase avoidance_text(const struct avoidance *avoided)
{
	if (avoided->by == BY_SHORTER)
		return format_phrase("commands of up to %s", size_text(avoided->size).text);
	return format_phrase("%s", avoided->by == BY_NO_FUA ? "no FUA" : "unqueued TRIM");
}

static void write_comment(FILE *out, const struct measurement *run)
{
	const struct reproducer *reproducer = &run->reproducer;
	const struct block_range *range = &run->conditions.range;
	uintmax_t block = run->device.block_size;

	fprintf(out, "# Drive: %s %s %s, with blocks of %ju bytes\n", run->device.vendor,
		run->device.model, run->device.firmware, block);
	if (range->blocks != run->device.blocks)
		fprintf(out, "# Run with: --range %ju:%ju\n", range->first * block,
			(range->first + range->blocks) * block);
	fprintf(out, "# What fails: %s (%s)\n", reproducer->command, reproducer->outcome);
	if (*reproducer->needs)
		fprintf(out, "# It needs %s.\n", reproducer->needs);
	for (unsigned i = 0; i < reproducer->rates.count; i++) {
		const struct fault_rate *rate = &reproducer->rates.items[i];

		fprintf(out, "# %s at depth %u: %s in %s\n", i ? "Control" : "How often",
			rate->depth, counted(rate->faults, "fault").text,
			counted(rate->commands, "command").text);
	}
	if (reproducer->avoided.by)
		fprintf(out, "# Control with %s: 0 faults in %s\n",
			avoidance_text(&reproducer->avoided).text,
			counted(reproducer->avoided.commands, "command").text);
	if (*reproducer->not_shrunk)
		fprintf(out, "# %s\n", reproducer->not_shrunk);
}

void write_reproducer(struct measurement *run, const struct sequence *sequence)
{
	size_t length;
	FILE *out = xcheck(open_memstream(&run->reproducer.sequence, &length));

	write_comment(out, run);
	sequence_print(out, sequence);
	xcheck_status(fclose(out));
}
