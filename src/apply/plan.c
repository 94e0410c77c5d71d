/* Decides, for each setting of each target, whether to write it and with what. */
#include "apply/plan.h"

#include "core/xalloc.h"
#include "drive/device/device.h"

/* Empty where a setting stays as it is. */
struct new_values {
	struct phrase of[SETTING_COUNT];
};

static void remark(struct apply_plan *plan, const char *name, const char *format, ...)
	PRINTF_LIKE(3, 4);

static void remark(struct apply_plan *plan, const char *name, const char *format, ...)
{
	struct remarks *remarks = &plan->remarks;
	size_t at = 0;

	FORMATTED(text, format);
	while (at < remarks->count && strcmp(remarks->items[at].text.text, text) != 0)
		at++;
	if (at == remarks->count) {
		remarks->items = xgrow(remarks->items, remarks->count);
		remarks->items[remarks->count++] = (struct remark){.text = format_line("%s", text)};
	}
	struct remark *each = &remarks->items[at];

	if (strlen(each->names) + strlen(name) + strlen(", ") < sizeof(each->names))
		list_once(each->names, sizeof(each->names), name);
	else
		each->unnamed++;
}

const char *why_not_set(const struct target *disk, const struct rule_effect *effect,
			enum setting setting)
{
	if (!disk->block)
		return NULL;
	if (setting == SETTING_QUEUE_DEPTH && !disk->path.depth_writable)
		return "the driver does not let it be set";
	if (setting_kinds[setting].supported_by && !can_be_switched(&disk->path, setting))
		return "the kernel does not offer it for this disk";
	if (effect->settings.of[setting])
		return NULL;
	return "the rule skips host-managed disks and the paths of multipath maps";
}

/* Any depth above 1 turns NCQ on again. Nothing in sysfs tells whether libata has turned it off, so
 * a drive that has had errors is asked, as `info` asks it. */
static enum tristate ncq_state(const struct target *disk, const char *depth)
{
	struct error ignored;
	char recoveries[24];

	if (!disk->path.libata || !strcmp(depth, "1"))
		return STATE_ON;
	/* Before Linux 6.1 there is no such count, and any drive may have had errors. */
	if (sysfs_text(disk->sysfs, "iotmo_cnt", recoveries, sizeof(recoveries)) &&
	    !strtoull(recoveries, NULL, 0))
		return STATE_ON;
	struct device *device = device_open(disk->path.node, 0, false, &ignored);

	if (!device)
		return STATE_UNKNOWN;
	enum tristate ncq = device->path.ncq;

	device_close(device, &ignored);
	return ncq;
}

/* Takes `to` as the new value, unless writing it would do harm. */
static int choose(struct apply_plan *plan, const struct target *target, enum setting setting,
		  const char *from, const char *to, struct new_values *values, struct error *error)
{
	const char *name = setting_names[setting];
	enum tristate ncq = setting == SETTING_QUEUE_DEPTH ? ncq_state(target, from) : STATE_ON;

	if (ncq == STATE_UNKNOWN)
		return fail(
			error, ERROR_UNSAFE,
			"%s: refusing to set %s, which would turn NCQ on if libata has turned it "
			"off after errors. To find out, tagdepth needs the drive "
			"awake and the sg module loaded",
			target->name, name);
	if (setting == SETTING_DURATION_LIMITS && target->suspended)
		return fail(error, ERROR_UNSAFE,
			    "%s: the drive is asleep, and setting %s would wake it", target->name,
			    name);
	if (ncq == STATE_OFF) {
		remark(plan, target->name,
		       "%s stays %s, because libata has turned NCQ off after errors, and a new "
		       "depth "
		       "would turn it on",
		       name, from);
		return 0;
	}
	TEXT_SET(values->of[setting].text, "%s", to);
	remark(plan, target->name, "%s from %s to %s", name, from, to);
	return 0;
}

static void keep_old(struct apply_plan *plan, const struct target *target, const char *file,
		     const char *old, const char *set)
{
	struct old_value value = {.identity = target->identity};

	TEXT_SET(value.file, "%s", file);
	TEXT_SET(value.old, "%s", old);
	TEXT_SET(value.set, "%s", set);
	record_add(plan->record, &value);
}

