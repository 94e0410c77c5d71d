/* Refuses options that apply to none of the chosen workloads. */
#include "cli/plan_options.h"

int check_options_apply(const struct plan *plan, struct error *error)
{
	for_each_attribute (attribute) {
		bool applies = false;

		for (unsigned i = 0; i < plan->workload_count; i++)
			applies |= attribute_applies(plan->workloads[i], attribute);
		if (!applies && plan_asks(plan, attribute))
			return fail(error, ERROR_USAGE, "--%s applies to %s",
				    attribute_kinds[attribute].option,
				    attribute_kinds[attribute].applies_to);
	}
	return 0;
}
