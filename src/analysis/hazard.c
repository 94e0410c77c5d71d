/* Retries, wrong data, errors and starvation, against depth. */
#include "analysis/choice.h"

uint64_t hazard_events(enum hazard_kind kind, const struct trial *trial)
{
	/* Another user's failed commands raise the same counter, but not by this much. */
	enum { FEWEST_RETRIES = 5, ONE_IN = 100 };
	const struct faults *faults = &trial->faults;
	bool retried = faults->retries >= MAX(FEWEST_RETRIES, trial->sent / ONE_IN);

	switch (kind) {
	case HAZARD_RETRIES:
		return retried ? faults->retries : 0;
	case HAZARD_WRONG_DATA:
		return faults->wrong;
	case HAZARD_ERRORS:
		return surplus(faults->errors, faults->media_errors);
	default:
		/* The kernel's retries reorder the queue, which can look the same. */
		return retried ? 0 : faults->overtakes;
	}
}

static uint64_t chances_in(enum hazard_kind kind, const struct trial *trial)
{
	return kind == HAZARD_WRONG_DATA ? trial->faults.checked : trial->sent;
}

/* Adds a series to the samples, as the chosen one or as one elsewhere. Returns its events. */
static uint64_t add_series(const struct series *series, enum hazard_kind kind, unsigned below,
			   struct sample *samples, bool chosen)
{
	uint64_t total = 0;

	for (unsigned i = 0; i < series->count && level_of(series->points[i]) < below; i++) {
		const struct point *point = series->points[i];

		for (unsigned t = 0; t < point->trial_count; t++) {
			const struct trial *trial = &point->trials[t];
			uint64_t events = hazard_events(kind, trial);
			double chances = (double)chances_in(kind, trial);
			/* These fill a whole trial or stay away, so that each trial is one chance.
			 */
			double exposure =
				kind == HAZARD_STARVATION || kind == HAZARD_RETRIES ? 1 : chances;

			total += events;
			if (samples && chosen)
				sample_add(&samples[point->setup.depth], trial,
					   (struct count){events, exposure, chances, 1});
			else if (samples)
				samples[point->setup.depth].events_elsewhere += events;
		}
	}
	return total;
}

static void count_chances(const struct series *series, enum hazard_kind kind, struct hazard *hazard)
{
	for (unsigned i = 0; i < series->count; i++) {
		const struct point *point = series->points[i];

		for (unsigned t = 0; t < point->trial_count; t++) {
			uint64_t chances = chances_in(kind, &point->trials[t]);

			hazard->all_commands += chances;
			hazard->deep_commands += point->setup.depth > 1 ? chances : 0;
		}
	}
}

void find_hazard(const struct result *result, enum hazard_kind kind, unsigned below,
		 struct hazard *hazard, struct wishes *wishes)
{
	struct series series;
	double most = 0;
	bool queues = false;

	*hazard = (struct hazard){0};
	for (unsigned cursor = 0; next_series(result, &cursor, &series);) {
		if (!has_trait(&series.setup, TRAIT_BY_DEPTH))
			continue;
		uint64_t events = add_series(&series, kind, below, NULL, false);

		count_chances(&series, kind, hazard);
		hazard->all_events += events;
		/* The series to go on with is one whose control, at depth 1, is quick to gather. */
		double merit = (double)events * (1 + series_base(&series)->iops);

		/* Of floods, it is the one that the host is least likely to break. */
		if (kind == HAZARD_STARVATION && events)
			merit = series.setup.size + (double)events / (double)(events + 1);

		if (merit > most) {
			most = merit;
			hazard->setup = series.setup;
			queues = series.points[series.count - 1]->setup.queuing;
		}
	}
	if (!hazard->all_events)
		return;
	struct sample samples[MAX_LEVELS] = {{.events_elsewhere = 0}};

	for (unsigned cursor = 0; next_series(result, &cursor, &series);)
		if (has_trait(&series.setup, TRAIT_BY_DEPTH))
			add_series(&series, kind, below, samples,
				   same_series(&series.setup, &hazard->setup));
	hazard->onset = find_onset(samples, 1, MAX_DEPTH);
	if (kind == HAZARD_STARVATION && hazard->onset.state == ONSET_SHOWN) {
		/* At a depth where some hiccup of the host always breaks the flood, the drive would
		 * still hold a reader back for ever. */
		series_like(result, &hazard->setup, &series);
		for (unsigned i = 0; i < series.count; i++)
			if (series.points[i]->setup.depth > 1 && is_held_back(series.points[i]))
				samples[series.points[i]->setup.depth].events_elsewhere++;
		hazard->onset = find_onset(samples, 1, MAX_DEPTH);
	}
	if (hazard->onset.wanted && queues)
		wish_for(wishes, &hazard->setup, hazard->onset.wanted, 1);
}
