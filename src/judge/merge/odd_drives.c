/* Finds the drives that are clearly worse than their twins, by the comparison that `compare` makes.
 * Twins are drives of one model and firmware that were measured under the same conditions. */
#include "core/xalloc.h"
#include "judge/compare/thresholds.h"
#include "judge/compare/twins.h"
#include "judge/merge/merge.h"

struct judged {
	const struct run_summary *run;
	bool compared;
	struct change *worst; /* NULL unless it is worse than its twins */
};

static int by_run(const void *a, const void *b)
{
	const struct run_summary *one = ((const struct judged *)a)->run;
	const struct run_summary *other = ((const struct judged *)b)->run;

	return (one > other) - (one < other);
}

static int by_conditions(const void *a, const void *b)
{
	uint64_t one = ((const struct judged *)a)->run->figures.conditions;
	uint64_t other = ((const struct judged *)b)->run->figures.conditions;

	return one != other ? (one > other) - (one < other) : by_run(a, b);
}

/* A limit of the path is not the drive's fault. Nor is a busier host, which raises the p99,
 * cuts streams' turns short, and leaves the drive idle between the commands of a shallow queue. */
static bool is_of_drive(const struct change *change, const struct run_figures *typical,
			const struct run_figures *run)
{
	if (!change->setup.kind)
		return true;
	if (change->metric == METRIC_DEPTH_LIMIT || change->metric == METRIC_P99 ||
	    change->size_before != change->setup.size)
		return false;
	return change->metric != METRIC_THROUGHPUT ||
	       (has_trait(&change->setup, TRAIT_SPEED_COUNTS) &&
		loss_exceeds_host_delay(figures_series(typical, &change->setup),
					figures_series(run, &change->setup), TWIN_TOLERANCE));
}

static struct change *worst_change(const struct run_figures *typical, const struct run_figures *run,
				   struct allowance allowance, const unsigned tests[METRIC_COUNT])
{
	struct changes changes = {0};
	struct change *worst = NULL;

	compare_faults(&changes, typical, run);
	compare_throughput(&changes, typical, run, allowance);
	compare_latency(&changes, typical, run, allowance);
	grade_changes(&changes, tests);
	for (unsigned i = 0; i < changes.count && !worst; i++) {
		if (changes.items[i].grade != GRADE_FAIL ||
		    !is_of_drive(&changes.items[i], typical, run))
			continue;
		worst = xcalloc(1, sizeof(*worst));
		*worst = changes.items[i];
	}
	free(changes.items);
	return worst;
}

/* A fault that most of the twins share is their model's. */
static void drop_common_faults(struct judged *twins, size_t count)
{
	size_t sharing[METRIC_COUNT] = {0};

	for (size_t i = 0; i < count; i++)
		if (twins[i].worst)
			sharing[twins[i].worst->metric]++;
	for (size_t i = 0; i < count; i++) {
		if (twins[i].worst && 2 * sharing[twins[i].worst->metric] > count) {
			free(twins[i].worst);
			twins[i].worst = NULL;
		}
	}
}

/* Finds the typical run among those of other drives than the `left_out`; NULL if there is none. */
static const struct run_summary *typical_run(const struct judged *twins, size_t count,
					     const struct run_summary *const *left_out,
					     unsigned left_out_count, struct typical *typical)
{
	const struct run_figures **figures = xcalloc(count, sizeof(struct run_figures *));
	const struct run_summary *found = NULL;
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		bool wanted = true;

		for (unsigned out = 0; out < left_out_count; out++)
			wanted &= strcmp(twins[i].run->id, left_out[out]->id) != 0;
		if (wanted)
			figures[kept++] = &twins[i].run->figures;
	}
	if (kept)
		find_typical(figures, kept, typical);
	for (size_t i = 0; kept && i < count; i++)
		found = &twins[i].run->figures == figures[typical->index] ? twins[i].run : found;
	free(figures);
	return found;
}

/* The drive with the median speed may be the odd one in another respect. It is judged by the next
 * two that are typical, and must be worse than both. */
static struct change *judge_median_drive(const struct judged *twins, size_t count,
					 const struct run_summary *reference,
					 const unsigned tests[METRIC_COUNT])
{
	const struct run_summary *chosen[3] = {reference};
	struct change *worst = NULL;
	struct typical typical;

	for (unsigned i = 1; i < COUNT_OF(chosen) && (worst || i == 1); i++) {
		chosen[i] = typical_run(twins, count, chosen, i, &typical);
		if (!chosen[i])
			break;
		free(worst);
		worst = worst_change(
			&chosen[i]->figures, &reference->figures,
			(struct allowance){TWIN_TOLERANCE, typical.spread, typical.age_limit},
			tests);
	}
	return worst;
}

static void judge_twins(struct judged *twins, size_t count)
{
	struct typical typical;
	const struct run_summary *reference = typical_run(twins, count, NULL, 0, &typical);
	unsigned tests[METRIC_COUNT];

	assert(reference);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
		tests[metric] = count * MAX(reference->figures.series_count, 1);
	tests[METRIC_STALLS] = 0;
	for (size_t i = 0; i < count; i++)
		tests[METRIC_STALLS] += twins[i].run->figures.stalls > 0;
	for (struct judged *twin = twins; twin < twins + count; twin++) {
		twin->compared = shared_points(&reference->figures, &twin->run->figures);
		if (twin->run == reference)
			twin->worst = judge_median_drive(twins, count, reference, tests);
		else if (strcmp(twin->run->id, reference->id) != 0)
			twin->worst =
				worst_change(&reference->figures, &twin->run->figures,
					     (struct allowance){TWIN_TOLERANCE, typical.spread,
								typical.age_limit},
					     tests);
	}
	drop_common_faults(twins, count);
}

/* A drive with several runs is named if at least half of them are worse. */
static void name_drive(struct model *model, const struct judged *runs, size_t count)
{
	const struct judged *worst = NULL;
	size_t compared = 0, worse = 0;

	for (const struct judged *each = runs; each < runs + count; each++) {
		compared += each->compared || each->worst;
		worse += each->worst != NULL;
		if (each->worst && (!worst || each->worst->metric < worst->worst->metric))
			worst = each;
	}
	if (!worst || 2 * worse < compared)
		return;
	model->odd_drives = xgrow(model->odd_drives, model->odd_count);
	model->odd_drives[model->odd_count++] = (struct odd_drive){worst->run, *worst->worst};
}

void find_odd_drives(struct model *model)
{
	struct judged *runs = xcalloc(model->run_count, sizeof(*runs));
	size_t count = 0;

	for_each_run (run, model)
		if (run->has_twins)
			runs[count++].run = run;
	qsort(runs, count, sizeof(*runs), by_conditions);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count &&
		       runs[end].run->figures.conditions == runs[first].run->figures.conditions)
			end++;
		if (end - first > 1)
			judge_twins(runs + first, end - first);
	}
	qsort(runs, count, sizeof(*runs), by_run);
	for (size_t first = 0, end = 0; first < count; first = end) {
		while (end < count && !strcmp(runs[end].run->id, runs[first].run->id))
			end++;
		name_drive(model, runs + first, end - first);
	}
	for (size_t i = 0; i < count; i++)
		free(runs[i].worst);
	free(runs);
}
