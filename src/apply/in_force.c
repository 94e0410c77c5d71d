/* Compares each disk's settings, and those of its volumes, with what tagdepth's rules set. */
#include "apply/in_force.h"

#include "apply/rule_file.h"
#include "apply/targets.h"

static void check_setting(const struct target *target, enum setting setting, unsigned wanted,
			  struct rule_state *state)
{
	if (!wanted)
		return;
	struct phrase value = target_value(target, target_file(target, setting).text);

	state->installed = true;
	if (!value_meets(setting, value.text, wanted))
		TEXT_ADD(state->unmet, "%s%s%s%s is %s, not %s", *state->unmet ? "; " : "",
			 setting_names[setting], target->block ? "" : " of ",
			 target->block ? "" : target->name, *value.text ? value.text : "missing",
			 setting_value(setting, wanted).text);
}

static struct rule_state state_of(const struct targets *targets, const struct target *disk,
				  const struct rules *rules)
{
	struct rule_effect effect = rules_effect(rules, disk->block);
	struct rule_state state = {0};

	for_each_setting (setting)
		check_setting(disk, setting, effect.settings.of[setting], &state);
	for (size_t i = 0; i < disk->volume_count; i++)
		check_setting(&targets->items[disk->volumes[i]], SETTING_READ_AHEAD,
			      effect.volume_read_ahead_kb, &state);
	return state;
}

void check_rules_in_force(struct listed_drive *drives, unsigned count)
{
	struct targets targets = {0};
	struct rules rules = {0};

	read_installed_rules(&rules, true);
	if (rules.count)
		targets_read(&targets);
	for_each_target (disk, &targets)
		for (unsigned i = 0; disk->block && i < count; i++)
			if (!strcmp(drives[i].path.block, disk->name))
				drives[i].rule = state_of(&targets, disk, &rules);
	targets_free(&targets);
	rules_free(&rules);
}
