/* Says each problem of a shelf once for its model, with what to do about it. */
#include <ctype.h>
#include <fnmatch.h>

#include "judge/merge/applicable.h"
#include "output/report/comparison.h"
#include "output/report/summary.h"

/* More problems than this would not fit a screen with their sentences. */
enum { MOST_IN_FULL = 5 };

struct line shelf_tally(const struct shelf *shelf)
{
	struct line line = {""};

	for (unsigned first = 0, end = 0; first < shelf->count; first = end) {
		enum action action = shelf->rows[first].result->recommendation.judgement.action;

		while (end < shelf->count &&
		       shelf->rows[end].result->recommendation.judgement.action == action)
			end++;
		TEXT_LIST(line.text, "%u to %s", end - first, action_names[action]);
	}
	return line;
}

static struct line name_drives(const struct shelf_group *group, bool terse)
{
	enum { MOST_NAMED = 2 };
	struct drive model = group->rows->result->run.device;
	struct line names = {""};

	*model.firmware = '\0';
	for (unsigned i = 0; i < group->count && group->count <= MOST_NAMED; i++) {
		const struct measurement *run = &group->rows[i].result->run;
		const char *identity = *serial_of(run) ? serial_of(run) : run->device.id;

		TEXT_LIST(names.text, "%s",
			  terse && *identity ? identity : label_of(run->path.node, identity).text);
	}
	if (*names.text)
		return names;
	return format_line("%u drives%s%s", group->count, *model.model ? " of " : "",
			   drive_title(&model).text);
}

static struct reason problem_text(const struct result *result)
{
	const struct finding *finding = finding_of_problem(result);
	const struct measurement *run = &result->run;
	enum problem problem = result->recommendation.judgement.problem;
	struct reason text = {""};

	if (problem == PROBLEM_FINDING && finding)
		TEXT_SET(text.text, "%s", finding->summary);
	else if (problem == PROBLEM_FAILED_COMMANDS)
		TEXT_SET(text.text, "%s failed.",
			 counted(total_faults(run).errors, "command").text);
	else if (problem == PROBLEM_STALLS)
		TEXT_SET(text.text, "No command completed for over a second, %s.",
			 counted(count_stalls_in_reads(run), "time").text);
	else if (problem == PROBLEM_KERNEL_LOG)
		TEXT_SET(text.text, "Kernel log: %s", run->kernel_events->text);
	else if (problem == PROBLEM_POOR_HEALTH ||
		 result->recommendation.judgement.cause == CAUSE_FAILING_DRIVE)
		TEXT_SET(text.text, "%s", poor_health_text(run).text);
	else if (problem == PROBLEM_TWINS)
		text = twin_gap_text(run);
	else if (problem == PROBLEM_INCOMPLETE)
		TEXT_SET(text.text, "Ended early%s%s.", *run->ended ? ": " : "", run->ended);
	else
		text = worst_news(result);
	return text;
}

static struct line contrast_text(const struct shelf_group *group, bool terse)
{
	if (group->clear_firmware)
		return format_line(" %s", firmware_text(group->rows->result->run.device.firmware,
							group->clear_firmware, group->count)
						  .text);
	if (group->clear_twins && !terse)
		return format_line(" The fault is absent from %s: swap slots with one, and return "
				   "a drive that the fault follows.",
				   counted(group->clear_twins, "twin").text);
	return (struct line){""};
}

/* The names come from results, so they are given only if they are plain. */
static struct phrase other_disks(const struct shelf_group *group)
{
	enum { MOST_NAMED = 4 };
	struct phrase names = {""};

	for (unsigned i = 1; i < group->count; i++) {
		const char *block = group->rows[i].result->run.path.block;

		if (i > MOST_NAMED || fnmatch("sd+([a-z])", block, FNM_EXTMATCH))
			return counted(group->count - 1, "other drive");
		TEXT_LIST(names.text, "%s", block);
	}
	return names;
}

