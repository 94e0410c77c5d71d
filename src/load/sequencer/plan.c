/* Expands the workloads, sizes and cache settings of a plan into a list of series. */
#include "load/sequencer/sweep.h"

#include "core/text.h"

const struct suite suites[] = {
	{"two-readers", .workloads = {&workload_readers, &workload_read}, {64 * KIB, 28 * KIB}},
	{"bonnie",
	 .workloads = {&workload_write, &workload_rewrite, &workload_read, &workload_seeks}},
	{"iozone", .workloads = {&workload_write, &workload_read}},
	{"lmdd",
	 .same_blocks = true,
	 {&workload_read, &workload_readers},
	 {KIB, 8 * KIB, 64 * KIB, MIB},
	 .buffered = true},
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
		plan->default_workloads = true;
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

unsigned plan_vias(const struct plan *plan, const struct volume *volume)
{
	bool buffered = plan->suite && plan->suite->buffered && !volume_lacks_block_layer(volume);

	return plan->vias ? plan->vias : 1U << VIA_SG | (unsigned)buffered << VIA_BUFFERED;
}

static int check_paths(const struct plan *plan, const struct volume *volume, struct error *error)
{
	if (plan->vias > 1U << VIA_SG && volume_lacks_block_layer(volume))
		return fail(error, ERROR_USAGE, "--via %s: %s; use --via sg",
			    via_names[__builtin_ctz(plan->vias & ~(1U << VIA_SG))],
			    volume_lacks_block_layer(volume));
	for (unsigned i = 0; i < plan->depth_count; i++)
		if (!plan->depths[i] && volume->queues && (!volume->can_stop_queuing || plan->fua))
			return fail(error, ERROR_USAGE,
				    "--depth off: queuing can be turned off only on an unused SATA "
				    "disk under libata, and without --fua; use --depth 1");
	return 0;
}

int plan_check(const struct plan *plan, const struct volume *volume, struct error *error)
{
	unsigned vias = plan_vias(plan, volume);
	unsigned series = plan->workload_count * MAX(1, plan->size_count) *
			  MAX(1, plan->cache_on + plan->cache_off) * __builtin_popcount(vias);

	if (check_paths(plan, volume, error))
		return -1;
	if (series > MAX_SERIES || series * plan->depth_count > MAX_POINTS / 2)
		return fail(error, ERROR_USAGE,
			    "too much for one sweep: at most %d combinations of workload, size, "
			    "cache and path, and %d points",
			    MAX_SERIES, MAX_POINTS / 2);
	for (unsigned i = 0; i < plan->size_count; i++) {
		struct phrase size = size_text(plan->sizes[i]);

		if (plan->sizes[i] % volume->block_size)
			return fail(error, ERROR_USAGE,
				    "--size %s is not a multiple of the drive's %u-byte blocks",
				    size.text, volume->block_size);
		if (plan->sizes[i] > volume->max_transfer && (vias & 1U << VIA_SG))
			return fail(error, ERROR_USAGE,
				    "--size %s is over this path's transfer limit of %s", size.text,
				    size_text(volume->max_transfer).text);
		if (plan->sizes[i] / volume->block_size > volume->end - volume->first)
			return fail(error, ERROR_USAGE, "--size %s is larger than --range",
				    size.text);
	}
	return 0;
}

/* The most tags that any of the plan's workloads uses by this path. */
static unsigned most_tags(const struct plan *plan, const struct volume *volume, enum via via)
{
	unsigned deepest = plan->depth_count ? MAX(1, plan_deepest(plan)) : MAX_DEPTH;
	unsigned depth = MIN(deepest, volume->depth_limit), most = plan->workload_count ? 1 : depth;

	for (unsigned i = 0; i < plan->workload_count; i++) {
		const struct workload_kind *kind = plan->workloads[i];
		unsigned tags = chooses_depth(&(struct setup){.kind = kind, .via = via})
					? depth
					: MAX(plan->streams, kind->streams);

		most = MAX(most, kind->most_in_flight ? MIN(kind->most_in_flight, tags) : tags);
	}
	return most;
}

uint64_t plan_buffer_bytes(const struct plan *plan, const struct volume *volume)
{
	unsigned size = plan->size_count ? 0 : workload_read.size, tags[VIA_COUNT] = {0};

	for (unsigned i = 0; i < plan->size_count; i++)
		size = MAX(size, plan->sizes[i]);
	for (enum via via = 0; via < VIA_COUNT; via++)
		if (plan_vias(plan, volume) & 1U << via)
			tags[via] = most_tags(plan, volume, via);
	/* The two paths through the block layer share their buffers. */
	return volume_buffer_bytes(volume, tags[VIA_SG] + MAX(tags[VIA_DIRECT], tags[VIA_BUFFERED]),
				   size);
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

static void add_path(const struct plan *plan, const struct session *session, enum via via,
		     struct setup *series, unsigned *count)
{
	const unsigned *sizes = plan->sizes;
	unsigned size_count = plan->size_count;

	if (!size_count && plan->suite)
		for (sizes = plan->suite->sizes;
		     size_count < COUNT_OF(plan->suite->sizes) && sizes[size_count];)
			size_count++;
	for (unsigned w = 0; w < plan->workload_count; w++) {
		struct setup setup =
			session_route(session, session_setup(session, plan->workloads[w], 1), via);

		/* Among the default workloads, --streams counts the readers alone. */
		if (plan->streams && has_trait(&setup, TRAIT_COUNTS_STREAMS) &&
		    !(plan->default_workloads && setup.kind == &workload_write))
			setup.streams = plan->streams;
		setup.same_blocks = plan->same_blocks && setup.kind == &workload_readers;
		for (unsigned i = 0; i < MAX(1, size_count); i++) {
			setup.size = session_fit_via(
				session, size_count ? sizes[i] : setup.kind->size, setup.via);
			add_cache_modes(plan, setup, series, count);
		}
	}
}

unsigned plan_series(const struct plan *plan, const struct session *session,
		     struct setup series[MAX_SERIES])
{
	unsigned count = 0;

	for (enum via via = 0; via < VIA_COUNT; via++)
		if (plan_vias(plan, session_volume(session)) & 1U << via)
			add_path(plan, session, via, series, &count);
	return count;
}
