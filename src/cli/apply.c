/* `tagdepth apply`: sets the limits that results call for, and installs their udev rules. */
#include <unistd.h>

#include "apply/plan.h"
#include "apply/rule_file.h"
#include "cli/apply_commit.h"
#include "cli/result_files.h"
#include "core/xalloc.h"
#include "judge/merge/applicable.h"
#include "judge/result/read.h"
#include "output/export/comment.h"
#include "output/export/export.h"

static const char *const refusals[APPLY_NOTHING_TO_SET + 1] = {
	[APPLY_SIMULATED] = "refusing a simulated result, which says nothing about a real drive",
	[APPLY_UNCONFIRMED] =
		"refusing a remedy that is not confirmed; 'tagdepth report' has the details",
	[APPLY_NO_RULE] = "no udev rule can set this remedy; 'tagdepth report' says what can",
};

struct reading {
	unsigned alternatives;
	struct merge merge;
};

static void take(void *context, const char *source, struct result *result)
{
	struct reading *reading = context;

	take_alternatives(result, source, reading->alternatives);
	merge_add(&reading->merge, result);
	result_free(result);
}

static void show_note(void *page, const char *label, const char *text)
{
	(void)label;
	page_say(page, TONE_WARNING, "  Note: %s", text);
}

static void show_model(struct page *page, const struct model *model)
{
	struct line limits = {""};

	for_each_setting (setting)
		for (unsigned i = 0; i < model->limits.count; i++)
			if (model->limits.items[i].setting == setting &&
			    !rule_obstacle_of(model, &model->limits.items[i]))
				TEXT_ADD(limits.text, "%s%s", *limits.text ? "; " : "",
					 limit_text(model, &model->limits.items[i]).text);
	page_say(page, TONE_STRONG, "%s: %s", drive_title(&model->drive).text,
		 *limits.text ? limits.text : "nothing to set");
	for (unsigned i = 0; i < model->limits.count; i++)
		if (rule_obstacle_of(model, &model->limits.items[i]))
			page_say(page, TONE_WARNING,
				 "  Note: no rule can set %s; see 'tagdepth recommend --format "
				 "udev'.",
				 limit_text(model, &model->limits.items[i]).text);
	list_omissions(model, NULL, (struct fact_sink){show_note, page});
}

static char *exported_rules(const struct merge *merge)
{
	char *text;
	size_t length;
	FILE *out = xcheck(open_memstream(&text, &length));

	export_udev(out, merge);
	xcheck_status(fclose(out));
	return text;
}

static struct rule_effect *effects_of(const char *text, const struct targets *targets)
{
	struct rules rules = {0};

	rules_parse(&rules, text ? text : "");
	struct rule_effect *effects = effects_on(targets, &rules);

	rules_free(&rules);
	return effects;
}

/* Fails unless the model's rules set something on an attached disk. */
static int check_attached(struct model *model, const struct targets *targets, struct error *error)
{
	char *text = exported_rules(&(struct merge){.models = &model, .model_count = 1});
	struct rule_effect *effects = effects_of(text, targets);
	struct line title = drive_title(&model->drive);
	bool reached = false, of_link = false;

	for (unsigned i = 0; i < model->limits.count; i++)
		of_link |= model->limits.items[i].scope != SCOPE_MODEL;
	error_set(error, ERROR_UNSAFE,
		  "refusing the result for %s: no disk of that model and firmware is attached%s",
		  title.text, of_link ? " to that adapter or bridge" : "");
	for_each_target (disk, targets) {
		const struct rule_effect *effect = &effects[disk - targets->items];

		for_each_setting (setting) {
			const char *obstacle = why_not_set(disk, effect, setting);

			reached |= effect->named[setting] && !obstacle;
			if (effect->named[setting] && obstacle)
				error_set(error, ERROR_UNSAFE, "%s: %s cannot be set, because %s",
					  disk->name, setting_names[setting], obstacle);
		}
	}
	free(effects);
	free(text);
	return reached ? 0 : -1;
}

static void show_remarks(struct page *page, const struct remarks *remarks)
{
	for (size_t i = 0; i < remarks->count; i++) {
		const struct remark *each = &remarks->items[i];

		page_say(page, TONE_PLAIN, "%s%s: %s", each->names,
			 each->unnamed ? format_phrase(" and %u more", each->unnamed).text : "",
			 each->text.text);
	}
	fflush(page->out);
}

static void show_installed(struct page *page, const struct commit *commit,
			   const struct rule_effect *asked)
{
	char earlier[LONGEST_TEXT / 2];

	page_say(page, TONE_STRONG, "The settings were read back, and " RULE_FILE " keeps them.");
	if (!commit->udev_reloaded)
		page_say(page, TONE_WARNING,
			 "Warning: udevd is not running. Without it, a reboot or a replug loses "
			 "them.");
	for_each_setting (setting) {
		bool set = false;

		for (size_t i = 0; i < commit->targets.count; i++)
			set |= asked[i].settings.of[setting] != 0;
		struct line later = set ? later_rule_for(setting) : (struct line){""};

		if (*later.text)
			page_say(page, TONE_WARNING,
				 "Warning: %s runs later, and may set %s otherwise. "
				 "'tagdepth list' shows that.",
				 later.text, setting_names[setting]);
	}
	page_say(page, TONE_PLAIN, "To go back: tagdepth apply --undo");
	rule_file_models(commit->installed, earlier, sizeof(earlier));
	if (*earlier)
		page_say(page, TONE_WARNING,
			 "That also lifts the limits of earlier applies, for %s.", earlier);
}

