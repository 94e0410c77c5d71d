/* What the tag manager counts. */
#pragma once

#include "core/histogram.h"
#include "drive/device/volume.h"

enum { KEPT_FAILURES = 4 };

/* Throughput counts while measuring. Latency counts in the drain too, because the commands that
 * are left until then include the starved ones. Faults always count. */
enum phase { PHASE_WARMING, PHASE_MEASURING, PHASE_DRAINING };

struct stream_stats {
	uint64_t commands, blocks, latency_sum;
	struct histogram latencies;
};

struct io_stats {
	uint64_t finished; /* whatever the phase or the outcome */
	uint64_t commands; /* reads and writes that succeeded while measuring */
	uint64_t unqueued; /* flushes and queries that succeeded */
	uint64_t waited; /* by all finished commands together */
	uint64_t errors, recovered, errors_in_a_row;
	uint64_t fatal; /* time-outs and resets, which are not among `errors` */
	uint64_t fatal_sent_at; /* `finished` when the last of those was sent */
	uint64_t aborted; /* those of `errors` that the adapter ended with a soft error */
	uint64_t stalls, stalled_time, longest_gap;
	uint64_t longest_passed_over; /* the longest wait of a command that many others overtook */
	struct request failed_reads[KEPT_FAILURES];
	unsigned failed_read_count;
	struct reply last_failure;
	uint64_t ranks[MAX_DEPTH], ties; /* as in struct order */
	unsigned stream_count;
	struct stream_stats streams[];
};

static inline void stream_stats_add(struct stream_stats *stats, uint64_t latency)
{
	stats->commands++;
	stats->latency_sum += latency;
	histogram_add(&stats->latencies, latency);
}

void stream_stats_merge(struct stream_stats *sum, const struct stream_stats *more);
struct latency stream_latency(const struct stream_stats *stats);
/* Sets the interval of the stream's p99. */
void stream_bound_p99(struct stream *stream, const struct histogram *waits);

struct io_stats *io_stats_new(unsigned streams);
/* Adds up what describes the load; faults are not carried over. */
void io_stats_merge(struct io_stats *sum, const struct io_stats *more);
uint64_t io_stats_blocks(const struct io_stats *stats);
