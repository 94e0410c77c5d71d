/* Finds wrong data, a failing drive, bad media, a bad link and whole-drive freezes. */
#include "judge/analysis/decision.h"

unsigned shallowest_wrong_data(const struct measurement *run)
{
	unsigned depth = 0;

	for (unsigned i = 0; i < run->point_count + run->remedy_point_count; i++) {
		const struct point *point = i < run->point_count
						    ? run->points[i]
						    : run->remedy_points[i - run->point_count];

		if (point->faults.wrong && !has_trait(&point->setup, TRAIT_TRIMS) &&
		    (!depth || depth_at_drive(run, &point->setup) < depth))
			depth = depth_at_drive(run, &point->setup);
	}
	/* A soak adds all its depths into one point, so only its mismatches tell them apart. */
	for (unsigned i = 0; i < run->mismatch_count; i++) {
		const struct workload_kind *kind = workload_named(run->mismatches[i].workload);

		if (!kind || !(kind->traits & TRAIT_TRIMS))
			depth = MIN(depth, MAX(run->mismatches[i].depth, 1));
	}
	return depth;
}

static uint64_t count_stalls(const struct measurement *run, unsigned wanted, unsigned unwanted)
{
	uint64_t stalls = 0;

	for (unsigned i = 0; i < run->point_count; i++) {
		unsigned traits = run->points[i]->setup.kind->traits;

		if ((traits & wanted) == wanted && !(traits & unwanted))
			stalls += unexplained_stalls(&run->points[i]->faults);
	}
	return stalls;
}

uint64_t count_freezes(const struct measurement *run)
{
	return count_stalls(run, TRAIT_BY_DEPTH, TRAIT_WRITES);
}

uint64_t count_stalls_in_reads(const struct measurement *run)
{
	return run->conditions.writes ? count_freezes(run) : count_stalls(run, 0, 0);
}

/* If the load itself met the bad sectors that make the drive a failing one, bad media is the more
 * exact cause. */
static bool failed_by_sectors_found(const struct measurement *run)
{
	const struct health *before = &run->health_before, *after = &run->health_after;

	return !health_is_failing(before) && count_rose(before->bad_sectors, after->bad_sectors) &&
	       !health_has(after, REASON_FAILURE_PREDICTED) &&
	       !health_has(after, REASON_PREFAILURE_ATTRIBUTE);
}

bool had_link_errors(const struct measurement *run)
{
	return count_rose(run->health_before.crc_errors, run->health_after.crc_errors) ||
	       run->kernel_counts.of[EVENT_LINK_ERROR];
}

unsigned find_alerts(const struct evidence *evidence, const struct finding *findings,
		     unsigned count)
{
	const struct measurement *run = evidence->run;
	const struct health *before = &run->health_before, *after = &run->health_after;
	/* Commands that will time out use up the tags, which looks like a stall of the drive. */
	bool errors_explained = false, stalls_explained = run->failure.cause == CAUSE_TIMEOUT;
	unsigned alerts = 0;

	for (const struct finding *finding = findings; finding < findings + count; finding++) {
		if (finding->cause && finding->cause <= CAUSE_FREEZES)
			alerts |= CAUSE_BIT(finding->cause);
		errors_explained |= finding->cause == CAUSE_ERRORS_QUEUED ||
				    finding->cause == CAUSE_LARGE_ERRORS;
		stalls_explained |= finding->cause == CAUSE_LARGE_STALLS;
	}
	if (shallowest_wrong_data(run) == 1)
		alerts |= CAUSE_BIT(CAUSE_WRONG_UNQUEUED);
	if (run_health(run) == HEALTH_FAILING && !failed_by_sectors_found(run))
		alerts |= CAUSE_BIT(CAUSE_FAILING_DRIVE);
	if (total_faults(run).media_errors || run->kernel_counts.of[EVENT_MEDIUM_ERROR] ||
	    count_rose(before->bad_sectors, after->bad_sectors))
		alerts |= CAUSE_BIT(CAUSE_BAD_MEDIA);
	/* Some drives and adapters count CRC errors for a fault of queuing or of size. */
	if (had_link_errors(run) && !errors_explained)
		alerts |= CAUSE_BIT(CAUSE_BAD_LINK);
	if (errors_explained || (alerts & CAUSE_BIT(CAUSE_BAD_LINK)))
		alerts &= ~CAUSE_BIT(CAUSE_ERRORS_UNQUEUED);
	if (count_freezes(run) >= FEWEST_FREEZES && !stalls_explained)
		alerts |= CAUSE_BIT(CAUSE_FREEZES);
	return alerts;
}
