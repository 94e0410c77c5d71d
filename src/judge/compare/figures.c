/* Reduces a measurement to the figures that are compared, each with its noise. */
#include "judge/compare/figures.h"

#include <math.h>

#include "core/xalloc.h"
#include "judge/analysis/bystander.h"
#include "judge/analysis/decision.h"
#include "judge/analysis/interval.h"
#include "judge/compare/conditions.h"
#include "judge/compare/thresholds.h"

enum { MOST_TRIALS = 128, LONE_DEGREES = 4 /* the fewest that a lone trial's margin rests on */ };

#define LONE_QUANTILE 2.776 /* of Student's t with those, at 97.5% */

static double variance_of(const double *values, unsigned count)
{
	double sum = 0, squares = 0;

	for (unsigned i = 0; i < count; i++)
		sum += values[i];
	for (unsigned i = 0; i < count; i++)
		squares += pow(values[i] - sum / count, 2);
	return count > 1 ? squares / (count - 1) : 0;
}

struct trial_rates {
	double variance; /* of one trial */
	unsigned count, degrees;
};

static struct trial_rates rates_of(const struct point *point)
{

	double logs[MOST_TRIALS] = {0};
	unsigned count = 0;

	if (point->trial_count < 2 && point->iops_high > point->iops)
		return (struct trial_rates){pow(point_margin(point) / LONE_QUANTILE, 2), 1,
					    LONE_DEGREES};
	/* Stalls and failed commands are compared by themselves. */
	if (!has_steady_speed(point))
		return (struct trial_rates){0};
	for (unsigned i = 0; i < point->trial_count && count < MOST_TRIALS; i++)
		if (trial_is_steady(&point->trials[i]))
			logs[count++] = log(trial_rate(&point->trials[i]));
	return (struct trial_rates){variance_of(logs, count), count, surplus(count, 1)};
}

/* Three trials can agree by chance, so a point's variance is at least the median of its series. */
static struct trial_rates usual_noise(const struct series *series)
{
	double variances[MAX_LEVELS];
	unsigned count = 0, degrees = 0;

	for (unsigned i = 0; i < series->count; i++) {
		struct trial_rates rates = rates_of(series->points[i]);

		if (rates.count < 2)
			continue;
		/* The median of a sample variance lies below its mean, by about this factor. */
		variances[count++] = rates.variance / pow(1 - 2.0 / 9 / rates.degrees, 3);
		degrees += rates.degrees;
	}
	return (struct trial_rates){.variance = median(variances, count), .degrees = degrees};
}

static void take_rate(struct point_figures *figures, const struct point *point,
		      struct trial_rates usual)
{
	struct trial_rates own = rates_of(point);
	double variance = fmax(fmax(own.variance, usual.variance), pow(LEAST_TRIAL_NOISE, 2));

	figures->degrees = MIN(MAX(own.degrees, usual.degrees), UINT8_MAX);
	if (!figures->degrees || !own.count)
		return;
	figures->rate = (float)point_speed(point).value;
	figures->variance = (float)(variance / own.count);
}

static double next_longest(const struct point *point)
{
	double longest = 0, next = 0;

	for (unsigned i = 0; i < point->stream_count; i++) {
		const struct latency *own = &point->streams[i].latency;

		next = fmax(next,
			    fmax(fmin(longest, own->max), own->p50 < own->max ? own->p50 : 0));
		longest = fmax(longest, own->max);
	}
	return next;
}

static void take_latency(struct point_figures *figures, const struct point *point)
{
	const struct latency *latency = &point->latency;
	double commands = 0;

	if (point->faults.stalls || point->faults.errors)
		return;
	for (unsigned i = 0; i < point->trial_count; i++)
		commands += (double)point->trials[i].commands;
	figures->longest = (float)latency->max;
	figures->next_longest = (float)next_longest(point);
	/* An exponential tail falls fiftyfold from p50 to p99. */
	figures->tail = (float)(fmax(0, latency->p99 - latency->p50) / log(50));
	if (commands < FEWEST_FOR_P99 || latency->p99 < 1 ||
	    has_trait(&point->setup, TRAIT_TAKES_TURNS))
		return;
	/* A quantile with k commands above it has a relative error of the tail's index over the
	 * root of k. The index follows from how far the longest of the k lies above it. */
	double above = commands / 100;
	double index = log(fmax(1, latency->max / latency->p99)) / (log(above) + 1);

	figures->p99 = (float)latency->p99;
	figures->p99_variance =
		(float)(fmax(pow(fmax(index, figures->tail / latency->p99), 2) / above,
			     pow(LEAST_P99_NOISE, 2)));
}

static float missed_rotation(const struct measurement *run, const struct setup *setup)
{
	if (!run->rotating || has_trait(setup, TRAIT_RANDOM))
		return 0;
	return 60e6F / (float)(run->device.rpm > RPM_SOLID_STATE ? run->device.rpm : ASSUMED_RPM);
}

static struct series_figures series_figures_of(const struct measurement *run,
					       const struct series *series)
{
	struct series_figures figures = {series->setup,
					 xcalloc(series->count, sizeof(struct point_figures)),
					 series->count, missed_rotation(run, &series->setup)};
	struct trial_rates usual = usual_noise(series);

	for (unsigned i = 0; i < series->count; i++) {
		figures.points[i].level = level_of(series->points[i]);
		take_rate(&figures.points[i], series->points[i], usual);
		if (!is_cut_off(run, series->points[i]))
			take_latency(&figures.points[i], series->points[i]);
	}
	return figures;
}

