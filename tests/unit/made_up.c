#include "tests/unit/made_up.h"

#include "analysis/interval.h"
#include "tests/unit/rig.h"
#include "tests/unit/unit.h"

static uint64_t noise_state;

struct result *made_up_sweep(unsigned queue_depth, uint64_t seed)
{
	static struct result *result;

	result_free(result);
	result = result_new();
	check(result, "out of memory");
	result->complete = true;
	TEXT_SET(result->command, "sweep");
	result->device = (struct drive){.model = "Made up", .queue_depth = queue_depth};
	result->path = (struct path){.block = "sdb", .depth_writable = true, .depth_limit = 64};
	noise_state = seed;
	return result;
}

struct point *add_point(struct result *result, const struct workload_kind *kind, unsigned level,
			double iops, double noise)
{
	struct setup setup = setup_at(setup_of(kind, 1), level);
	struct error error;
	struct point *point = result_add_point(result, &setup, &error);

	check(point, "%s", error.message);
	for (unsigned round = 0; round < ROUNDS; round++) {
		uint64_t commands =
			llround(TRIAL_SECONDS * iops * (1 + noise * random_normal(&noise_state)));
		struct trial trial = {.round = round,
				      .confirming = round >= SCREENING_ROUNDS,
				      .commands = commands,
				      .bytes = commands * setup.size,
				      .seconds = TRIAL_SECONDS,
				      .sent = commands,
				      .faults.checked =
					      has_trait(&setup, TRAIT_WRITES) ? commands : 0};

		assert_false(point_add_trial(point, &trial, &error));
	}
	point_summarise(point);
	point->latency.p99 = 3e6 * setup.depth / iops;
	return point;
}
