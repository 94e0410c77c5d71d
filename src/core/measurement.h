/* What a run measured, with no conclusion drawn. docs/result.schema.json describes each field. */
#pragma once

#include "core/cause.h"
#include "core/drive.h"
#include "core/error.h"
#include "core/reproducer.h"
#include "core/setup.h"
#include "core/text.h"

enum {

	MAX_POINTS = 2048,
	MAX_REMEDY_POINTS = 256,
	MAX_PROBES = 32,
	MAX_NOTES = 24,
	MAX_MISMATCHES = 8,
	MAX_BAD_READS = 8,
	MAX_SIBLINGS = 32,
	MAX_KERNEL_EVENTS = 16,
};

/* What went wrong, counted over a whole trial: warm-up and drain too. */
struct faults {
	uint64_t errors;
	uint64_t media_errors; /* those of `errors` whose address fails at depth 1 as well */
	uint64_t fatal; /* those of `errors` that timed out or met a reset */
	uint64_t aborted; /* by the adapter, when another command failed; not among `errors` */
	uint64_t recovered;
	uint64_t retries; /* by the kernel, after TASK SET FULL or BUSY */
	uint64_t foreign; /* commands of other users */
	uint64_t checked, wrong; /* commands whose data was compared, and found wrong */
	uint64_t overwritten; /* compared commands whose data another user may have changed */
	uint64_t stalls; /* times that no command at all completed for a second */
	uint64_t overtakes; /* commands that passed one that starved */
};

struct trial {
	unsigned round;
	bool confirming; /* requested by the analysis of earlier trials, and independent of them */
	uint64_t commands, bytes; /* that succeeded within `seconds` */
	double seconds;
	double margin; /* half the relative 95% interval, from batches within the trial */
	uint64_t sent;
	uint64_t unqueued; /* those of `sent` that were flushes or queries */
	struct faults faults;
};

/* In microseconds. */
struct latency {
	double mean, p50, p99, max;
};

struct stream {
	double share, iops, bytes_per_second;
	struct latency latency;
	double p99_low, p99_high; /* its 95% interval, in the test of a remedy */
};

/* Reasons why a point is not evidence about the drive. */
enum flag {
	FLAG_CACHED = 1 << 0,
	FLAG_UNWRITTEN = 1 << 1,
	FLAG_CPU_BOUND = 1 << 2,
	FLAG_SIBLING_BOUND = 1 << 3,
	FLAG_FOREIGN_IO = 1 << 4,
	FLAG_TASK_SET_FULL = 1 << 5,
	FLAG_INSTANT_FLUSH = 1 << 6, /* with FLAG_CACHED: a flush does not wait for the medium */
};

/* How many completions left how many older commands waiting. */
struct order {
	uint64_t *ranks; /* allocated, in a point */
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
	/* What the block layer sent to the drive, by the kernel's counters; 0 if unknown. */
	double drive_depth, drive_command_size;
	struct latency latency;
	struct stream *streams;
	unsigned stream_count;
	struct order order;
	unsigned flags;
};

enum mismatch_kind { MISMATCH_STALE, MISMATCH_MISPLACED, MISMATCH_TORN, MISMATCH_DAMAGED };

struct mismatch {
	enum mismatch_kind kind;
	uint64_t lba;
	unsigned depth;
	bool on_read; /* the medium is right, and a read returned something else */
	char workload[24];
};

/* A read that failed on bad media. */
struct bad_read {
	uint64_t lba;
	unsigned blocks; /* 1 if the drive named the block; otherwise the read's length */
	char outcome[160], sense[100];
};

/* How the drive is clearly worse than the twins that it was measured with. */
struct twin_gap {
	double loss; /* a share of their speed; 0 if it is worse in another respect */
	char detail[400]; /* empty if it is not worse */
};

/* The fault that ended the load, and that was therefore not repeated. */
struct failure {
	enum cause cause; /* CAUSE_NONE if there was none */
	struct setup setup;
	char probe[40]; /* that was running; empty outside a hunt */
	unsigned clean_depth; /* of a soak, as the analysis finds it; otherwise 0 */
};

/* A probe that a hunt was asked to run. */
struct probe_run {
	char name[40];
	enum cause omitted; /* why it was skipped or cut short; CAUSE_NONE if it ran to its end */
};

struct conditions {
	uint64_t seed;
	struct block_range range;
	bool ata_commands, in_use, allow_stalls, writes, verify;
	double max_latency_us;
	unsigned stripe_blocks, stripe_members;
	bool try_settings;
	unsigned resets_allowed;
	struct plan plan; /* without the workloads that were chosen by default */
	double time; /* seconds: --time, or the default of `run` and `soak` */
	uint64_t scratch_bytes; /* 0 without --scratch */
	char scratch_indirect[160]; /* why its figures are the file system's, and not the drive's */
};

