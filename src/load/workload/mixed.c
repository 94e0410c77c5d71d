/* Workloads that mix sizes, directions and unqueued commands. */
#include "load/workload/internal.h"

/* A power of two from 4 KiB to the workload's size, or one physical block. */
static uint32_t any_size(struct workload *workload)
{
	unsigned doublings = 0;

	while ((unsigned)SMALL << doublings < workload->setup.size)
		doublings++;
	return blocks_for(workload, SMALL << draw(workload, doublings + 1));
}

static bool next_in_run(struct workload *workload, struct stream_cursor *cursor,
			struct request *request, unsigned stream)
{
	cursor->run_left--;
	make_request(workload, request, cursor->writing ? OP_WRITE : OP_READ,
		     stream_advance(workload, cursor, cursor->blocks), stream);
	request->blocks = cursor->blocks;
	return true;
}

static void start_run(struct workload *workload, struct stream_cursor *cursor, unsigned longest,
		      bool writing)
{
	uint64_t places = MAX(1, (cursor->end - cursor->first) / workload->stride);

	cursor->next = cursor->first + workload->stride * draw(workload, places);
	cursor->run_left = 1 + draw(workload, longest);
	cursor->blocks = any_size(workload);
	cursor->writing = writing;
}

static void start_clients(struct workload *workload)
{
	place_streams(workload, workload->setup.streams, false);
}

/* Each client keeps to its own part of the range. One run of writes in ten ends with a flush. */
static bool next_client(struct workload *workload, unsigned tag, struct request *request)
{
	unsigned stream = claim_stream(workload, tag);
	struct stream_cursor *cursor = &workload->cursors[stream];

	if (!cursor->run_left && cursor->writing && !draw(workload, 10)) {
		cursor->writing = false;
		*request = (struct request){.operation = OP_FLUSH, .stream = stream};
		return true;
	}
	if (!cursor->run_left)
		start_run(workload, cursor, 8, draw(workload, 2));
	return next_in_run(workload, cursor, request, stream);
}

const struct workload_kind workload_clients = {
	.name = "clients",
	.title = "clients",
	.stream_noun = "client",
	.traits = TRAITS_OF_A_SPEED_TEST | TRAIT_WRITES | TRAIT_COUNTS_STREAMS,
	.size = LARGE,
	.streams = 48,
	.start = start_clients,
	.next = next_client,
	.finished = release_stream,
};

/*
 * Random reads, a quarter of them writes if that is allowed, and now and then one unqueued command.
 * A flush takes longer the more writes it follows: seconds, on a shingled disk whose log is full.
 * So its control at depth 1 only writes, and has more writes to a flush than a busy queue has.
 */
static bool next_with_unqueued(struct workload *workload, unsigned tag, struct request *request)
{
	enum { SPACING_OF_IDLE_FLUSHES = 13 };
	enum operation unqueued = workload->setup.kind->operation;
	bool is_flush_control = unqueued == OP_FLUSH && workload->setup.depth == 1;
	unsigned spacing =
		is_flush_control ? SPACING_OF_IDLE_FLUSHES : unqueued_spacing(&workload->setup);

	(void)tag;
	if (unqueued != OP_READ && !workload->unqueued_in_flight &&
	    workload->issued >= workload->last_unqueued + spacing) {
		workload->unqueued_in_flight = true;
		workload->last_unqueued = workload->issued;
		return make_unqueued(request, unqueued);
	}
	bool writes = workload->source.writes && (is_flush_control || !draw(workload, 4));

	return make_request(workload, request, writes ? OP_WRITE : OP_READ, random_lba(workload),
			    0);
}

static void unqueued_finished(struct workload *workload, const struct request *request,
			      enum outcome outcome)
{
	(void)outcome;
	workload->unqueued_in_flight &= request->blocks > 0;
}

#define MIXED_WITH(what) \
	.traits = TRAIT_RANDOM | TRAIT_WRITES, .size = SMALL, .streams = 1, .operation = (what), \
	.next = next_with_unqueued, .finished = unqueued_finished

const struct workload_kind workload_unmixed = {"unmixed", "plain load", MIXED_WITH(OP_READ)};
const struct workload_kind workload_with_flush = {"with-flush", "a flush", MIXED_WITH(OP_FLUSH)};
const struct workload_kind workload_with_inquiry = {"with-inquiry", "INQUIRY",
						    MIXED_WITH(OP_INQUIRY)};
const struct workload_kind workload_with_identify = {"with-identify", "IDENTIFY",
						     MIXED_WITH(OP_IDENTIFY)};
const struct workload_kind workload_with_smart = {"with-smart", "a SMART read",
						  MIXED_WITH(OP_SMART)};
