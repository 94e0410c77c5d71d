/* Grades changes, allowing for the number of comparisons. */
#include "judge/compare/change.h"

#include "core/xalloc.h"
#include "judge/compare/thresholds.h"

const char *const metric_names[] = {
	"wrong-data",	"health",	 "bad-sectors",	     "errors",
	"crc-errors",	"kernel-events", "recovered-errors", "finding",
	"stalls",	"longest-stall", "throughput",	     "depth-limit",
	"longest-wait", "p99",		 "reader-wait",	     NULL};
const char *const grade_names[] = {"pass", "inconclusive", "fail", NULL};

void add_change(struct changes *changes, struct change change)
{
	change.allowed = change.allowed > 0 ? change.allowed : FALSE_FAILURE;
	changes->items = xgrow(changes->items, changes->count);
	changes->items[changes->count++] = change;
}

void count_tests(const struct changes *changes, unsigned tests[METRIC_COUNT])
{
	for (unsigned i = 0; i < changes->count; i++)
		tests[changes->items[i].metric]++;
}

static bool is_worse(const struct change *one, const struct change *other)
{
	return one->grade != other->grade ? one->grade > other->grade : one->metric < other->metric;
}

/* Bonferroni's rule within each metric. The sort keeps workloads in their order. */
enum grade grade_changes(struct changes *changes, const unsigned tests[METRIC_COUNT])
{
	for (unsigned i = 0; i < changes->count; i++) {
		struct change change = changes->items[i];
		unsigned at = i;

		change.real = change.chance * tests[change.metric] <= change.allowed;
		change.grade = change.real ? change.if_real : change.if_noise;
		for (; at && is_worse(&change, &changes->items[at - 1]); at--)
			changes->items[at] = changes->items[at - 1];
		changes->items[at] = change;
	}
	return changes->count ? changes->items->grade : GRADE_PASS;
}