/* What the kernel logged. */
#define KERNEL_EVENTS(X) \
	X(OTHER_ERROR, "other-error") \
	X(MEDIUM_ERROR, "medium-error") \
	X(LINK_ERROR, "link-error") \
	X(TIME_OUT, "time-out") \
	X(ADAPTER_ERROR, "adapter-error") X(RESET, "reset") X(RECOVERED_ERROR, "recovered-error")
#define EVENT_CONSTANT(constant, name) EVENT_##constant,

enum kernel_event { KERNEL_EVENTS(EVENT_CONSTANT) EVENT_COUNT };

struct event_counts {
	uint64_t of[EVENT_COUNT];
};

struct measurement {
	bool complete;
	bool searched_all_plans; /* the search for a cure for stalls was not cut short */
	bool rotating; /* by the drive's rpm, or else by the latency of its reads */
	char tool[32], command[16], suite[24], started[32];
	double seconds;
	struct drive device;
	char serial[SERIAL_SIZE]; /* empty without --keep-serials */
	struct path path;
	struct conditions conditions;
	struct line siblings[MAX_SIBLINGS];
	unsigned sibling_count;
	struct health health_before, health_after;
	struct point **points;
	struct point **remedy_points; /* through the block layer, with and without a remedy */
	unsigned point_count, remedy_point_count;
	struct mismatch mismatches[MAX_MISMATCHES];
	unsigned mismatch_count;
	struct bad_read bad_reads[MAX_BAD_READS];
	unsigned bad_read_count;
	struct twin_gap worse_than_twins;
	double longest_stall_us;
	struct probe_run probes[MAX_PROBES];
	unsigned probe_count;
	struct failure failure;
	/* Of a soak, whose one point does not show it. The first is depth 1. */
	uint64_t sent_by_depth[MAX_DEPTH];
	unsigned soaked_depth_count;
	struct fault_rates rates; /* of a replay, or of a soak that compares depths */
	struct coverage coverage;
	struct reproducer reproducer;
	struct event_counts kernel_counts;
	/* The same in words, which no analysis reads. */
	struct line kernel_events[MAX_KERNEL_EVENTS];
	unsigned kernel_event_count;
	struct line notes[MAX_NOTES];
	unsigned note_count;
	bool note_is_detail[MAX_NOTES]; /* not saved: a saved result is shown whole */
	char ended[640]; /* why the run is not complete */
};

/* NULL-terminated, in the order of each enum. */
extern const char *const flag_names[], *const mismatch_names[], *const kernel_event_names[];

/* A reset also follows a resume or a hot-plug, and a sound drive recovers an error now and then. */
static inline bool event_is_fault(enum kernel_event event)
{
	return event != EVENT_RESET && event != EVENT_RECOVERED_ERROR;
}

static inline bool writes_raw_disk(const struct measurement *run)
{
	return run->conditions.writes && !run->conditions.scratch_bytes;
}

static inline bool files_may_be_damaged(const struct measurement *run)
{
	return run->conditions.in_use && run->mismatch_count;
}

void faults_add(struct faults *sum, const struct faults *more);

void measurement_free(struct measurement *run);
struct point *find_point(const struct measurement *run, const struct setup *setup);
/* Points do not move, so pointers to them last as long as the measurement. */
struct point *add_point(struct measurement *run, const struct setup *setup, struct error *error);
/* The same note is kept once. */
void add_note(struct measurement *run, const char *format, ...) PRINTF_LIKE(2, 3);
/* A note that does not bear on the answer, and that a run prints only with --verbose. */
void add_detail(struct measurement *run, const char *format, ...) PRINTF_LIKE(2, 3);
void point_add_trial(struct point *point, const struct trial *trial);
/* The sum over all points. */
struct faults total_faults(const struct measurement *run);
/* Whether a buffered stream or the test of a remedy had errors or wrong data. No depth is known to
 * avoid those. */
bool failed_in_block_layer(const struct measurement *run);
/* False for a stripe, and for a scratch file whose writes do not reach one disk as they are. */
bool measures_one_drive(const struct measurement *run);
/* The worse of its two readings. One that is missing counts as good. */
enum health_grade run_health(const struct measurement *run);
/* The number of the kernel's events that are faults. */
uint64_t kernel_faults(const struct measurement *run);
/* False for `run`, `soak` and `replay`. */
bool compares_depths(const struct measurement *run);
/* When the drive was opened: 1 for a write cache that may be on, and 0 if it is no number. */
unsigned setting_in_force(const struct measurement *run, enum setting setting);