static int install_rules(struct page *page, const struct merge *merge, struct commit *commit,
			 struct apply_plan *plan, struct error *error)
{
	const struct targets *targets = &commit->targets;

	for (size_t i = 0; i < merge->model_count; i++)
		if (applicability_of_model(merge->models[i]) == APPLY_ACCEPTED &&
		    check_attached(merge->models[i], targets, error))
			return -1;
	char *exported = exported_rules(merge), *rule = rule_file_join(commit->installed, exported);
	struct rule_effect *asked = effects_of(exported, targets),
			   *wanted = effects_of(rule, targets);
	int status = commit_lock_disks(commit, asked, error)
			     ? -1
			     : plan_apply(plan, asked, wanted, error);

	if (!status) {
		show_remarks(page, &plan->remarks);
		status = commit_change(commit, rule, error);
	}
	if (!status)
		show_installed(page, commit, asked);
	free(wanted);
	free(asked);
	free(rule);
	free(exported);
	return status;
}

static int remove_rules(struct page *page, struct commit *commit, struct apply_plan *plan,
			struct error *error)
{
	struct rules others = {0};
	char models[LONGEST_TEXT / 2];

	if (!commit->installed && !commit->record.count) {
		page_say(page, TONE_PLAIN, "There is nothing to undo.");
		return 0;
	}
	if (commit_lock_disks(commit, commit->installed ? plan->ruled : NULL, error))
		return -1;
	read_installed_rules(&others, false);
	struct rule_effect *remaining = effects_on(&commit->targets, &others);
	int status = plan_undo(plan, remaining, error);

	rule_file_models(commit->installed, models, sizeof(models));
	if (!status && *models)
		page_say(page, TONE_STRONG, "Lifting the limits of %s.", models);
	if (!status) {
		show_remarks(page, &plan->remarks);
		status = commit_change(commit, NULL, error);
	}
	if (!status)
		page_say(page, TONE_STRONG,
			 "The settings were read back, and " RULE_FILE " is gone.");
	free(remaining);
	rules_free(&others);
	return status;
}

/* `merge` is NULL for --undo. */
static int change_machine(struct page *page, const struct merge *merge, struct error *error)
{
	struct commit commit;

	if (geteuid())
		return fail(error, ERROR_FAILED,
			    "changing settings needs root; run tagdepth with sudo");
	int status = commit_begin(&commit, error);
	struct rule_effect *ruled = effects_of(commit.installed, &commit.targets);
	struct apply_plan plan = {
		.targets = &commit.targets, .ruled = ruled, .record = &commit.record};

	if (!status && commit.recovered)
		page_say(page, TONE_PLAIN,
			 "An earlier apply was cut short, and has been settled first.");
	if (!status)
		status = merge ? install_rules(page, merge, &commit, &plan, error)
			       : remove_rules(page, &commit, &plan, error);
	free(plan.remarks.items);
	free(ruled);
	commit_free(&commit);
	return status;
}

static int apply_results(struct page *page, const struct options *options, struct merge *merge,
			 struct error *error)
{
	struct reading reading = {.alternatives = options->alternatives};

	if (options_count_operands(options, 1, UINT_MAX, error))
		return -1;
	int unread = read_results(options->operands, options->operand_count,
				  &(struct result_sink){take, reject_saved, &reading}, NULL);

	*merge = reading.merge;
	/* A result that cannot be read may have a lower limit. */
	if (unread || !merge->results)
		return fail(error, ERROR_USAGE, "nothing was set, because %s",
			    unread ? "a result could not be read" : "no drive was measured");
	merge_finish(merge);
	enum applicability applicability = applicability_of_merge(merge);

	for (size_t i = 0; i < merge->model_count; i++)
		show_model(page, merge->models[i]);
	if (refusals[applicability])
		return fail(error, ERROR_UNSAFE, "%s", refusals[applicability]);
	return applicability == APPLY_ACCEPTED ? change_machine(page, merge, error) : 0;
}

static int apply(const struct options *options)
{
	struct page page = plain_page(stdout);
	struct merge merge = {0};
	struct error error;

	if (options->undo && (options->operand_count || options->alternatives)) {
		print_message(NULL,
			      "--undo takes back every apply, and takes no result and no --with");
		return ERROR_USAGE;
	}
	int status = options->undo ? change_machine(&page, NULL, &error)
				   : apply_results(&page, options, &merge, &error);

	merge_free(&merge);
	fflush(stdout);
	return status ? print_error(NULL, &error) : EXIT_CLEAN;
}

const struct subcommand subcommand_apply = {
	.name = "apply",
	.operands = "RESULT...",
	.summary = "Set the limits that results call for, and keep them with a udev rule",
	.options = (const char *const[]){"undo", "with", NULL},
	.examples = "  sudo tagdepth apply disk.json\n"
		    "  sudo tagdepth apply shelf/\n"
		    "  sudo tagdepth apply --undo\n",
	.main = apply,
};
