/* The order of shrinking: kinds of command, then the depth, lengths and gaps, then single steps. */
#include "load/search/shrinker.h"

/* A body that is longer than this is not yet worth trying step by step. */
enum { FEW_STEPS = 8 };

static bool try_edit(struct shrinker *shrinker, unsigned first, unsigned count, struct edit edit)
{
	const struct candidate *best = &shrinker->best;

	return try_candidate(shrinker, (struct candidate){edited(&best->body, first, count, edit,
								 shrinker->volume),
							  best->depth});
}

static bool try_on_all(struct shrinker *shrinker, enum edit_kind kind, unsigned argument)
{
	return try_edit(shrinker, 0, shrinker->best.body.count, (struct edit){kind, argument});
}

/* In halves, then in quarters, and so on down to single steps. */
static void try_in_parts(struct shrinker *shrinker, enum edit_kind kind, unsigned argument)
{
	for (unsigned part = shrinker->best.body.count; part > 1 && may_try(shrinker);) {
		part = howmany(MIN(part, shrinker->best.body.count), 2);
		for (unsigned first = 0; first < shrinker->best.body.count && may_try(shrinker);)
			if (!try_edit(shrinker, first, part, (struct edit){kind, argument}))
				first += part;
	}
}

static void try_all_then_parts(struct shrinker *shrinker, enum edit_kind kind, unsigned argument)
{
	if (!try_on_all(shrinker, kind, argument))
		try_in_parts(shrinker, kind, argument);
}

static void drop_kinds(struct shrinker *shrinker)
{
	if (!try_on_all(shrinker, DROP_KIND, STEP_IDLE))
		try_on_all(shrinker, IDLE_TO_WAIT, 0);
	for (enum operation operation = OP_COUNT; operation--;)
		try_on_all(shrinker, DROP_OPERATION, operation);
	try_on_all(shrinker, WRITE_TO_READ, 0);
	for (const struct flag_word *each = flag_words; each->word; each++)
		try_on_all(shrinker, CLEAR_FLAG, each->flag);
	try_on_all(shrinker, CLEAR_OVERLAPPING, 0);
	try_on_all(shrinker, DROP_KIND, STEP_WAIT);
}

static bool try_depth(struct shrinker *shrinker, unsigned depth)
{
	return try_candidate(shrinker,
			     (struct candidate){sequence_copy(&shrinker->best.body), depth});
}

/* From below, because a try that provokes nothing costs no reset. */
static void lower_depth(struct shrinker *shrinker)
{
	unsigned clean = 0;

	for (unsigned depth = 1; depth < shrinker->best.depth && !try_depth(shrinker, depth);
	     depth *= 2)
		clean = depth;
	while (clean + 1 < shrinker->best.depth && may_try(shrinker)) {
		unsigned depth = (clean + shrinker->best.depth) / 2;

		clean = try_depth(shrinker, depth) ? clean : depth;
	}
}

/* A step's length, or else its count or its time. */
static uint64_t amount_of(const struct step *step, bool of_length)
{
	return of_length ? step->least.amount : step->number;
}

static void bisect(struct shrinker *shrinker, unsigned index, bool of_length)
{
	bool is_idle = shrinker->best.body.steps[index].kind == STEP_IDLE;
	uint64_t unit = is_idle ? MILLISECOND : 1, too_little = 0;

	while (may_try(shrinker)) {
		uint64_t enough = amount_of(&shrinker->best.body.steps[index], of_length) / unit;

		/* Each try of a gap takes long, so a gap is found only roughly. */
		if (enough - too_little <= (is_idle ? MAX(1, enough / 3) : 1))
			return;
		uint64_t amount = (too_little + enough) / 2;
		struct sequence body = sequence_copy(&shrinker->best.body);

		if (of_length)
			body.steps[index].least.amount = body.steps[index].most.amount = amount;
		else
			body.steps[index].number = amount * unit;
		if (!try_candidate(shrinker, (struct candidate){body, shrinker->best.depth}))
			too_little = amount;
	}
}

/* A multiple of 2^32 is one of 2^28 too, and those are different faults. */
static void lower_power(struct shrinker *shrinker, unsigned index)
{
	const struct step *step = &shrinker->best.body.steps[index];
	unsigned enough = power_crossed(step),
		 too_low = 64 - __builtin_clzll(32 * step->least.amount | 1);

	while (too_low + 1 < enough && may_try(shrinker)) {
		unsigned power = (too_low + enough) / 2;

		if (try_edit(shrinker, index, 1, (struct edit){TO_LOWER_POWER, power}))
			enough = power;
		else
			too_low = power;
	}
}

static void lower_amounts(struct shrinker *shrinker)
{
	for (unsigned i = 0; i < shrinker->best.body.count; i++) {
		struct step step = shrinker->best.body.steps[i];

		if (step.kind != STEP_WAIT)
			bisect(shrinker, i, false);
		if (has_address(&step) && step.least.amount > usual_blocks(shrinker->volume))
			bisect(shrinker, i, true);
		lower_power(shrinker, i);
	}
}

