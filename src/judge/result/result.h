/* A measurement and all that follows from it. docs/result.schema.json describes its file. */
#pragma once

#include <json-c/json.h>

#include "judge/analysis/bystander.h"
#include "judge/analysis/remedy_test.h"

enum {
	RESULT_FORMAT = 1,
	MAX_CONSTRAINTS = MAX_FINDINGS + SETTING_COUNT + 4,
	MAX_REMEDIES = SETTING_COUNT
};

/* `limit` is to apply the remedies, and `return` says that this unit is faulty. */
enum action { ACTION_KEEP, ACTION_LIMIT, ACTION_RETURN, ACTION_RETEST };

extern const char *const action_names[];

/* What the action is for. */
enum problem {
	PROBLEM_ALERT,
	PROBLEM_LOAD_ENDED,
	PROBLEM_REMEDIED, /* a setting cures it */
	PROBLEM_FINDING, /* no setting does, or it is not confirmed */
	PROBLEM_FAILED_COMMANDS,
	PROBLEM_KERNEL_LOG,
	PROBLEM_STALLS,
	PROBLEM_POOR_HEALTH,
	PROBLEM_TWINS,
	PROBLEM_INCOMPLETE,
	PROBLEM_NCQ_OFF, /* libata had turned it off before the run */
	PROBLEM_NO_ANSWER,
	PROBLEM_NONE,
};

/* Whether a drive is in trouble. The exit status, the tables and the pages all go by this. */
struct judgement {
	enum action action;
	enum problem problem;
	enum cause cause; /* of that problem; CAUSE_NONE for those that have no code */
	bool fault; /* a quirk, harm, failed commands, wrong data, a bad link or a failing drive */
	bool trouble; /* a fault, stalls, poor health, or being worse than its twins */
	bool unanswered; /* the run ended early, sent nothing, or compared depths and gave none */
};

/* A tested remedy that only some users want, and that is therefore not among `remedies`. */
enum alternative_kind { ALTERNATIVE_PRIORITY, ALTERNATIVE_BFQ, ALTERNATIVE_COUNT };
/* A scheduler and the two switches. */
enum { MAX_ALTERNATIVE_REMEDIES = 3 };

extern const char *const alternative_names[];

struct alternative {
	enum alternative_kind kind;
	struct remedy_tests tests;
	struct remedy remedies[MAX_ALTERNATIVE_REMEDIES];
	unsigned remedy_count;
	char reason[800]; /* in words */
};

struct recommendation {
	struct judgement judgement;
	struct decision decision;
	unsigned alerts;
	enum cause cause; /* the worst alert, or else the decision's */
	double gain; /* of random reads at the advised depth over depth 1; 0 if unknown */
	double price; /* the share of random reads that the change gives up */
	unsigned price_against; /* the depth that it is measured from; 0 if there is no price */
	struct wait_trade wait;
	bool wait_cut_off; /* at a depth that the advice allows */
	bool price_tested; /* through the block layer, and not at the drive */
	struct remedy_tests tests;
	struct remedy remedies[MAX_REMEDIES];
	unsigned remedy_count;
	struct alternative alternatives[ALTERNATIVE_COUNT];
	unsigned alternative_count;
	/* In words. A reason that is there before the report has run is one that was saved. */
	char reason[2000], trade[480], workloads[160];
};

struct result {
	struct measurement run;
	struct finding findings[MAX_FINDINGS];
	unsigned finding_count;
	struct finding failure; /* for the fault that ended the load, if one did */
	struct scheduler_profile profile;
	struct constraint constraints[MAX_CONSTRAINTS];
	unsigned constraint_count;
	struct curves curves;
	struct recommendation recommendation;
	unsigned chosen; /* a bit for each alternative that is to count among the constraints */
};

/* analyse.c */
struct result *result_new(void);
void result_free(struct result *result);
/* Works out all else from `result->run`, as codes and numbers. */
void analyse(struct result *result);
/* The steps after the findings. `saved` is the advice of a result that has no trials, or NULL. */
void advise(struct result *, const struct evidence *, const struct recommendation *saved);

/* judgement.c: the last step of `advise`. */
struct judgement judge_drive(const struct result *result);

/* judgement.c: the cause that the first confirmed remedy is for, or CAUSE_NONE. */
enum cause first_remedied(const struct recommendation *advice);

/* judgement.c: the finding of the problem that the action is for, or NULL. */
const struct finding *finding_of_problem(const struct result *result);

/* judgement.c: whether a soak or a replay met a fault, and gives no depth for it. */
bool has_only_fault(const struct result *result);

/* constraints.c: a step of `advise`. It also judges the tests of their remedies. */
void gather_constraints(struct result *, const struct evidence *,
			const struct recommendation *saved);

/* alternatives.c: a step of `gather_constraints`, once the plan against stalls has been judged. */
void find_alternatives(struct result *result);
/* NULL if the result does not offer it. */
const struct alternative *alternative_of(const struct result *result, enum alternative_kind kind);

/* recorded.c: in place of `analyse`, where the file lacks the evidence for what it concluded. */
int analyse_recorded(struct result *result, struct error *error);
bool has_trials(const struct measurement *run);

/* write.c. Each returns a document for the caller to put. */
json_object *result_json(const struct result *result);
/* What `list` and `info` show. Unlike a result, it may hold the serial and who uses the disk.
 * `path`, `health` and `users` are NULL where they are not known. */
json_object *drive_json(const struct drive *drive, const struct path *path,
			const struct health *health, const char *users);
/* Adds the workload and every attribute to an object, under the keys of a result. */
void build_load(json_object *parent, const struct setup *setup);
/* On one line. The text lasts as long as the document. */
const char *json_line(json_object *document);
