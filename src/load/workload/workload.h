/* Which command comes next. docs/method.md describes each workload. */
#pragma once

#include "load/workload/verify_log.h"

enum trait {
	TRAIT_WRITES = 1 << 0,
	TRAIT_RANDOM = 1 << 1, /* quoted in IOPS, not in MB/s */
	TRAIT_PUBLIC = 1 << 2, /* --workload can name it; the others belong to probes */
	TRAIT_SPEED_COUNTS = 1 << 3, /* its speed counts in the choice of depth */
	TRAIT_BY_DEPTH = 1 << 4, /* its faults are compared across depths */
	TRAIT_TAKES_TURNS = 1 << 5, /* one stream may wait for seconds while another is served */
	TRAIT_REREADS = 1 << 6, /* its reads are compared with a second reading */
	TRAIT_COUNTS_STREAMS = 1 << 7, /* --streams applies */
};

struct workload;

struct workload_kind {
	const char *name, *title;
	unsigned traits;
	unsigned size, streams; /* by default */
	unsigned most_in_flight; /* 0 for as many as there are tags */
	const char *stream_names[2];
	enum operation operation; /* what it does, or what it mixes in */
	void (*start)(struct workload *);
	bool (*next)(struct workload *, unsigned tag, struct request *);
	void (*finished)(struct workload *, const struct request *, enum outcome);
};

extern const struct workload_kind workload_read, workload_write, workload_readers,
	workload_bystander, workload_rewrite, workload_randread, workload_randwrite,
	workload_randrw, workload_seeks, workload_clients;

extern const struct workload_kind workload_write_bystander, workload_sized_read,
	workload_sized_write, workload_sorted, workload_reread, workload_one_block_read,
	workload_one_block_write, workload_one_block_flush, workload_durable, workload_sustained,
	workload_unmixed, workload_with_flush, workload_with_inquiry, workload_with_identify,
	workload_with_smart, workload_soak, workload_large_readers;

enum { MAX_WORKLOAD_KINDS = 32 };

/* NULL-terminated, in the order in which results are shown. */
extern const struct workload_kind *const workload_kinds[];

const struct workload_kind *workload_named(const char *name);
/* Its index in `workload_kinds`. */
unsigned workload_index(const struct workload_kind *kind);

/* Such as "random read 4 KiB" or "2 readers 64 KiB, cache off". */
struct line setup_title(const struct setup *setup);

/* In the page cache, read-ahead and writeback set the depth, except for random reads. */
static inline bool chooses_depth(const struct setup *setup)
{
	return setup->via != VIA_BUFFERED ||
	       (setup->kind->traits & (TRAIT_RANDOM | TRAIT_WRITES)) == TRAIT_RANDOM;
}

static inline bool has_trait(const struct setup *setup, enum trait trait)
{
	unsigned of_depth = TRAIT_SPEED_COUNTS | TRAIT_BY_DEPTH;

	return setup->kind->traits & trait & (chooses_depth(setup) ? ~0U : ~of_depth);
}

/* The most commands that the setup can have in the drive. */
unsigned depth_at_drive(const struct measurement *run, const struct setup *setup);
/* A bit for each stream whose addresses do not ascend. */
uint64_t random_streams(const struct setup *setup);

/* The mixed loads send one unqueued command in so many: enough for the queue to fill again. */
static inline unsigned unqueued_spacing(const struct setup *setup)
{
	return setup->depth + 4;
}

/* Equal runs of blocks, `spacing` apart. */
struct extents {
	uint64_t first, blocks, spacing;
	unsigned count;
};

/* How many commands fit in them, `stride` blocks apart, and the address of each. */
static inline uint64_t extents_places(const struct extents *extents, uint32_t stride)
{
	return extents->count * MAX(1, extents->blocks / stride);
}

static inline uint64_t extents_lba(const struct extents *extents, uint32_t stride, uint64_t place)
{
	uint64_t in_each = MAX(1, extents->blocks / stride);

	return extents->first + place / in_each * extents->spacing + place % in_each * stride;
}

/* What lasts from one trial to the next, so that each finds fresh addresses. */
struct workload_state {
	struct volume *volume;
	struct verify_log log;
	uint64_t random;
	uint64_t band_cursor;
	/* Where reads go on a drive with unwritten blocks. A count of 0 is the whole range. */
	struct extents for_random, for_streams;
	const struct extents *to_fill; /* if set, `write` goes through these, and nowhere else */
	bool may_write, verify;
	unsigned queries; /* a bit for each unqueued operation that `soak` may mix in */
};

enum { SORTED_QUEUE = 32, BYSTANDER = 1 /* its stream */ };

struct stream_cursor {
	uint64_t first, end, next;
	uint32_t run_left, blocks; /* of a client's current run */
	bool busy, writing;
};

struct workload {
	struct source source;
	struct setup setup;
	struct workload_state *state;
	uint64_t budget; /* the most requests that it gives */
	uint64_t first, places; /* a random request starts at first + stride * (0 to places - 1) */
	uint32_t blocks, stride;
	uint64_t advance; /* blocks that streams have covered */
	uint64_t issued, last_unqueued;
	unsigned turn;
	unsigned withheld_tags; /* the last ones, left idle while other users have as many */
	bool unqueued_in_flight;
	bool keeps_to_written; /* to the state's extents */
	struct stream_cursor cursors[MAX_STREAMS];
	uint64_t pending[2 * MAX_DEPTH]; /* addresses that the workload will come back to */
	unsigned pending_count;
	unsigned entry_of_tag[MAX_DEPTH];
	uint32_t noisy_blocks[MAX_DEPTH]; /* of each tag's buffer, left by its last write */
};

void workload_start(struct workload *workload, struct workload_state *state,
		    const struct setup *setup, uint64_t budget);
void workload_stop(struct workload *workload);
