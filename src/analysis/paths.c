/* Compares each workload's best speed by pass-through and through the block layer. */
#include "analysis/paths.h"

#include "analysis/interval.h"

/* The block layer's own use of the CPU is part of what is being compared. */
static const struct point *fastest(const struct series *series)
{
	unsigned ignored = series->setup.via == VIA_SG ? 0 : FLAG_CPU_BOUND;
	const struct point *best = NULL;

	for (unsigned i = 0; i < series->count; i++) {
		const struct point *point = series->points[i];

		if (!(point->flags & ~ignored) && point->trial_count > 1 &&
		    quoted_rate(point) > (best ? quoted_rate(best) : 0))
			best = point;
	}
	return best;
}

static const struct point *fastest_at_drive(const struct measurement *run, struct setup setup)
{
	struct series series;

	setup.via = VIA_SG;
	series_like(run, &setup, &series);
	return has_trait(&setup, TRAIT_SPEED_COUNTS) ? fastest(&series) : NULL;
}

/* The block layer split the requests if its commands were as large as it allows, and no larger. */
static enum cause cause_of_loss(const struct measurement *run, const struct point *point)
{
	double most = (double)(run->path.max_sectors_kb * KIB);

	return point->setup.size > most && point->drive_command_size > most / 2
		       ? CAUSE_SPLIT_REQUESTS
		       : CAUSE_BLOCK_LAYER_LOSS;
}

static enum cause compare_paths(const struct measurement *run, struct finding *finding)
{
	const struct point *slow = NULL, *reference = NULL;
	enum cause cause = CAUSE_NO_EVIDENCE;
	double least = FAULT_RATIO;
	struct series series;

	for (unsigned cursor = 0; next_series_of_any_path(run, &cursor, &series);) {
		const struct point *own = fastest(&series),
				   *raw = fastest_at_drive(run, series.setup);

		if (series.setup.via == VIA_SG || !own || !raw)
			continue;
		double ratio = quoted_rate(own) / quoted_rate(raw);
		enum cause seen = cause_of_loss(run, own);

		cause = slow ? cause : CAUSE_PATHS_AGREE;
		/* A loss with a known cause comes before a larger one without. */
		if (ratio >= FAULT_RATIO || own->iops_high >= GOOD_RATIO * raw->iops_low ||
		    (slow && (seen == cause ? ratio >= least : cause == CAUSE_SPLIT_REQUESTS)))
			continue;
		least = ratio;
		cause = seen;
		slow = own;
		reference = raw;
	}
	if (!slow)
		return cause;
	finding->setup = slow->setup;
	add_figure(finding, "ratio", least);
	add_figure(finding, "ratio_low", slow->iops_low / MAX(reference->iops_high, 1e-9));
	add_figure(finding, "ratio_high", slow->iops_high / reference->iops_low);
	add_figure(finding, "drive_command_size", slow->drive_command_size);
	add_figure(finding, "drive_depth", slow->drive_depth);
	add_figure(finding, "max_sectors_kb", run->path.max_sectors_kb);
	add_figure(finding, "read_ahead_kb", run->path.read_ahead_kb);
	return cause;
}

bool compares_paths(const struct measurement *run)
{
	for (unsigned i = 0; i < run->point_count; i++)
		for (unsigned k = 0; run->points[i]->setup.via != VIA_SG && k < run->point_count;
		     k++)
			if (run->points[k]->setup.via == VIA_SG &&
			    run->points[k]->setup.kind == run->points[i]->setup.kind)
				return true;
	return false;
}

struct finding conclude_paths(const struct evidence *evidence)
{
	struct finding finding = {.probe = PATHS_FINDING};
	enum cause cause = compare_paths(evidence->run, &finding);
	const struct loss *loss =
		loss_is_fault(&evidence->read_loss) ? &evidence->read_loss : &evidence->write_loss;

	if (cause == CAUSE_PATHS_AGREE && loss_is_fault(loss) && loss->setup.via == VIA_SG) {
		finding.setup = loss->setup;
		cause = CAUSE_LOSS_BELOW_BLOCK_LAYER;
	}
	finding_set_cause(&finding, cause);
	return finding;
}
