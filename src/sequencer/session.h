/* One volume being measured: runs trials and enters them in its result. */
#pragma once

#include <stdatomic.h>

#include "analysis/choice.h"
#include "analysis/interval.h"

/* Set from outside, by whoever handles signals. */
struct control {
	atomic_int stop_signal;
	atomic_uint resumes; /* after the process was stopped, which spoils a trial */
};

/* Read from outside, by whoever draws the bar. */
struct progress {
	_Atomic double fraction;
	const char *_Atomic activity;
};

struct session_options {
	uint64_t time_limit; /* 0 if none was given */
	struct observer observer;
	struct control *control;
	struct progress *progress;
};

/* When a trial stops refilling. All zeroes is what suits the workload. */
struct trial_length {
	uint64_t time;
	uint64_t enough; /* commands, for drives that need less time; 0 for no such limit */
	uint64_t budget; /* exactly this many requests, however long they take */
	bool exact; /* neither lengthened nor repeated */
	bool stop_at_error;
};

enum stop { STOP_NONE, STOP_OUT_OF_TIME, STOP_SIGNAL, STOP_FAILED };

struct accumulator;

struct session {
	struct volume *volume;
	struct result *result;
	struct session_options options;
	enum stop stop;
	struct error error; /* with STOP_FAILED */
	struct error private_cause; /* more about it, which the result must not hold */
	const char *probe; /* under whose name a time-out or reset is reported */

	uint64_t start;
	uint64_t deadline; /* nothing runs past it */
	uint64_t soft_deadline; /* no question is pursued past it */
	uint64_t expected; /* duration, for the progress bar */
	bool estimates_itself; /* screening keeps `expected` up to date, and adds this: */
	uint64_t expected_later;
	double duration_scale; /* trials last this share of their usual time */
	uint64_t write_time; /* of a stream that outlasts the drive's cache; 0 until known */
	unsigned round, rounds; /* the one being run, and how many have been begun */
	bool cut_short; /* some screening has been left out for lack of time */
	unsigned depths[MAX_DEPTH], depth_count; /* to be screened */
	unsigned proven_depth; /* at which reads have shown no fault */
	struct evidence evidence; /* as of the last look */

	bool medium_known, rotating;
	unsigned medium_flags; /* that apply to every read */
	unsigned empty_flushes; /* in a row: instant, though random writes had just been cached */
	double foreign_excess; /* foreign commands beyond the tolerated share */
	uint64_t longest_stall;
	bool overdue; /* some command has waited 10 s */
	struct reply last_failure;

	struct setup current;
	struct tags tags;
	struct workload_state state;
	struct workload workload;
	struct io_stats *untimed_stats;
	struct accumulator *accumulators[MAX_POINTS];
};

/* session.c. `result` must have its conditions; the session fills in the rest. */
struct session *session_new(struct volume *volume, struct result *result,
			    const struct session_options *options, struct error *error);
/* Adds the notes that sum up the run, and says whether it is complete. */
void session_finish(struct session *session);
void session_free(struct session *session);
/* Ends the run. The first failure is the one that is reported. */
void session_fail(struct session *session, const struct error *error);
uint64_t session_elapsed(const struct session *session);
bool session_running(struct session *session);
/* Whether there is time left to pursue a question. */
bool session_has_time(struct session *session);
bool session_may_stall(const struct session *session);
/* The nearest size of command that this volume takes. */
unsigned session_fit(const struct session *session, unsigned bytes);
/* A workload with its default size and streams, fitted to this volume, at depth 1. */
struct setup session_setup(const struct session *session, const struct workload_kind *kind);
/* The same setup at a level that this volume can run. */
struct setup session_level(const struct session *session, struct setup setup, unsigned level);

/* trial.c. Returns the trial, which lasts until the point's next one, or NULL if there is none.
 */
const struct trial *session_trial(struct session *session, const struct setup *setup,
				  struct trial_length length, bool confirming);
/* The same, but adds to the single trial of the point `sum`. */
const struct trial *session_episode(struct session *session, const struct setup *setup,
				    struct trial_length length, const struct setup *sum);

/* untimed_io.c */
void session_know_medium(struct session *session);

/* rounds.c */
/* Chooses the depths to screen: those given, or if there are none, doublings up to the limit. */
void session_set_depths(struct session *session, const unsigned *depths, unsigned count);
/* Measures each series at each depth, in shuffled rounds, until `until` at the latest. */
void session_screen(struct session *session, const struct setup *series, unsigned count,
		    uint64_t until);
/* Runs the setups together in fresh rounds. False if time ran out first. */
bool session_confirm(struct session *session, const struct wishes *wishes);
/* Measures until the topics from `first` to `last` are settled, or soft_deadline ends. */
void session_pursue(struct session *session, enum topic first, enum topic last);
/* The deepest that may be loaded. */
unsigned session_top(const struct session *session);
