#include "result/run.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/decision.h"
#include "core/text.h"
#include "result/fields.h"
#include "result/read.h"

/* What every NCQ drive and nearly every adapter allows. */
enum { USUAL_DEPTH = 32 };

int compare_links(const struct link *a, const struct link *b)
{
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return *a->id || *b->id ? strcmp(a->id, b->id) : strcmp(a->driver, b->driver);
}

unsigned run_reach(const struct run *run, int kind)
{
	unsigned deepest = 0;

	for (int i = 0; i < MAX_KINDS; i++)
		if (kind < 0 || i == kind)
			deepest = MAX(deepest, run->deepest[i]);
	return deepest;
}

static void note_setting(struct run *run, const struct result *result)
{
	const struct path *path = &result->path;
	bool usb = path_is_usb(path) || result->recommendation.scope == SCOPE_BRIDGE;
	const char *id = usb ? path->bridge : path->adapter;

	run->link.kind = usb ? SCOPE_BRIDGE : SCOPE_ADAPTER;
	TEXT_SET(run->link.id, "%s", is_hardware_id(id) ? id : "");
	TEXT_SET(run->link.driver, "%s", path->driver);
	TEXT_SET(run->id, "%s", result->device.id);
	TEXT_SET(run->command, "%s", result->command);
	TEXT_SET(run->name.model, "%s", result->device.inquiry_model);
	TEXT_SET(run->name.firmware, "%s", result->device.inquiry_firmware);
	run->seed = result->conditions.seed;
	run->libata = path->libata;
	run->depth_writable = path->depth_writable && !usb;
	run->complete = result->complete;
	run->unhealthy =
		health_is_poor(&result->health_before) || health_is_poor(&result->health_after);
}

/* Returns the deepest point of all. */
static unsigned note_points(struct run *run, const struct result *result)
{
	unsigned tried = 0;

	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];
		unsigned kind = workload_index(point->setup.kind);

		tried = MAX(tried, point->setup.depth);
		run->flagged |= (point->flags & ~FLAG_TASK_SET_FULL) != 0;
		if (point->flags || point->iops <= 0 || kind >= MAX_KINDS)
			continue;
		if (has_trait(&point->setup, TRAIT_SPEED_COUNTS) &&
		    (run->deepest[kind] || !has_trials(result)))
			run->workloads |= 1U << kind;
		run->deepest[kind] = MAX(run->deepest[kind], point->setup.depth);
	}
	return tried;
}

static bool is_lower_bound(const struct run *run, const struct result *result)
{
	unsigned allowed =
		result->path.depth_limit ? result->path.depth_limit : result->device.queue_depth;
	unsigned reach = has_trials(result) ? run_reach(run, -1) : allowed;

	if (!reach || (result->device.ncq_depth && reach + 1 >= result->device.ncq_depth))
		return false;
	return run->depth >= reach || reach < TELLING_DEPTH ||
	       (allowed && allowed + 1 < USUAL_DEPTH);
}

static void consider_witness(struct run *run, bool shown, unsigned good, const struct setup *setup)
{
	if (!shown || (run->witness >= 0 && MAX(good, 1) >= run->edge))
		return;
	run->edge = MAX(good, 1);
	run->witness = (int)workload_index(setup->kind);
}

/* Another run speaks against a fault only if it put the same workload past the same edge. */
static void find_witness(struct run *run, const struct evidence *evidence)
{
	const struct collapse *collapses[] = {&evidence->read_collapse, &evidence->write_collapse};

	for (int kind = 0; kind < HAZARD_COUNT; kind++) {
		const struct hazard *hazard = &evidence->hazards[kind];

		consider_witness(run,
				 run->data_fault ? kind == HAZARD_WRONG_DATA && hazard->all_events
						 : hazard->onset.state == ONSET_SHOWN,
				 hazard->onset.good, &hazard->setup);
	}
	for (size_t i = 0; i < COUNT_OF(collapses) && !run->data_fault; i++)
		consider_witness(run, collapses[i]->state == COLLAPSE_SHOWN, collapses[i]->good,
				 &collapses[i]->setup);
	run->by_latency = !run->data_fault && evidence->latency_good &&
			  (run->witness < 0 || evidence->latency_good < run->edge);
}

/* A run advises no more depth than its own workloads gain from. Random reads gain most, so without
 * them only the last good depth can be asked of the whole model. */
static void lift_to_last_good(struct run *run, struct result *result,
			      const struct evidence *evidence)
{
	struct cap cap = find_cap(result, evidence);

	if (run->workloads & 1U << workload_index(&workload_randread) || cap.depth <= run->depth ||
	    cap.depth == MAX_DEPTH)
		return;
	run->limits[SETTING_DEPTH] = run->edge = run->depth = cap.depth;
	run->gain = run->price = 0;
	TEXT_SET(result->recommendation.reason,
		 "%s: %s. The limit is the last good depth, %u, since random reads were not "
		 "measured.",
		 cap.harms ? "Queuing harms this drive" : "The depth needs a limit", cap.cause,
		 cap.depth);
}

