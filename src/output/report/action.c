/* Says what to do with a drive: keep, limit, return or retest it, and how. */
#include <limits.h>

#include "judge/analysis/clean.h"
#include "output/report/sections.h"

static const char *way_to_confirm(const struct measurement *run)
{
	if (run->conditions.in_use)
		return "Take the disk out of use, and run 'tagdepth hunt --allow-resets 20' on it.";
	/* A hunt often has too little time to show that a depth is clean of time-outs. */
	if (run->reproducer.sequence || !strcmp(run->command, "replay"))
		return "Run 'tagdepth replay FILE.seq DISK --shrink --allow-resets 50', which may "
		       "reset it 50 times.";
	return "Run 'tagdepth hunt --allow-resets 20', which may reset it 20 times.";
}

static const char *retest_text(const struct result *result)
{
	static const char *const texts[] = {
		[PROBLEM_FINDING] =
			"Follow the finding's advice, and test it again with any new firmware.",
		[PROBLEM_FAILED_COMMANDS] =
			"Too few commands failed to tell the cause: run 'tagdepth soak' on it.",
		[PROBLEM_KERNEL_LOG] =
			"'tagdepth diagnose' tells the likely cause of the kernel's errors.",
		[PROBLEM_STALLS] =
			"The drive or its host stalls: run 'tagdepth soak' on an idle machine.",
		[PROBLEM_POOR_HEALTH] =
			"Keep a backup, run 'smartctl -t long' on it, and return it if that fails.",
		[PROBLEM_TWINS] =
			"Swap it with a twin, test both at once, and return it if still worse.",
		[PROBLEM_INCOMPLETE] = "The run did not finish, so test it again.",
		[PROBLEM_NCQ_OFF] =
			"libata turns NCQ off after errors: 'tagdepth diagnose' tells their cause.",
		[PROBLEM_NO_ANSWER] = "This run gave no answer, so test it again.",
	};
	const struct judgement *judgement = &result->recommendation.judgement;

	if (result->run.conditions.stripe_blocks && result->recommendation.judgement.trouble)
		return "Test each drive of the stripe alone, to find the faulty one.";
	if (judgement->problem == PROBLEM_FAILED_COMMANDS && !compares_depths(&result->run))
		return "'tagdepth hunt' tells whether queuing is why commands fail.";
	if (judgement->problem == PROBLEM_FINDING &&
	    cause_kinds[judgement->cause].verdict != FINDING_FOUND)
		return "That is not confirmed: test it again with a longer --time.";
	if (judgement->problem == PROBLEM_ALERT)
		return alert_advice[judgement->cause]
			       ? alert_advice[judgement->cause]
			       : "Do not trust it with data, and run 'tagdepth hunt' on it.";
	if (judgement->problem == PROBLEM_LOAD_ENDED ||
	    (judgement->problem == PROBLEM_FINDING && result->recommendation.remedy_count))
		return way_to_confirm(&result->run);
	return texts[judgement->problem];
}

/* The deepest queue of a run that stopped short of the depth in force, or 0. */
static unsigned shallow_depth(const struct result *result)
{
	const struct measurement *run = &result->run;
	uint64_t commands;

	if (compares_depths(run))
		return result->recommendation.decision.step == DEPTH_KEEP_UNMEASURED
			       ? result->curves.deepest
			       : 0;
	unsigned deepest = deepest_loaded(run, CHECK_ERRORS, MAX_DEPTH, &commands);

	return deepest < MIN(run->device.queue_depth, run->path.depth_limit) ? deepest : 0;
}

struct phrase extent_text(const struct result *result)
{
	unsigned out_of_time = 0, depth = shallow_depth(result);

	for (unsigned i = 0; i < result->finding_count; i++)
		out_of_time += result->findings[i].cause == CAUSE_OUT_OF_TIME;
	if (depth)
		return format_phrase(" up to depth %u", depth);
	return format_phrase("%s", out_of_time ? " in the time allowed" : "");
}

struct reason action_text(const struct result *result)
{
	const struct judgement *judgement = &result->recommendation.judgement;
	struct reason text = {""};

	if (judgement->action == ACTION_RETURN)
		TEXT_SET(text.text, "%s Give the vendor this report.",
			 alert_advice[judgement->cause]);
	else if (judgement->action == ACTION_RETEST)
		TEXT_SET(text.text, "%s", retest_text(result));
	else if (judgement->problem == PROBLEM_FINDING)
		TEXT_SET(text.text, "No change of setting is advised for that finding.");
	else if (judgement->action == ACTION_KEEP && !strcmp(result->run.command, "replay"))
		TEXT_SET(text.text,
			 "The sequence provoked no fault, which says nothing of other loads.");
	else if (judgement->action == ACTION_KEEP)
		TEXT_SET(text.text, "No fault was found%s%s, %s.",
			 result->run.conditions.writes ? "" : " in reads", extent_text(result).text,
			 shallow_depth(result) ? "which says nothing of the depth in force"
					       : "and no setting needs to change");
	return text;
}

