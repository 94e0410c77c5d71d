/* From constraints and curves to a verdict, a depth and remedies, for one run or for a model. */
#pragma once

#include "judge/analysis/evidence.h"
#include "judge/analysis/finding.h"

enum scope { SCOPE_MODEL, SCOPE_ADAPTER, SCOPE_BRIDGE };
enum verdict {
	VERDICT_INCONCLUSIVE,
	VERDICT_HELPS,
	VERDICT_NO_EFFECT,
	VERDICT_HARMS,
	VERDICT_MEETS_LIMIT
};

/* NULL-terminated, in the order of each enum. */
extern const char *const scope_names[], *const verdict_names[];

/* The adapter or bridge that a drive was behind. */
struct link {
	enum scope kind;
	char id[16]; /* vendor:product; empty unless it is well formed, and so safe in a command */
	char driver[32];
	bool libata, uas, depth_writable;
	char quirks[32]; /* of a bridge: the usb-storage.quirks letters in force */
};

/* A fault or a demand of the user, and the setting that it limits, if it limits one. */
struct constraint {
	enum cause cause; /* CAUSE_NONE stands for no constraint */
	enum setting setting;
	unsigned limit; /* tags, KiB, a scheduler, or 0 for write-through */
	enum scope scope;
	bool confirmed;
	bool tested; /* its remedy cured it through the block layer */
	bool marked; /* it cures only for programs that ask for priority */
	bool cap_refuted; /* a cap did not cure it there, so it has no setting */
	/* The evidence. */
	char probe[40]; /* empty if no probe gave it */
	bool not_queuing, cured_at_1;
	unsigned source; /* among merged runs, the index of its own */
	unsigned good; /* the last depth without the fault */
	struct setup setup; /* the load, at the first depth with it; its kind may be NULL */
	double loss, max_latency_us;
	double chance_at_1; /* of struct clean_depth; 0 where it is not known */
	double most_iops; /* of durable writes that wait for the medium */
};

/* A kind of command that a drive must not be sent. No udev rule can stop one. */
enum unsafe_command { UNSAFE_NONE, UNSAFE_FUA, UNSAFE_QUEUED_TRIM, UNSAFE_TRIM, UNSAFE_COUNT };

struct unsafe_kind {
	const char *name; /* starts a sentence */
	const char *limit; /* in a list of limits */
	const char *parameter; /* for libata.force */
};

extern const struct unsafe_kind unsafe_kinds[UNSAFE_COUNT];

/* What to do with the depth in force. */
enum depth_step {
	DEPTH_NONE,
	DEPTH_LOWER,
	DEPTH_RAISE,
	DEPTH_KEEP,
	DEPTH_KEEP_UNMEASURED, /* it is deeper than what was measured */
	/* A deeper queue would be allowed, but: */
	DEPTH_KEEP_NOT_SLOWER,
	DEPTH_KEEP_KNOWN_QUIRK,
	DEPTH_KEEP_NO_WRITES,
};

struct decision {
	enum verdict verdict;
	enum cause cause;
	unsigned depth; /* the cap, or else where the gain ends; 0 if inconclusive */
	unsigned saturation; /* where the gain ends; 0 if unknown */
	bool capped, change;
	enum depth_step step;
	struct constraint limit; /* the cap, or else an unconfirmed one */
	unsigned known_limit; /* from the known-quirk table; 0 if it has none */
	bool known_quirk_open; /* that limit is below the depth in force, and no write tested it */
};

struct remedy {
	enum setting setting;
	enum cause cause;
	unsigned old_value, value; /* 0 is an old value that is not known */
	enum scope scope;
	bool confirmed;
	bool tested; /* through the block layer */
	/* In words; `value_text` is for the settings that take no number. */
	char value_text[48], what[400], apply[1900], undo[1100];
};

/* constraint.c */
struct link link_of(const struct path *path);
/* Its cause is CAUSE_NONE if the finding is of no fault. */
struct constraint constraint_of(const struct finding *finding, const struct link *link);
/* UNSAFE_NONE unless the constraint is confirmed. */
enum unsafe_command unsafe_command_of(const struct constraint *constraint);
/* Whether `one` is the more binding of two constraints on the same setting. */
bool is_tighter(const struct constraint *one, const struct constraint *other);

/* decision.c */
struct decision decide(const struct constraint *constraints, unsigned count,
		       const struct curves *curves);

/* remedy.c. Its cause is CAUSE_NONE if nothing can or should be set on this link. */
struct remedy remedy_for(const struct constraint *constraint, const struct link *link);

/* alerts.c: what is worse news than any depth, as a CAUSE_BIT for each. */
unsigned find_alerts(const struct evidence *, const struct finding *findings, unsigned count);
/* 0 if there was none. */
unsigned shallowest_wrong_data(const struct measurement *run);
/* Of loads that only read: a flush or a full write cache can stall a healthy drive. */
uint64_t count_freezes(const struct measurement *run);
/* In a run that only reads, also those in the probes' own loads, which may have provoked them. */
uint64_t count_stalls_in_reads(const struct measurement *run);
