/* Compares each workload's speed by pass-through and through the block layer. */
#include "judge/analysis/paths.h"

#include "judge/analysis/interval.h"

/* A point through the block layer that is slower than one by pass-through. */
struct path_loss {
	enum cause cause;
	const struct point *slow, *reference;
	double ratio;
};

/* The block layer's own use of the CPU is part of what is being compared. */
static bool is_usable(const struct point *point)
{
	return point && point->trial_count > 1 &&
	       is_evidence(point, point->setup.via == VIA_SG ? 0 : FLAG_CPU_BOUND);
}

static const struct point *fastest(const struct series *series)
{
	const struct point *best = NULL;

	for (unsigned i = 0; i < series->count; i++)
		if (is_usable(series->points[i]) &&
		    (!best || point_speed(series->points[i]).value > point_speed(best).value))
			best = series->points[i];
	return best;
}

/* The page cache chooses its own depth, so what the drive loses at that depth is not its loss. */
static const struct point *reference_for(const struct point *point, const struct series *raw)
{
	const struct point *reference = NULL;

	if (!point || chooses_depth(&point->setup) || point->drive_depth <= 0)
		return fastest(raw);
	for (unsigned i = 0; i < raw->count; i++)
		if (is_usable(raw->points[i]) &&
		    (!reference || reference->setup.depth < point->drive_depth))
			reference = raw->points[i];
	return reference;
}

/* The block layer split the requests if its commands were as large as it allows, and no larger. */
static bool is_split(const struct measurement *run, const struct point *point)
{
	double most = (double)(run->path.max_sectors_kb * KIB);

	return point->setup.size > most && point->drive_command_size > most / 2;
}

/* A loss with a known cause comes before a larger one without. */
static int rank(enum cause cause)
{
	static const enum cause order[] = {CAUSE_NO_EVIDENCE, CAUSE_PATHS_AGREE, CAUSE_UNCONFIRMED,
					   CAUSE_BLOCK_LAYER_LOSS, CAUSE_SPLIT_REQUESTS};
	int place = 0;

	while (order[place] != cause)
		place++;
	return place;
}

static void consider(const struct measurement *run, const struct point *point,
		     const struct point *reference, struct path_loss *worst)
{
	if (!is_usable(point) || !is_usable(reference))
		return;
	struct path_loss loss = {CAUSE_PATHS_AGREE, point, reference,
				 speed_ratio(point, reference).value};

	if (loss.ratio < FAULT_RATIO && speed_ratio(point, reference).high >= GOOD_RATIO)
		loss.cause = CAUSE_UNCONFIRMED;
	else if (loss.ratio < FAULT_RATIO)
		loss.cause = is_split(run, point) ? CAUSE_SPLIT_REQUESTS : CAUSE_BLOCK_LAYER_LOSS;
	if (loss.cause == worst->cause ? loss.ratio < worst->ratio
				       : rank(loss.cause) > rank(worst->cause))
		*worst = loss;
}

/* Each path counts at its best depth. Split requests also count at each depth, because a deep
 * queue can hide what they cost a program with one request at a time. */
static struct path_loss find_path_loss(const struct measurement *run)
{
	struct path_loss worst = {.cause = CAUSE_NO_EVIDENCE};
	struct series series, raw;

	for (unsigned cursor = 0; next_series_of_any_path(run, &cursor, &series);) {
		struct setup setup = series.setup;

		setup.via = VIA_SG;
		if (series.setup.via == VIA_SG || !has_trait(&setup, TRAIT_SPEED_COUNTS))
			continue;
		series_like(run, &setup, &raw);
		const struct point *best = fastest(&series);

		consider(run, best, reference_for(best, &raw), &worst);
		for (unsigned i = 0; i < series.count; i++)
			if (is_split(run, series.points[i]))
				consider(run, series.points[i],
					 series_at(&raw, level_of(series.points[i])), &worst);
	}
	return worst;
}

void request_path_trials(const struct measurement *run, struct trial_requests *requests)
{
	struct path_loss loss = find_path_loss(run);

	*requests = (struct trial_requests){0};
	if (loss.cause != CAUSE_UNCONFIRMED || loss.slow->trial_count >= MOST_SATURATION_ROUNDS)
		return;
	request_trials(requests, &loss.slow->setup, level_of(loss.slow), FEWEST_ROUNDS);
	request_trials(requests, &loss.reference->setup, level_of(loss.reference), FEWEST_ROUNDS);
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

static void add_figures(struct finding *finding, const struct path *path,
			const struct path_loss *loss)
{
	add_ratio(finding, speed_ratio(loss->slow, loss->reference));
	add_figure(finding, "drive_command_size", loss->slow->drive_command_size);
	add_figure(finding, "drive_depth", loss->slow->drive_depth);
	add_figure(finding, "max_sectors_kb", path->max_sectors_kb);
	add_figure(finding, "read_ahead_kb", path->read_ahead_kb);
}

struct finding conclude_paths(const struct evidence *evidence)
{
	struct path_loss loss = find_path_loss(evidence->run);
	struct finding finding = {.probe = PATHS_FINDING};
	const struct loss *by_depth =
		loss_is_fault(&evidence->read_loss) ? &evidence->read_loss : &evidence->write_loss;

	if (loss.slow)
		finding.setup = loss.slow->setup;
	if (loss.slow && cause_has(loss.cause, IN_BLOCK_LAYER))
		add_figures(&finding, &evidence->run->path, &loss);
	if (loss.cause == CAUSE_PATHS_AGREE && loss_is_fault(by_depth) &&
	    by_depth->setup.via == VIA_SG) {
		finding.setup = by_depth->setup;
		loss.cause = CAUSE_LOSS_BELOW_BLOCK_LAYER;
	}
	finding_set_cause(&finding, loss.cause);
	return finding;
}
