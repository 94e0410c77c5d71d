/* Compares the throughput of two runs, one workload at a time. */
#include <math.h>

#include "judge/analysis/bystander.h"
#include "judge/analysis/interval.h"
#include "judge/compare/change.h"
#include "judge/compare/thresholds.h"

/* Sums over a span of neighbouring depths. */
struct span {
	unsigned count, first, last, degrees;
	double before, after; /* logarithms of rates */
	double variance;
};

static struct span span_of(const struct point_figures *before, const struct point_figures *after)
{
	if (!before || !after || before->rate <= 0 || after->rate <= 0)
		return (struct span){0};
	return (struct span){.count = 1,
			     .first = before->level,
			     .last = after->level,
			     .degrees = before->degrees + after->degrees,
			     .before = log((double)before->rate),
			     .after = log((double)after->rate),
			     .variance = before->variance + after->variance};
}

static struct span joined(struct span span, struct span more)
{
	return (struct span){.count = span.count + more.count,
			     .first = span.count ? span.first : more.first,
			     .last = more.last,
			     .degrees = MAX(span.degrees, more.degrees),
			     .before = span.before + more.before,
			     .after = span.after + more.after,
			     .variance = span.variance + more.variance};
}

/* Returns the number of depths at which both series have a rate. */
static unsigned shared_depths(const struct series_figures *before,
			      const struct series_figures *after, struct span depths[MAX_LEVELS])
{
	unsigned count = 0;

	for (unsigned i = 0; after && i < before->count; i++) {
		depths[count] =
			span_of(&before->points[i], figures_point(after, before->points[i].level));
		count += depths[count].count;
	}
	return count;
}

static double loss_of(struct span span)
{
	return (span.before - span.after) / span.count;
}

static double error_of(struct span span)
{
	return sqrt(span.variance) / span.count;
}

/* `common` is the variance that all depths share, which no number of them averages away. */
static double t_of(struct span span, double common)
{
	return loss_of(span) / sqrt(pow(error_of(span), 2) + common);
}

static double chance_of(struct span span, double common)
{
	return student_cdf(-fabs(t_of(span, common)), span.degrees);
}

static bool is_beyond(struct span span, double tolerance)
{
	return loss_of(span) - ERRORS_BEYOND_TOLERANCE * error_of(span) > -log(1 - tolerance);
}

/* The span whose loss beyond the tolerance has the highest t; its count is 0 if there is none. */
static struct span most_significant_loss(const struct span *depths, unsigned count,
					 double tolerance, double common)
{
	struct span best = {0};

	for (unsigned first = 0; first < count; first++) {
		struct span span = {0};

		for (unsigned last = first; last < count; last++) {
			span = joined(span, depths[last]);
			if (is_beyond(span, tolerance) &&
			    (!best.count || t_of(span, common) > t_of(best, common)))
				best = span;
		}
	}
	return best;
}

/* Extends the span to the neighbouring depths that lose nearly as much. */
static struct span widened(struct span span, const struct span *depths, unsigned count)
{
	const double least = loss_of(span) * 3 / 4;
	struct span wide = {0};
	unsigned first = 0, last = count - 1;

	while (depths[first].first < span.first)
		first++;
	while (depths[last].last > span.last)
		last--;
	while (first && loss_of(depths[first - 1]) > least)
		first--;
	while (last + 1 < count && loss_of(depths[last + 1]) > least)
		last++;
	while (first <= last)
		wide = joined(wide, depths[first++]);
	return wide;
}

static struct change change_of(struct span span, const struct series_figures *before,
			       const struct series_figures *after)
{
	return (struct change){.metric = METRIC_THROUGHPUT,
			       .setup = after->setup,
			       .size_before = before->setup.size,
			       .first = span.first,
			       .last = span.last,
			       .before = exp(span.before / span.count),
			       .after = exp(span.after / span.count)};
}

/* A loss may be at all depths or at a few. The whole curve is tested at half of the significance
 * level, and the shorter spans share the other half. */
