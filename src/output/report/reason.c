/* Words the reason for a recommendation: the worst news first, then the verdict and depth. */
#include "judge/analysis/clean.h"
#include "judge/analysis/thresholds.h"
#include "output/report/decision_text.h"
#include "output/report/sections.h"

/* The limits that leave the depth alone. */
static void explain_narrow_limits(char *text, size_t size, const struct result *result)
{
	const struct measurement *run = &result->run;
	bool said[UNSAFE_COUNT] = {[UNSAFE_NONE] = true};

	for (const struct constraint *each = result->constraints;
	     each < result->constraints + result->constraint_count; each++) {
		enum unsafe_command command = unsafe_command_of(each);

		if (each->cause == CAUSE_PATTERN_LARGE && each->setting)
			SAY("Commands of over %s are not safe on this drive.",
			    setting_value_text(each->setting, each->limit).text);
		if (said[command])
			continue;
		said[command] = true;
		explain_unsafe(text, size, command);
		if (command == UNSAFE_FUA && !run->device.supports_fua)
			SAY("Linux sends it no FUA now%s.",
			    run->path.libata ? ", and libata.force=nofua keeps it so" : "");
	}
}

static void explain_depth_step(char *text, size_t size, const struct result *result)
{
	static const char *const against_raising[] = {
		[DEPTH_KEEP_NOT_SLOWER] = "it is not shown to be slower",
		[DEPTH_KEEP_KNOWN_QUIRK] = "the known-quirk table limits this model",
		[DEPTH_KEEP_NO_WRITES] =
			"it may be guarding against a write fault, and no writes were measured",
	};
	const struct decision *decision = &result->recommendation.decision;
	const struct curves *curves = &result->curves;
	unsigned in_force = curves->in_force, depth = decision->depth;
	struct phrase keep = level_of_queue_depth(&result->run, in_force) || !in_force
				     ? format_phrase("Keep depth %u", in_force)
				     : (struct phrase){"Keep NCQ off"};

	if (decision->step == DEPTH_RAISE)
		SAY("Recommended depth: %u, up from %u.", depth, in_force);
	else if (decision->step <= DEPTH_LOWER && !level_of_queue_depth(&result->run, depth))
		SAY("Recommended: NCQ off.");
	else if (decision->step <= DEPTH_LOWER)
		SAY("Recommended depth: %u.", depth);
	else if (decision->step == DEPTH_KEEP_UNMEASURED)
		SAY("Nothing is wrong up to depth %u; the depth in force, %u, was not measured, or "
		    "not on every workload.",
		    curves->deepest, in_force);
	else if (decision->step != DEPTH_KEEP)
		SAY("%s: %s.", keep.text, against_raising[decision->step]);
	else if (decision->capped)
		SAY("%s, which is safe.", keep.text);
	else if (decision->verdict == VERDICT_MEETS_LIMIT)
		SAY("%s.", keep.text);
	else if (depth < curves->deepest)
		SAY("%s; the gain ends at %u.", keep.text, depth);
	else if (depth < in_force)
		SAY("%s; the gain goes on up to %u, the deepest that could be compared.", keep.text,
		    depth);
	else
		SAY("%s: no shallower depth was shown to be as fast.", keep.text);
}

/* A run that measured only through the block layer has no figures from the drive. */
static bool measured_at_drive(const struct measurement *run)
{
	struct series series;
	unsigned cursor = 0;

	return !next_series(run, &cursor, &series) || series.setup.via == VIA_SG;
}

static const char *place_text(const struct measurement *run)
{
	return measured_at_drive(run) ? "At the drive" : "Through the block layer";
}

static bool is_fault_of_trim(const struct finding *finding)
{
	return finding->verdict == FINDING_FOUND &&
	       (finding->fix == FIX_NO_QUEUED_TRIM || finding->fix == FIX_NO_TRIM);
}

