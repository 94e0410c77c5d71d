/* The numbers that a comparison judges by, each with its reason. */
#pragma once

/* Without --tolerance. Temperature and drift move one drive's speed by a few percent. */
#define DEFAULT_TOLERANCE 0.10
/* Healthy drives of one model are formatted to densities that differ by up to a tenth. */
#define TWIN_TOLERANCE 0.15
/* The seconds that a host may add to each command, as when its processor leaves a deep C-state. */
#define MOST_HOST_DELAY 1e-3
/* A delay that varies costs a deeper queue more, since a long one holds up more commands. */
#define HOST_DELAY_GROWTH 1.5
/* Ranges that start and end within this share of each other give speeds within about 1%. */
#define SAME_RANGE_SHARE 0.02
/* The significance level of each metric, over all the drives that are compared. */
#define FALSE_FAILURE 0.005
/* The significance level for marking the points of a report as different. That fails no run. */
#define FALSE_DIFFERENCE 0.05
/* A loss must exceed the tolerance by this many standard errors. */
#define ERRORS_BEYOND_TOLERANCE 2
/* Trials of a steady stream can agree exactly, but are not more accurate than this. */
#define LEAST_TRIAL_NOISE 0.005
/* With fewer commands, p99 is the longest wait. */
#define FEWEST_FOR_P99 100
/* A p99 that lies between two kinds of command moves by this much from one run to the next. */
#define LEAST_P99_NOISE 0.12
/* For a disk that does not report its rpm. Few disks are slower. */
#define ASSUMED_RPM 5400
/* A wait, a p99 or a stall has grown if it is this many times as long. */
#define LONGER_RATIO 1.5
/* Waits that an age limit ends agree to within a rotation or two. Of pairs of waits that end at
 * random, 1% agree within the second ratio. */
#define SAME_WAIT_RATIO 0.97
#define VERY_SAME_WAIT_RATIO 0.992
/* A random read that reaches the age limit still waits for a few others. */
#define BOUNDING_WAIT_RATIO 0.9
/* Errors and stalls come in bursts, so their rate must at least double. */
#define MORE_FREQUENT_RATIO 2
/* Stalls are too few for FALSE_FAILURE. Five against none in the same time are enough. */
#define FALSE_NEW_STALLS 0.05
/* In a queue with a shorter mean latency, in microseconds, a stall is nearly all of the wait. */
#define SHORT_QUEUE_US 1e5
/* The fewest drives from which a model's variance is estimated. */
#define FEWEST_FOR_SPREAD 4