static void note_limit(struct run *run, struct result *result)
{
	const struct recommendation *advice = &result->recommendation;
	const struct finding *write_collapse = result_finding(result, "write-collapse");

	if (!advice->capped && !(advice->change && run->depth < result->device.queue_depth)) {
		run->at_least = run->depth && is_lower_bound(run, result);
		return;
	}
	run->limits[SETTING_DEPTH] = run->edge = run->depth;
	run->tied_to_link = run->link.kind == SCOPE_BRIDGE ||
			    (advice->scope != SCOPE_MODEL && !run->data_fault);
	if (has_trials(result)) {
		struct evidence evidence;

		weigh(result, &evidence);
		lift_to_last_good(run, result, &evidence);
		find_witness(run, &evidence);
	} else if (write_collapse && write_collapse->verdict == FINDING_FOUND) {
		run->witness = (int)workload_index(&workload_write);
	}
}

static enum setting cure_of(const struct finding *finding)
{
	if (finding->fix == FIX_SIZE)
		return SETTING_SIZE;
	return is_data_fault(finding) || (finding->depth && !finding->not_queuing) ? SETTING_DEPTH
										   : SETTING_COUNT;
}

static void note_finding(struct run *run, const struct finding *finding)
{
	bool found = finding->verdict == FINDING_FOUND;

	if (!found && !finding->reset_depth)
		return;
	struct sighting *sighting = &run->sightings[run->sighting_count++];

	*sighting = (struct sighting){.is_reset = !found,
				      .not_queuing = finding->not_queuing,
				      .last_clean = MAX(finding->depth, 1),
				      .cure = cure_of(finding)};
	TEXT_SET(sighting->probe, "%s", finding->probe);
	if (found && finding->fix == FIX_SIZE && finding->size >= 4 * KIB)
		run->limits[SETTING_SIZE] = finding->size / KIB;
	run->data_fault |= is_data_fault(finding);
	run->wrong_unqueued |=
		found && finding->not_queuing && !strcmp(finding->probe, "wrong-data");
}

static int note_findings(struct run *run, const struct result *result)
{
	struct sighting sightings[MAX_FINDINGS];

	run->sightings = sightings;
	for (unsigned i = 0; i < result->finding_count; i++)
		if (result_finding(result, result->findings[i].probe) == &result->findings[i])
			note_finding(run, &result->findings[i]);
	run->sightings =
		run->sighting_count ? calloc(run->sighting_count, sizeof(*sightings)) : NULL;
	if (run->sightings)
		memcpy(run->sightings, sightings, run->sighting_count * sizeof(*sightings));
	return run->sighting_count && !run->sightings ? -1 : 0;
}

static bool failed_within_limits(const struct run *run, const struct result *result)
{
	unsigned depth = run->limits[SETTING_DEPTH], kib = run->limits[SETTING_SIZE];

	for (unsigned i = 0; i < result->point_count; i++) {
		const struct point *point = result->points[i];

		if (point->faults.errors && (!depth || point->setup.depth <= depth) &&
		    (!kib || point->setup.size <= kib * KIB))
			return true;
	}
	return false;
}

static int note_advice(struct run *run, struct result *result)
{
	struct recommendation *advice = &result->recommendation;
	unsigned tried = note_points(run, result);

	/* After --raise-depth, the advice is held down by a setting that other hosts lack. */
	if (has_trials(result) && result->device.queue_depth < tried) {
		result->device.queue_depth = tried;
		choose_depth(result);
	}
	run->data_fault = shallowest_with_wrong_data(result) > 1;
	run->wrong_unqueued = shallowest_with_wrong_data(result) == 1;
	if (note_findings(run, result))
		return -1;
	run->data_fault &= advice->verdict == VERDICT_HARMS;
	run->verdict = advice->verdict;
	run->depth = MIN(advice->depth, MAX_DEPTH);
	run->gain = advice->gain;
	run->price = advice->price;
	note_limit(run, result);
	run->failed_within_limits = failed_within_limits(run, result);
	return 0;
}

int run_summarise(struct run *run, struct result *result, struct error *error)
{
	run->witness = -1;
	note_setting(run, result);
	/* What a stripe shows cannot be put down to any one of its drives. */
	if (!result->conditions.stripe_blocks && note_advice(run, result))
		return fail_no_memory(error);
	run->reason = strdup(result->recommendation.reason);
	return run->reason ? 0 : fail_no_memory(error);
}

void run_free(struct run *run)
{
	free(run->reason);
	free(run->sightings);
}
