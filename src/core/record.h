/* What a run measures and concludes. docs/result-format.md describes each field. */
#pragma once

#include "core/drive.h"
#include "core/error.h"

enum {
	MAX_STREAMS = 64,
	MAX_POINTS = 2048,
	MAX_FINDINGS = 32,
	MAX_FIGURES = 8,
	MAX_NOTES = 24,
	MAX_MISMATCHES = 8,
	MAX_REMEDIES = 6,
	MAX_SIBLINGS = 32,
};

struct workload_kind;

enum cache_mode { CACHE_AS_FOUND, CACHE_ON, CACHE_OFF };

/* One experiment. Setups that differ only in depth and queuing form a series. */
struct setup {
	const struct workload_kind *kind;
	unsigned size, streams;
	bool same_blocks, fua;
	enum cache_mode write_cache;
	unsigned depth;
	bool queuing;
};

/* What went wrong, counted over a whole trial: warm-up and drain too. */
struct faults {
	uint64_t errors;
	uint64_t media_errors; /* those of `errors` whose address fails at depth 1 as well */
	uint64_t recovered;
	uint64_t retries; /* by the kernel, after TASK SET FULL or BUSY */
	uint64_t foreign; /* commands of other users */
	uint64_t checked, wrong; /* commands whose data was compared, and found wrong */
	uint64_t stalls; /* times that the whole drive stood still */
	uint64_t overtakes; /* commands that passed one that starved */
};

struct trial {
	unsigned round;
	bool confirming; /* asked for by an earlier look at the data, so free of its selection */
	uint64_t commands, bytes; /* that succeeded within `seconds` */
	double seconds;
	double margin; /* half the relative 95% interval, from batches within the trial */
	uint64_t sent;
	struct faults faults;
};

/* In microseconds. */
struct latency {
	double mean, p50, p99, max;
};

struct stream {
	double share, iops, bytes_per_second;
	struct latency latency;
};

/* Reasons why a point is not evidence about the drive. */
enum flag {
	FLAG_CACHED = 1 << 0,
	FLAG_UNWRITTEN = 1 << 1,
	FLAG_CPU_BOUND = 1 << 2,
	FLAG_SIBLING_BOUND = 1 << 3,
	FLAG_FOREIGN_IO = 1 << 4,
	FLAG_TASK_SET_FULL = 1 << 5,
};

/* How many completions left how many older commands waiting. */
struct order {
	uint64_t ranks[MAX_DEPTH];
	unsigned rank_count;
	uint64_t ties; /* completions that shared a wake-up, so that their order is unknown */
};

struct point {
	struct setup setup;
	struct trial *trials;
	unsigned trial_count;
	/* These follow from the trials. */
	double iops, iops_low, iops_high, bytes_per_second;
	struct faults faults;

	double achieved_depth;
	struct latency latency;
	struct stream *streams;
	unsigned stream_count;
	struct order order;
	unsigned flags;
};

enum finding_verdict { FINDING_CLEAR, FINDING_FOUND, FINDING_INCONCLUSIVE, FINDING_SKIPPED };
enum layer { LAYER_NONE, LAYER_DRIVE, LAYER_PATH, LAYER_ADAPTER, LAYER_BRIDGE };
enum fix { FIX_NONE, FIX_DEPTH, FIX_NO_QUEUING, FIX_SIZE, FIX_WRITE_THROUGH };

struct figure {
	char name[40];
	double value;
};

struct finding {
	char probe[40];
	enum finding_verdict verdict;
	unsigned depth; /* 0 where that means nothing */
	unsigned size; /* the largest good command, for FIX_SIZE */
	enum layer layer;
	enum fix fix;
	bool not_queuing; /* the fault is there at depth 1 too */
	unsigned reset_depth; /* a time-out or reset came at this depth, and was not repeated */
	char summary[640], advice[400];
	struct figure figures[MAX_FIGURES];
	unsigned figure_count;
};

enum mismatch_kind { MISMATCH_STALE, MISMATCH_MISPLACED, MISMATCH_TORN, MISMATCH_DAMAGED };

struct mismatch {
	enum mismatch_kind kind;
	uint64_t lba;
	unsigned depth;
	bool on_read; /* the medium is right, and a read returned something else */
	char workload[24];
};

/* The drive's scheduler; 0 is a figure that could not be had. */
struct portrait {
	bool taken;
	unsigned window;
	bool window_is_lower_bound;
	double age_limit_ms, rotation_ms;
	unsigned sorted_depth;
	double queued_gain, sorted_gain;
};

enum verdict { VERDICT_INCONCLUSIVE, VERDICT_HELPS, VERDICT_NO_EFFECT, VERDICT_HARMS };
enum scope { SCOPE_MODEL, SCOPE_ADAPTER, SCOPE_BRIDGE };

struct remedy {
	enum scope scope;
	char what[160], apply[200], undo[200];
};

struct recommendation {
	enum verdict verdict;
	unsigned depth; /* 0 if inconclusive */
	bool change;
	bool capped; /* anything deeper has a fault */
	enum scope scope;
	double gain; /* of random reads at `depth` over depth 1; 0 if unknown */
	double price; /* the share of random reads that `depth` gives up */
	char reason[1200];
	char trade[400]; /* between the bystander's wait and throughput */
	char workloads[160];
	struct remedy remedies[MAX_REMEDIES];
	unsigned remedy_count;
};

struct conditions {
	uint64_t seed;
	struct block_range range;
	bool ata_commands, in_use, allow_stalls, writes, verify;
	double max_latency_us;
	unsigned stripe_blocks, stripe_members;
};

struct line {
	char text[400];
};

struct result {
	bool complete;
	char tool[32], command[16], suite[24], started[32];
	double seconds;
	struct drive device;
	struct path path;
	struct conditions conditions;
	struct line siblings[MAX_SIBLINGS];
	unsigned sibling_count;
	struct health health_before, health_after;
	struct point **points;
	unsigned point_count;
	struct mismatch mismatches[MAX_MISMATCHES];
	unsigned mismatch_count;
	struct finding findings[MAX_FINDINGS];
	unsigned finding_count;
	struct portrait portrait;
	struct line notes[MAX_NOTES];
	unsigned note_count;
	char ended[640]; /* why the run is not complete */
	struct recommendation recommendation;
};

/* NULL-terminated, in the order of each enum. */
extern const char *const cache_mode_names[],
	*const flag_names[], *const finding_verdict_names[],
				     *const layer_names[],
					     *const fix_names[],
						     *const mismatch_names[],
							     *const verdict_names[],
								     *const scope_names[];

/* Orders a series: queuing off comes before one queued command. */
static inline unsigned setup_level(const struct setup *setup)
{
	return setup->queuing ? setup->depth : 0;
}

static inline struct setup setup_at(struct setup setup, unsigned level)
{
	setup.depth = level ? level : 1;
	setup.queuing = level > 0;
	return setup;
}

bool same_series(const struct setup *a, const struct setup *b);
void faults_add(struct faults *sum, const struct faults *more);

struct result *result_new(void);
void result_free(struct result *result);
struct point *result_point(const struct result *result, const struct setup *setup);
/* Points do not move, so pointers to them last as long as the result. */
struct point *result_add_point(struct result *result, const struct setup *setup,
			       struct error *error);
const struct finding *result_finding(const struct result *result, const char *probe);
/* The same note is kept once. */
void result_note(struct result *result, const char *format, ...) PRINTF_LIKE(2, 3);
int point_add_trial(struct point *point, const struct trial *trial, struct error *error);
void finding_figure(struct finding *finding, const char *name, double value);