static void show_command(struct page *page, const struct remedy *remedy,
			 const struct shelf_group *group)
{
	struct line remark = {""};
	char command[sizeof(remedy->apply) + sizeof(remark)];

	TEXT_SET(command, "%s", remedy->apply);
	if (remedy->old_value && setting_kinds[remedy->setting].is_limit)
		TEXT_LIST(remark.text, "it was %u", remedy->old_value);
	if (group->count > 1)
		TEXT_LIST(remark.text, "likewise for %s", other_disks(group).text);
	if (*remark.text)
		TEXT_ADD(command, "   # %s", remark.text);
	page->ops->command(page, remedy->confirmed ? "now" : "try", command);
}

static bool same_limit(const struct shelf_row *a, const struct shelf_row *b)
{
	return a->result->recommendation.decision.limit.limit ==
	       b->result->recommendation.decision.limit.limit;
}

/* A second fault, which the remedies for the first do not cure. */
static bool is_uncured(const struct finding *finding, const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;

	for (unsigned i = 0; i < advice->remedy_count; i++)
		if (advice->remedies[i].cause == finding->cause)
			return false;
	return finding->verdict == FINDING_FOUND && cause_has(finding->cause, ENDANGERS) &&
	       finding->fix != FIX_DEPTH && finding != finding_of_problem(result);
}

/* The terse form leaves the problem to the table's last column. */
static void show_group(struct page *page, const struct shelf_group *group, bool terse)
{
	const struct result *lead = group->rows->result;
	const struct recommendation *advice = &lead->recommendation;
	const struct finding *finding = finding_of_problem(lead);
	enum action action = advice->judgement.action;
	bool has_own_advice =
		advice->judgement.problem == PROBLEM_FINDING && finding && !advice->remedy_count;
	bool one_limit = same_limit(group->rows, group->rows + group->count - 1);
	/* The figures of a finding hold for its model. Other figures are each drive's own. */
	bool speaks_for_all = group->count == 1 || finding ||
			      advice->judgement.problem >= PROBLEM_INCOMPLETE ||
			      advice->judgement.problem == PROBLEM_REMEDIED;
	struct reason text = (terse && action != ACTION_RETURN) || !speaks_for_all
				     ? (struct reason){""}
				     : problem_text(lead);
	const char *next = has_own_advice ? finding->advice : "";
	struct reason action_words = action_text(lead);

	if (!one_limit && action == ACTION_LIMIT)
		TEXT_ADD(text.text, "%sThe table has each drive's own limit.",
			 *text.text ? " " : "");
	for (unsigned i = 0; action == ACTION_LIMIT && one_limit && i < advice->remedy_count; i++)
		TEXT_ADD(text.text, "%s%s.", *text.text ? " " : "", advice->remedies[i].what);
	if (!*next && action != ACTION_LIMIT)
		next = action_words.text;
	if (action == ACTION_RETURN)
		next = alert_advice[advice->judgement.cause];
	else if (action == ACTION_LIMIT && is_wrong_data(advice->judgement.cause))
		next = check_files;
	TEXT_ADD(text.text, "%s%s%s", *text.text && *next ? " " : "", next,
		 contrast_text(group, terse).text);
	page_say(page, action == ACTION_RETURN ? TONE_WARNING : TONE_PLAIN, "%c%s %s: %s",
		 toupper(*action_names[action]), action_names[action] + 1,
		 name_drives(group, terse).text, text.text);
	if (action == ACTION_RETURN) {
		show_mismatches(page, lead);
		show_bad_reads(page, &lead->run);
		return;
	}
	for (const struct finding *each = lead->findings;
	     each < lead->findings + lead->finding_count; each++)
		if (is_uncured(each, lead))
			show_finding(page, each);
}

/* Those of the first drive with each limit. */
static void show_commands(struct page *page, const struct shelf_group *group, bool by_apply,
			  bool terse)
{
	const struct shelf_row *end = group->rows + group->count;

	for (struct shelf_group alike = {.rows = group->rows}; alike.rows < end;
	     alike.rows += alike.count) {
		const struct result *lead = alike.rows->result;
		const struct recommendation *advice = &lead->recommendation;

		for (alike.count = 1; alike.rows + alike.count < end &&
				      same_limit(alike.rows, alike.rows + alike.count);)
			alike.count++;
		for (const struct remedy *each = advice->remedies;
		     each < advice->remedies + advice->remedy_count; each++)
			if (advice->judgement.action != ACTION_RETURN &&
			    (!by_apply || !is_set_by_apply(each, &lead->run)) &&
			    (each->confirmed || !terse))
				show_command(page, each, &alike);
	}
}

