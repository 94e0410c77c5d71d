/* Takes the steps of the choice in order, each among the depths that the earlier ones have left. */
#include "analysis/evidence.h"

static bool is_too_slow(const struct point *point, double limit_us)
{
	for (unsigned i = 0; i < point->stream_count; i++)
		if (point->streams[i].latency.p99 > limit_us)
			return true;
	return point->latency.p99 > limit_us;
}

static void find_latency_edge(const struct result *result, struct evidence *evidence)
{
	double limit = result->conditions.max_latency_us;
	struct series series, slowest = {.count = 0};

	evidence->latency_bad = MAX_LEVELS;
	for (unsigned cursor = 0; limit > 0 && next_series(result, &cursor, &series);) {
		for (unsigned i = 0; has_trait(&series.setup, TRAIT_PUBLIC) && i < series.count;
		     i++) {
			unsigned level = level_of(series.points[i]);

			if (level && level < evidence->latency_bad &&
			    is_too_slow(series.points[i], limit)) {
				evidence->latency_bad = level;
				slowest = series;
			}
		}
	}
	if (!slowest.count)
		return;
	const struct point *good = series_up_to(&slowest, evidence->latency_bad - 1);

	evidence->latency_setup = slowest.setup;
	evidence->latency_good = good ? level_of(good) : 0;
	if (evidence->latency_good + 1 < MIN(evidence->latency_bad, evidence->good_level + 1))
		wish_for(&evidence->wishes[TOPIC_LATENCY], &slowest.setup,
			 level_between(evidence->latency_good, evidence->latency_bad), 3);
	/* A wish that no depth can meet must not hide what else the run found. */
	if (evidence->latency_good)
		evidence->good_level = MIN(evidence->good_level, evidence->latency_good);
}

static void weigh_hazards(const struct result *result, struct evidence *evidence)
{
	evidence->safe_level = evidence->good_level = MAX_DEPTH;
	for (int kind = 0; kind < HAZARD_COUNT; kind++) {
		struct hazard *hazard = &evidence->hazards[kind];
		/* Wrong data counts at whatever depth it came. */
		unsigned below = kind == HAZARD_WRONG_DATA ? MAX_LEVELS : evidence->safe_level + 1;

		find_hazard(result, kind, below, hazard, &evidence->wishes[TOPIC_CEILING + kind]);
		if (hazard->onset.state != ONSET_SHOWN)
			continue;
		evidence->good_level = MIN(evidence->good_level, hazard->onset.good);
		if (kind != HAZARD_STARVATION)
			evidence->safe_level = MIN(evidence->safe_level, hazard->onset.good);
	}
}

static void weigh_collapse(const struct result *result, bool of_writes, struct evidence *evidence)
{
	struct collapse *collapse =
		of_writes ? &evidence->write_collapse : &evidence->read_collapse;

	find_collapse(result, of_writes, evidence->safe_level + 1, collapse,
		      &evidence->wishes[of_writes ? TOPIC_WRITE_COLLAPSE : TOPIC_READ_COLLAPSE]);
	if (collapse->state == COLLAPSE_SHOWN)
		evidence->good_level = MIN(evidence->good_level, collapse->good);
}

void weigh(const struct result *result, struct evidence *evidence)
{
	*evidence = (struct evidence){0};
	weigh_hazards(result, evidence);
	weigh_collapse(result, false, evidence);
	weigh_collapse(result, true, evidence);
	find_latency_edge(result, evidence);
	find_saturation(result, evidence->safe_level, evidence->good_level,
			evidence->good_level < MAX_DEPTH, &evidence->saturation,
			&evidence->wishes[TOPIC_SATURATION]);
}
