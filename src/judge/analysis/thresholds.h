/* The numbers that the analysis, the sequencer and the probes judge by, each with its reason. */
#pragma once

#include "core/util.h"

/* Comparing throughput. Ratios are of the deeper queue to the shallower one. */

/* A loss that rounds to 20% is a fault. Healthy disks lose up to 17% as their queue grows. */
#define FAULT_RATIO 0.805
/* Within 10% of the best is a good depth, and a loss must be shown to exceed that. */
#define GOOD_RATIO 0.9
/* The gain has ended where deeper queues add under 5%. */
#define SATURATED_RATIO 0.95
/* A hunt makes dozens of comparisons, so each accusation needs far more than the usual 95%. */
#define ACCUSING_CONFIDENCE 0.998
#define USUAL_CONFIDENCE 0.95
/* Stands for the upper end of a ratio whose divisor may be zero. */
#define LARGEST_RATIO 1e3
/* Fewer rounds leave Student's t too wide to decide anything. */
#define FEWEST_ROUNDS 3
/* A stream's short trials all begin and end at like places in its read-ahead, or in the turns of
 * several streams. So they agree with each other, and are up to this far from a long run. */
#define LEAST_MARGIN_OF_STREAM 0.01
#define LEAST_MARGIN_OF_TURNS 0.02
/* From this depth, random reads take seconds to reach their steady state. */
#define DEEP_QUEUE 64
/* A queue that holds this much work is slow to fill and drain, and outlasts a host's delays. */
#define LONG_QUEUE_SECONDS 0.1
/* What is still open after this many rounds is too near its threshold to matter. */
#define MOST_ROUNDS 24
/* The same for the end of the gain, which changes no setting and so gets less time. */
#define MOST_SATURATION_ROUNDS 12
/* Some disks gain under 5% up to depth 4, so "no effect" needs at least this depth. */
#define NO_EFFECT_DEPTH 8
/* A trial in which over a fifth of the commands failed has timed the error handling. */
#define MOST_FAILED_SHARE 0.2
/* Aborted commands waste more time in a deeper queue. Above this share that could look like
 * a loss. */
#define MOST_ABORTED_SHARE 0.05

/* Counted faults: retries, errors, wrong data, stalls and starvation. */

/* The chance of blaming depth or size for events that do not depend on it. */
#define FALSE_ALARM 2e-4
/* A fault must be this many times as frequent as stray events in the control. */
#define CONTRAST 10
/* A depth is clean once this many events were due and none came: 1 chance in 1,000. */
#define EVENTS_DUE 7
/* The chance that a depth to try has the fault after all. The rate is known from few events, so one
 * time-out takes 99 clean commands for each that was sent at its depth and above. */
#define FALSE_DEPTH_TO_TRY 0.01
/* The same for a cap from one run. Two runs that confirm a time-out must both be wrong. */
#define FALSE_CAP 1e-3
/* Enough commands to meet a fault that hits 1 in 500, 999 times in 1,000. */
#define EXPOSURE_COMMANDS 3500
/* Another user's failed commands raise the counter of retries too, but by fewer than this. */
#define FEWEST_RETRIES 5
/* SAS disks commonly hold 64 or 128 commands, under hosts that offer 254. */
#define NORMAL_TASK_SET 64
/* Firmware age limits lie at 1 to 4 s, so a read that waits this long has none. */
#define STARVED_WAIT (7 * SECOND)
/* Nothing more is sent once a command is this old, long before the kernel would reset the drive. */
#define OVERDUE_WAIT (10 * SECOND)
/* A wait is long if it is over 0.15 s plus three times what the queue takes when served
 * in order. */
#define LONG_WAIT_SECONDS 0.15
#define LONG_WAIT_QUEUES 3
/* A single stall may be the host's. */
#define FEWEST_FREEZES 2
/* In a sequence, heads that were unloaded in an idle gap may take over a second to come back. */
#define SHORTEST_STALL (2 * SECOND)
/* What a healthy drive may need on top of that: for each cached write, and for a trim. */
#define SLOWEST_SEEK (12 * MILLISECOND)
#define SLOWEST_BYTES_A_SECOND 20000000
#define SLOWEST_TRIM_A_GIB (4 * SECOND)

/* Whether a point is evidence about the drive. */

/* A write cache takes up to twice its size to fill, and once more to write that out. */
#define CACHE_FILLS 3
/* No arm reaches a random address in a millisecond, nor 2,500 of them in a second. */
#define FASTEST_SEEK MILLISECOND
#define MOST_SEEKS_A_SECOND 2500
/* Flushes that return at once after random writes: the cache does not empty for them. */
#define INSTANT_FLUSHES 5
/* Random reads seldom hit a cache, so a tenth of them doing so is not chance. */
#define CACHED_SHARE 0.1
/* Any disk of today can hold a range this small in its cache. */
#define SMALL_RANGE (64 * MIB)
/* With more of its blocks blank, an SSD's reads are too fast to compare. */
#define BLANK_SHARE 0.25
/* Above this share of one CPU, the host sets the pace. */
#define CPU_BOUND_SHARE 0.85
/* Other users' commands can be allowed for up to this share of all that the disk gets. */
#define FOREIGN_SHARE 0.1
/* Drift alone can make a drive this much faster a minute later. */
#define SIBLING_RATIO 1.15

