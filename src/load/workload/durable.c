/* Workloads that wait for the platter: one block read or written again, and flushed writes. */
#include "load/workload/internal.h"

static void pick_block(struct workload *workload)
{
	workload->cursors[0].next = random_lba(workload);
}

static bool next_same_block(struct workload *workload, unsigned tag, struct request *request)
{
	(void)tag;
	make_request(workload, request, workload->setup.kind->operation, workload->cursors[0].next,
		     0);
	/* Here FUA applies to reads too. */
	request->flags = workload->flags[OP_WRITE];
	return true;
}

static bool next_same_block_flushed(struct workload *workload, unsigned tag,
				    struct request *request)
{
	if (workload->issued % 2)
		return make_unqueued(request, OP_FLUSH);
	return next_same_block(workload, tag, request);
}

static bool next_random_flushed(struct workload *workload, unsigned tag, struct request *request)
{
	pick_block(workload);
	return next_same_block_flushed(workload, tag, request);
}

#define ONE_AT_A_TIME(what, how) \
	.size = SMALL, .streams = 1, .most_in_flight = 1, .operation = (what), \
	.start = pick_block, .next = (how)

const struct workload_kind workload_one_block_read = {
	"one-block-read", "one block read", TRAIT_RANDOM, ONE_AT_A_TIME(OP_READ, next_same_block)};
const struct workload_kind workload_one_block_write = {"one-block-write", "one block written",
						       TRAIT_RANDOM | TRAIT_WRITES | TRAIT_BY_DEPTH,
						       ONE_AT_A_TIME(OP_WRITE, next_same_block)};
const struct workload_kind workload_one_block_flush = {
	"one-block-flush", "one block written and flushed",
	TRAIT_RANDOM | TRAIT_WRITES | TRAIT_BY_DEPTH,
	ONE_AT_A_TIME(OP_WRITE, next_same_block_flushed)};
const struct workload_kind workload_durable = {"durable", "flushed random write",
					       TRAIT_RANDOM | TRAIT_WRITES | TRAIT_BY_DEPTH,
					       ONE_AT_A_TIME(OP_WRITE, next_random_flushed)};
