/* Turns what has been counted for a point into its figures and flags. */
#include "sequencer/internal.h"

/* Any disk of today can hold a range this small in its cache. */
#define SMALL_CACHE (64 * MIB)

static struct latency latency_of(const struct stream_stats *stats)
{
	return (struct latency){
		.mean = ratio_of(stats->latency_sum, stats->commands) / 1e3,
		.p50 = histogram_quantile(&stats->latencies, 0.5) / 1e3,
		.p99 = histogram_quantile(&stats->latencies, 0.99) / 1e3,
		.max = (double)stats->latencies.max / 1e3,
	};
}

/* No arm reaches a random place in a millisecond, nor 2,500 of them in a second. */
static bool bypasses_medium(const struct session *session, const struct point *point,
			    const struct stream_stats *all)
{
	bool rotating = session->rotating || session->result->device.rpm > RPM_SOLID_STATE;

	const struct volume *volume = session->volume;
	const struct setup *setup = &point->setup;

	if (!rotating || !has_trait(setup, TRAIT_SPEED_COUNTS))
		return false;
	if ((volume->end - volume->first) * volume->block_size < SMALL_CACHE)
		return true;
	return (has_trait(setup, TRAIT_RANDOM) && point->iops > 2500.0 * volume->count) ||
	       (setup->kind == &workload_randread &&
		histogram_share_below(&all->latencies, MILLISECOND) > 0.1);
}

/* Whether the time of a point's writes leaves out what the cache still held. */
static bool escapes_flush(const struct session *session, const struct point *point,
			  const struct accumulator *accumulator)
{
	enum { TOO_MANY = 5 };
	const struct setup *setup = &point->setup;

	if (accumulator->unflushed)
		return session->result->device.write_cache == STATE_ON;
	return session->empty_flushes >= TOO_MANY && has_trait(setup, TRAIT_WRITES) &&
	       has_trait(setup, TRAIT_SPEED_COUNTS) && !setup->fua &&
	       setup->write_cache != CACHE_OFF;
}

static unsigned flags_of(const struct session *session, const struct point *point,
			 const struct accumulator *accumulator, const struct stream_stats *all)
{
	unsigned flags = point->flags & FLAG_SIBLING_BOUND, refused = 0;

	for (unsigned i = 0; i < point->trial_count; i++)
		refused += hazard_events(HAZARD_RETRIES, &point->trials[i]) > 0;
	if (refused && 2 * refused >= point->trial_count)
		flags |= FLAG_TASK_SET_FULL;
	if (!has_trait(&point->setup, TRAIT_WRITES))
		flags |= session->medium_flags;
	if (bypasses_medium(session, point, all) || escapes_flush(session, point, accumulator))
		flags |= FLAG_CACHED;
	if (ratio_of(accumulator->cpu_time, accumulator->wall_time) > 0.85)
		flags |= FLAG_CPU_BOUND;
	if (point->faults.foreign > point_sent(point) / 50)
		flags |= FLAG_FOREIGN_IO;
	return flags;
}

void summarise_point(const struct session *session, struct point *point,
		     const struct accumulator *accumulator)
{
	const struct io_stats *stats = accumulator->stats;
	struct stream_stats all = {0};

	point_summarise(point);
	for (unsigned i = 0; i < stats->stream_count; i++) {
		all.commands += stats->streams[i].commands;
		all.blocks += stats->streams[i].blocks;
		all.latency_sum += stats->streams[i].latency_sum;
		histogram_merge(&all.latencies, &stats->streams[i].latencies);
	}
	for (unsigned i = 0; i < point->stream_count; i++) {
		const struct stream_stats *own = &stats->streams[i];
		double share = ratio_of(own->blocks, all.blocks);

		point->streams[i] =
			(struct stream){share, point->iops * ratio_of(own->commands, all.commands),
					point->bytes_per_second * share, latency_of(own)};
	}
	point->latency = latency_of(&all);
	point->achieved_depth = ratio_of(accumulator->command_time, accumulator->refill_time);
	if (point->setup.kind == &workload_randread) {
		point->order = stats->order;
		point->order.rank_count = point->setup.depth;
	}
	point->flags = flags_of(session, point, accumulator, &all);
}
