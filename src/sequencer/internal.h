#pragma once

#include "sequencer/session.h"

/* Safety: nothing more is sent once a command is this old, long before the kernel would act. */
#define OVERDUE (10 * SECOND)

enum ending { ENDED_NOT, ENDED_AS_PLANNED, ENDED_CUT_SHORT, ENDED_OVERDUE, ENDED_BY_ERRORS };

/* A trial before it is accepted. */
struct attempt {
	struct setup setup;
	struct trial_length length;
	struct trial trial;
	struct io_stats *stats;
	struct batches batches;
	enum ending ending;
	uint64_t refill_time, command_time; /* the second over the first is the depth achieved */
	uint64_t cpu_time, wall_time, flush_time;
	bool unflushed;
	struct audit audit_at_start;
	uint64_t foreign, foreign_charged, sent_charged, last_audit;
};

struct accumulator {
	struct io_stats *stats;
	uint64_t refill_time, command_time, cpu_time, wall_time;
	uint64_t last_duration;
	bool unflushed;
};

/* session.c */

/* Takes over a failure of the tag manager, and updates the progress. */
void session_look_up(struct session *session);

/* attempt.c */
void run_attempt(struct session *session, struct attempt *attempt);
struct trial_length usual_length(const struct session *session, const struct setup *setup,
				 bool confirming);

/* foreign_io.c */
void check_foreign_io(struct session *session, struct attempt *attempt);

/* trial.c */
/* How long a trial of this setup is likely to take, all told. */
uint64_t expected_duration(const struct session *session, const struct setup *setup);
/* Runs a trial that the result does not keep, and returns its bytes a second. */
double rate_off_the_record(struct session *session, const struct setup *setup);
/* Enters faults that the read-back itself met, at a depth that is not the trial's. */
void account_stray_faults(struct session *session, unsigned depth, const struct trial *trial);

/* point.c */
void summarise_point(const struct session *session, struct point *point,
		     const struct accumulator *accumulator);

/* untimed_io.c: commands outside the timed part. */
struct untimed_io {
	struct source source;
	struct session *session;
	const char *name;
	unsigned count, depth;
	uint64_t time_limit;
	bool poisons, urgent; /* an urgent one runs even after an interrupt */
	void (*make)(struct untimed_io *, unsigned index, struct request *);
	void (*see)(struct untimed_io *, unsigned index, unsigned tag, enum outcome);
	void *context;
	unsigned issued, index_of_tag[MAX_DEPTH];
};

/* The stats lasts until the next call. */
const struct io_stats *run_untimed_io(struct untimed_io *io);
/* False if the drive has no such command. */
bool flush_cache(struct session *session, struct faults *faults);
/* Adds a stats's errors to `faults`, and tries failed reads again at depth 1. */
void count_errors(struct session *session, const struct io_stats *stats, struct faults *faults);
bool fails_everywhere(struct session *session);

/* readback.c */
void read_back(struct session *session, struct attempt *attempt);
