/* Allocates and adds up the tag manager's statistics. */
#include "load/tags/io_stats.h"
#include "core/xalloc.h"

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
	sum->order.ties += more->order.ties;
	for (unsigned rank = 0; rank < MAX_DEPTH; rank++)
		sum->order.ranks[rank] += more->order.ranks[rank];
	for (unsigned i = 0; i < MIN(sum->stream_count, more->stream_count); i++) {
		sum->streams[i].commands += more->streams[i].commands;
		sum->streams[i].blocks += more->streams[i].blocks;
		sum->streams[i].latency_sum += more->streams[i].latency_sum;
		histogram_merge(&sum->streams[i].latencies, &more->streams[i].latencies);
	}
}

uint64_t io_stats_blocks(const struct io_stats *stats)
{
	uint64_t blocks = 0;

	for (unsigned i = 0; i < stats->stream_count; i++)
		blocks += stats->streams[i].blocks;
	return blocks;
}
