/* What the trials show about depth, and which further trials would settle the rest. */
#pragma once

#include "judge/analysis/compare.h"
#include "judge/analysis/onset.h"
#include "judge/analysis/thresholds.h"

/* In order of urgency. Each is made among the depths that the earlier ones have left. */
enum check {
	CHECK_RETRIES,
	CHECK_WRONG_DATA,
	CHECK_ERRORS,
	CHECK_STARVATION,
	CHECK_READ_LOSS,
	CHECK_WRITE_LOSS,
	CHECK_LATENCY,
	CHECK_SATURATION,
	CHECK_COUNT,
	COUNTED_CHECKS = CHECK_READ_LOSS, /* those before it count events */
};

struct counted_fault {
	struct onset onset;
	struct setup setup; /* the series that shows it best */
	uint64_t events, commands; /* over all series and depths */
	unsigned deepest, largest; /* depth and size among those commands */
};

/* A workload that is slower at some depth than at a shallower one. */
struct loss {
	enum cause cause; /* a step, a slope, a trade-off, unconfirmed, none, or no evidence */
	struct setup setup;
	unsigned good, bad; /* the last good depth, and the next that was measured */
	unsigned reference, slow;
	struct comparison comparison; /* of `slow` with `reference` */
	bool cured_at_1; /* depth 1 wins back most of the loss */
	unsigned deepest; /* that every workload was compared at */
};

/* The throughput of the workloads that count for speed, up to some depth. */
struct curves {
	enum cause doubt; /* why they give no depth; CAUSE_NONE if they give one */
	unsigned flags; /* of the points, with CAUSE_NO_EVIDENCE */
	struct setup suspect; /* a point with a fault that is not confirmed; its kind may be NULL */
	struct setup unmet; /* likewise the shallowest point, if even that is over --max-latency */
	struct workload_set workloads; /* that are usable */
	bool has_writes, lacks_writes; /* the second if writes were run, but are not usable */
	unsigned shallowest, deepest; /* the second on every workload */
	unsigned saturation; /* the depth at which the gain ends */
	unsigned in_force;
	bool covers_in_force, slower_in_force;
	struct setup gainer; /* the workload that gains most, at the depth of that gain */
	struct estimate gain; /* over `shallowest` */
};

struct evidence {
	const struct measurement *run;
	struct counted_fault faults[COUNTED_CHECKS];
	struct loss read_loss, write_loss;
	unsigned latency_good; /* the deepest that meets --max-latency; 0 if none or all do */
	struct setup latency_bad; /* the shallowest that does not; its kind is NULL if all do */
	bool latency_unchecked; /* then neither of those two is known */
	unsigned alerts; /* once the findings are known; a CAUSE_BIT for each */
	bool waits_tested; /* through the block layer, so that those at the drive decide nothing */
	unsigned safe_level; /* the deepest that may be loaded: no retries, errors or wrong data */
	unsigned good_level; /* the deepest that no check rules out; MAX_DEPTH if none does */
	struct trial_requests requests[CHECK_COUNT];
};

/* evidence.c */
void analyse_trials(const struct measurement *run, struct evidence *evidence);

/* counted_fault.c. Depths from `below` up are left out, here and in find_loss. */
uint64_t fault_events(enum check check, const struct trial *trial);
/* A drive stops for seconds at a bad sector, so stalls beside one say nothing more. */
uint64_t unexplained_stalls(const struct faults *faults);
void find_counted_fault(const struct measurement *, enum check, unsigned below,
			struct counted_fault *, struct trial_requests *);

/* alerts.c */
bool had_link_errors(const struct measurement *);

/* loss.c */
void find_loss(const struct measurement *, bool of_writes, unsigned below, struct loss *,
	       struct trial_requests *);

static inline bool loss_is_fault(const struct loss *loss)
{
	return loss->cause == CAUSE_LOSS_STEP || loss->cause == CAUSE_LOSS_SLOPE;
}

/* curves.c. `cap` is MAX_DEPTH if there is none. */
void summarise_curves(const struct evidence *, unsigned cap, struct curves *,
		      struct trial_requests *);

static inline bool seems_to_gain(const struct curves *curves)
{
	return curves->gain.value * SATURATED_RATIO > 1;
}

static inline bool gains(const struct curves *curves)
{
	return seems_to_gain(curves) && curves->gain.low > 1;
}
