/* Counts each quirk over a model's runs, and confirms the resets that repeat. */
#include <stdlib.h>
#include <string.h>

#include "result/ruling.h"

static const struct sighting *sighting_of(const struct run *run, const char *probe)
{
	for (unsigned i = 0; i < run->sighting_count; i++)
		if (!strcmp(run->sightings[i].probe, probe))
			return &run->sightings[i];
	return NULL;
}

/* These two provoke a reset by what they send, so that a shallower queue is no cure. */
static bool is_by_depth(const struct sighting *sighting)
{
	return sighting && sighting->is_reset && !sighting->not_queuing &&
	       strcmp(sighting->probe, "size-fault") != 0 &&
	       strcmp(sighting->probe, "mixed-commands") != 0;
}

/* Like other queued errors, a reset is put down to the pair of drive and adapter. */
static void limit_by_reset(struct model *model, struct run *run, unsigned depth)
{
	if (run->limits[SETTING_DEPTH] && run->limits[SETTING_DEPTH] <= depth)
		return;
	char *reason = strdup("Queuing harms this drive: a time-out or reset came in more than one "
			      "run. The depth is the least that was clean before one.");

	if (!reason) {
		model->out_of_memory = true;
		return;
	}
	free(run->reason);
	run->reason = reason;
	run->tied_to_link |= !run->limits[SETTING_DEPTH];
	run->verdict = VERDICT_HARMS;
	run->depth = run->edge = run->limits[SETTING_DEPTH] = depth;
	run->gain = run->price = 0;
	run->by_latency = run->at_least = false;
	run->witness = -1;
}

static void count_quirk(struct model *model, struct quirk *quirk)
{
	const struct run *previous = NULL;
	unsigned queued = 0, last_clean = MAX_DEPTH;

	for (const struct run *run = model->runs; run < end_of_runs(model); run++) {
		const struct sighting *sighting = sighting_of(run, quirk->probe);

		if (!sighting)
			continue;
		quirk->runs++;
		quirk->drives += !previous || strcmp(previous->id, run->id) != 0;
		quirk->confirmed |= !sighting->is_reset || quirk->runs > 1;
		queued += !sighting->not_queuing;
		if (is_by_depth(sighting))
			last_clean = MIN(last_clean, sighting->last_clean);
		previous = run;
	}
	quirk->not_queuing = !queued;
	for (struct run *run = model->runs; run < end_of_runs(model); run++) {
		const struct sighting *sighting = sighting_of(run, quirk->probe);

		if (queued > 1 && is_by_depth(sighting))
			limit_by_reset(model, run, last_clean);
		else if (sighting)
			quirk->uncured |= sighting->is_reset || sighting->cure == SETTING_COUNT ||
					  !run->limits[sighting->cure];
	}
}

static void add_quirk(struct model *model, const char *probe)
{
	/* There are far fewer probes; this bounds the work that made-up names can cause. */
	enum { MOST_QUIRKS = 2 * MAX_FINDINGS };

	for (unsigned i = 0; i < model->quirk_count; i++)
		if (!strcmp(model->quirks[i].probe, probe))
			return;
	if (model->quirk_count == MOST_QUIRKS)
		return;
	struct quirk *quirk =
		model_append(model, &model->quirks, &model->quirk_count, sizeof(*quirk));

	if (!quirk)
		return;
	quirk->probe = probe;
	count_quirk(model, quirk);
}

static int by_probe(const void *a, const void *b)
{
	return strcmp(((const struct quirk *)a)->probe, ((const struct quirk *)b)->probe);
}

void gather_quirks(struct model *model)
{
	for (const struct run *run = model->runs; run < end_of_runs(model); run++)
		for (unsigned i = 0; i < run->sighting_count; i++)
			add_quirk(model, run->sightings[i].probe);
	if (model->quirk_count)
		qsort(model->quirks, model->quirk_count, sizeof(*model->quirks), by_probe);
}
