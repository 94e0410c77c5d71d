#include "tests/unit/unit.h"

#include "core/xalloc.h"
#include "judge/analysis/interval.h"
#include "tests/unit/made_up.h"
#include "tests/unit/rig.h"

curve rising = {100, 115, 135, 160, 164, 185, 210};
curve saturates_at_4 = {100, 130, 197, 200, 200, 200, 200};
curve flat = {900, 900, 900, 900, 900, 900, 900};
curve falls_above_8 = {900, 900, 900, 900, 500, 500, 500};

struct result *result;
struct evidence evidence;

static uint64_t noise_state;

void start_sweep(unsigned queue_depth, uint64_t seed)
{
	result_free(result);
	result = result_new();
	result->run.complete = true;
	TEXT_SET(result->run.command, "sweep");
	result->run.device =
		(struct drive){.model = "Made up", .queue_depth = queue_depth, .tagged = true};
	result->run.path = (struct path){.block = "sdb", .depth_writable = true, .depth_limit = 64};
	noise_state = seed;
}

struct point *add_empty_point(const struct workload_kind *kind, unsigned level, unsigned size)
{
	struct setup setup = setup_at(setup_of(kind, 1), level);
	struct error error;

	setup.size = size ? size : setup.size;
	struct point *point = add_point(&result->run, &setup, &error);

	check(point, "%s", error.message);
	return point;
}

void add_trials(struct point *point, unsigned count, double iops, struct faults faults)
{
	uint64_t commands = llround(TRIAL_SECONDS * iops);

	faults.checked = has_trait(&point->setup, TRAIT_WRITES) ? commands : 0;
	while (count--)
		point_add_trial(
			point, &(struct trial){.round = point->trial_count,
					       .confirming = point->trial_count >= SCREENING_ROUNDS,
					       .commands = commands,
					       .bytes = commands * point->setup.size,
					       .seconds = TRIAL_SECONDS,
					       .sent = commands,
					       .faults = faults});
	point_summarise(point);
	point->latency.p50 = 1e6 * point->setup.depth / iops;
	point->latency.p99 = 3 * point->latency.p50;
}

struct point *add_noisy_point(const struct workload_kind *kind, unsigned level, double iops,
			      double noise)
{
	struct point *point = add_empty_point(kind, level, 0);

	for (unsigned round = 0; round < ROUNDS; round++)
		add_trials(point, 1, iops * fmax(0.05, 1 + noise * random_normal(&noise_state)),
			   (struct faults){0});
	return point;
}

struct point *add_steady_point(const struct workload_kind *kind, unsigned level, double iops)
{
	return add_noisy_point(kind, level, iops, 0.002);
}

void add_noisy_curve(const struct workload_kind *kind, curve iops, double noise)
{
	static const unsigned depths[DEPTHS] = {1, 2, 4, 8, 9, 16, 32};

	for (unsigned i = 0; i < DEPTHS; i++)
		if (iops[i] > 0)
			add_noisy_point(kind, depths[i], iops[i], noise);
}

void add_curve(const struct workload_kind *kind, curve iops)
{
	add_noisy_curve(kind, iops, 0.002);
}

struct point *point_at(const struct workload_kind *kind, unsigned level)
{
	struct setup setup = setup_at(setup_of(kind, 1), level);
	struct point *point = find_point(&result->run, &setup);

	check(point, "%s has no level %u", kind->name, level);
	return point;
}

void add_faults(const struct workload_kind *kind, unsigned from, struct faults faults)
{
	for (unsigned i = 0; i < result->run.point_count; i++) {
		struct point *point = result->run.points[i];

		if (point->setup.kind != kind || point->setup.depth < from)
			continue;
		for (unsigned trial = 0; trial < point->trial_count; trial++)
			faults_add(&point->trials[trial].faults, &faults);
		point_summarise(point);
	}
}

void lengthen_controls(void)
{
	for (unsigned i = 0; i < result->run.point_count; i++) {
		struct point *point = result->run.points[i];

		if (point->setup.depth == 1)
			add_trials(point, 5 * ROUNDS, point->iops, point->trials->faults);
	}
}

void keep_trials(unsigned count)
{
	for (unsigned i = 0; i < result->run.point_count; i++) {
		result->run.points[i]->trial_count = MIN(count, result->run.points[i]->trial_count);
		point_summarise(result->run.points[i]);
	}
}

void scale_trial(struct point *point, unsigned trial, double factor)
{
	point->trials[trial].seconds /= factor;
	point_summarise(point);
}

void set_wait(struct point *point, double seconds)
{
	if (!point->streams)
		point->streams = xcalloc(2, sizeof(*point->streams));
	point->stream_count = 2;
	point->latency.max = seconds * 1e6;
	point->streams[BYSTANDER].latency =
		(struct latency){.p50 = seconds * 1e6, .p99 = seconds * 1e6, .max = seconds * 1e6};
}

struct finding conclusion_of(const struct probe *probe)
{
	struct finding finding = {0};

	analyse_trials(&result->run, &evidence);
	finding_set_cause(&finding, probe->conclude(&evidence, &finding));
	return finding;
}
