/* What the subcommands that load a drive share: several drives measured at once. */
#pragma once

#include <limits.h>
#include <pthread.h>

#include "cli/options.h"
#include "cli/trace.h"
#include "judge/merge/merge.h"
#include "output/report/explain.h"

/* The long options that they all take. */
#define MEASURING_OPTIONS \
	"depth", "depths", "time", "range", "commands", "destroy-data", "raise-depth", \
		"allow-stalls", "allow-nonblank", "allow-degraded", "seed", "json", "output", \
		"verbose", "trace", "keep-serials"

struct job_set;

/* One volume, and its result. */
struct job {
	struct job_set *set;
	const char *name;
	struct volume volume;
	struct result *result;
	struct session *session; /* NULL for a drive that could not be opened, or has ended */
	unsigned first_device; /* its index in the set's `devices` */
	struct adapter *adapter; /* NULL unless other jobs share it */
	struct progress progress;
	struct tracer tracer;
	struct health health[MAX_MEMBERS];
	pthread_t thread;
	bool has_thread, ended;
	char saved_as[PATH_MAX]; /* empty unless its result has a file of its own in a folder */
};

/* What sets one subcommand apart. */
struct job_kind {
	bool writes;
	bool fills; /* with consent, it writes a blank drive even if its workloads only read */
	bool stalls; /* a disk in use needs --allow-stalls */
	bool plays_sequences;
	bool ignores_speed;
	bool expects_faults; /* so one that ends the load is its answer, and no failure of the run
			      */
	uint64_t time_limit;
	const void *context;
	int (*check)(struct job *, struct error *); /* before any drive is loaded; may be NULL */
	void (*measure)(struct job *);
};

struct job_set {
	struct options options;
	struct job_kind kind;
	atomic_int stop_signal;
	struct trace trace;
	struct device *devices[MAX_DRIVES]; /* NULL once closed */
	const char *names[MAX_DRIVES];
	unsigned device_count;
	struct job jobs[MAX_DRIVES];
	atomic_uint job_count; /* the progress bar reads it */
	pthread_mutex_t lock; /* for what follows, and for saving */
	unsigned ended_count;
	struct merge merge; /* of several drives, once the last has ended */
	unsigned sequence_count; /* that have been saved, and not yet announced */
	char sequence_files[PATH_MAX];
	bool said_in_use;
	bool output_lacks_results; /* it could not be written, or is a pipe */
	int status; /* the highest so far */
	bool unanswered; /* some sweep or hunt gave no depth */
};

/* jobs.c. Returns the exit status. */
int run_jobs(const struct options *options, const struct job_kind *kind);
/* Lets the drive's reads and writes go by ATA PASS-THROUGH, where libata would turn NCQ off. */
void allow_uncounted_commands(struct job *job);
void jobs_fail(struct job_set *set, const char *subject, const struct error *error);

/* job_threads.c */
void measure_and_save(struct job_set *set);

/* open_drives.c. Opens the drives and makes the jobs. One of several that fails gets a job with
 * only a result; any other error returns -1, so that nothing is written to any drive. */
int open_drives(struct job_set *set);
void close_devices(struct job_set *set, unsigned first, unsigned count);
bool devices_share_adapter(const struct device *one, const struct device *other);

/* fault_files.c. Each says where it has put the file: in the current folder, if it can. */
void save_last_commands(const struct job *job, const struct load_history *history);
void save_reproducer(const struct job *job);
/* A sweep or hunt of several drives says it once, at its end. */
void announce_sequences(const struct job_set *set);

/* warnings.c: what the reader of a result should know. */
void warn_about_path(struct job *job);
void record_health_before(struct job *job);
void record_health_after(struct job *job);
/* Says which of a stripe's drives gave the wrong data. */
void note_stripe_mismatches(struct job *job);

/* save.c */
int check_destinations(const struct options *options, struct error *error);
/* Called once for each job, as it ends. */
void save_result(struct job *job);
void print_results(struct job_set *set);

/* signal_thread.c: a thread that takes the signals and draws the progress bar. */
int signal_thread_start(struct job_set *set, struct error *error);
void signal_thread_stop(void);
/* How often the process has been continued after being stopped. Any thread may ask. */
unsigned times_resumed(void);
/* From here on a signal ends the program as usual. */
void unblock_signals(void);
