/* The state of a session, for the files of the sequencer alone. */
#pragma once

#include "judge/analysis/interval.h"
#include "load/sequencer/session.h"

/* Times other than `start` count from it. */
struct time_budget {
	uint64_t start;
	uint64_t deadline; /* nothing runs past it */
	uint64_t soft_deadline; /* nothing is confirmed past it */
	double duration_scale; /* trials last this share of their usual time */
	bool cut_short; /* some screening has been left out for lack of time */
	uint64_t expected; /* duration, for the progress bar */
	uint64_t expected_after_screening; /* NEVER if screening leaves `expected` alone */
	uint64_t load_ended;
	uint64_t left_out; /* time that has passed, and is in none of the above */
};

struct schedule {
	unsigned depths[MAX_DEPTH], depth_count; /* to be screened */
	bool depths_given;
	bool compares_paths;
	unsigned round;
	const char *step; /* the probe that is running, or "" */
};

/* What earlier trials have shown about the drive, and later ones allow for. */
struct drive_state {
	bool sampled;
	unsigned read_flags; /* that apply to every read */
	uint64_t cache_bytes; /* the most that a flush has had to write */
	double highest_cache_level; /* bytes that a flush found in a full write cache */
	unsigned instant_flushes; /* after cached random writes, less the slow ones */
	bool readback_failed;
	int64_t hidden_errors; /* of all trials through the block layer */
	bool partly_unwritten; /* some of the blocks that are read never reach the medium */
	bool has_other_users;
	/* For each workload, what other users have spoiled since its last usable trial. */
	struct spoiled {
		const struct workload_kind *kind;
		uint64_t time;
	} spoiled[MAX_WORKLOAD_KINDS];
	struct reply last_failure;
};

/* What sends the commands. */
struct engine {
	struct setup setup;
	struct tags tags;
	struct workload_state state;
	struct workload workload;
	struct io_stats *untimed_stats;
	bool is_trying; /* a candidate of shrinking, which sends nothing but its own steps */
	bool verifies_from_cache;
	uint64_t stop_at; /* of a sequence that has a time limit */
	bool overdue; /* the last trial ended because a command had waited too long */
};

/* The sums over a point's trials that the point itself does not keep. */
struct point_totals {
	struct io_stats *stats;
	uint64_t refill_time, command_time; /* the second over the first is the depth achieved */
	uint64_t cpu_time, wall_time;
	struct drive_load drive_load;
	uint64_t drive_bytes, bytes; /* from start to end: at the drive, and in our requests */
	bool unflushed;
	uint64_t last_duration;
};

/* A drive's part in an adapter that others are loading too. */
struct sharing {
	struct adapter *adapter; /* NULL if there are none */
	unsigned index;
	bool takes_turns, under_way, streams_beside_others;
	unsigned nested_turns, streams_held;
	uint64_t waited;
};

enum { LIBATA_ALLOWS = 3 };

struct recovery {
	unsigned resets; /* and time-outs, after which the run went on */
	unsigned counted; /* faults that libata counts toward turning NCQ off */
	uint64_t counted_at[LIBATA_ALLOWS]; /* a ring */
	uint64_t time_lost; /* in sequences' stalls and time-outs, and in waiting between those */
	bool unchecked; /* a sequence has run since NCQ was last seen to be on */
};

enum stop {
	STOP_NONE,
	STOP_OUT_OF_TIME,
	STOP_RESETS_USED,
	STOP_SIGNAL,
	STOP_WRONG_DATA,
	STOP_FAILED
};

struct session {
	struct volume *volume;
	struct measurement *run;
	struct session_options options;
	enum stop stop;
	struct error error; /* with STOP_WRONG_DATA and STOP_FAILED */
	char users[400]; /* whose commands ended the run */
	struct time_budget time;
	struct schedule schedule;
	struct drive_state drive;
	struct sharing sharing;
	struct engine engine;
	struct load_history *history, *first_fault; /* the second is a copy, or NULL */
	struct recovery recovery;
	bool failure_kept; /* the measurement has its failure, and the run went on */
	struct evidence evidence;
	struct point_totals totals[MAX_POINTS], remedy_totals[MAX_REMEDY_POINTS];
};

enum ending { ENDED_NOT, ENDED_AS_PLANNED, ENDED_CUT_SHORT, ENDED_OVERDUE, ENDED_BY_ERRORS };

/* The slices of a stream's trial that no other user disturbed. */
struct foreign_watch {
	bool active;
	struct traffic traffic; /* at the end of the last slice */
	double commands, seconds;
	uint64_t extension; /* of the trial, to make up for the other slices */
};

/* A trial before it is accepted. */
struct attempt {
	struct setup setup;
	struct trial_length length;
	struct trial trial;
	struct point_totals totals;
	struct batches batches;
	enum ending ending;
	uint64_t flush_time;
	bool cache_not_full; /* its writes were not timed in their steady state */
	struct kernel_counts counts_at_start;
	uint64_t last_foreign_check, stretch_start;
	struct foreign_watch watch;
	bool untimed; /* other users left too little of it undisturbed */
};

/* session.c */
/* Also takes over a failure of the tag manager, notices a signal, and updates the progress. */
bool session_running(struct session *session);
/* Says so in the result, if commands of this size had to be made smaller. */
void note_if_cut(struct session *session, unsigned bytes);
/* The same setup at the nearest level that this volume can run. */
struct setup session_level(const struct session *session, struct setup setup, unsigned level);

/* attempt.c */
void run_attempt(struct session *session, struct attempt *attempt);
struct trial_length usual_length(const struct session *session, const struct setup *setup,
				 bool confirming);

