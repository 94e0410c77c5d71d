/* A probe looks for one quirk. docs/adding-a-probe.md walks through writing one. */
#pragma once

#include "analysis/order.h"
#include "core/text.h"
#include "sequencer/session.h"

enum need {
	NEEDS_QUEUE = 1 << 0, /* a path that takes at least two tags */
	NEEDS_PLATTER = 1 << 1,
	NEEDS_STALLS = 1 << 2, /* on a disk in use, --allow-stalls */
	NEEDS_NAMING = 1 << 3, /* runs only when --probe names it */
};

typedef void probe_step(struct session *);

/* All probes read, then all write, then all conclude, so each sees what the others measured. */
struct probe {
	const char *name;
	unsigned needs;
	bool in_any_sweep; /* a sweep's own trials are enough to find it */
	probe_step *read; /* NULL if it can do nothing without writing */
	probe_step *write; /* run only with consent; may be NULL */
	void (*conclude)(const struct session *, struct finding *);
};

extern const struct probe probe_depth_ceiling, probe_queued_errors, probe_wrong_data,
	probe_inert_queue, probe_reorder_window, probe_read_collapse, probe_stream_collapse,
	probe_starvation, probe_mixed_commands, probe_size_fault, probe_write_collapse,
	probe_early_ack, probe_cache_inversion, probe_smr_cliff;

enum { PROBE_COUNT = 14 };

/* Causes come before what they can be mistaken for. */
extern const struct probe *const probes[PROBE_COUNT];

/* hunt.c. `chosen` has a bit for each of `probes`; 0 chooses all that need no naming. */
/* Returns such a bit for each probe that was cut short. */
unsigned hunt_measure(struct session *session, unsigned chosen);
/* This and the next come after session_finish. */
void hunt_conclude(struct session *session, unsigned chosen, unsigned unfinished);
/* Adds the findings that a sweep's trials show by themselves. */
void conclude_sweep(struct session *session);

/* shared.c: for probes to use. */
/* Screens a workload at every depth, unless that has been done. */
void measure_curve(struct session *session, const struct workload_kind *kind);
/* Runs a setup until it has sent so many commands, or has had so much time, or meets a few faults.
 */
void expose(struct session *session, const struct setup *setup, uint64_t commands, uint64_t time);
/* Runs two setups side by side in fresh rounds. */
bool confirm_pair(struct session *session, const struct setup *a, const struct setup *b,
		  unsigned rounds);
/* The point of a setup, or NULL if it has no timed trial. */
const struct point *measured(const struct session *session, const struct setup *setup);
bool try_switching_cache(struct session *session);

void verdict_is(struct finding *finding, enum finding_verdict verdict, const char *format, ...)
	PRINTF_LIKE(3, 4);
/* The drive, or the whole path where a bridge or a RAID controller could be at fault unseen. */
enum layer blame(const struct session *session);
/* The figures of a counted fault, and its verdict if it is neither shown nor absent. */
void conclude_onset(const struct onset *onset, const char *events, struct finding *finding);
void conclude_collapse(const struct session *, const struct collapse *, struct finding *);

/* scheduling.c */
struct window {
	unsigned size; /* the most commands that the drive was seen to choose among; 0 if unknown */
	unsigned deepest; /* queue whose order could be read */
	const struct point *narrow_at; /* the shallowest point twice as deep that shows the same */
	double tied;
};

struct window find_window(const struct session *session);
void measure_rotation(struct session *session);
/* Seconds a turn, as measured; 0 if reading one block again is not slowed by the platter. */
double measured_rotation(const struct session *session);
/* Seconds at which the bystander's wait levels off; 0 if it is not held back, or never does. */
double age_limit(const struct session *session);
void measure_portrait(struct session *session);
void draw_portrait(const struct session *session, struct portrait *portrait);
