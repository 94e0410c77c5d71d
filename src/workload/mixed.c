/* Workloads that mix sizes, directions and unqueued commands. */
#include "workload/internal.h"

/* A power of two from 4 KiB to the workload's size, or one physical block. */
static uint32_t any_size(struct workload *workload)
{
	unsigned doublings = 0;

	while ((unsigned)SMALL << doublings < workload->setup.size)
		doublings++;
	return blocks_for(workload, SMALL << draw(workload, doublings + 1));
}

static bool give_from_run(struct workload *workload, struct lane *lane, struct request *request,
			  unsigned stream)
{
	lane->run_left--;
	give(workload, request, lane->writing ? OP_WRITE : OP_READ,
	     lane_take(workload, lane, lane->blocks), stream);
	request->blocks = lane->blocks;
	return true;
}

static void start_run(struct workload *workload, struct lane *lane, unsigned longest, bool writing)
{
	uint64_t places = MAX(1, (lane->end - lane->first) / workload->stride);

	lane->next = lane->first + workload->stride * draw(workload, places);
	lane->run_left = 1 + draw(workload, longest);
	lane->blocks = any_size(workload);
	lane->writing = writing;
}

static void start_clients(struct workload *workload)
{
	open_lanes(workload, workload->setup.streams, false);
}

/* Each client keeps to its own part of the range. One run of writes in ten ends with a flush. */
static bool next_client(struct workload *workload, unsigned tag, struct request *request)
{
	unsigned stream = claim_stream(workload, tag);
	struct lane *lane = &workload->lanes[stream];

	if (!lane->run_left && lane->writing && !draw(workload, 10)) {
		lane->writing = false;
		*request = (struct request){.operation = OP_FLUSH, .stream = stream};
		return true;
	}
	if (!lane->run_left)
		start_run(workload, lane, 8, draw(workload, 2));
	return give_from_run(workload, lane, request, stream);
}

const struct workload_kind workload_clients = {
	.name = "clients",
	.title = "clients",
	.traits = TRAITS_OF_A_CURVE | TRAIT_WRITES | TRAIT_COUNTS_STREAMS,
	.size = LARGE,
	.streams = 48,
	.start = start_clients,
	.next = next_client,
	.finished = release_stream,
};

/* Random reads, a quarter of them writes if that is allowed, and now and then one intruder. */
static bool next_with_intruder(struct workload *workload, unsigned tag, struct request *request)
{
	enum { SPACING = 24 };
	enum operation intruder = workload->setup.kind->operation;

	(void)tag;
	if (intruder != OP_READ && !workload->intruding &&
	    workload->given >= workload->last_intruder + SPACING + workload->setup.depth) {
		workload->intruding = true;
		workload->last_intruder = workload->given;
		return give_unqueued(request, intruder);
	}
	return give(workload, request,
		    workload->source.writes && !draw(workload, 4) ? OP_WRITE : OP_READ,
		    any_place(workload), 0);
}

static void intruder_left(struct workload *workload, const struct request *request,
			  enum outcome outcome)
{
	(void)outcome;
	workload->intruding &= request->blocks > 0;
}

#define MIXED_WITH(what) \
	.traits = TRAIT_SCATTERED | TRAIT_WRITES, .size = SMALL, .streams = 1, \
	.operation = (what), .next = next_with_intruder, .finished = intruder_left

const struct workload_kind workload_unmixed = {"unmixed", "plain load", MIXED_WITH(OP_READ)};
const struct workload_kind workload_with_flush = {"with-flush", "a flush", MIXED_WITH(OP_FLUSH)};
const struct workload_kind workload_with_inquiry = {"with-inquiry", "INQUIRY",
						    MIXED_WITH(OP_INQUIRY)};
const struct workload_kind workload_with_identify = {"with-identify", "IDENTIFY",
						     MIXED_WITH(OP_IDENTIFY)};
const struct workload_kind workload_with_smart = {"with-smart", "a SMART read",
						  MIXED_WITH(OP_SMART)};

static void start_soak(struct workload *workload)
{
	open_one_lane(workload);
	workload->turn = 1U << draw(workload, 7);
}

/* Depends on the seed alone, never on timing or on the tag, so that a run can be repeated. */
static bool next_soak(struct workload *workload, unsigned tag, struct request *request)
{
	enum { ONE_IN = 50 };
	enum operation unqueued = OP_FLUSH + draw(workload, OP_SMART - OP_FLUSH + 1);
	struct lane *lane = workload->lanes;

	(void)tag;
	if (!draw(workload, ONE_IN) && (workload->ground->queries & 1U << unqueued))
		return give_unqueued(request, unqueued);
	if (!lane->run_left)
		start_run(workload, lane, workload->turn,
			  draw(workload, 2) && workload->source.writes);
	return give_from_run(workload, lane, request, 0);
}

const struct workload_kind workload_soak = {
	.name = "soak",
	.title = "soak",
	.traits = TRAIT_SCATTERED | TRAIT_WRITES,
	.size = LARGE,
	.streams = 1,
	.start = start_soak,
	.next = next_soak,
};
