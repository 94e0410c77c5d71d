/* The advice of a result that has no trials to analyse. */
#include <string.h>

#include "analysis/decision.h"
#include "core/text.h"
#include "result/decode.h"

/* The last good depth; 0 if the finding sets none. It may lack `fix`. */
static unsigned limit_of(const struct finding *finding)
{
	static const char *const limiting[] = {"read-collapse", "write-collapse", "queued-errors",
					       "depth-ceiling", "starvation",	  NULL};

	if (is_data_fault(finding))
		return 1;
	if (finding->verdict != FINDING_FOUND || finding->not_queuing)
		return 0;
	return finding->fix == FIX_DEPTH || (finding->fix == FIX_NONE &&
					     name_index(limiting, finding->probe) >= 0)
		       ? finding->depth
		       : 0;
}

/* Overrules advice that is absent, deeper than `depth`, or blind to the fault. */
static void limit_to(struct result *result, unsigned depth, const char *probe)
{
	struct recommendation *advice = &result->recommendation;
	unsigned in_force = result->device.queue_depth;
	bool harms = strcmp(probe, "depth-ceiling") != 0;
	enum verdict verdict = harms ? VERDICT_HARMS : advice->verdict;

	if (advice->capped && advice->depth <= depth) {
		advice->verdict = verdict;
		return;
	}
	*advice = (struct recommendation){
		.verdict = verdict == VERDICT_INCONCLUSIVE ? VERDICT_NO_EFFECT : verdict,
		.depth = depth,
		.change = !in_force || in_force > depth,
		.capped = true,
		.scope = path_is_usb(&result->path)	   ? SCOPE_BRIDGE
			 : !strcmp(probe, "queued-errors") ? SCOPE_ADAPTER
							   : SCOPE_MODEL,
	};
	if (!strcmp(probe, "wrong-data"))
		TEXT_SET(advice->reason,
			 "Queuing harms this drive: it gave wrong data, so no queuing is safe.");
	else
		TEXT_SET(advice->reason, "%s: %s was found, and the last good depth is %u.",
			 harms ? "Queuing harms this drive" : "The depth needs a limit", probe,
			 depth);
}

static void heed_faults(struct result *result)
{
	struct recommendation none = {0};

	if (gives_no_depth(result, none.reason, sizeof(none.reason))) {
		result->recommendation = none;
		return;
	}
	if (shallowest_with_wrong_data(result))
		limit_to(result, 1, "wrong-data");
	for (unsigned i = 0; i < result->finding_count; i++)
		if (limit_of(&result->findings[i]))
			limit_to(result, limit_of(&result->findings[i]), result->findings[i].probe);
}

int keep_stored_advice(struct result *result, struct error *error)
{
	struct recommendation *advice = &result->recommendation;
	char reason[sizeof(advice->reason)];

	if (advice->verdict == VERDICT_INCONCLUSIVE) {
		advice->depth = 0;
		advice->change = advice->capped = false;
	} else if (!advice->depth || (advice->change && advice->depth > MAX_DEPTH)) {
		return fail(error, ERROR_USAGE,
			    "recommendation.depth must be from 1 to %d where the verdict is '%s'",
			    MAX_DEPTH, verdict_names[advice->verdict]);
	}
	advice->capped |= advice->verdict == VERDICT_HARMS;
	if (advice->change && advice->scope == SCOPE_MODEL)
		advice->scope = advice->remedies->scope;
	heed_faults(result);
	if (advice->depth && advice->gain == 0)
		count_cost(result);
	TEXT_SET(reason, "%s",
		 *advice->reason || advice->depth
			 ? advice->reason
			 : "Inconclusive: the result has neither trials nor a recommendation.");
	/* The commands are always our own. */
	find_remedies(result);
	TEXT_SET(advice->reason, "%s", reason);
	return 0;
}
