/* Words the limits, evidence, caveats and disagreements of a merged model. */
#include "output/export/facts.h"

#include "core/known.h"

#define EMIT(sink, label, ...) \
	do { \
		struct sentence fact; \
		TEXT_SET(fact.text, __VA_ARGS__); \
		(sink).take((sink).context, label, fact.text); \
	} while (0)

struct line link_text(const struct link *link)
{
	struct line line = format_line("%s%s%s%s", *link->id ? "" : "an unnamed ",
				       scope_names[link->kind], *link->id ? " " : "", link->id);

	if (*link->driver)
		TEXT_ADD(line.text, " (%s)", link->driver);
	return line;
}

struct line limit_text(const struct model *model, const struct constraint *limit)
{
	struct line line = format_line("%s %s", setting_kinds[limit->setting].noun,
				       setting_value_text(limit->setting, limit->limit).text);

	if (limit->setting == SETTING_QUEUE_DEPTH && limit->limit == 1)
		TEXT_ADD(line.text,
			 source_of(model, limit)->link.libata ? " (NCQ off)" : " (no queuing)");
	if (limit->scope != SCOPE_MODEL)
		TEXT_ADD(line.text, ", on %s only", link_text(&source_of(model, limit)->link).text);
	return line;
}

static struct sentence reason_of(const struct run_summary *run, const struct decision *decision)
{
	struct sentence reason = {""};

	if (run->saved_reason && run->decision.depth == decision->depth)
		TEXT_SET(reason.text, "%s", run->saved_reason);
	else if (run->has_only_fault && !decision->limit.cause)
		explain_fault(reason.text, sizeof(reason.text), run->alerts, run->fault,
			      run->needs);
	else
		explain_decision(reason.text, sizeof(reason.text), decision, &run->curves);
	return reason;
}

struct sentence model_reason(const struct model *model)
{
	struct sentence reason = reason_of(model->lead, &model->decision);

	for_each_unsafe (command, model)
		if (!model->lead->saved_reason)
			explain_unsafe(reason.text, sizeof(reason.text), command);
	return reason;
}

struct sentence limit_reason(const struct model *model, const struct constraint *limit)
{
	const struct run_summary *run = source_of(model, limit);
	struct decision decision = decide(limit, 1, &run->curves);

	return reason_of(run, &decision);
}

static struct line outcome_text(const struct run_summary *run)
{
	const struct decision *decision = &run->decision;
	struct line line = {"gains nothing"};

	if (is_wrong_data(decision->cause))
		return decision->capped
			       ? (struct line){"gives wrong data when queued"}
			       : (struct line){
					 "gives wrong data at depth 1 too, which no depth cures"};
	if (decision->capped) {
		TEXT_SET(line.text, "has a fault above depth %u", decision->depth);
		return line;
	}
	if (decision->verdict == VERDICT_HELPS)
		TEXT_SET(line.text, "gains up to depth %u%s", decision->depth,
			 run->caveats[CAVEAT_LOWER_BOUND] ? " or more" : "");
	if (decision->verdict == VERDICT_HELPS && run->gain > 0)
		TEXT_ADD(line.text, " (%.2f times)", run->gain);
	if (run->caveats[CAVEAT_FAILED_COMMANDS])
		TEXT_ADD(line.text, ", with failed commands whose cause is not confirmed");
	else
		TEXT_ADD(line.text, ", with no fault to depth %u", deepest_of(run, NULL));
	return line;
}

static struct line run_text(const struct model *model, const struct run_summary *run,
			    enum conflict_kind kind)
{
	struct line line = format_line("drive %s", *run->serial ? run->serial
						   : *run->id	? run->id
								: "without an id");

	if (kind == CONFLICT_FIRMWARES)
		TEXT_SET(line.text, "%s", model->drive.firmware);
	else if (kind == CONFLICT_ADAPTERS)
		TEXT_ADD(line.text, " on %s", link_text(&run->link).text);
	else if (kind == CONFLICT_RUNS)
		TEXT_ADD(line.text, " with seed %ju", (uintmax_t)run->seed);
	TEXT_ADD(line.text, " %s", outcome_text(run).text);
	return line;
}

static unsigned drives_with_cap(const struct model *model)
{
	const char *last = NULL;
	unsigned count = 0;

	for_each_run (run, model) {
		if (!run->decision.capped)
			continue;
		count += !last || strcmp(last, run->id) != 0;
		last = run->id;
	}
	return count;
}

struct sentence conflict_text(const struct model *model, const struct conflict *conflict)
{
	static const char *const subjects[] = {"Twins", "Adapters", "Runs", "Firmwares"};
	struct sentence sentence;

	TEXT_SET(sentence.text, "%s disagree: %s; %s.", subjects[conflict->kind],
		 run_text(model, model->lead, conflict->kind).text,
		 run_text(conflict->other, conflict->example, conflict->kind).text);
	if (conflict->kind == CONFLICT_FIRMWARES && model->decision.capped &&
	    !conflict->other->decision.capped)
		TEXT_ADD(sentence.text, " %s",
			 firmware_text(model->drive.firmware, conflict->other->drive.firmware,
				       drives_with_cap(model))
				 .text);
	if (conflict->count > 1)
		TEXT_ADD(sentence.text, " In all, %u runs differ in this way.", conflict->count);
	return sentence;
}