/* screening.c */
unsigned screening_rounds(const struct session *session, const struct setup *setup);
/* All zero for the usual length. */
struct trial_length screening_length(const struct session *session, const struct setup *setup);

/* block_trial.c: what differs in a trial through the block layer. */
/* Selects the path of the setup's load, or that of the commands which check it afterwards. */
int select_load_path(struct session *session, const struct setup *setup, struct error *error);
void select_checking_path(struct session *session, const struct setup *setup);
/* The setup with which an attempt's writes are read back. */
struct setup checking_setup(const struct setup *setup);
/* Adds what has reached the drive since `before`. */
void add_drive_load(struct session *session, struct drive_load *sum,
		    const struct drive_load *before);
/* The block layer repeats a failed command unseen. On a disk in use, a few of those end the run. */
void stop_at_hidden_errors(struct session *session, const struct attempt *attempt);
/* At the end of an attempt. */
void count_hidden_errors(struct session *session, struct attempt *attempt);
void summarise_block_point(struct point *point, const struct point_totals *totals);

/* foreign_io.c */
void check_foreign_io(struct session *session, struct attempt *attempt);
/* Called before an attempt, and then after each slice of its timed part. */
void watch_foreign_io(struct session *session, struct attempt *attempt);
bool slice_is_undisturbed(struct session *session, struct attempt *attempt, struct batch slice);
/* Takes other users' share out of the trial's time. False if too little of it is left. */
bool allow_for_foreign_io(struct attempt *attempt);
void give_up_on_busy_disk(struct session *session, uint64_t spoiled_time);

static inline bool too_much_foreign_io(const struct faults *faults, uint64_t sent)
{
	return ratio_of(faults->foreign, faults->foreign + faults->checked + sent) > FOREIGN_SHARE;
}

/* time_budget.c. Time spent waiting or preparing counts only against --time. */
void leave_out_of_budget(struct session *session, uint64_t time);

/* After a step that session_add_step added in the middle of a run, and that took `time`. */
void resume_budget(struct session *session, const struct time_budget *before, uint64_t time);

/* play.c */
/* The observer of a session that has a history. */
void see_command(void *context, const struct trace_record *record);
/* With the sequence's own depths, and no flush or read-back but its own. Nothing is recorded. */
struct played play_unrecorded(struct session *, const struct sequence *, unsigned depth,
			      uint64_t time);

void count_rate(struct session *session, const struct setup *setup, struct played played);

/* recovery.c */
/* Under libata, sends reads and writes by ATA PASS-THROUGH if it may. Returns whether it switched.
 */
bool use_uncounted_commands(struct session *session);
/* For the run's first fault, and for each sequence's. */
void note_first_fault(struct session *session);
void note_fault(struct session *session);
unsigned resets_left(const struct session *session);

/* finish.c. Records the load that has just run as the run's failure, unless it has a worse one. */
void keep_failure(struct session *session, enum cause cause);

/* turns.c */
bool is_paced_by_platter(const struct session *session);
/* Waits until this load will slow no sibling's. If it returns true, session_release_adapter must
 * follow the load. */
bool take_turn(struct session *session, const struct setup *setup);

/* trial.c */
/* Runs a trial in the current round. With `sum`, it is added to the single trial of that point. */
const struct trial *run_trial(struct session *session, const struct setup *setup,
			      struct trial_length length, bool confirming, const struct setup *sum);
/* Runs a trial that is kept only if it has a fault. Returns whether it had none. */
bool unrecorded_trial(struct session *, const struct setup *, struct trial_length, struct trial *);
/* Runs a trial of which nothing is kept. Returns how many commands it sent. */
uint64_t discarded_trial(struct session *, const struct setup *, struct trial_length);
/* Runs a trial that is kept only if it has a fault, and returns its bytes a second. */
double unrecorded_rate(struct session *, const struct setup *, struct trial_length);

/* point.c */
unsigned reported_streams(const struct setup *setup);
/* Returns the point's last trial, or NULL. `totals` is NULL for a trial that was not timed. */
const struct trial *record_trial(struct session *, const struct setup *, const struct trial *,
				 const struct point_totals *totals, bool onto_last);
void summarise_point(struct session *session, struct point *point);
/* How long a trial of this setup is likely to take, with its warm-up, drain and read-back. */
uint64_t expected_duration(const struct session *session, const struct setup *setup);

/* untimed_io.c: commands outside the timed part. */
struct untimed_io {
	struct source source;
	const char *name;
	const struct request *requests;
	unsigned count, depth;
	uint64_t time_limit;
	/* Optional. `data` is what the request read. */
	void (*see)(struct untimed_io *, unsigned index, enum outcome, const uint8_t *data);
	void *context;
	struct session *session;
	uint64_t latency; /* of the request that `see` is given */
	unsigned issued, index_of_tag[MAX_DEPTH];
};

/* The statistics last until the next call. */
const struct io_stats *run_untimed_io(struct session *session, struct untimed_io io);
/* False if the drive has no such command. */
bool flush_cache(struct session *session, struct faults *faults);
/* Adds a load's errors to `faults`, and tries failed reads again at depth 1. */
void count_errors(struct session *session, const struct io_stats *stats, struct faults *faults);

/* medium.c */
/* Untimed reads, so that a disk which has gone to standby spins up outside a trial. */
void wake_medium(struct session *session);
bool fails_everywhere(struct session *session);
/* After the blocks that are read have changed. */
void sample_medium_again(struct session *session);
/* Sets a flag for each one-block read that did not need the medium. */
void find_unwritten(struct session *, const struct request *reads, unsigned count, bool *unwritten);

/* readback.c */
/* Ends the stretch if its writes should be checked now. */
void hasten_read_back(struct session *session, const struct attempt *attempt);
void read_back(struct session *session, struct attempt *attempt);