/* In the whole text, the table of the remedy's test has it. */
static void explain_tested_price(char *text, size_t size, const struct remedy_tests *tests)
{
	for (const struct before_after *row = tests->rows; row < tests->rows + tests->row_count;
	     row++)
		if (row->figure == FIGURE_RANDOM && row->outcome == TEST_CURES &&
		    row->ratio.known && row->ratio.value < SATURATED_RATIO &&
		    !tests->safe.queue_depth)
			SAY("Through the block layer, random reads lose %.0f%% (95%% interval "
			    "%.0f%% to %.0f%%).",
			    100 * (1 - row->ratio.value), 100 * (1 - row->ratio.high),
			    100 * (1 - row->ratio.low));
}

/* The price of the advice, what it cannot cure, and what the run has left untried. */
static void explain_limits(char *text, size_t size, const struct result *result, bool brief)
{
	const struct recommendation *advice = &result->recommendation;
	const struct decision *decision = &advice->decision;
	bool to_one = advice->remedies->setting == SETTING_USB_QUIRK;

	if (advice->price >= 0.005 && advice->price_against && !advice->price_tested)
		SAY("%s, %s costs random reads %.0f%% against depth %u.", place_text(&result->run),
		    to_one ? "the only lower depth on USB, 1," : "it", 100 * advice->price,
		    advice->price_against);
	if (brief && !advice->tests.stalls.outcome)
		explain_tested_price(text, size, &advice->tests);
	if (decision->change && !to_one && advice->remedies->setting != SETTING_QUEUE_DEPTH)
		SAY("This path allows no depth to be set%s.",
		    result->run.path.bus == BUS_UAS ? ", and ending queuing would not be worth it"
						    : "");
	for (const struct finding *each = result->findings;
	     each < result->findings + result->finding_count; each++) {
		if (each->cause == CAUSE_TRADE_OFF && !brief)
			SAY("At depth %.0f, %s loses %.0f%%, which is a trade-off and needs no "
			    "cap.",
			    figure_of(each, "slow_depth"),
			    each->setup.kind ? setup_title(&each->setup).text : "a workload",
			    100 * (1 - figure_of(each, "ratio")));
		if (each->verdict == FINDING_FOUND && !brief && !each->depth &&
		    !is_fault_of_trim(each) && each->fix != FIX_NO_QUEUING &&
		    !is_wrong_data(each->cause))
			SAY("No depth cures the %s finding.", each->probe);
	}
	if (result->curves.lacks_writes && !decision->capped)
		SAY("The writes could not be judged%s%s.",
		    brief && result->curves.flags ? "" : ": ",
		    brief && result->curves.flags ? "" : flag_explanation(result->curves.flags));
	if (result->curves.shallowest > 1 && !decision->capped)
		SAY("Harm that sets in below depth %u is not ruled out; add 1 to --depths.",
		    result->curves.shallowest);
	uint64_t commands;
	unsigned deepest = deepest_loaded(&result->run, CHECK_ERRORS, MAX_DEPTH, &commands);

	if (deepest && !advice->judgement.fault && !advice->tests.stalls.outcome)
		SAY("A rarer fault is not ruled out: at depth %u, %s fail or hang, and a soak "
		    "tightens that bound.",
		    deepest, bound_text(commands).text);
	if (is_wrong_data(decision->cause) && !files_may_be_damaged(&result->run))
		SAY("%s", check_files);
	if (decision->known_quirk_open)
		SAY("The known-quirk table limits this model, and only a run that writes can "
		    "confirm or clear that.");
}