/* The files that a new scheduler resets get the values that they had with `scheduler`, if that is
 * recorded. For the way back, they have those that they hold now. */
static void add_tunables(struct apply_plan *plan, const struct target *disk,
			 const struct old_value *scheduler)
{
	struct record *record = plan->record;
	struct saved_queue now = {0};

	target_tunables(disk, &now);
	for (unsigned i = 0; i < now.count; i++)
		steps_add(&record->steps, disk, now.files[i].name, now.files[i].value, "");
	for (size_t i = 0; scheduler && i < record->earlier; i++) {
		const struct old_value *each = &record->values[i];

		if (!*each->set &&
		    !strcmp(each->identity.attachment, scheduler->identity.attachment))
			steps_add(&record->steps, disk, each->file, "", each->old);
	}
}

static void add_steps(struct apply_plan *plan, const struct target *target,
		      struct new_values *values, const struct old_value *scheduler)
{
	for_each_setting (setting) {
		/* A new max_sectors_kb can reset read_ahead_kb. */
		bool kept = setting == SETTING_READ_AHEAD && *values->of[SETTING_MAX_SECTORS].text;
		const char *to = values->of[setting].text;

		if (!*to && !kept)
			continue;
		struct phrase file = target_file(target, setting);
		struct phrase from = target_value(target, file.text);

		steps_add(&plan->record->steps, target, file.text, from.text, *to ? to : from.text);
		if (setting == SETTING_SCHEDULER)
			add_tunables(plan, target, scheduler);
	}
}

static const struct old_value *find_old(const struct apply_plan *plan, const struct target *target,
					enum setting setting)
{
	return record_find(plan->record, target, target_file(target, setting).text,
			   plan->ruled[target - plan->targets->items].settings.of[setting]);
}

/* The value from before the first apply is the one to go back to. */
static void record_setting(struct apply_plan *plan, const struct target *target,
			   enum setting setting, const char *from, const char *to)
{
	struct phrase file = target_file(target, setting);
	const struct old_value *first = find_old(plan, target, setting);
	enum kinship kinship = first ? kinship_of(first, target) : KIN_NONE;
	struct saved_queue tunables = {0};
	struct old_value earlier;

	if (kinship == KIN_SAME_ATTACHMENT && !strcmp(from, to))
		return;
	if (first && strcmp(first->old, first->set) != 0 &&
	    (kinship >= KIN_SAME || record_has_set(plan->record, target, file.text, from))) {
		earlier = *first;
		if (strcmp(from, to) != 0)
			keep_old(plan, target, file.text, earlier.old, to);
		return;
	}
	keep_old(plan, target, file.text, from, to);
	if (setting == SETTING_SCHEDULER && strcmp(from, to) != 0)
		target_tunables(target, &tunables);
	for (unsigned i = 0; i < tunables.count; i++)
		keep_old(plan, target, tunables.files[i].name, tunables.files[i].value, "");
}

static int check_stack(const struct target *disk, enum setting setting, struct error *error)
{
	if (*disk->usage.unknown_layer)
		return fail(
			error, ERROR_UNSAFE,
			"%s: refusing to change settings: the disk is used by %s, and a change may "
			"make its requests fail",
			disk->name, disk->usage.unknown_layer);
	/* The rule skips a multipath map's paths, but cannot see a pass-through program. */
	if (*disk->usage.whole_requests &&
	    is_restricted_by(&setting_kinds[setting], RESTRICTION_WHOLE_REQUESTS))
		return fail(
			error, ERROR_UNSAFE,
			"%s: refusing to change %s: the disk is %s, whose requests may then fail. "
			"Stop that first",
			disk->name, setting_names[setting], disk->usage.whole_requests);
	return 0;
}

static int apply_setting(struct apply_plan *plan, const struct target *target, enum setting setting,
			 unsigned asked, unsigned wanted, struct new_values *values,
			 struct error *error)
{
	struct phrase from = target_value(target, target_file(target, setting).text);
	const char *name = setting_names[setting], *to = values->of[setting].text;