static bool next_problem(const struct shelf *shelf, struct shelf_group *group)
{
	return next_group(shelf, group) &&
	       group->rows->result->recommendation.judgement.problem != PROBLEM_NONE;
}

static unsigned count_problems(const struct shelf *shelf)
{
	unsigned problems = 0;

	for (struct shelf_group group = {0}; next_problem(shelf, &group);)
		problems++;
	return problems;
}

static void warn_of_damage(struct page *page, const struct shelf *shelf)
{
	for (unsigned i = 0; i < shelf->count; i++)
		if (files_may_be_damaged(&shelf->rows[i].result->run))
			page_say(page, TONE_WARNING, "%s: %s",
				 drive_label(&shelf->rows[i].result->run).text, damage_warning);
}

void show_worst_problems(struct page *page, const struct shelf *shelf)
{
	struct page brief = *page;
	unsigned problems = count_problems(shelf), shown = 0;

	brief.brief = true;
	warn_of_damage(page, shelf);
	for (struct shelf_group group = {0}; shown < MOST_IN_FULL && next_problem(shelf, &group);
	     shown++)
		show_group(&brief, &group, false);
	if (problems > shown)
		page_say(page, TONE_PLAIN, "The table has %s.",
			 counted(problems - shown, "more problem").text);
}

/* A rule holds for a whole model, so none is offered that would limit a drive that is to be kept,
 * or that rests only on a faulty unit. */
static bool may_apply(const struct merge *merge, struct result *const *results)
{
	bool any = false;

	for (size_t i = 0; i < merge->model_count; i++) {
		enum applicability applicability = applicability_of_model(merge->models[i]);
		unsigned actions = 0;

		for_each_run (run, merge->models[i])
			actions |= 1U << results[run->index]->recommendation.judgement.action;
		bool wanted = (actions & 1U << ACTION_LIMIT) && !(actions & 1U << ACTION_KEEP);

		if (applicability == APPLY_SIMULATED ||
		    (applicability == APPLY_ACCEPTED && !wanted))
			return false;
		any |= applicability == APPLY_ACCEPTED;
	}
	return any;
}

void report_shelf(FILE *out, const struct merge *merge, struct result *const *results,
		  const char *path)
{
	struct shelf shelf = shelf_of(merge, results);
	struct line model = common_model(&shelf);
	struct page page = plain_page(out);
	bool terse = count_problems(&shelf) > MOST_IN_FULL,
	     by_apply = path && may_apply(merge, results);
	size_t drives = merge_drive_count(merge);

	page_say(&page, TONE_STRONG, "%s%s%s%s: %s.",
		 drives < shelf.count ? format_phrase("%u results for ", shelf.count).text : "",
		 counted(drives, "drive").text, *model.text ? " of " : "", model.text,
		 shelf_tally(&shelf).text);
	page_gap(&page);
	show_shelf(&page, &shelf);
	page_gap(&page);
	page.brief = true;
	warn_of_damage(&page, &shelf);
	for (struct shelf_group group = {0}; next_problem(&shelf, &group);) {
		show_group(&page, &group, terse);
		show_commands(&page, &group, by_apply, terse);
	}
	if (by_apply) {
		page_say(
			&page, TONE_PLAIN,
			"To set the limits now, and install a rule for each model that needs one:");
		show_apply_commands(&page, path);
	} else if (merge->results && applicability_of_merge(merge) == APPLY_ACCEPTED) {
		page_say(&page, TONE_QUIET,
			 "Those last until a reboot. 'tagdepth apply RESULT' installs a rule for "
			 "the whole model.");
	}
	free(shelf.rows);
}
