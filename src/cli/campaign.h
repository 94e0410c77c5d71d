/* What `run`, `sweep`, `hunt` and `soak` share: several drives measured at once. */
#pragma once

#include <pthread.h>

#include "cli/options.h"
#include "cli/trace.h"

/* The long options that all four take. */
#define MEASURING_OPTIONS \
	"depth", "depths", "time", "range", "commands", "destroy-data", "raise-depth", \
		"allow-stalls", "allow-nonblank", "allow-degraded", "seed", "json", "output", \
		"trace"

struct campaign;

/* One volume, and its result. */
struct job {
	struct campaign *campaign;
	const char *name;
	struct volume volume;
	struct result *result;
	struct session *session;
	struct progress progress;
	struct tracer tracer;
	struct health health[MAX_MEMBERS];
	pthread_t thread;
	uint64_t duration;
	unsigned unfinished_probes;
	bool faulted; /* a soak stopped at a fault */
};

/* What sets one subcommand apart. */
struct method {
	bool writes;
	bool stalls; /* a disk in use needs --allow-stalls */
	bool keeps_last_commands;
	uint64_t time_limit;
	void (*measure)(struct job *);
	void (*conclude)(struct job *); /* after the last trial; may be NULL */
};

struct campaign {
	struct options options;
	struct method method;
	struct control control;
	struct trace trace;
	struct device *devices[MAX_DRIVES];
	const char *names[MAX_DRIVES];
	unsigned device_count;
	struct job jobs[MAX_DRIVES];
	atomic_uint job_count; /* the progress bar reads it */
	int status; /* the gravest so far */
};

/* campaign.c. Returns the exit status. */
int campaign_run(const struct options *options, const struct method *method);
void campaign_fail(struct campaign *campaign, const char *subject, const struct error *error);

/* enlist.c. Opens the drives and makes the jobs. A drive that fails is left out; any other error
 * returns -1, so that nothing is written to any drive. */
int enlist_drives(struct campaign *campaign);

/* cautions.c: what the reader of a result should know. */
void caution_about_path(struct job *job);
void record_health_before(struct job *job);
void record_health_after(struct job *job);
/* Says which of a stripe's drives gave the wrong data. */
void place_mismatches(struct job *job);

/* deliver.c */
int check_destinations(const struct options *options, struct error *error);
void save_results(struct campaign *campaign);
void print_results(struct campaign *campaign);

/* watcher.c: a thread that takes the signals and draws the progress bar. */
int watcher_start(struct campaign *campaign, struct error *error);
void watcher_stop(void);
/* From here on a signal ends the program as usual. */
void watcher_release_signals(void);
