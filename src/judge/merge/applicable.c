/* Decides which limits a udev rule can set, for the export and for `apply`. */
#include "judge/merge/applicable.h"

enum rule_obstacle rule_obstacle_of(const struct model *model, const struct constraint *limit)
{
	const struct link *link = &model->runs[limit->source].link;
	bool of_link = limit->scope != SCOPE_MODEL;

	if (restriction_on(limit->setting, &model->drive, &(struct path){0}))
		return RULE_RESTRICTED;
	if (of_link && limit->setting == SETTING_QUEUE_DEPTH && !link->depth_writable)
		return RULE_DEPTH_FIXED;
	if (of_link && !*link->id)
		return RULE_LINK_UNNAMED;
	return *model->drive.model ? RULE_POSSIBLE : RULE_MODEL_UNNAMED;
}

enum applicability applicability_of_model(const struct model *model)
{
	bool confirmed = needs_change(model), unconfirmed = false;

	if (model->drive.simulated)
		return APPLY_SIMULATED;
	for (unsigned i = 0; i < model->limits.count; i++)
		if (!rule_obstacle_of(model, &model->limits.items[i]))
			return APPLY_ACCEPTED;
	for_each_run (run, model) {
		for (unsigned i = 0; i < run->constraint_count; i++) {
			const struct constraint *each = &run->constraints[i];

			confirmed |= each->setting && each->confirmed;
			unconfirmed |= each->setting && !each->confirmed;
		}
	}
	if (unconfirmed)
		return APPLY_UNCONFIRMED;
	return confirmed ? APPLY_NO_RULE : APPLY_NOTHING_TO_SET;
}

enum applicability applicability_of_merge(const struct merge *merge)
{
	enum applicability applicability = APPLY_NOTHING_TO_SET;

	for (size_t i = 0; i < merge->model_count; i++)
		applicability = MIN(applicability, applicability_of_model(merge->models[i]));
	return applicability;
}

enum applicability applicability_of(const struct result *result)
{
	struct merge merge = {0};

	merge_add(&merge, result);
	if (merge.results)
		merge_finish(&merge);
	enum applicability applicability = applicability_of_merge(&merge);

	merge_free(&merge);
	return applicability;
}
