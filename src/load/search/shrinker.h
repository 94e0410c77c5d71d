/* The state of shrinking one fault, for the files of the search alone. */
#pragma once

#include "load/search/candidate.h"
#include "load/sequencer/internal.h"

/* A candidate is given the commands in which the best one would have had this many faults. */
enum { FAULTS_DUE = 5 };

/* What a candidate has been given, and has provoked. Time leaves out the faults' own. */
struct tally {
	double commands, seconds, faults;
};

struct shrinker {
	struct session *session;
	struct volume *volume;
	enum fault_kind fault;
	struct candidate best; /* the simplest that has provoked the fault */
	struct tally recent; /* of the last few that were the best, the older counting for less */
	struct tally own; /* of `best` alone */
	struct sighting sighting;
	struct reproducer *reproducer; /* NULL if it is only asked whether the fault repeats */
	uint64_t until; /* of the current stage, by the clock of shrinking_time */
	bool after_pause; /* the last run had an idle gap, a stall or a time-out */
	unsigned lead_in_resets;
};

/* tries.c */
/* The drive's clock, without what has been spent on faults and on waiting between time-outs. */
uint64_t shrinking_time(const struct shrinker *shrinker);
/* Of the current stage. */
uint64_t time_left(const struct shrinker *shrinker);
bool may_try(struct shrinker *shrinker);
/* Multiplies the sum by `weight` first. */
void add_tally(struct tally *sum, double weight, struct tally more);
/* Runs the candidate until it has reached any one figure of `most`. */
struct tally provoke(struct shrinker *, const struct candidate *, struct tally most);
/* Makes it the best if it provokes the fault about as soon as the best would. Takes over its body.
 */
bool try_candidate(struct shrinker *shrinker, struct candidate candidate);
/* Runs the best again, so that its rate is better known. */
void measure_best(struct shrinker *shrinker, double faults, uint64_t time);
/* Finds the first candidate that repeats the fault of the history. */
bool find_start(struct shrinker *shrinker, const struct load_history *history);

/* stall_controls.c */
bool stalls_more_than_controls(struct shrinker *shrinker);

/* controls.c */
/* Enters the rates of the best and of its controls in the reproducer. */
void measure_rates(struct shrinker *shrinker);

/* reduce.c */
void reduce(struct shrinker *shrinker);
bool drop_needless_addresses(struct shrinker *shrinker, struct candidate *candidate);