/* Neither changes what is sent, but for where the first pass starts. */
static void arrange(struct shrinker *shrinker)
{
	struct sequence *body = &shrinker->best.body;
	int failed = step_that_sent(body, &shrinker->sighting.failed);
	bool relative = false;

	for (unsigned i = 0; i < body->count; i++)
		relative |=
			body->steps[i].origin == FROM_NEXT || body->steps[i].origin == FROM_SAME;
	if (failed >= 0 && !relative && shrinker->fault != FAULT_STALL &&
	    shrinker->fault != FAULT_WRONG_DATA)
		rotate_to_end(body, failed);
	relate_addresses(body, shrinker->volume);
}

static void simplify_steps(struct shrinker *shrinker)
{
	arrange(shrinker);
	try_all_then_parts(shrinker, TO_PLAIN_READ, 0);
	try_all_then_parts(shrinker, TO_RANDOM, 0);
	try_all_then_parts(shrinker, TO_RANDOM_UNALIGNED, 0);
	try_all_then_parts(shrinker, TO_USUAL_LENGTH, 0);
	if (shrinker->best.body.count > FEW_STEPS)
		return;
	if (shrinker->best.body.count == 1)
		try_on_all(shrinker, TO_SAME, 0);
	try_in_parts(shrinker, WRITE_TO_READ, 0);
	try_in_parts(shrinker, CLEAR_OVERLAPPING, 0);
	for (const struct flag_word *each = flag_words; each->word; each++)
		try_in_parts(shrinker, CLEAR_FLAG, each->flag);
	lower_amounts(shrinker);
}

static bool is_same(const struct candidate *a, const struct candidate *b)
{
	bool same = a->depth == b->depth && a->body.count == b->body.count;

	for (unsigned i = 0; same && i < a->body.count; i++)
		same = steps_are_alike(&a->body.steps[i], &b->body.steps[i]) &&
		       a->body.steps[i].number == b->body.steps[i].number;
	return same;
}

/* A step that was kept by chance, or that was needed only beside others, goes in a later round. */
void reduce(struct shrinker *shrinker)
{
	enum { MOST_ROUNDS_OF_SHRINKING = 6 };

	for (unsigned round = 0; round < MOST_ROUNDS_OF_SHRINKING && may_try(shrinker); round++) {
		struct candidate before = {sequence_copy(&shrinker->best.body),
					   shrinker->best.depth};

		if (!is_recovery(shrinker->fault))
			measure_best(shrinker, 3, time_left(shrinker) / 10);
		drop_kinds(shrinker);
		/* A long body that fails in a shallow queue gives few chances to any one step. */
		if (round || shrinker->best.body.count <= FEW_STEPS)
			lower_depth(shrinker);
		else
			try_depth(shrinker, 1);
		try_on_all(shrinker, TO_USUAL_LENGTH, 0);
		try_on_all(shrinker, TO_RANDOM, 0);
		try_in_parts(shrinker, DROP_STEP, 0);
		simplify_steps(shrinker);
		bool same = is_same(&before, &shrinker->best);

		sequence_free(&before.body);
		if (same && (round || shrinker->best.body.count <= FEW_STEPS))
			break;
	}

	arrange(shrinker);
}

/*
 * Commands that hit the cache are far quicker, so a rare fault keeps its addresses for their speed
 * alone. Returns whether each that is left was tried at random for as many commands as the fault
 * needs.
 */
bool drop_needless_addresses(struct shrinker *shrinker, struct candidate *candidate)
{
	enum { MOST_STEPS_TRIED = 4 };
	double due = FAULTS_DUE * shrinker->own.commands / shrinker->own.faults;
	bool tried = true;

	/* First all steps at once, and then each. */
	for (unsigned i = 0;
	     i <= candidate->body.count && candidate->body.count <= MOST_STEPS_TRIED; i++) {
		struct candidate loose = {
			edited(&candidate->body, i ? i - 1 : 0, i ? 1 : candidate->body.count,
			       (struct edit){.kind = TO_RANDOM}, shrinker->volume),
			candidate->depth};

		if (!loose.body.count || (i && candidate->body.count == 1)) {
			sequence_free(&loose.body);
			continue;
		}
		unsigned count = loose.body.count;

		/* It may be the read-back that meets the fault. */
		if (verifies_each_pass(&candidate->body, shrinker->fault))
			sequence_add(&loose.body, (struct step){.kind = STEP_VERIFY});
		struct tally tally =
			provoke(shrinker, &loose,
				(struct tally){due, to_seconds(time_left(shrinker)) / 2, 2});

		loose.body.count = count;

		tried &= tally.faults > 1 || tally.commands >= due;
		if (tally.faults > 1) {
			sequence_free(&candidate->body);
			*candidate = loose;
		} else {
			sequence_free(&loose.body);
		}
	}
	return tried;
}
