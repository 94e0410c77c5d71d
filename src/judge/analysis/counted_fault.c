/* Finds the depth at which retries, wrong data, errors or starvation set in. */
#include "judge/analysis/bystander.h"

uint64_t fault_events(enum check check, const struct trial *trial)
{
	const struct faults *faults = &trial->faults;
	bool retried = faults->retries >= MAX(FEWEST_RETRIES, trial->sent / 100);

	switch (check) {
	case CHECK_RETRIES:
		return retried ? faults->retries : 0;
	case CHECK_WRONG_DATA:
		return faults->wrong;
	case CHECK_ERRORS:
		return surplus(faults->errors, faults->media_errors + faults->fatal);
	default:
		/* The kernel's retries reorder the queue, and a hung command is overtaken too. */
		return retried || faults->fatal ? 0 : faults->overtakes;
	}
}

uint64_t unexplained_stalls(const struct faults *faults)
{
	return faults->media_errors ? 0 : faults->stalls;
}

static struct count count_of(enum check check, const struct trial *trial)
{
	double commands = (double)(check == CHECK_WRONG_DATA ? trial->faults.checked : trial->sent);
	/* These affect a whole trial or none of it, so each trial is one chance. */
	bool by_trial = check == CHECK_STARVATION || check == CHECK_RETRIES;

	return (struct count){fault_events(check, trial), by_trial ? 1 : commands, commands, 1};
}

/* Errors and wrong data count by any path. Waits and retries may be the block layer's. */
static bool next_by_depth(const struct measurement *run, enum check check, unsigned *cursor,
			  unsigned below, struct series *series)
{
	bool any_path = check == CHECK_ERRORS || check == CHECK_WRONG_DATA;

	while ((any_path ? next_series_of_any_path : next_series)(run, cursor, series))
		if (has_trait(&series->setup, TRAIT_BY_DEPTH) && series_keep_below(series, below))
			return true;
	return false;
}

/* Adds a series to the totals, and returns its events. */
static uint64_t add_to_totals(const struct series *series, enum check check,
			      struct counted_fault *fault)
{
	uint64_t before = fault->events;

	for (unsigned i = 0; i < series->count; i++) {
		const struct point *point = series->points[i];

		for (unsigned t = 0; t < point->trial_count; t++) {
			struct count count = count_of(check, &point->trials[t]);

			fault->events += count.events;
			fault->commands += (uint64_t)count.volume;
			if (count.volume > 0) {
				fault->deepest = MAX(fault->deepest, point->setup.depth);
				fault->largest = MAX(fault->largest, point->setup.size);
			}
		}
	}
	return fault->events - before;
}

/* Adds up the events, and chooses the series in which to look for their onset. */
static void choose_series(const struct measurement *run, enum check check, unsigned below,
			  struct counted_fault *fault)
{
	struct series series;
	double most = 0;

	for (unsigned cursor = 0; next_by_depth(run, check, &cursor, below, &series);) {
		double events = (double)add_to_totals(&series, check, fault);
		/* The best has many events, and a control at depth 1 that is quick to measure. A
		 * stream of large commands is the least likely to let a starved read through. */
		double merit = check == CHECK_STARVATION
				       ? (events > 0) * series.setup.size
				       : events * (1 + series_base(&series)->iops);

		if (merit > most) {
			most = merit;
			fault->setup = series.setup;
		}
	}
	/* A lone reader starves at a lower depth than one of two even streams does. */
	if (check == CHECK_STARVATION && most > 0 && !has_bystander(&fault->setup))
		fault->setup = (struct setup){.kind = &workload_bystander,
					      .size = fault->setup.size,
					      .via = fault->setup.via,
					      .scratch = fault->setup.scratch,
					      .streams = workload_bystander.streams};
}

static void add_samples(const struct series *series, enum check check, bool chosen,
			struct sample *samples)
{
	for (unsigned i = 0; i < series->count; i++) {
		const struct point *point = series->points[i];
		struct sample *sample = &samples[point->setup.depth];

		for (unsigned t = 0; t < point->trial_count; t++) {
			const struct trial *trial = &point->trials[t];

			if (chosen)
				sample_add(sample, trial, count_of(check, trial));
			else
				sample->events_elsewhere += fault_events(check, trial);
		}
	}
}

void find_counted_fault(const struct measurement *run, enum check check, unsigned below,
			struct counted_fault *fault, struct trial_requests *requests)
{
	*fault = (struct counted_fault){0};
	choose_series(run, check, below, fault);
	if (!fault->events)
		return;
	struct sample samples[MAX_LEVELS] = {{.events_elsewhere = 0}};
	struct series series;

	for (unsigned cursor = 0; next_by_depth(run, check, &cursor, below, &series);)
		add_samples(&series, check, same_series(&series.setup, &fault->setup), samples);
	/* A delay in the host can end a starved read's wait early. Its depth is still not clean. */
	series_like(run, &fault->setup, &series);
	for (unsigned i = 0; check == CHECK_STARVATION && i < series.count; i++)
		if (series.points[i]->setup.depth > 1 && has_long_wait(series.points[i]))
			samples[series.points[i]->setup.depth].events_elsewhere++;
	fault->onset = find_onset(samples, 1, MAX_DEPTH);
	/* A link that fails at depth 1 is bad, however its errors fell among the depths. */
	if (check == CHECK_ERRORS && fault->onset.state == ONSET_SHOWN &&
	    fault->onset.control.all.events && had_link_errors(run)) {
		fault->onset.state = ONSET_EVERYWHERE;
		fault->onset.wanted = 0;
	}
	if (fault->onset.wanted)
		request_trials(requests, &fault->setup, fault->onset.wanted, 1);
}
