/* Finds the shallowest depth that is within 5% of the best on every workload. */
#include <math.h>

#include "analysis/evidence.h"
#include "analysis/interval.h"
#include "analysis/order.h"

static const double near_enough = 0.95, confidence = 0.95;

enum { FEWEST_TRIALS = 2, FIRST_LOOK = 4, PATIENT_LOOK = 12, LAST_LOOK = 40 };

/* Worst first. A depth is as good as its worst workload. */
enum standing { STANDING_SHORT, STANDING_DOUBTFUL, STANDING_OPEN, STANDING_LIKELY, STANDING_NEAR };

static bool next_deciding(const struct result *result, unsigned *cursor, unsigned safe_level,
			  struct series *series)
{
	while (next_series(result, cursor, series)) {
		series_keep_evidence(series, safe_level + 1);
		if (has_trait(&series->setup, TRAIT_SPEED_COUNTS) && series->count > 1)
			return true;
	}
	return false;
}

/* The typical relative error of a screened point. */
static double noise_of(const struct series *series)
{
	double errors[MAX_LEVELS];

	for (unsigned i = 0; i < series->count; i++)
		errors[i] = point_margin(series->points[i]) /
			    student_quantile(0.975, MAX(series->points[i]->trial_count, 2) - 1);
	return median(errors, series->count);
}

/* The best mean rate of three neighbours: the best single point of a flat curve is mostly luck. */
static double plateau_beyond(const struct series *series, unsigned level)
{
	double best = 0;

	for (unsigned i = 0; i < series->count; i++) {
		unsigned count = 0;
		double sum = 0;

		for (unsigned j = i; j < MIN(i + 3, series->count); j++) {
			sum += screened_rate(series->points[j]);
			count += screened_rate(series->points[j]) > 0;
		}
		if (count && level_of(series->points[i]) > level)
			best = fmax(best, sum / count);
	}
	return best;
}

/* Whether the order of completions shows that no deeper queue gives the drive more to choose from.
 */
static bool offers_full_choice(const struct series *series, const struct point *point)
{
	struct ordering own = read_order(&point->order);

	for (unsigned i = series->count; i-- && level_of(series->points[i]) >= level_of(point);) {
		struct ordering deeper = read_order(&series->points[i]->order);

		if (!order_is_readable(&deeper) || deeper.window > own.window)
			return false;
	}
	return true;
}

/* The depth to be measured against: the shallowest of those deeper than `level` that noise does not
 * set apart from the fastest. Deep queues take long to fill and drain. */
static const struct point *rival_of(const struct series *series, unsigned level)
{
	double best = plateau_beyond(series, level), noise = 2 * noise_of(series);

	for (unsigned i = 0; i < series->count && best > 0; i++)
		if (level_of(series->points[i]) > level &&
		    (screened_rate(series->points[i]) >= best * (1 - fmin(noise, 0.05)) ||
		     (screened_rate(series->points[i]) >= best * 0.88 &&
		      offers_full_choice(series, series->points[i]))))
			return series->points[i];
	return NULL;
}

static enum standing standing_in(const struct series *series, unsigned level, struct wishes *wishes)
{
	const struct point *point = series_at(series, level), *rival = rival_of(series, level);

	if (!point)
		return level > level_of(series->points[series->count - 1]) ? STANDING_NEAR
									   : STANDING_SHORT;
	for (unsigned i = 0; i < series->count; i++)
		if (series->points[i] != point &&
		    ratio_at_most(compare_rounds(point, series->points[i], ALL_ROUNDS),
				  series->points[i] == rival ? 0.99 : 0.998) < near_enough)
			return STANDING_SHORT;
	if (!rival)
		return STANDING_NEAR;
	struct comparison comparison = compare_rounds(point, rival, CONFIRMING_ROUNDS);
	unsigned rounds = FIRST_LOOK - comparison.pairs % FIRST_LOOK;

	/* Luck in the screening helped to choose the rival, so fresh rounds replace those. */
	if (comparison.pairs < FIRST_LOOK)
		comparison = compare_rounds(point, rival, ALL_ROUNDS);
	/* No significant difference is not enough: the bound has to be within 5%. */
	if (ratio_at_least(comparison, confidence) >= near_enough)
		return STANDING_NEAR;
	if (comparison.pairs >= LAST_LOOK || point->trial_count > 2 * LAST_LOOK ||
	    ratio_estimate(comparison) < 0.8)
		return STANDING_SHORT;
	wish_for(wishes, &series->setup, level, rounds);
	wish_for(wishes, &series->setup, level_of(rival), rounds);
	/* Depth 1 also pays for the host's turnaround, which the order does not show. */
	if (level > 1 && offers_full_choice(series, point))
		return STANDING_LIKELY;
	if (comparison.pairs < PATIENT_LOOK && ratio_estimate(comparison) > (1 + near_enough) / 2)
		return STANDING_LIKELY;
	return comparison.pairs >= PATIENT_LOOK && ratio_estimate(comparison) < near_enough + 0.005
		       ? STANDING_DOUBTFUL
		       : STANDING_OPEN;
}

