/* Chooses the setting that meets a constraint on a given adapter or bridge. */
#include "judge/analysis/decision.h"

struct remedy remedy_for(const struct constraint *constraint, const struct link *link)
{
	struct remedy remedy = {.setting = constraint->setting,
				.cause = constraint->cause,
				.value = constraint->limit,
				.scope = constraint->scope,
				.confirmed = constraint->confirmed,
				.tested = constraint->tested};

	if (constraint->setting != SETTING_QUEUE_DEPTH || link->depth_writable)
		return remedy;
	/* On USB the only choice is depth 1, by keeping the bridge from uas. Retries alone are no
	 * reason for that, and it must win back most of a loss. */
	bool worthwhile = (cause_has(constraint->cause, HARMS) && constraint->cured_at_1) ||
			  constraint->cause == CAUSE_MAX_LATENCY;

	remedy.setting = SETTING_USB_QUIRK;
	remedy.value = 0;
	return link->uas && *link->id && worthwhile ? remedy : (struct remedy){0};
}
