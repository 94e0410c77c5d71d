/* Puts the codes and numbers of an analysis into words. */
#pragma once

#include "core/known.h"
#include "core/text.h"
#include "judge/result/result.h"

/* reason.c */
/* Fills in the sentences and commands of a result that has been analysed. */
void explain_result(struct result *result);

struct reason {
	char text[sizeof(((struct recommendation *)NULL)->reason)];
};

/* The part of the reason that bears on the action. */
struct reason brief_reason(const struct result *result);
/* The same without the gain, the depth and its price, which a table of several drives has. */
struct reason worst_news(const struct result *result);

/* decision_text.c */
/* Of two firmwares of one model. */
struct line firmware_text(const char *faulty, const char *clear, unsigned faulty_drives);
/* Appends the verdict and its cause, with no word about any one host. */
void explain_decision(char *text, size_t size, const struct decision *, const struct curves *);
/* Appends the fault that a soak or a replay met: its worst alert, or else what it needs. */
void explain_fault(char *text, size_t size, unsigned alerts, enum fault_kind fault,
		   const char *needs);
/* Appends that this kind of command must be turned off. */
void explain_unsafe(char *text, size_t size, enum unsafe_command command);
/* After wrong data. */
extern const char check_files[];
/* What to do about each alert; NULL for the other causes. */
extern const char *const alert_advice[CAUSE_COUNT];
/* Why a point with these flags is not evidence, and what would make it so. */
const char *flag_explanation(unsigned flags);

/* verdict.c: what to say first if files_may_be_damaged(). */
extern const char damage_warning[];

/* cause_text.c: the summary and the advice. */
extern const char *const cause_texts[CAUSE_COUNT][2];

/* finding_text.c */
struct summary {
	char text[sizeof(((struct finding *)NULL)->summary)];
};

struct summary finding_summary(const struct finding *finding);
void explain_finding(struct finding *finding, const struct measurement *run);

/* reproducer.c */
const char *fault_text(enum fault_kind fault);

/* remedy_text.c */
void explain_remedy(struct remedy *remedy, const struct measurement *run);

/* alternatives.c */
void explain_alternative(struct alternative *alternative, const struct measurement *run);
extern const char only_marked_gain[];

/* remedy_tests.c */
struct line settings_text(const struct queue_settings *settings);

/* drive_info.c */
struct line known_quirk_text(const struct known_quirk *quirk);

/* wording.c */

/* "fewer than 1 in 50,000 commands", after so many had no fault. */
struct line bound_text(uint64_t clean_commands);
/* Vendor, model and firmware: the one name of a drive, in reports and exports alike. */
struct line drive_title(const struct drive *drive);
/* A probe's load of queries or flushes is named after them, and its size is that of its reads. */
struct line load_text(const struct setup *setup);
/* With commas between. */
struct line workload_names(const struct workload_set *workloads);
