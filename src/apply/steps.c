/* Writes the steps, forward or back. Doing so again changes nothing. */
#include "apply/steps.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "core/text.h"
#include "core/xalloc.h"

enum pass { PASS_SWITCH_OFF, PASS_WRITE, PASS_READ_BACK, PASS_COUNT };

void steps_add(struct apply_steps *steps, const struct target *target, const char *file,
	       const char *before, const char *after)
{
	steps->items = xgrow(steps->items, steps->count);
	struct apply_step *step = &steps->items[steps->count++];

	TEXT_SET(step->attachment, "%s", target->identity.attachment);
	TEXT_SET(step->file, "%s", file);
	TEXT_SET(step->before, "%s", before);
	TEXT_SET(step->after, "%s", after);
}

enum setting setting_of_file(const char *file)
{
	for_each_setting (setting)
		if (setting_kinds[setting].exported &&
		    (!strcmp(file, file_from_queue(setting, false).text) ||
		     !strcmp(file, file_from_queue(setting, true).text)))
			return setting;
	return name_index(reset_by_scheduler, file) >= 0 ||
			       !fnmatch("iosched/+([a-z0-9_])", file, FNM_EXTMATCH)
		       ? SETTING_NONE
		       : SETTING_COUNT;
}

static int take_step(const struct target *target, int folder, const char *file, const char *wanted,
		     enum pass pass, struct error *error)
{
	enum setting setting = setting_of_file(file);
	char value[SAVED_VALUE_SIZE];
	bool readable = queue_file_read(folder, file, value);

	/* A tunable goes with its scheduler. */
	if (!*wanted || !strcmp(value, wanted) || (!readable && !setting) ||
	    (pass == PASS_SWITCH_OFF && !turns_switch_off(setting, wanted)))
		return 0;
	if (pass == PASS_READ_BACK)
		return fail(error, ERROR_FAILED, "%s: %s is %s after being set to %s", target->name,
			    basename(file), readable ? value : "unreadable", wanted);
	if (!queue_file_write(folder, file, wanted))
		return fail(error, ERROR_FAILED, "%s: cannot set %s to %s: %s", target->name,
			    basename(file), wanted, strerror(errno));
	return 0;
}

static int take_pass(const struct apply_steps *steps, const struct target *target, enum way way,
		     enum pass pass, bool to_the_end, struct error *error)
{
	struct error later;
	int status = 0;

	for (size_t i = 0; i < steps->count && (!status || to_the_end); i++) {
		const struct apply_step *step = &steps->items[i];
		int folder = strcmp(step->attachment, target->identity.attachment) != 0
				     ? -1
				     : target_open(target);

		if (folder < 0)
			continue;
		status |= take_step(target, folder, step->file,
				    way == WAY_BACK ? step->before : step->after, pass,
				    status ? &later : error);
		close(folder);
	}
	return status;
}

int steps_take(const struct apply_steps *steps, const struct targets *targets, enum way way,
	       bool to_the_end, struct error *error)
{
	struct error later;
	int status = 0;

	for (enum pass pass = 0; pass < PASS_COUNT; pass++)
		for_each_target (target, targets)
			if (!status || to_the_end)
				status |= take_pass(steps, target, way, pass, to_the_end,
						    status ? &later : error);
	return status;
}