static void explain_stall_plan(char *text, size_t size, const struct recommendation *advice,
			       bool brief)
{
	const struct stall_plan *plan = &advice->tests.stalls;
	struct phrase limit = duration_text(plan->limit_us / 1e6);
	struct line settings = settings_text(&plan->settings);

	if (plan->outcome == TEST_FAILS)
		SAY("No plan keeps a random reader's p99 safely under %s, beside both a buffered "
		    "copy "
		    "and a direct stream. The table has the best that was reached, with %s.",
		    limit.text, settings.text);
	else if (plan->outcome == TEST_CURES && advice->remedy_count)
		SAY("The cheapest plan found that keeps a random reader's p99 under %s is %s.%s",
		    limit.text, settings.text,
		    advice->remedy_count > 1 ? " Apply all of it: it was tested as a whole." : "");
	else if (plan->outcome == TEST_CURES)
		SAY("Through the block layer, a random reader's p99 is already under %s.",
		    limit.text);
	for (const struct before_after *row = advice->tests.rows;
	     row < advice->tests.rows + advice->tests.row_count; row++)
		if (row->figure == FIGURE_COPY && row->outcome == TEST_CURES &&
		    advice->remedy_count && row->ratio.known && row->ratio.high < 1)
			SAY("A copy beside the reader then loses %.0f%%.",
			    100 * (1 - row->ratio.value));
	if (!brief && plan->limit_us > 0 && (plan->outcome == TEST_FAILS || advice->remedy_count))
		SAY("If the stream is an md check, its own throttle is "
		    "/sys/block/mdX/md/sync_speed_max; a "
		    "scrub's is scrub_speed_max on btrfs, and zfs_vdev_scrub_max_active on ZFS.");
}

/* Failed commands that no cap, alert or finding accounts for. */
static void explain_failures(char *text, size_t size, const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	uint64_t errors = total_faults(&result->run).errors;

	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict == FINDING_FOUND)
			return;
	if (errors && advice->decision.depth && !advice->decision.capped && !advice->alerts)
		SAY("%s failed, too few to tell the cause. Test this drive again with 'tagdepth "
		    "soak' before relying on it.",
		    counted(errors, "command").text);
}

/* The brief form leaves out what the action says, and the depth for a drive that no depth helps. */
static void explain_reason(char *text, size_t size, const struct result *result, bool brief)
{
	const struct recommendation *advice = &result->recommendation;
	const struct decision *decision = &advice->decision;
	/* Wrong data is the worst news, and the decision states it. */
	bool decision_first = is_wrong_data(decision->cause);

	if (decision_first && !plain_reasons[decision->cause])
		explain_decision(text, size, decision, &result->curves);
	for (enum cause alert = 1; alert < CAUSE_FREEZES; alert++) {
		if (!plain_reasons[alert] ||
		    (!(advice->alerts & CAUSE_BIT(alert)) && alert != decision->cause))
			continue;
		if (brief && alert == advice->judgement.cause)
			SAY("%s", plain_reasons[alert]);
		else
			explain_plainly(text, size, alert);
	}
	if (has_only_fault(result) && !*text)
		explain_fault(text, size, advice->alerts, result->run.reproducer.fault,
			      result->run.reproducer.needs);
	explain_narrow_limits(text, size, result);
	if (advice->alerts & CAUSE_BIT(CAUSE_FREEZES)) {
		SAY("The whole drive freezes: it stopped answering %s, for %s %s. No depth is "
		    "shown to help against that.",
		    counted(total_faults(&result->run).stalls, "time").text,
		    result->run.longest_stall_us > 0 ? "up to" : "over",
		    duration_text(MAX(result->run.longest_stall_us / 1e6, 1)).text);
		if (!brief || advice->judgement.cause != CAUSE_FREEZES)
			SAY("%s", alert_advice[CAUSE_FREEZES]);
	}
	/* A gain from queuing is no news about a faulty unit. */
	if (*text && advice->judgement.action == ACTION_RETURN && (brief || !decision->limit.cause))
		return;
	if (*text && advice->judgement.action == ACTION_RETEST && brief && !decision->limit.cause)
		return;
	if (!brief)
		explain_failures(text, size, result);
	if (!decision_first && !has_only_fault(result))
		explain_decision(text, size, decision, &result->curves);
	if (decision->cause == CAUSE_PATH_LIMIT_1 && *result->run.path.limited_by)
		SAY("That limit is set by %s.", result->run.path.limited_by);
	if (decision->depth) {
		explain_depth_step(text, size, result);
		explain_limits(text, size, result, brief);
	}
	explain_stall_plan(text, size, advice, brief);
	if (result->failure.cause == CAUSE_NCQ_DROPPED)
		SAY("NCQ stays off until queue_depth is next set above 1, or the drive is attached "
		    "again.");
	if (advice->wait_cut_off && !advice->tests.stalls.outcome &&
	    (!brief || asks_about_waits(result)))
		SAY("A reader was kept waiting until its trial ended, which comes early on a disk "
		    "in use; 'tagdepth hunt --allow-stalls' measures the whole stall.");
}