/* Completion order. */

/* With fewer completions, or more of them in unknown order, the ranks say nothing. */
#define FEWEST_COMPLETIONS 100
#define MOST_TIED_SHARE 0.25
/* Some disks begin to reorder only above depth 4, so finishing in order means nothing below this.
 */
#define FEWEST_TO_REORDER NO_EFFECT_DEPTH
/* An age limit also cuts off high ranks. Under a window, the mean rank agrees to within this. */
#define WINDOW_TOLERANCE 0.35
/* A queue is inert if this share finishes in order, and it gains less than working disks' 1.2. */
#define IN_ORDER_SHARE 0.9
#define INERT_GAIN 1.12

/* Single probes. */

/* Two streams have collapsed if they total under half of one. */
#define STREAM_COLLAPSE_RATIO 0.5
/* With fewer tags, any drive may run out of one stream's commands and seek to the other's. */
#define TAGS_FOR_TWO_STREAMS 16
/* A block passes the head once a rotation. The rest allows for error in the period. */
#define MOST_WRITES_A_ROTATION 1.5
/* Switching the write cache changes flushed writes by a few percent on any drive. */
#define CACHE_INVERSION_RATIO 1.15
/* A hundred clean unqueued commands bound a fault at 3% of them, and fifty at 6%. */
#define UNQUEUED_WANTED 100
#define UNQUEUED_TO_CLEAR 50
/* A full media cache slows writes tenfold and more; zones and drift cost under half. */
#define SMR_SLOWDOWN 3
/* Trials in a row at the low speed, so that a stall is not taken for it. */
#define SMR_SLOW_TRIALS 4
/* Sorting in a write cache gains about threefold over random reads. More takes a media cache. */
#define SMR_WRITE_GAIN 5
/* No single drive has more cache. Past it, only appending keeps large random writes at half of a
 * stream's rate. */
#define LARGEST_DRIVE_CACHE (512 * MIB)
#define SMR_STREAM_SHARE 0.5

/* Priority, duration limits and actuators. */

/* In a shallower queue an unmarked read waits too little for a mark to show. */
#define FEWEST_TO_MARK NO_EFFECT_DEPTH
/* A mark that works at least halves the wait, and one that is ignored leaves it. An answer must
 * rule out this gain from its own side. */
#define MARK_GAIN 1.6
/* The waits in a queue that is sorted by position have this standard deviation, over their mean. */
#define WAIT_SPREAD 1.3
/* Two actuators give twice the reads of one. One arm with both queues gains a fifth at most. */
#define PARALLEL_GAIN 1.5
/* Without a tag, a read waits for many of the other actuator's. With one it may wait for one. */
#define STARVED_ACTUATOR_WAITS 3
#define FED_ACTUATOR_WAITS 2

/* Testing remedies through the block layer. */

/* A busy program's requests, and what NCQ holds. */
#define USUAL_BACKLOG 32
/* A remedy that is undecided after this many rounds is advised as untested. */
#define MOST_TEST_ROUNDS 8
/* Fewer faults with the remedy in place may be strays, and do not show that it fails. */
#define FAULTS_TO_REFUTE 3
/* A test sees about a hundred waits, and the true p99 may lie beyond the longest of them. */
#define WAIT_MARGIN 0.85
/* Another scheduler changes loads that were not measured, so it must save this much speed. */
#define SCHEDULER_COST 0.05
/* A rescan can undo a disk's read-ahead, so a plan that needs it must save this much too. On more
 * kernels it undoes a value under the usual one, which must save twice as much. */
#define READ_AHEAD_COST 0.05
#define USUAL_READ_AHEAD_KB 128
/* Without --max-latency, starvation is cured if a read waits under a second. */
#define CURED_WAIT SECOND

/* Suspects for the incidents of a watch. */

/* The chance of naming any suspect for a disk that fails at random. A suspect is only a thing to
 * try, and libata turns NCQ off at the fourth fault, so there are seldom more to go by. */
#define FALSE_SUSPECT 0.01
/* Incidents count as one unless this part of the watch, or this long, lies between them. */
#define SPELLS_IN_A_WATCH 1000
#define LONGEST_SPELL_GAP (600 * SECOND)

/* Merging. Noise moves the end of the gain by one doubling, and the gain by less than a third. */
#define DISAGREEING_DEPTHS 4
#define DISAGREEING_GAINS (4.0 / 3)
/* Every NCQ drive and nearly every adapter allows this depth. */
#define USUAL_DEPTH 31
