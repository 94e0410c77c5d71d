/* Expands the workloads, sizes and cache settings of a plan into a list of series. */
#include "sequencer/sweep.h"

#include "core/text.h"

const struct suite suites[] = {
	{"two-readers", .workloads = {&workload_readers, &workload_read}, {64 * KIB, 28 * KIB}},
	{"bonnie",
	 .workloads = {&workload_write, &workload_rewrite, &workload_read, &workload_seeks}},
	{"iozone", .workloads = {&workload_write, &workload_read}},
	{"lmdd",
	 .same_blocks = true,
	 {&workload_read, &workload_readers},
	 {KIB, 8 * KIB, 64 * KIB, MIB}},
	{"dbench", .workloads = {&workload_clients}},
	{0},
};

void plan_add_workload(struct plan *plan, const struct workload_kind *kind)
{
	for (unsigned i = 0; i < plan->workload_count; i++)
		if (plan->workloads[i] == kind)
			return;
	plan->workloads[plan->workload_count++] = kind;
}

void plan_complete(struct plan *plan, bool may_write, bool with_bystander)
{
	const struct suite *suite = plan->suite;

	if (suite) {
		for (size_t i = 0; i < COUNT_OF(suite->workloads) && suite->workloads[i]; i++)
			plan_add_workload(plan, suite->workloads[i]);
		plan->same_blocks |= suite->same_blocks;
	} else if (!plan->workload_count) {
		plan_add_workload(plan, &workload_randread);
		plan_add_workload(plan, &workload_read);
		plan_add_workload(plan, &workload_readers);
		if (may_write) {
			plan_add_workload(plan, &workload_write);
			plan_add_workload(plan, &workload_randwrite);
		}
	}
	if (with_bystander)
		plan_add_workload(plan, &workload_bystander);
}

unsigned plan_deepest(const struct plan *plan)
{
	unsigned deepest = 0;

	for (unsigned i = 0; i < plan->depth_count; i++)
		deepest = MAX(deepest, plan->depths[i]);
	return deepest;
}

bool plan_writes(const struct plan *plan)
{
	for (unsigned i = 0; i < plan->workload_count; i++)
		if (plan->workloads[i]->traits & TRAIT_WRITES)
			return true;
	return false;
}

int plan_check(const struct plan *plan, const struct volume *volume, struct error *error)
{
	unsigned series = plan->workload_count * MAX(1, plan->size_count) *
			  MAX(1, plan->cache_on + plan->cache_off);

	if (series > MAX_SERIES || series * plan->depth_count > MAX_POINTS / 2)
		return fail(error, ERROR_USAGE,
			    "too much for one sweep: at most %d combinations of workload, size and "
			    "cache, and %d points",
			    MAX_SERIES, MAX_POINTS / 2);
	for (unsigned i = 0; i < plan->size_count; i++) {
		struct phrase size = size_text(plan->sizes[i]);

		if (plan->sizes[i] % volume->block_size)
			return fail(error, ERROR_USAGE,
				    "--size %s is not a multiple of the drive's %u-byte blocks",
				    size.text, volume->block_size);
		if (plan->sizes[i] > volume->max_transfer)
			return fail(error, ERROR_USAGE,
				    "--size %s is over this path's transfer limit of %s", size.text,
				    size_text(volume->max_transfer).text);
		if (plan->sizes[i] / volume->block_size > volume->end - volume->first)
			return fail(error, ERROR_USAGE, "--size %s is larger than --range",
				    size.text);
	}
	return 0;
}

static void add_series(struct setup *series, unsigned *count, struct setup setup)
{
	for (unsigned i = 0; i < *count; i++)
		if (same_series(&series[i], &setup))
			return;
	if (*count < MAX_SERIES)
		series[(*count)++] = setup;
}

static void add_cache_modes(const struct plan *plan, struct setup setup, struct setup *series,
			    unsigned *count)
{
	bool writes = has_trait(&setup, TRAIT_WRITES);

	setup.fua = plan->fua && writes;
	if (!writes || (!plan->cache_on && !plan->cache_off))
		add_series(series, count, setup);
	setup.write_cache = CACHE_ON;
	if (writes && plan->cache_on)
		add_series(series, count, setup);
	setup.write_cache = CACHE_OFF;
	if (writes && plan->cache_off)
		add_series(series, count, setup);
}

unsigned plan_series(const struct plan *plan, const struct session *session,
		     struct setup series[MAX_SERIES])
{
	const unsigned *sizes = plan->sizes;
	unsigned size_count = plan->size_count, count = 0;

	if (!size_count && plan->suite)
		for (sizes = plan->suite->sizes;
		     size_count < COUNT_OF(plan->suite->sizes) && sizes[size_count];)
			size_count++;
	for (unsigned w = 0; w < plan->workload_count; w++) {
		struct setup setup = session_setup(session, plan->workloads[w], 1);

		if (plan->streams && has_trait(&setup, TRAIT_COUNTS_STREAMS))
			setup.streams = plan->streams;
		setup.same_blocks = plan->same_blocks && setup.kind == &workload_readers;
		for (unsigned i = 0; i < MAX(1, size_count); i++) {
			if (size_count)
				setup.size = session_fit(session, sizes[i]);
			add_cache_modes(plan, setup, series, &count);
		}
	}
	return count;
}
