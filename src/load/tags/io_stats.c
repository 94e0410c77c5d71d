/* Allocates and adds up the tag manager's statistics. */
#include "load/tags/io_stats.h"

#include <math.h>

#include "core/xalloc.h"

void stream_stats_merge(struct stream_stats *sum, const struct stream_stats *more)
{
	sum->commands += more->commands;
	sum->blocks += more->blocks;
	sum->latency_sum += more->latency_sum;
	histogram_merge(&sum->latencies, &more->latencies);
}

struct latency stream_latency(const struct stream_stats *stats)
{
	return (struct latency){
		.mean = ratio_of(stats->latency_sum, stats->commands) / 1e3,
		.p50 = histogram_quantile(&stats->latencies, 0.5) / 1e3,
		.p99 = histogram_quantile(&stats->latencies, 0.99) / 1e3,
		.max = (double)stats->latencies.max / 1e3,
	};
}

/* The number of waits below the true p99 is binomial. With few waits, the longest is the bound. */
void stream_bound_p99(struct stream *stream, const struct histogram *waits)
{
	double count = 0;

	for (unsigned i = 0; i < HISTOGRAM_BUCKETS; i++)
		count += (double)waits->counts[i];
	double spread = count > 0 ? 1.96 * sqrt(0.99 * 0.01 / count) + 1 / count : 0;

	stream->p99_low = histogram_quantile(waits, fmax(0, 0.99 - spread)) / 1e3;
	stream->p99_high = 0.99 + spread < 1 ? histogram_quantile(waits, 0.99 + spread) / 1e3
					     : stream->latency.max;
}

struct io_stats *io_stats_new(unsigned streams)
{
	struct io_stats *stats = xcalloc(1, sizeof(*stats) + streams * sizeof(struct stream_stats));

	stats->stream_count = streams;
	return stats;
}

void io_stats_merge(struct io_stats *sum, const struct io_stats *more)
{
	sum->commands += more->commands;
	sum->longest_gap = MAX(sum->longest_gap, more->longest_gap);
	sum->ties += more->ties;
	for (unsigned rank = 0; rank < MAX_DEPTH; rank++)
		sum->ranks[rank] += more->ranks[rank];
	for (unsigned i = 0; i < MIN(sum->stream_count, more->stream_count); i++)
		stream_stats_merge(&sum->streams[i], &more->streams[i]);
}

uint64_t io_stats_blocks(const struct io_stats *stats)
{
	uint64_t blocks = 0;

	for (unsigned i = 0; i < stats->stream_count; i++)
		blocks += stats->streams[i].blocks;
	return blocks;
}
