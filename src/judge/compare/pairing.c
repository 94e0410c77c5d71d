/* Finds each new result's baseline: the same drive, or else a typical drive of its model. */
#include "core/xalloc.h"
#include "judge/compare/compare.h"
#include "judge/compare/conditions.h"
#include "judge/compare/twins.h"

const char *const pairing_names[] = {"none",	       "same-drive", "same-model",
				     "other-firmware", "as-given",   NULL};

/* Some adapters give an ATA drive another vendor string, so vendors are compared only for SCSI
 * drives. A RAID volume has its controller's name, so it matches only itself. */
static bool same_model(const struct measurement *a, const struct measurement *b)
{
	const struct drive *one = &a->device, *other = &b->device;

	return *one->model && !strcmp(one->model, other->model) &&
	       (one->ata || other->ata || !strcmp(one->vendor, other->vendor)) &&
	       one->simulated == other->simulated &&
	       (!(one->raid_volume || other->raid_volume) || !strcmp(one->id, other->id)) &&
	       a->conditions.stripe_members == b->conditions.stripe_members;
}

bool same_drive(const struct measurement *a, const struct measurement *b)
{
	return *a->device.id && !strcmp(a->device.id, b->device.id) && same_model(a, b);
}

/* Scores a result as a baseline. Each criterion outweighs all later ones, and ties go to the
 * newest. */
static unsigned baseline_score(const struct side *baseline, unsigned index, const struct pair *pair)
{
	const struct measurement *old = &baseline->saved[index].result->run;
	const struct measurement *new = &pair->after->result->run;
	const struct run_figures *figures = &baseline->figures[index];

	if (!same_model(old, new))
		return 0;
	const bool scores[] = {true,
			       shared_points(figures, pair->figures_after) > 0 &&
				       same_part_of_drive(old, new),
			       same_drive(old, new),
			       !strcmp(old->device.firmware, new->device.firmware),
			       old->complete,
			       !strcmp(old->command, new->command),
			       old->conditions.writes == new->conditions.writes,
			       figures->conditions == pair->figures_after->conditions,
			       same_drive(old, new) && !strcmp(old->path.node, new->path.node)};
	unsigned sum = 0;

	for (size_t i = 0; i < COUNT_OF(scores); i++)
		sum = 2 * sum + scores[i];
	return sum;
}

static bool is_better(const struct side *baseline, const unsigned *scores, unsigned one,
		      unsigned other)
{
	if (scores[one] != scores[other])
		return scores[one] > scores[other];
	return strcmp(baseline->saved[one].result->run.started,
		      baseline->saved[other].result->run.started) > 0;
}

/* Chooses the median among the results that have the best score and the same conditions. */
static unsigned choose_twin(const struct side *baseline, const unsigned *scores, unsigned best,
			    struct pair *pair, double spread[MAX_SERIES])
{
	const struct run_figures **twins = xcalloc(baseline->count, sizeof(struct run_figures *));
	struct typical typical = {0};

	pair->twins = 0;
	for (unsigned i = 0; i < baseline->count; i++)
		if (scores[i] == scores[best] &&
		    baseline->figures[i].conditions == baseline->figures[best].conditions)
			twins[pair->twins++] = &baseline->figures[i];
	find_typical(twins, pair->twins, &typical);
	memcpy(spread, typical.spread, sizeof(typical.spread));
	best = twins[typical.index] - baseline->figures;
	free(twins);
	return best;
}

void choose_baseline(const struct side *baseline, struct pair *pair, double spread[MAX_SERIES])
{
	const struct measurement *new = &pair->after->result->run;
	unsigned *scores = xcalloc(baseline->count, sizeof(*scores)), best = 0;

	for (unsigned i = 0; i < baseline->count; i++) {
		scores[i] = baseline_score(baseline, i, pair);
		best = is_better(baseline, scores, i, best) ? i : best;
	}
	const struct measurement *old = &baseline->saved[best].result->run;

	if (scores[best] && same_drive(old, new)) {
		pair->pairing = PAIRED_DRIVE;
		pair->twins = 1;
	} else if (scores[best]) {
		pair->pairing = strcmp(old->device.firmware, new->device.firmware) != 0
					? PAIRED_OTHER_FIRMWARE
					: PAIRED_MODEL;
		best = choose_twin(baseline, scores, best, pair, spread);
	}
	if (pair->pairing) {
		pair->before = &baseline->saved[best];
		pair->figures_before = &baseline->figures[best];
	}
	free(scores);
}

/* A drive of the baseline is not missing if a new drive was compared with its model. */
void find_missing(struct regression_test *test)
{
	for (unsigned i = 0; i < test->baseline.count; i++) {
		const struct measurement *old = &test->baseline.saved[i].result->run;
		bool used = false;

		for (const struct pair *pair = test->pairs; pair < test->pairs + test->new.count;
		     pair++) {
			const struct measurement *new = &pair->after->result->run;

			used |= pair->pairing == PAIRED_DRIVE ? same_drive(old, new)
							      : same_model(old, new);
		}
		test->missing[i] = !used;
	}
}