void list_caveats(const struct model *model, enum caveat first, enum caveat end,
		  struct fact_sink sink)
{
	static const char *const texts[] = {
		[CAVEAT_WRONG_DATA] =
			("had wrong data at depth 1, or from an unknown cause, which no depth is "
			 "shown to cure: do not trust that drive with data"),
		[CAVEAT_FAILING_DRIVE] = "had a drive that reports that it is failing: replace it",
		[CAVEAT_BAD_MEDIA] =
			"met bad media, which no depth cures: copy that drive's data off",
		[CAVEAT_BAD_LINK] = "had CRC errors on the link: check that drive's cable",
		[CAVEAT_FREEZES] = "saw the whole drive freeze, which no depth is shown to cure",
		[CAVEAT_FAILED_COMMANDS] = "had failed commands, which no limit is shown to cure",
		[CAVEAT_KNOWN_QUIRK] = ("did not write, and so cannot confirm or clear the "
					"known-quirk table's limit for this model"),
		[CAVEAT_INCOMPLETE] = "did not finish, which counts only for faults",
		[CAVEAT_FLAGGED] = "had flagged points, whose speed is not evidence",
		[CAVEAT_LOWER_BOUND] =
			"could go no deeper, so the gain may go on beyond that depth",
		[CAVEAT_POOR_HEALTH] =
			"had a drive in poor health, whose faults may not be the model's",
	};

	for (enum caveat caveat = first; caveat < end; caveat++)
		if (model->caveats[caveat])
			EMIT(sink, caveat < CAVEAT_INCOMPLETE ? "Warning" : "Note", "%u of %s %s.",
			     model->caveats[caveat], counted(model->run_count, "run").text,
			     texts[caveat]);
}

void list_alerts(const struct model *model, struct fact_sink sink)
{
	if (model->drive.raid_volume)
		sink.take(sink.context, "Warning", "This is " NO_RULE_FOR_VOLUME);
	list_caveats(model, 0, CAVEAT_FAILED_COMMANDS, sink);
}

void list_evidence(const struct model *model, struct fact_sink sink)
{
	const struct known_quirk *known[MAX_KNOWN];

	EMIT(sink, "Evidence", "%s on %s%s%s", counted(model->run_count, "run").text,
	     counted(model->drive_count, model->drive.simulated ? "simulated drive" : "drive").text,
	     model->workloads.count ? "; workloads: " : "", workload_names(&model->workloads).text);
	for (const struct quirk *quirk = model->quirks;
	     quirk && quirk < model->quirks + model->quirk_count; quirk++)
		EMIT(sink, "Quirk", "%s, in %s on %s%s%s", quirk->probe,
		     counted(quirk->runs, "run").text, counted(quirk->drives, "drive").text,
		     quirk->confirmed ? "" : "; unconfirmed",
		     quirk->not_queuing ? "; not caused by queuing, and no depth helps" : "");
	for (unsigned i = 0, count = known_quirks(&model->drive, known); i < count; i++)
		sink.take(sink.context, "Known quirk", known_quirk_text(known[i]).text);
	list_caveats(model, CAVEAT_FAILED_COMMANDS, CAVEAT_COUNT, sink);
	for (unsigned i = 0; i < model->conflict_count; i++)
		sink.take(sink.context, "Warning", conflict_text(model, &model->conflicts[i]).text);
}

void list_cut_names(const struct model *model, struct fact_sink sink)
{
	const struct drive *drive = &model->drive;

	for (const struct inquiry_name *name = model->names;
	     name < model->names + model->name_count; name++) {
		/* An ATA name that just fills the field is also the start of longer ones. */
		bool fills = drive->ata && strlen(name->model) + 2 >= sizeof(name->model);

		if (fills || strcmp(name->model, drive->model) != 0 ||
		    strcmp(name->firmware, drive->firmware) != 0)
			EMIT(sink, "Warning",
			     "INQUIRY cuts the names to model \"%s\" and firmware \"%s\", which "
			     "may match more drives than were tested.",
			     name->model, name->firmware);
	}
	if (model->namesake)
		EMIT(sink, "Warning", "The INQUIRY strings also match %s, which %s.",
		     drive_title(&model->namesake->drive).text,
		     model->namesake->limits.count ? "has its own limit; the lower one wins"
						   : "is not shown to need a limit");
}

void list_fixed_depth(const struct model *model, struct fact_sink sink)
{
	const struct link *fixed = NULL;

	for_each_run (run, model)
		if (!run->link.depth_writable &&
		    (run->decision.capped ||
		     (!fixed && model->decision.limit.scope == SCOPE_MODEL)))
			fixed = &run->link;
	if (fixed && model->decision.capped)
		EMIT(sink, "Warning", "The depth cannot be set on %s%s.", link_text(fixed).text,
		     fixed->kind == SCOPE_BRIDGE ? ": queue_depth is read-only on USB" : "");
}
