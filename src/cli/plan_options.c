/* Refuses options that apply to none of the chosen workloads. */
#include "cli/plan_options.h"

int check_options_apply(const struct plan *plan, struct error *error)
{
	bool counts_streams = false, has_readers = false;

	for (unsigned i = 0; i < plan->workload_count; i++) {
		counts_streams |= plan->workloads[i]->traits & TRAIT_COUNTS_STREAMS;
		has_readers |= plan->workloads[i] == &workload_readers;
	}
	if ((plan->fua || plan->cache_on || plan->cache_off) && !plan_writes(plan))
		return fail(error, ERROR_USAGE,
			    "--%s applies to workloads that write, and there is none; see "
			    "--workload, --destroy-data and --scratch",
			    plan->fua ? "fua" : "write-cache");
	if (plan->streams && !counts_streams)
		return fail(error, ERROR_USAGE,
			    "--streams applies to the workloads readers, write and clients");
	if (plan->same_blocks && !has_readers)
		return fail(error, ERROR_USAGE, "--layout applies to the workload readers");
	return 0;
}
