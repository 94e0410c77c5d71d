/* Sorts a shelf's results by action, and finds what the drives with one problem have in common. */
#include "judge/merge/shelf.h"

#include "core/random.h"
#include "core/xalloc.h"

static int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

static const char *probe_of_problem(const struct result *result)
{
	const struct finding *finding = finding_of_problem(result);

	return finding ? finding->probe : "";
}

/* The same for two results that found the same, in the order of the probes. */
static uint64_t found_digest(const struct result *result)
{
	uint64_t hash = 0;

	for (unsigned i = 0; i < result->finding_count; i++)
		if (result->findings[i].verdict == FINDING_FOUND)
			hash = digest(hash, &result->findings[i].cause, sizeof(enum cause));
	return hash;
}

static int compare_problems(const struct result *a, const struct result *b)
{
	static const unsigned ranks[] = {
		[ACTION_RETURN] = 0, [ACTION_LIMIT] = 1, [ACTION_RETEST] = 2, [ACTION_KEEP] = 3};
	const struct judgement *one = &a->recommendation.judgement,
			       *other = &b->recommendation.judgement;
	int order = compare_numbers(ranks[one->action], ranks[other->action]);

	order = order ? order : compare_numbers(one->problem, other->problem);
	order = order ? order : compare_numbers(one->cause, other->cause);
	if (order || one->problem == PROBLEM_NONE)
		return order;
	order = compare_families(&a->run.device, &b->run.device);
	order = order ? order : strcmp(probe_of_problem(a), probe_of_problem(b));
	order = order ? order : compare_numbers(found_digest(a), found_digest(b));
	return order || one->problem != PROBLEM_INCOMPLETE ? order
							   : strcmp(a->run.ended, b->run.ended);
}

static int by_problem(const void *a, const void *b)
{
	const struct shelf_row *one = a, *other = b;
	int order = compare_problems(one->result, other->result);

	order = order ? order
		      : compare_numbers(one->result->recommendation.decision.limit.limit,
					other->result->recommendation.decision.limit.limit);
	return order ? order : compare_numbers(one->index, other->index);
}

struct shelf shelf_of(const struct merge *merge, struct result *const *results)
{
	size_t added = merge->results + merge->duplicates + merge->unopened;
	struct shelf shelf = {.rows = xcalloc(added + 1, sizeof(*shelf.rows))};

	for (size_t i = 0; i < merge->model_count; i++)
		for_each_run (run, merge->models[i])
			shelf.rows[shelf.count++] =
				(struct shelf_row){results[run->index], run, run->index};
	for (size_t i = 0; i < added; i++)
		if (was_not_opened(&results[i]->run))
			shelf.rows[shelf.count++] = (struct shelf_row){results[i], NULL, i};
	qsort(shelf.rows, shelf.count, sizeof(*shelf.rows), by_problem);
	return shelf;
}

/* A run that did not look for the fault says nothing about it. */
static bool is_clear_of(const struct shelf_row *other, const struct shelf_row *faulty)
{
	const struct finding *fault = finding_of_problem(faulty->result);
	const struct result *result = other->result;

	if (!fault || fault->verdict != FINDING_FOUND || result->recommendation.judgement.fault)
		return false;
	if (faulty->run->decision.capped && faulty->run->decision.cause == fault->cause)
		return contradicts(other->run, faulty->run);
	for (unsigned i = 0; i < result->finding_count; i++)
		if (!strcmp(result->findings[i].probe, fault->probe))
			return result->findings[i].verdict == FINDING_CLEAR;
	return false;
}

static bool shares_fault(const struct shelf_row *other, const struct shelf_row *faulty)
{
	const char *probe = probe_of_problem(faulty->result);

	for (unsigned i = 0; i < other->result->finding_count; i++)
		if (other->result->findings[i].verdict == FINDING_FOUND &&
		    !strcmp(other->result->findings[i].probe, probe))
			return true;
	return false;
}

static bool has_firmware(const struct shelf_row *row, const char *firmware)
{
	return !strcmp(row->result->run.device.firmware, firmware);
}

/* The firmware is the common factor if it alone parts the drives with the fault from those without,
 * behind the same kind of adapter. */
static void find_clear_drives(const struct shelf *shelf, struct shelf_group *group)
{
	const struct shelf_row *lead = group->rows, *end = lead + group->count;
	const struct drive *drive = &lead->result->run.device;
	bool one_firmware = true;

	/* A drive with a second problem is in another group. */
	for (const struct shelf_row *row = shelf->rows; row < shelf->rows + shelf->count; row++)
		if (!compare_families(&row->result->run.device, drive) && shares_fault(row, lead))
			one_firmware &= has_firmware(row, drive->firmware);
	for (const struct shelf_row *other = shelf->rows; other < shelf->rows + shelf->count;
	     other++) {
		const char *firmware = other->result->run.device.firmware;
		bool is_twin = false, is_member = false;

		if (!other->run || compare_families(&other->result->run.device, drive) ||
		    !is_clear_of(other, lead))
			continue;
		for (const struct shelf_row *row = lead; row < end; row++) {
			is_twin |= has_firmware(row, firmware);
			is_member |= !strcmp(row->run->id, other->run->id);
		}
		group->clear_twins += is_twin && !is_member;
		one_firmware &= !is_twin;
		if (!compare_links(&other->run->link, &lead->run->link))
			group->clear_firmware = firmware;
	}
	if (!one_firmware)
		group->clear_firmware = NULL;
}

bool next_group(const struct shelf *shelf, struct shelf_group *group)
{
	const struct shelf_row *first = group->rows ? group->rows + group->count : shelf->rows;
	const struct shelf_row *end = shelf->rows + shelf->count;

	if (first == end)
		return false;
	*group = (struct shelf_group){.rows = first, .count = 1};
	if (first->result->recommendation.judgement.action == ACTION_RETURN)
		return true;
	while (first + group->count < end &&
	       !compare_problems(first->result, first[group->count].result))
		group->count++;
	if (first->run)
		find_clear_drives(shelf, group);
	return true;
}