/* The variance, between screening rounds, of the series' speed as a whole; -1 if not known. */
static double variance_between_rounds(const struct series *series,
				      const struct series_figures *figures)
{
	double rounds[FEWEST_ROUNDS];
	unsigned count = 0;

	for (unsigned round = 0; round < FEWEST_ROUNDS; round++) {
		double deviations[MAX_LEVELS];
		unsigned found = 0;

		for (unsigned i = 0; i < series->count; i++) {
			const struct point *point = series->points[i];
			double rate =
				round < point->trial_count && !point->trials[round].faults.stalls
					? trial_rate(&point->trials[round])
					: 0;

			if (rate > 0 && figures->points[i].rate > 0 &&
			    !point->trials[round].confirming)
				deviations[found++] = log(rate / figures->points[i].rate);
		}
		if (found >= FEWEST_ROUNDS)
			rounds[count++] = median(deviations, found);
	}
	return count > 1 ? variance_of(rounds, count) : -1;
}

static void take_speeds(struct run_figures *figures, const struct measurement *run)
{
	struct series series;
	double drift = INFINITY;

	/* The figures have an array even without a series, so that a loop can find its end. */
	figures->series = xcalloc(1, sizeof(*figures->series));
	for (unsigned cursor = 0; next_series_of_any_path(run, &cursor, &series);) {
		series_keep_evidence(&series, MAX_LEVELS);
		if (!series.count ||
		    (!has_trait(&series.setup, TRAIT_PUBLIC) &&
		     !has_trait(&series.setup, TRAIT_SHOWS_AGE_LIMIT)) ||
		    figures->series_count == MAX_SERIES)
			continue;
		figures->series = xcheck(reallocarray(figures->series, figures->series_count + 1,
						      sizeof(*figures->series)));
		figures->series[figures->series_count] = series_figures_of(run, &series);
		double between =
			variance_between_rounds(&series, &figures->series[figures->series_count++]);

		drift = between >= 0 ? fmin(drift, between) : drift;
	}
	figures->drift = isfinite(drift) ? drift : 0;
}

static void take_faults(struct run_figures *figures, const struct measurement *run)
{
	struct faults faults = total_faults(run);
	double timed = 0, reading = 0;

	/* A time-out or a reset is compared as a finding. */
	figures->errors = surplus(faults.errors, faults.fatal);
	figures->fatal = faults.fatal;
	figures->wrong = faults.wrong;
	figures->recovered = faults.recovered;
	figures->kernel_counts = run->kernel_counts;
	figures->stalls = count_freezes(run);
	figures->longest_stall = run->longest_stall_us;
	for (unsigned i = 0; i < run->point_count; i++) {
		const struct point *point = run->points[i];
		bool reads = has_trait(&point->setup, TRAIT_BY_DEPTH) &&
			     !has_trait(&point->setup, TRAIT_WRITES);
		bool short_queue = point->latency.p50 < SHORT_QUEUE_US &&
				   !has_trait(&point->setup, TRAIT_TAKES_TURNS);

		figures->sent += point_sent(point);
		for (unsigned t = 0; t < point->trial_count; t++) {
			timed += point->trials[t].seconds;
			reading += reads ? point->trials[t].seconds : 0;
		}
		if (reads && point->faults.stalls && point->latency.max > 1e6 &&
		    (short_queue || run->point_count == 1))
			figures->longest_stalled_wait =
				fmax(figures->longest_stalled_wait, point->latency.max);
	}
	/* Stalls also count in warm-ups and in trials that were repeated, which are not timed. */
	figures->reading_seconds = timed > 0 ? fmax(run->seconds, timed) * reading / timed : 0;
}

struct run_figures figures_of(const struct measurement *run)
{
	struct run_figures figures = {.max_transfer = run->path.max_transfer,
				      .depth_limit = run->path.depth_limit,
				      .conditions = conditions_digest(run)};

	take_speeds(&figures, run);
	take_faults(&figures, run);
	return figures;
}

void figures_free(struct run_figures *figures)
{
	for_each_series (series, figures)
		free(series->points);
	free(figures->series);
}

const struct series_figures *figures_series(const struct run_figures *figures,
					    const struct setup *setup)
{
	for_each_series (series, figures)
		if (same_series(&series->setup, setup))
			return series;
	return NULL;
}

const struct point_figures *figures_point(const struct series_figures *series, unsigned level)
{
	for (unsigned i = 0; series && i < series->count; i++)
		if (series->points[i].level == level)
			return &series->points[i];
	return NULL;
}

/* Whether `cut` is the load `whole`, with its size cut to the transfer limit of `run`. */
static bool is_cut_from(const struct run_figures *run, const struct setup *cut, struct setup whole)
{
	bool smaller = cut->size < whole.size;

	whole.size = cut->size;
	return smaller && cut->size == run->max_transfer && same_series(cut, &whole);
}

const struct series_figures *matching_series(const struct run_figures *run,
					     const struct run_figures *other,
					     const struct series_figures *wanted)
{
	const struct series_figures *same = figures_series(run, &wanted->setup);

	if (same)
		return same;
	for_each_series (series, run)
		if (!figures_series(other, &series->setup) &&
		    (is_cut_from(run, &series->setup, wanted->setup) ||
		     is_cut_from(other, &wanted->setup, series->setup)))
			return series;
	return NULL;
}
