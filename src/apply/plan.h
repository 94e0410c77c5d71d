/* Works out the steps of `apply` and of `apply --undo`, and what to say of them. */
#pragma once

#include "apply/record.h"
#include "core/text.h"

/* One statement, and the disks and volumes that it is true of. */
struct remark {
	struct line text;
	char names[160];
	unsigned unnamed; /* further ones, for which `names` has no room */
};

/* Start with {0}. */
struct remarks {
	struct remark *items;
	size_t count;
};

/* `ruled` is the effect of the rule file as it is installed. Both functions leave their steps in
 * the record, and write nothing. */
struct apply_plan {
	const struct targets *targets;
	const struct rule_effect *ruled;
	struct record *record;
	struct remarks remarks;
};

/* `asked` is the effect of the results' rules, and `wanted` that of the rule file with them in it.
 * It adds the old values to the record. */
int plan_apply(struct apply_plan *plan, const struct rule_effect *asked,
	       const struct rule_effect *wanted, struct error *error);
/* `remaining` is the effect of the rules that were installed from `recommend`. */
int plan_undo(struct apply_plan *plan, const struct rule_effect *remaining, struct error *error);
/* Why this setting of a disk that its rule names cannot be set, or NULL. It follows "because". */
const char *why_not_set(const struct target *disk, const struct rule_effect *effect,
			enum setting setting);
