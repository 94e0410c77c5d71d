/* A drive's health: its counts, the signs of trouble that it shows, and the grade that they give.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum health_grade { HEALTH_UNGRADED, HEALTH_GOOD, HEALTH_SUSPECT, HEALTH_FAILING };

/* The worst come first. Each has its code, the grade that it gives, and the word for `overall`.
 * docs/diagnosis.md has the rules and their sources. */
#define HEALTH_REASONS(X) \
	X(FAILURE_PREDICTED, "failure-predicted", FAILING, "BAD_STATUS") \
	X(MANY_BAD_SECTORS, "many-bad-sectors", FAILING, "BAD_SECTOR_MANY") \
	X(PREFAILURE_ATTRIBUTE, "prefailure-attribute", FAILING, "BAD_ATTRIBUTE_NOW") \
	X(BAD_SECTORS, "bad-sectors", SUSPECT, "BAD_SECTOR") \
	X(GROWN_DEFECTS, "grown-defects", SUSPECT, "BAD_SECTOR") \
	X(UNCORRECTABLE, "uncorrectable-errors", SUSPECT, "BAD_SECTOR") \
	X(RECENT_ERRORS, "recent-errors", SUSPECT, "BAD_SECTOR") \
	X(SELF_TEST, "self-test-failed", SUSPECT, "BAD_SELF_TEST") \
	X(USAGE_ATTRIBUTE, "usage-attribute", SUSPECT, "BAD_USAGE") \
	X(WORN, "worn-out", SUSPECT, "BAD_USAGE") \
	X(PAST_ATTRIBUTE, "past-attribute", GOOD, "BAD_ATTRIBUTE_IN_THE_PAST") \
	X(TEMPERATURE, "temperature", GOOD, "GOOD") \
	X(LINK_ERRORS, "link-errors", GOOD, "GOOD")

#define HEALTH_REASON_CONSTANT(constant, ...) REASON_##constant,
enum health_reason { HEALTH_REASONS(HEALTH_REASON_CONSTANT) HEALTH_REASON_COUNT };

/* A raw value from here on is a vendor's packed data or a counter that ran below zero. */
enum { IMPLAUSIBLE_SECTORS = 1 << 24 };

/* A count of -1 is one that the drive did not give. */
struct health {
	enum health_grade grade;
	unsigned reasons; /* a bit for each enum health_reason */
	char overall[32]; /* the worst reason in libatasmart's style; empty without a grade */
	int64_t bad_sectors; /* ATA: reallocated and pending. SCSI: uncorrected reads and writes */
	int64_t uncorrectable; /* ATA: reported, or found by a scan. SCSI: uncorrected verifies */
	int64_t grown_defects, percent_used, crc_errors;
	unsigned failed_attribute; /* the number of the one behind the worst such reason, or 0 */
	bool has_temperature;
	double celsius;
	char ncq_error[96]; /* the last failed queued command, from the drive's log */
	char missing[160]; /* why there is no reading */
};

#define HEALTH_UNKNOWN \
	((struct health){.bad_sectors = -1, \
			 .uncorrectable = -1, \
			 .grown_defects = -1, \
			 .percent_used = -1, \
			 .crc_errors = -1})

/* NULL-terminated, in the order of each enum. */
extern const char *const health_grade_names[], *const health_reason_names[];

static inline bool health_has(const struct health *health, enum health_reason reason)
{
	return health->reasons >> reason & 1;
}

static inline void health_note(struct health *health, enum health_reason reason, bool holds)
{
	health->reasons |= (unsigned)holds << reason;
}

static inline bool health_is_failing(const struct health *health)
{
	return health->grade == HEALTH_FAILING;
}

static inline bool count_rose(int64_t before, int64_t after)
{
	return before >= 0 && after > before;
}

/* Adds to a count that may be unknown so far. */
void health_add_count(int64_t *total, uint64_t count);
bool health_has_figures(const struct health *health);

struct drive;
/* Adds the reasons that follow from the counts to those already noted, and sets the grade. Only a
 * drive that has `reported` its status or its attributes can be good. */
void health_grade(struct health *health, const struct drive *drive, bool reported);
/* For a reading from a result file, where `overall` may be all that stands for the reasons. */
void health_grade_saved(struct health *health, const struct drive *drive);