/* What it sets, and how sure that is. */
static struct reason remedy_text(const struct remedy *remedy)
{
	struct reason text;

	TEXT_SET(text.text, "%s (%s%s)", remedy->what, remedy->confirmed ? "" : "unconfirmed, and ",
		 remedy->tested ? "tested through the block layer"
				: "not tested through the block layer");
	return text;
}

static void show_commands(struct page *page, const struct remedy *remedy)
{
	page->ops->command(page, "now", remedy->apply);
	page->ops->command(page, "undo",
			   page->brief && remedy->setting == SETTING_USB_QUIRK
				   ? "# a reboot undoes it; --verbose has the command"
				   : remedy->undo);
}

void show_remedy(struct page *page, const struct remedy *remedy)
{
	page_say(page, TONE_PLAIN, "%s:", remedy_text(remedy).text);
	show_commands(page, remedy);
}

bool is_set_by_apply(const struct remedy *remedy, const struct measurement *run)
{
	return remedy->confirmed && setting_kinds[remedy->setting].exported &&
	       !restriction_on(remedy->setting, &run->device, &run->path);
}

void show_apply_commands(struct page *page, const char *file)
{
	char command[2 * PATH_MAX] = "tagdepth apply";

	if (*file == '-')
		TEXT_ADD(command, " --");
	text_add_shell_word(command, sizeof(command), file);
	page->ops->command(page, "apply", command);
	page->ops->command(page, "undo", "tagdepth apply --undo   # takes back every apply");
}

/* One paragraph has the action and all the remedies. */
static void show_briefly(struct page *page, const struct result *result, struct way_to_apply way)
{
	const struct recommendation *advice = &result->recommendation;
	const struct remedy *end = advice->remedies + advice->remedy_count;
	enum action action = advice->judgement.action;
	bool by_apply = way.accepted && way.file && action != ACTION_RETURN;
	struct reason text = action_text(result);

	/* No setting makes up for a faulty unit. */
	if (action == ACTION_RETURN)
		end = advice->remedies;
	for (const struct remedy *each = advice->remedies; each < end; each++)
		TEXT_ADD(text.text, "%s%s%s%s", *text.text ? " " : "",
			 each == advice->remedies && action == ACTION_RETEST ? "Until then: " : "",
			 each + 1 < end && each[1].tested == each->tested &&
					 each[1].confirmed == each->confirmed
				 ? each->what
				 : remedy_text(each).text,
			 each + 1 < end ? "." : ":");
	page_say(page, TONE_STRONG, "Action: %s. %s", action_names[action], text.text);
	if (by_apply)
		show_apply_commands(page, way.file);
	for (const struct remedy *each = advice->remedies; each < end; each++)
		if (!by_apply || !is_set_by_apply(each, &result->run))
			show_commands(page, each);
	if (way.accepted && !way.file && action != ACTION_RETURN)
		page_say(page, TONE_QUIET,
			 "That lasts until a reboot. For a rule, add --output FILE, and then run "
			 "'tagdepth apply FILE'.");
}

/* `run` only measures, so it has an action only if it met something wrong. */
static bool has_action(const struct result *result)
{
	return result->recommendation.judgement.action != ACTION_KEEP ||
	       (compares_depths(&result->run) ? measures_one_drive(&result->run)
					      : strcmp(result->run.command, "run") != 0);
}

void show_action(struct page *page, const struct result *result, struct way_to_apply way)
{
	const struct recommendation *advice = &result->recommendation;
	struct reason text = action_text(result);

	if (!has_action(result))
		return;
	if (page->brief) {
		show_briefly(page, result, way);
		return;
	}
	page_gap(page);
	page_say(page, TONE_STRONG, "Action: %s. %s", action_names[advice->judgement.action],
		 *text.text ? text.text : "Make the change below.");
	for (unsigned i = 0; i < advice->remedy_count; i++) {
		page_gap(page);
		show_remedy(page, &advice->remedies[i]);
	}
	if (!way.accepted || !way.file || advice->judgement.action == ACTION_RETURN)
		return;
	page_gap(page);
	page_say(page, TONE_PLAIN, "To set it now, and install a rule for its model:");
	show_apply_commands(page, way.file);
}
