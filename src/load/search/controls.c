/* Measures how often a sequence provokes its fault, and how often its controls do. */
#include <math.h>

#include "judge/analysis/onset.h"
#include "load/search/shrinker.h"

/* With ten, a control of equal length is clean by chance 1 time in 1,000. */
enum { FAULTS_MEASURED = 10, TIME_OUTS_MEASURED = 2 };

static void add_rate(struct reproducer *reproducer, unsigned depth, struct tally tally)
{
	if (tally.commands > 0)
		reproducer->rates.items[reproducer->rates.count++] =
			(struct fault_rate){depth, .commands = (uint64_t)tally.commands,
					    .faults = (uint64_t)tally.faults};
}

static double commands_to_be_clean(const struct tally *faulty)
{
	return 1.05 * faulty->commands * fmax(1, pow(FALSE_CAP, -1 / faulty->faults) - 1);
}

/* It gets enough commands to be called clean, and more while those are cheap, because a fault may
 * be far rarer just past its edge. Returns whether it was clean. */
static bool run_control(struct shrinker *shrinker, unsigned depth, struct tally *faulty)
{
	enum { CHEAP_TIMES = 30, CHEAP_SECONDS = 20 };
	struct candidate control = {shrinker->best.body, depth};
	double needed = commands_to_be_clean(faulty);
	double faults = shrinker->fault == FAULT_STALL ? FEWEST_FREEZES : 1;
	struct tally tally =
		provoke(shrinker, &control,
			(struct tally){needed, to_seconds(time_left(shrinker)) / 2, faults});

	if (tally.faults < faults && depth + 1 >= least_faulty_depth(shrinker->reproducer))
		add_tally(&tally, 1,
			  provoke(shrinker, &control,
				  (struct tally){CHEAP_TIMES * shrinker->own.commands,
						 CHEAP_SECONDS, faults - tally.faults}));
	add_rate(shrinker->reproducer, depth, tally);
	if (tally.faults >= faults)
		add_tally(faulty, 1, tally);
	return tally.faults < faults;
}

/* Returns whether the fault is avoided that way, which is then entered. */
static bool run_narrow_control(struct shrinker *shrinker, struct edit edit,
			       struct avoidance avoidance)
{
	const struct sequence *body = &shrinker->best.body;
	struct candidate control = {edited(body, 0, body->count, edit, shrinker->volume),
				    shrinker->best.depth};
	double needed =
		fmax(commands_to_be_clean(&shrinker->own), CONTRAST * shrinker->own.commands);

	if (!control.body.count)
		return false;
	struct tally tally = provoke(shrinker, &control,
				     (struct tally){fmax(needed, EXPOSURE_COMMANDS),
						    to_seconds(time_left(shrinker)) / 2, 1});

	sequence_free(&control.body);
	if (tally.faults > 0 || tally.commands < needed)
		return false;
	avoidance.commands = (uint64_t)tally.commands;
	shrinker->reproducer->avoided = avoidance;
	return true;
}

/* The power of two below the body's longest transfer, if that is a size worth keeping to. */
static unsigned size_to_try(const struct shrinker *shrinker)
{
	const struct sequence *body = &shrinker->best.body;
	uint64_t longest = 0, size = 64 * KIB;

	for (const struct step *step = body->steps; step < body->steps + body->count; step++)
		if (has_address(step) && step->operation != OP_TRIM && step->origin == FROM_RANDOM)
			longest = MAX(longest, step->least.amount * shrinker->volume->block_size);
	while (2 * size < longest)
		size *= 2;
	return size < longest ? size : 0;
}

/* For a fault that no cap on the depth avoids. */
static void run_other_controls(struct shrinker *shrinker)
{
	unsigned size = size_to_try(shrinker);

	if (!run_narrow_control(shrinker, (struct edit){CLEAR_FLAG, COMMAND_FUA},
				(struct avoidance){.by = BY_NO_FUA}) &&
	    size)
		run_narrow_control(
			shrinker,
			(struct edit){TO_ANY_LENGTH_UP_TO, size / shrinker->volume->block_size},
			(struct avoidance){.by = BY_SHORTER, .size = size});
}

/* The controls go down one tag at a time until one is clean, for the cap. Depth 1 comes last. */
void measure_rates(struct shrinker *shrinker)
{
	unsigned depth = shrinker->best.depth;
	bool costs_a_reset = is_recovery(shrinker->fault);

	/* The last resets that are allowed are kept for the controls. */
	if (!costs_a_reset || resets_left(shrinker->session) > TIME_OUTS_MEASURED)
		measure_best(shrinker,
			     (costs_a_reset ? TIME_OUTS_MEASURED : FAULTS_MEASURED) -
				     shrinker->own.faults,
			     time_left(shrinker) / (depth > 1 ? 3 : 1));
	struct tally faulty = shrinker->own;

	add_rate(shrinker->reproducer, depth, faulty);
	if (!volume_lacks_queued_trim(shrinker->volume))
		run_narrow_control(shrinker, (struct edit){.kind = UNQUEUE_TRIM},
				   (struct avoidance){.by = BY_UNQUEUED_TRIM});
	while (--depth && !run_control(shrinker, depth, &faulty))
		continue;
	if (depth > 1)
		run_control(shrinker, 1, &faulty);
	if (least_faulty_depth(shrinker->reproducer) == 1 && !shrinker->reproducer->avoided.by &&
	    shrinker->fault != FAULT_WRONG_DATA)
		run_other_controls(shrinker);
}
