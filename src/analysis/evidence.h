/* What the trials show about each step of the choice of depth, and what would settle the rest. */
#pragma once

#include "analysis/compare.h"
#include "analysis/onset.h"
#include "analysis/series.h"

/* Faults that are counted. Each rules out the depth where it sets in, and all above. */
enum hazard_kind {
	HAZARD_RETRIES,
	HAZARD_WRONG_DATA,
	HAZARD_ERRORS,
	HAZARD_STARVATION,
	HAZARD_COUNT
};

struct hazard {
	struct onset onset;
	struct setup setup; /* the series that shows it best */
	uint64_t all_commands, deep_commands; /* over all series: at any depth, and above depth 1 */
	uint64_t all_events;
};

enum collapse_state { COLLAPSE_NONE, COLLAPSE_SUSPECTED, COLLAPSE_SHOWN };

/* A workload that is over 10% slower at some depth than at a shallower one. */
struct collapse {
	enum collapse_state state;
	struct setup setup;
	unsigned good, bad, reference;
	struct comparison comparison; /* of `bad` with `reference` */
	unsigned series_compared;
};

struct saturation {
	unsigned series_count; /* that have two depths to compare */
	unsigned level; /* the shallowest shown to be within 5% of the best; 0 if none is */
	unsigned shallowest, deepest;
	bool thin; /* too few trials to say anything */
	struct setup best_gainer;
	unsigned gain_level;
	struct comparison gain; /* of its best allowed depth, `gain_level`, over its shallowest */
};

/* In order of urgency. */
enum topic {
	TOPIC_CEILING,
	TOPIC_WRONG_DATA,
	TOPIC_ERRORS,
	TOPIC_STARVATION,
	TOPIC_READ_COLLAPSE,
	TOPIC_WRITE_COLLAPSE,
	TOPIC_LATENCY,
	TOPIC_SATURATION,
	TOPIC_COUNT,
};

struct evidence {
	struct hazard hazards[HAZARD_COUNT];
	struct collapse read_collapse, write_collapse;
	unsigned latency_good, latency_bad; /* the second is MAX_LEVELS if no depth is too slow */
	struct setup latency_setup;
	unsigned safe_level; /* the deepest that may be loaded: no retries, errors or wrong data */
	unsigned good_level; /* the deepest that no step has dropped; MAX_DEPTH if none was */
	struct saturation saturation;
	struct wishes wishes[TOPIC_COUNT];
};

void weigh(const struct result *result, struct evidence *evidence);

uint64_t hazard_events(enum hazard_kind kind, const struct trial *trial);
void find_hazard(const struct result *, enum hazard_kind, unsigned below, struct hazard *,
		 struct wishes *);
void find_collapse(const struct result *, bool of_writes, unsigned below, struct collapse *,
		   struct wishes *);
/* With `capped`, only depths up to half of `good_level` are tried: nearer ones gain nothing over
 * the edge itself. */
void find_saturation(const struct result *, unsigned safe_level, unsigned good_level, bool capped,
		     struct saturation *, struct wishes *);
double least_gain(const struct saturation *);