static void explain_wait(char *text, size_t size, const struct wait_trade *wait,
			 const struct decision *decision, const struct measurement *run)
{
	if (wait->wait <= 0)
		return;
	SAY("%s, a bystander waits %s %s beside a stream, %s %u%s.", place_text(run),
	    wait->cut_off	? "over"
	    : wait->short_depth ? "about"
				: "at most",
	    duration_text(wait->wait).text, wait->short_depth ? "unless the depth is" : "at depth",
	    wait->short_depth ? wait->short_depth : wait->depth,
	    wait->short_depth > 1 ? " or less" : "");
	if (!wait->short_depth || !run->path.depth_writable ||
	    (decision->capped && decision->depth <= wait->short_depth))
		return;
	SAY("%s, depth %u cuts that to %s", place_text(run), wait->short_depth,
	    duration_text(wait->short_wait).text);
	if (wait->stream_loss > 0)
		text_add(text, size, "; the stream beside it loses %.0f%%",
			 100 * wait->stream_loss);
	if (wait->against)
		text_add(text, size, "; random reads lose %.0f%% against depth %u",
			 100 * wait->random_loss, wait->against);
	text_add(text, size, ".");
	SAY("%s stalls are your complaint, --max-latency finds and tests a cure.",
	    measured_at_drive(run) ? "The block layer may undo that: if" : "If");
}

struct reason worst_news(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	const struct finding *finding = finding_of_problem(result);
	struct reason reason = {""};

	if (advice->judgement.problem == PROBLEM_REMEDIED && finding &&
	    finding->cause != advice->decision.cause)
		TEXT_SET(reason.text, "%s", finding->summary);
	else if (advice->judgement.problem == PROBLEM_REMEDIED &&
		 advice->decision.verdict != VERDICT_HARMS && advice->decision.capped)
		TEXT_SET(reason.text, "The depth needs a limit: %s.",
			 limit_cause(&advice->decision.limit).text);
	else if (advice->judgement.problem == PROBLEM_REMEDIED && advice->decision.change)
		explain_decision(reason.text, sizeof(reason.text), &advice->decision,
				 &result->curves);
	else
		reason = brief_reason(result);
	return reason;
}

struct reason brief_reason(const struct result *result)
{
	struct reason reason = {""};

	if (gives_advice(result))
		explain_reason(reason.text, sizeof(reason.text), result, true);
	return reason;
}

void explain_result(struct result *result)
{
	struct recommendation *advice = &result->recommendation;

	for (unsigned i = 0; i < result->finding_count; i++)
		explain_finding(&result->findings[i], &result->run);
	for (unsigned i = 0; i < advice->remedy_count; i++)
		explain_remedy(&advice->remedies[i], &result->run);
	for (unsigned i = 0; i < advice->alternative_count; i++)
		explain_alternative(&advice->alternatives[i], &result->run);
	if (!*advice->reason)
		explain_reason(advice->reason, sizeof(advice->reason), result, false);
	if (!advice->tests.stalls.outcome)
		explain_wait(advice->trade, sizeof(advice->trade), &advice->wait, &advice->decision,
			     &result->run);
	TEXT_SET(advice->workloads, "%s", workload_names(&result->curves.workloads).text);
}