static enum standing standing_of(const struct result *result, unsigned safe_level, unsigned level,
				 struct wishes *wishes)
{
	enum standing worst = STANDING_NEAR;
	struct series series;

	for (unsigned cursor = 0; worst && next_deciding(result, &cursor, safe_level, &series);) {
		enum standing standing = standing_in(&series, level, wishes);

		worst = MIN(worst, standing);
	}
	return worst;
}

static void note_gain(const struct series *series, unsigned good_level,
		      struct saturation *saturation)
{
	const struct point *base = series_base(series);

	for (unsigned i = 0; i < series->count && level_of(series->points[i]) <= good_level; i++) {
		struct comparison gain = compare_rounds(series->points[i], base, ALL_ROUNDS);

		if (level_of(series->points[i]) > level_of(base) &&
		    ratio_at_least(gain, confidence) >
			    ratio_at_least(saturation->gain, confidence)) {
			saturation->gain = gain;
			saturation->gain_level = level_of(series->points[i]);
			saturation->best_gainer = series->setup;
		}
	}
}

static void survey(const struct result *result, unsigned safe_level, unsigned good_level,
		   bool screened[MAX_LEVELS], struct saturation *saturation)
{
	struct series series;

	*saturation = (struct saturation){.shallowest = MAX_DEPTH};
	for (unsigned cursor = 0; next_deciding(result, &cursor, safe_level, &series);) {
		saturation->series_count++;
		note_gain(&series, good_level, saturation);
		for (unsigned i = 0; i < series.count; i++) {
			unsigned level = level_of(series.points[i]);

			if (!level || level > good_level || screened_rate(series.points[i]) <= 0)
				continue;
			screened[level] = true;
			saturation->thin |= series.points[i]->trial_count < FEWEST_TRIALS;
			saturation->shallowest = MIN(saturation->shallowest, level);
			saturation->deepest = MAX(saturation->deepest, level);
		}
	}
}

/* The best of many gains is partly luck, so its bound is a strict one. */
double least_gain(const struct saturation *saturation)
{
	return ratio_at_least(saturation->gain, 0.99);
}

static void wish_for_gain(const struct saturation *saturation, struct wishes *wishes)
{
	if (ratio_estimate(saturation->gain) < 1.1 || least_gain(saturation) > 1.05 ||
	    saturation->gain.pairs >= PATIENT_LOOK)
		return;
	*wishes = (struct wishes){0};
	wish_for(wishes, &saturation->best_gainer, saturation->gain_level, FIRST_LOOK);
	wish_for(wishes, &saturation->best_gainer, saturation->shallowest, FIRST_LOOK);
}

void find_saturation(const struct result *result, unsigned safe_level, unsigned good_level,
		     bool capped, struct saturation *saturation, struct wishes *wishes)
{
	bool screened[MAX_LEVELS] = {false};
	unsigned open_levels[MAX_LEVELS], open_count = 0;
	enum standing standings[MAX_LEVELS];

	survey(result, safe_level, good_level, screened, saturation);
	for (unsigned level = 1; level <= (capped ? good_level / 2 : good_level); level++) {
		if (!screened[level])
			continue;
		standings[level] = standing_of(result, safe_level, level, &(struct wishes){0});
		if (standings[level] == STANDING_NEAR) {
			saturation->level = level;
			break;
		}
		/* If a likely depth is shown, nothing deeper matters. */
		if (standings[level] != STANDING_SHORT &&
		    (!open_count || standings[open_levels[open_count - 1]] != STANDING_LIKELY))
			open_levels[open_count++] = level;
	}
	/* The deepest open depth is the likeliest to be shown, and then bounds the answer. */
	unsigned answer = saturation->level ? saturation->level : good_level;

	for (unsigned i = open_count; i-- && !(wishes->count && !wishes->minor);) {
		unsigned level = open_levels[i];
		bool one_step = 2 * level >= answer;
		bool minor = standings[level] == STANDING_DOUBTFUL ||
			     (one_step && answer >= saturation->deepest && answer > 2) ||
			     (one_step && standings[level] != STANDING_LIKELY &&
			      answer < saturation->deepest);

		if (minor && wishes->count)
			continue;
		*wishes = (struct wishes){.minor = minor};
		standing_of(result, safe_level, level, wishes);
	}
	if (!wishes->count || wishes->minor)
		wish_for_gain(saturation, wishes);
}
