/* Tells whether a sequence stalls the drive more often than plain commands do. */
#include <math.h>

#include "judge/analysis/onset.h"
#include "load/search/shrinker.h"

enum { STALLS_COMPARED = 9, CONTROL_TIMES = 3 };

static struct sample sample_of(struct tally tally)
{
	struct count count = {(uint64_t)tally.faults, tally.seconds, tally.seconds, 1};

	return (struct sample){.all = count, .fresh = count};
}

static bool has_write(const struct sequence *body)
{
	for (unsigned i = 0; i < body->count; i++)
		if (has_address(&body->steps[i]) && body->steps[i].operation == OP_WRITE)
			return true;
	return false;
}

static bool is_far_above(struct tally stalls, struct tally control)
{
	struct sample samples[] = {sample_of(control), sample_of(stalls)};

	return find_onset(samples, 0, 1).state == ONSET_SHOWN;
}

/*
 * A healthy shingled disk whose log is full takes seconds to write out a few scattered writes. The
 * writes of this control then wait for room in the cache, so it has few stalls for its time even if
 * every flush stalls. Its flushes are therefore counted too.
 */
static bool slow_flushes_explain(struct shrinker *shrinker, struct tally stalls, double seconds)
{
	enum { WRITES = 64, FEWEST_FLUSHES = 3, MOST_OTHER_STALLS = 100 };
	struct step steps[] = {plain_step(OP_WRITE, shrinker->volume),
			       {.operation = OP_FLUSH, .number = 1}};
	struct candidate control = {{.steps = steps, .count = COUNT_OF(steps)}, 1};
	struct tally sum = {0};
	unsigned flushes = 0, others = 0;

	steps[0].number = WRITES;
	while (others < MOST_OTHER_STALLS && sum.faults < STALLS_COMPARED &&
	       (sum.seconds < seconds || flushes + others < FEWEST_FLUSHES)) {
		struct tally more =
			provoke(shrinker, &control, (struct tally){WRITES + 1, INFINITY, 1});

		if (more.commands < 1)
			break;
		if (more.faults > 0 &&
		    shrinker->session->history->failed.request.operation != OP_FLUSH) {
			more.faults = 0;
			others++;
		} else if (more.commands > WRITES) {
			flushes++;
		}
		add_tally(&sum, 1, more);
	}
	return 2 * sum.faults > flushes || !is_far_above(stalls, sum);
}

/* A drive or its host may stall now and then whatever is sent, and any drive may under writes. So
 * a control is plain commands of the same direction at depth 1: short ones, or else long ones. */
bool stalls_more_than_controls(struct shrinker *shrinker)
{
	enum { PATIENCE = 8, TRANSFERS_TIMED = 16 };
	bool writes = has_write(&shrinker->best.body);
	struct step plain[2] = {plain_step(writes ? OP_WRITE : OP_READ, shrinker->volume)};
	struct candidate controls[] = {{{.steps = plain, .count = 1}, 1},
				       {{.steps = plain + 1, .count = 1}, 1}};
	struct tally fresh = {0},
		     one = {INFINITY,
			    PATIENCE * fmax(shrinker->own.seconds / shrinker->own.faults, 0.5), 1};

	plain[1] = plain[0];
	plain[1].least = plain[1].most =
		(struct length){session_fit(shrinker->session, LONG_TRANSFER), true};
	/* From these the history learns how long a slow drive takes for a long command. */
	provoke(shrinker, &controls[1], (struct tally){TRANSFERS_TIMED, INFINITY, 1});
	for (unsigned stalls = 0; stalls < STALLS_COMPARED; stalls++) {
		add_tally(&fresh, 1, provoke(shrinker, &shrinker->best, one));
		if (fresh.faults + 1 <= stalls)
			return false;
	}
	struct tally most = {INFINITY, CONTROL_TIMES * fmax(fresh.seconds, 1), STALLS_COMPARED};

	return (is_far_above(fresh, provoke(shrinker, &controls[0], most)) ||
		is_far_above(fresh, provoke(shrinker, &controls[1], most))) &&
	       !(writes && slow_flushes_explain(shrinker, fresh, most.seconds));
}
