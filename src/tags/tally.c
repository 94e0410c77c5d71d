#include "tags/tally.h"

#include <stdlib.h>

struct tally *tally_new(unsigned streams, struct error *error)
{
	struct tally *tally = calloc(1, sizeof(*tally) + streams * sizeof(struct stream_tally));

	if (tally)
		tally->stream_count = streams;
	else
		(void)fail_no_memory(error);
	return tally;
}

void tally_merge(struct tally *sum, const struct tally *more)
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

uint64_t tally_blocks(const struct tally *tally)
{
	uint64_t blocks = 0;

	for (unsigned i = 0; i < tally->stream_count; i++)
		blocks += tally->streams[i].blocks;
	return blocks;
}