static void compare_series(struct changes *changes, const struct series_figures *before,
			   const struct series_figures *after, double tolerance, double common)
{
	struct span depths[MAX_LEVELS], whole = {0};
	unsigned count = shared_depths(before, after, depths);

	for (unsigned i = 0; i < count; i++)
		whole = joined(whole, depths[i]);
	if (!count)
		return;
	struct span part = most_significant_loss(depths, count, tolerance, common), span = whole;
	double chance = chance_of(whole, common) * MIN(count, 2);
	double part_chance = part.count ? chance_of(part, common) * count * (count + 1) : 1;
	/* A loss at every depth is stated as such, and not as a loss at the steadiest ones. */
	bool everywhere = is_beyond(whole, tolerance);

	for (unsigned i = 0; i < count; i++)
		everywhere &= loss_of(depths[i]) > loss_of(whole) / 3;
	if (part_chance < FALSE_FAILURE && !everywhere) {
		span = part;
		chance = is_beyond(whole, tolerance) ? fmin(chance, part_chance) : part_chance;
	} else if (everywhere) {
		chance = fmin(chance, part_chance);
	}
	struct change change = change_of(widened(span, depths, count), before, after);

	change.chance = fmin(1, chance);
	if (has_trait(&after->setup, TRAIT_SPEED_COUNTS) && loss_of(whole) > -log(1 - tolerance))
		change.if_noise = GRADE_INCONCLUSIVE;
	change.if_real = is_beyond(span, tolerance) ? GRADE_FAIL : change.if_noise;
	add_change(changes, change);
}

/* A path that now allows fewer tags loses speed at depths that the later run could not measure. */
static void compare_depth_limits(struct changes *changes, const struct series_figures *before,
				 const struct series_figures *after, unsigned limit,
				 double tolerance, double common)
{
	const struct point_figures *deepest = &before->points[before->count - 1];
	const struct point_figures *allowed = &after->points[after->count - 1];
	struct span span = span_of(deepest, allowed);

	if (!span.count || MAX(allowed->level, 1) != limit || deepest->level <= limit ||
	    !has_trait(&after->setup, TRAIT_SPEED_COUNTS))
		return;
	struct change change = change_of(span, before, after);

	change.metric = METRIC_DEPTH_LIMIT;
	change.chance = chance_of(span, common);
	change.if_noise = loss_of(span) > -log(1 - tolerance) ? GRADE_INCONCLUSIVE : GRADE_PASS;
	change.if_real = is_beyond(span, tolerance) ? GRADE_FAIL : change.if_noise;
	add_change(changes, change);
}

void compare_throughput(struct changes *changes, const struct run_figures *before,
			const struct run_figures *after, struct allowance allowance)
{
	for_each_series (old, before) {
		const struct series_figures *new = matching_series(after, before, old);
		double common = before->drift + after->drift +
				(allowance.spread ? allowance.spread[old - before->series] : 0);

		/* A stream is slower beside a bystander that is served more fairly. */
		if (!new || has_bystander(&old->setup))
			continue;
		compare_series(changes, old, new, allowance.tolerance, common);
		compare_depth_limits(changes, old, new, after->depth_limit, allowance.tolerance,
				     common);
	}
}

/* A host adds about the same time to each command at any depth, so the shallowest queue shows how
 * much that can be. A slower drive adds more to a deeper queue. Times follow from Little's law. */
bool loss_exceeds_host_delay(const struct series_figures *before,
			     const struct series_figures *after, double tolerance)
{
	struct span depths[MAX_LEVELS];
	unsigned count = shared_depths(before, after, depths);

	if (!count)
		return false;
	struct span first = depths[0], last = depths[count - 1];
	double size = after->setup.size, depth = MAX(last.last, 1);
	double added = MAX(first.last, 1) * (size / exp(first.after) - size / exp(first.before));
	double delay = fmin(fmax(0, added) * HOST_DELAY_GROWTH, MOST_HOST_DELAY);
	double time = size / exp(last.before);

	/* A stream misses a rotation if the host is later than the other commands take. */
	if (after->missed_rotation > 0 && (depth - 1) * time < MOST_HOST_DELAY)
		return false;
	return (size / exp(last.after) - delay / depth) * (1 - tolerance) > time;
}

double chance_at_level(const struct run_figures *before, const struct run_figures *after,
		       const struct setup *setup)
{
	struct span span = span_of(figures_point(figures_series(before, setup), setup_level(setup)),
				   figures_point(figures_series(after, setup), setup_level(setup)));

	return span.count ? 2 * chance_of(span, before->drift + after->drift) : -1;
}

unsigned mean_log_ratio(const struct series_figures *before, const struct series_figures *after,
			double *log_ratio)
{
	struct span depths[MAX_LEVELS], whole = {0};
	unsigned count = shared_depths(before, after, depths);

	for (unsigned i = 0; i < count; i++)
		whole = joined(whole, depths[i]);
	*log_ratio = count ? -loss_of(whole) : 0;
	return count;
}