	if (!*from.text)
		return fail(error, ERROR_FAILED, "%s: cannot read %s", target->name, name);
	if (check_stack(target, setting, error))
		return -1;
	if (wanted != asked)
		remark(plan, target->name,
		       "an earlier apply limits %s to %u, which holds until 'tagdepth apply "
		       "--undo'",
		       name, wanted);
	if (!value_meets(setting, from.text, wanted)) {
		if (choose(plan, target, setting, from.text, setting_value(setting, wanted).text,
			   values, error))
			return -1;
	} else if (wanted == asked) {
		remark(plan, target->name, "%s is %s already", name, from.text);
	}
	record_setting(plan, target, setting, from.text, *to ? to : from.text);
	return 0;
}

int plan_apply(struct apply_plan *plan, const struct rule_effect *asked,
	       const struct rule_effect *wanted, struct error *error)
{
	for_each_target (target, plan->targets) {
		size_t index = target - plan->targets->items;
		struct new_values values = {0};

		for_each_setting (setting) {
			unsigned value = asked[index].settings.of[setting];

			if (!value && !asked[index].named[setting])
				continue;
			const char *obstacle = why_not_set(target, &asked[index], setting);

			if (obstacle)
				remark(plan, target->name, "%s is left alone, because %s",
				       setting_names[setting], obstacle);
			else if (apply_setting(plan, target, setting, value,
					       wanted[index].settings.of[setting], &values, error))
				return -1;
		}
		add_steps(plan, target, &values, NULL);
	}
	return 0;
}

static int undo_setting(struct apply_plan *plan, const struct target *target, enum setting setting,
			unsigned remaining, struct new_values *values, struct error *error)
{
	unsigned ruled = plan->ruled[target - plan->targets->items].settings.of[setting];
	const struct old_value *first = find_old(plan, target, setting);

	if (!first && !ruled)
		return 0;
	struct phrase file = target_file(target, setting), from = target_value(target, file.text);
	bool by_rule = ruled && !strcmp(from.text, setting_value(setting, ruled).text);
	const char *name = setting_names[setting];

	if (!first || !strcmp(first->old, first->set)) {
		if (by_rule)
			remark(plan, target->name,
			       "%s stays %s until it is attached again, because no other value is "
			       "recorded",
			       name, from.text);
		return 0;
	}
	if (!strcmp(from.text, first->old))
		return 0;
	if (!by_rule && !record_has_set(plan->record, target, file.text, from.text)) {
		remark(plan, target->name, "%s stays %s, because something else has set that", name,
		       from.text);
		return 0;
	}
	if (!remaining || value_meets(setting, first->old, remaining))
		return choose(plan, target, setting, from.text, first->old, values, error);
	struct phrase to = setting_value(setting, remaining);

	remark(plan, target->name, "a rule from 'tagdepth recommend' keeps %s at %s", name,
	       to.text);
	return strcmp(from.text, to.text) != 0
		       ? choose(plan, target, setting, from.text, to.text, values, error)
		       : 0;
}

static void note_absent(struct apply_plan *plan)
{
	for (size_t i = 0; i < plan->record->count; i++) {
		const struct old_value *value = &plan->record->values[i];
		bool present = !*value->identity.id || !strcmp(value->old, value->set);

		for_each_target (target, plan->targets)
			present |= !strcmp(value->identity.id, target->identity.id) ||
				   kinship_of(value, target) == KIN_SAME_ATTACHMENT;
		if (!present)
			remark(plan, value->identity.model,
			       "one is not attached, and will have the kernel's settings when it "
			       "is");
	}
}

int plan_undo(struct apply_plan *plan, const struct rule_effect *remaining, struct error *error)
{
	for_each_target (target, plan->targets) {
		const struct queue_settings *kept =
			&remaining[target - plan->targets->items].settings;
		struct new_values values = {0};

		for_each_setting (setting)
			if (setting_kinds[setting].exported &&
			    undo_setting(plan, target, setting, kept->of[setting], &values, error))
				return -1;
		const struct old_value *scheduler = find_old(plan, target, SETTING_SCHEDULER);
		bool goes_back =
			scheduler && !strcmp(scheduler->old, values.of[SETTING_SCHEDULER].text);

		add_steps(plan, target, &values, goes_back ? scheduler : NULL);
	}
	note_absent(plan);
	return 0;
}
