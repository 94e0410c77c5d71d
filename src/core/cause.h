/* The codes that say why: why a probe gave its answer, and why a run gave its advice. */
#pragma once

#include <stdbool.h>

/*
 * Each row has the constant, the name in the result file, the verdict of a finding with this cause,
 * the fix that it calls for, and the traits of analysis/finding.h. report/cause_text.c has the
 * sentences. The rows down to FREEZES are the alerts, worst first. */
/* clang-format off */
#define CAUSES(X) \
	X(NONE,			"none",				INCONCLUSIVE, NONE, 0) \
	X(WRONG_UNQUEUED,	"wrong-data-at-depth-1",	FOUND, NONE, NOT_QUEUING) \
	X(WRONG_QUEUED,		"wrong-data-when-queued",	FOUND, NO_QUEUING, HARMS) \
	X(WRONG_MIXED,		"wrong-data-after-unqueued",	FOUND, NO_QUEUING, HARMS) \
	X(WRONG_SUSPECTED,	"wrong-data-unconfirmed",	FOUND, NO_QUEUING, HARMS | UNCONFIRMED) \
	X(WRONG_UNKNOWN,	"wrong-data-cause-unknown",	FOUND, NONE, 0) \
	X(FAILING_DRIVE,	"failing-drive",		FOUND, NONE, NOT_QUEUING) \
	X(BAD_MEDIA,		"bad-media",			CLEAR, NONE, NOT_QUEUING) \
	X(BAD_LINK,		"bad-link",			CLEAR, NONE, NOT_QUEUING) \
	X(ERRORS_UNQUEUED,	"errors-at-depth-1",		CLEAR, NONE, NOT_QUEUING) \
	X(FREEZES,		"freezes",			OBSERVED, NONE, 0) \
	/* What ends a load. */ \
	X(TIMEOUT,		"time-out",			INCONCLUSIVE, DEPTH, RECOVERY) \
	X(RESET,		"reset",			INCONCLUSIVE, DEPTH, RECOVERY) \
	X(NCQ_DROPPED,		"ncq-dropped",			INCONCLUSIVE, DEPTH, RECOVERY) \
	X(FAILED_COMMAND,	"failed-command",		INCONCLUSIVE, DEPTH, ONE_ERROR) \
	X(LARGE_TIMEOUT,	"time-out-when-large",		INCONCLUSIVE, SIZE, NOT_QUEUING | OF_ADAPTER | UNCONFIRMED) \
	X(TRIM_TIMEOUT,		"time-out-with-queued-trim",	INCONCLUSIVE, NO_QUEUED_TRIM, UNCONFIRMED | REPEAT_CONFIRMS) \
	X(MEDIUM_ERROR,		"medium-error",			INCONCLUSIVE, NONE, NOT_QUEUING) \
	X(LONG_WAIT,		"long-wait",			INCONCLUSIVE, NONE, 0) \
	X(STALLED,		"stalled",			INCONCLUSIVE, NONE, 0) \
	/* Limits on the depth. */ \
	X(TASK_SET_FULL,	"task-set-full",		FOUND, DEPTH, 0) \
	X(RETRIED_UNSEEN,	"retried-unseen",		FOUND, DEPTH, 0) \
	X(ERRORS_QUEUED,	"errors-when-queued",		FOUND, DEPTH, HARMS | OF_ADAPTER | ENDANGERS) \
	X(PATTERN_QUEUED,	"pattern-when-queued",		FOUND, DEPTH, HARMS | OF_ADAPTER | ENDANGERS) \
	X(PATTERN_REPEATED,	"pattern-repeated",		FOUND, DEPTH, ONE_ERROR | ENDANGERS) \
	X(STARVED_READ,		"starved-read",			FOUND, DEPTH, HARMS) \
	X(LOSS_STEP,		"throughput-step",		FOUND, DEPTH, HARMS) \
	X(LOSS_SLOPE,		"throughput-slope",		FOUND, DEPTH, HARMS) \
	X(SUSPECTED,		"fault-unconfirmed",		INCONCLUSIVE, DEPTH, HARMS | UNCONFIRMED) \
	X(MAX_LATENCY,		"max-latency",			OBSERVED, DEPTH, 0) \
	X(KNOWN_QUIRK,		"known-quirk",			INCONCLUSIVE, DEPTH, UNCONFIRMED) \
	X(RECORDED,		"recorded",			INCONCLUSIVE, NONE, 0) \
	X(RECORDED_HARM,	"recorded-harm",		FOUND, DEPTH, HARMS) \
	X(RECORDED_LIMIT,	"recorded-limit",		FOUND, DEPTH, 0) \
	/* Faults that no depth cures. */ \
	X(NO_REORDERING,	"no-reordering",		FOUND, NONE, 0) \
	X(NARROW_WINDOW,	"narrow-window",		FOUND, NONE, 0) \
	X(SLOW_STREAMS,		"slow-streams",			FOUND, NONE, 0) \
	X(MIXED_STALLS,		"stalls-after-unqueued",	FOUND, NONE, ENDANGERS) \
	X(MIXED_ERRORS,		"errors-after-unqueued",	FOUND, NONE, ENDANGERS) \
	X(PATTERN_UNQUEUED,	"pattern-at-depth-1",		FOUND, NONE, NOT_QUEUING | ENDANGERS) \
	X(PATTERN_LARGE,	"pattern-when-large",		FOUND, SIZE, NOT_QUEUING | OF_ADAPTER | ENDANGERS) \
	X(PATTERN_FUA,		"pattern-with-fua",		FOUND, WRITE_THROUGH, NOT_QUEUING | ENDANGERS) \
	X(EARLY_COMPLETION,	"durable-write-too-fast",	FOUND, WRITE_THROUGH, 0) \
	X(CACHE_SLOWS,		"faster-without-cache",		FOUND, WRITE_THROUGH, 0) \
	X(LARGE_ERRORS,		"errors-when-large",		FOUND, SIZE, NOT_QUEUING | OF_ADAPTER | ENDANGERS) \
	X(LARGE_STALLS,		"stalls-when-large",		FOUND, SIZE, NOT_QUEUING | OF_ADAPTER | ENDANGERS) \
	X(QUEUED_TRIM_DAMAGE,	"queued-trim-damages",		FOUND, NO_QUEUED_TRIM, ENDANGERS) \
	X(QUEUED_TRIM_ERRORS,	"queued-trim-fails",		FOUND, NO_QUEUED_TRIM, ENDANGERS) \
	X(QUEUED_TRIM_STALLS,	"queued-trim-stalls",		FOUND, NO_QUEUED_TRIM, ENDANGERS) \
	X(TRIM_DAMAGE,		"trim-damages",			FOUND, NO_TRIM, ENDANGERS) \
	X(TRIM_ERRORS,		"trim-fails",			FOUND, NO_TRIM, ENDANGERS) \
	X(MEDIA_CACHE_FULL,	"media-cache-full",		FOUND, NONE, NOT_QUEUING | IN_DRIVE) \
	X(SPLIT_REQUESTS,	"split-by-block-layer",		FOUND, NONE, NOT_QUEUING | IN_BLOCK_LAYER) \
	/* Normal behaviour. */ \
	X(BLOCK_LAYER_LOSS,	"slower-through-block-layer",	OBSERVED, NONE, IN_BLOCK_LAYER) \
	X(LOSS_BELOW_BLOCK_LAYER, "loss-below-block-layer",	OBSERVED, NONE, 0) \
	X(PATHS_AGREE,		"paths-agree",			CLEAR, NONE, 0) \
	X(DEEP_TASK_SET,	"deep-task-set",		OBSERVED, NONE, 0) \
	X(TRADE_OFF,		"trade-off",			OBSERVED, NONE, 0) \
	X(LIKE_NV_CACHE,	"like-non-volatile-cache",	OBSERVED, NONE, 0) \
	X(WRITES_HIDDEN,	"cache-hides-writes",		OBSERVED, NONE, 0) \
	X(VOLUME_STREAMS,	"streams-share-disks",		OBSERVED, NONE, 0) \
	X(SLOW_TRIM,		"slow-trim",			OBSERVED, NONE, 0) \
	X(FOLLOWS_FROM,		"follows-from-another",		OBSERVED, NONE, 0) \
	X(RETRIES_UNQUEUED,	"retries-at-depth-1",		CLEAR, NONE, NOT_QUEUING) \
	X(NO_RETRIES,		"no-retries",			CLEAR, NONE, 0) \
	X(NO_ERRORS,		"no-errors",			CLEAR, NONE, 0) \
	X(NO_MISMATCH,		"no-mismatch",			CLEAR, NONE, 0) \
	X(NO_LOSS,		"no-loss",			CLEAR, NONE, 0) \
	X(REORDERS,		"reorders",			CLEAR, NONE, 0) \
	X(WIDE_WINDOW,		"wide-window",			CLEAR, NONE, 0) \
	X(FAST_STREAMS,		"fast-streams",			CLEAR, NONE, 0) \
	X(AGE_LIMIT,		"age-limit",			CLEAR, NONE, 0) \
	X(NO_LONG_WAIT,		"no-long-wait",			CLEAR, NONE, 0) \
	X(NO_MIXED_FAULT,	"no-fault-after-unqueued",	CLEAR, NONE, 0) \
	X(NO_TRIM_FAULT,	"no-fault-after-trim",		CLEAR, NONE, 0) \
	X(NO_PATTERN_FAULT,	"no-fault-in-patterns",		CLEAR, NONE, 0) \
	X(WAITS_FOR_MEDIUM,	"waits-for-medium",		CLEAR, NONE, 0) \
	X(CACHE_NO_SLOWER,	"no-faster-without-cache",	CLEAR, NONE, 0) \
	X(NO_LARGE_FAULT,	"no-fault-when-large",		CLEAR, NONE, 0) \
	X(NO_SLOWDOWN,		"no-slowdown",			CLEAR, NONE, 0) \
	/* What a drive claims beyond a plain queue. None is a fault. */ \
	X(PRIORITY_WORKS,	"priority-works",		CLEAR, NONE, 0) \
	X(PRIORITY_PARTLY,	"priority-partly-works",	OBSERVED, NONE, 0) \
	X(PRIORITY_IGNORED,	"priority-ignored",		OBSERVED, NONE, 0) \
	X(PRIORITY_NOT_CARRIED,	"priority-not-carried",		SKIPPED, NONE, 0) \
	X(LIMIT_WORKS,		"limit-works",			CLEAR, NONE, 0) \
	X(LIMIT_PARTLY,		"limit-partly-works",		OBSERVED, NONE, 0) \
	X(LIMIT_IGNORED,	"limit-ignored",		OBSERVED, NONE, 0) \
	X(LIMIT_NOT_REACHED,	"limit-not-reached",		INCONCLUSIVE, NONE, 0) \
	X(LIMIT_NOT_CARRIED,	"limit-not-carried",		SKIPPED, NONE, 0) \
	X(LIMIT_NEEDS_KERNEL,	"limit-needs-kernel",		SKIPPED, NONE, 0) \
	X(LIMIT_UNREAD,		"limits-unread",		SKIPPED, NONE, 0) \
	X(LIMIT_UNUSABLE,	"no-usable-limit",		SKIPPED, NONE, 0) \
	X(ACTUATORS_PARALLEL,	"actuators-parallel",		CLEAR, NONE, 0) \
	X(ACTUATORS_SERIAL,	"actuators-not-parallel",	OBSERVED, NONE, 0) \
	X(ACTUATOR_STARVED,	"actuator-starved",		OBSERVED, NONE, 0) \
	X(ACTUATOR_NOT_STARVED,	"actuator-not-starved",		CLEAR, NONE, 0) \
	X(NOT_CLAIMED,		"not-claimed",			SKIPPED, NONE, 0) \
	/* Why there is no answer. */ \
	X(UNCONFIRMED,		"unconfirmed",			INCONCLUSIVE, NONE, 0) \
	X(UNREPEATED,		"not-repeated",			INCONCLUSIVE, NONE, 0) \
	X(FAULTS_WITHOUT_TRIM,	"faults-without-trim",		INCONCLUSIVE, NONE, 0) \
	X(OVERWRITTEN,		"written-by-another-user",	INCONCLUSIVE, NONE, 0) \
	X(SLOWDOWN,		"unexplained-slowdown",		INCONCLUSIVE, NONE, 0) \
	X(NO_EVIDENCE,		"no-usable-evidence",		INCONCLUSIVE, NONE, 0) \
	X(OUT_OF_TIME,		"out-of-time",			INCONCLUSIVE, NONE, 0) \
	X(INCOMPLETE,		"incomplete",			INCONCLUSIVE, NONE, 0) \
	X(STRIPE,		"stripe",			INCONCLUSIVE, NONE, 0) \
	X(FILE_SYSTEM,		"file-system",			INCONCLUSIVE, NONE, 0) \
	X(ONE_POINT,		"no-depths-compared",		INCONCLUSIVE, NONE, 0) \
	X(PATH_LIMIT_1,		"path-allows-one-tag",		INCONCLUSIVE, NONE, 0) \
	X(TOO_FEW_DEPTHS,	"too-few-depths",		INCONCLUSIVE, NONE, 0) \
	X(TOO_SHALLOW,		"too-shallow",			INCONCLUSIVE, NONE, 0) \
	X(NOISE,		"noise",			INCONCLUSIVE, NONE, 0) \
	X(NOT_CURED,		"cap-does-not-cure",		INCONCLUSIVE, NONE, 0) \
	X(LATENCY_UNMET,	"max-latency-unmet",		INCONCLUSIVE, NONE, 0) \
	X(LATENCY_UNCHECKED,	"max-latency-unchecked",	INCONCLUSIVE, NONE, 0) \
	X(NEEDS_NAMING,		"needs-naming",			SKIPPED, NONE, 0) \
	X(NEEDS_WRITES,		"needs-writes",			SKIPPED, NONE, 0) \
	X(NEEDS_QUEUE,		"needs-queue",			SKIPPED, NONE, 0) \
	X(NEEDS_DEEP_QUEUE,	"needs-deep-queue",		SKIPPED, NONE, 0) \
	X(NEEDS_SETTINGS,	"needs-try-settings",		SKIPPED, NONE, 0) \
	X(NEEDS_NO_SCHEDULER,	"needs-no-scheduler",		SKIPPED, NONE, 0) \
	X(NEEDS_REAL_TIME,	"needs-real-time-class",	SKIPPED, NONE, 0) \
	X(NEEDS_ACTUATORS,	"needs-all-actuators",		SKIPPED, NONE, 0) \
	X(NEEDS_PLATTER,	"needs-platter",		SKIPPED, NONE, 0) \
	X(NEEDS_STALLS,		"needs-allow-stalls",		SKIPPED, NONE, 0) \
	X(NEEDS_UNUSED_DISK,	"needs-unused-disk",		SKIPPED, NONE, 0) \
	X(NEEDS_RAW_DISK,	"needs-raw-disk",		SKIPPED, NONE, 0) \
	X(NEEDS_PASS_THROUGH,	"needs-pass-through",		SKIPPED, NONE, 0) \
	X(NEEDS_CACHE_SWITCH,	"needs-cache-switch",		SKIPPED, NONE, 0) \
	X(OTHER_FAULT,		"another-fault-came-first",	SKIPPED, NONE, 0) \
	X(NEEDS_UNQUEUED,	"needs-unqueued-command",	SKIPPED, NONE, 0) \
	X(NEEDS_TRIM,		"needs-trim",			SKIPPED, NONE, 0) \
	X(NEEDS_WHOLE_DISK,	"needs-whole-disk",		SKIPPED, NONE, 0) \
	X(NEEDS_LARGER_RANGE,	"needs-larger-range",		SKIPPED, NONE, 0) \
	X(TRIM_FORBIDDEN,	"trim-forbidden",		SKIPPED, NONE, 0) \
	/* The advice for a drive that needs no limit. */ \
	X(GAIN,			"gain",				CLEAR, NONE, 0) \
	X(LATENCY_MET,		"max-latency-met",		CLEAR, NONE, 0) \
	X(NO_GAIN,		"no-gain",			CLEAR, NONE, 0)
/* clang-format on */

#define CAUSE_CONSTANT(constant, ...) CAUSE_##constant,
enum cause { CAUSES(CAUSE_CONSTANT) CAUSE_COUNT };

/* NULL-terminated. */
extern const char *const cause_names[];

#define CAUSE_BIT(alert) (1U << (alert))
#define UNEXPLAINED_WRONG_DATA (CAUSE_BIT(CAUSE_WRONG_UNQUEUED) | CAUSE_BIT(CAUSE_WRONG_UNKNOWN))

static inline bool is_wrong_data(enum cause cause)
{
	return cause >= CAUSE_WRONG_UNQUEUED && cause <= CAUSE_WRONG_UNKNOWN;
}
