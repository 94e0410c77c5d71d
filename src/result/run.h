/* What one result says about its model, small enough to keep for many thousands. */
#pragma once

#include "core/record.h"

enum { MAX_KINDS = 32 }; /* of workload; they index `deepest` and are the bits of `workloads` */

/* The adapter or bridge that a drive was behind. */
struct link {
	enum scope kind;
	char id[16]; /* vendor:product; empty unless it is well formed */
	char driver[32];
};

/* As sysfs has them. One model can have several, because translators cut it differently. */
struct inquiry_name {
	char model[17], firmware[5];
};

enum setting { SETTING_DEPTH, SETTING_SIZE, SETTING_COUNT };

/* A probe that found something, or that ended in a reset. */
struct sighting {
	char probe[40];
	bool is_reset, not_queuing;
	unsigned last_clean; /* the depth before a reset */
	enum setting cure; /* of what was found; SETTING_COUNT if no limit is one */
};

struct run {
	uint64_t digest, seed;
	char id[65], command[16];
	struct link link;
	struct inquiry_name name;
	bool libata, depth_writable;
	bool complete, flagged, unhealthy;

	enum verdict verdict;
	unsigned depth; /* 0 if inconclusive */
	bool at_least; /* the path kept it from trying deeper */
	double gain, price;
	uint32_t workloads; /* that its verdict rests on */
	uint16_t deepest[MAX_KINDS]; /* of the points that are evidence */

	unsigned limits[SETTING_COUNT]; /* in tags and in KiB; 0 where it found none */
	bool tied_to_link, data_fault, by_latency;
	bool wrong_unqueued, failed_within_limits;
	unsigned edge; /* the last good depth, which the limit may be below */
	int witness; /* the workload that shows the fault; -1 if that is not known */

	char *reason;
	struct sighting *sightings;
	unsigned sighting_count;
};

/* This may analyse `result` again, as if its host had not lowered the depth. */
int run_summarise(struct run *run, struct result *result, struct error *error);
void run_free(struct run *run);
int compare_links(const struct link *a, const struct link *b);
/* The deepest evidence from one workload, or from any if `kind` is -1. */
unsigned run_reach(const struct run *run, int kind);
