/* Student's distribution, and batch means. */
#include "judge/analysis/interval.h"

#include <math.h>
#include <stdlib.h>

/* The finite series for whole degrees of freedom, which beyond 200 no longer matter. */
double student_cdf(double t, unsigned degrees)
{
	degrees = MIN(degrees, 200);
	double angle = atan(t / sqrt(degrees)), cosine = cos(angle);
	double term = degrees % 2 ? cosine : 1, sum = degrees > 1 ? term : 0;

	for (unsigned power = 2 + degrees % 2; power < degrees; power += 2) {
		term *= cosine * cosine * (power - 1) / power;
		sum += term;
	}
	return 0.5 + (degrees % 2 ? (angle + sin(angle) * sum) / M_PI : sin(angle) * sum / 2);
}

double student_quantile(double probability, unsigned degrees)
{
	double low = 0, high = M_PI / 2;

	while (high - low > 1e-7) {
		double middle = (low + high) / 2;

		*(student_cdf(tan(middle), degrees) < probability ? &low : &high) = middle;
	}
	return tan(high);
}

static int ascending(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

double median(double *values, unsigned count)
{
	if (!count)
		return 0;
	qsort(values, count, sizeof(*values), ascending);
	return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

static struct batch sum_of(struct batch a, struct batch b)
{
	return (struct batch){a.commands + b.commands, a.seconds + b.seconds};
}

static void pair_up(struct batches *batches)
{
	size_t pairs = batches->count / 2;

	for (size_t i = 0; i < pairs; i++)
		batches->closed[i] = sum_of(batches->closed[2 * i], batches->closed[2 * i + 1]);
	if (batches->count % 2)
		batches->closed[pairs - 1] =
			sum_of(batches->closed[pairs - 1], batches->closed[2 * pairs]);
	batches->count = pairs;
	batches->length = 2 * fmax(batches->length, batches->closed[0].seconds / 4);
}

void batches_add(struct batches *batches, struct batch more)
{
	batches->open = sum_of(batches->open, more);
	if (batches->open.seconds <= batches->length)
		return;
	batches->closed[batches->count++] = batches->open;
	batches->open = (struct batch){0};
	if (batches->count == MAX_BATCHES)
		pair_up(batches);
}

double margin_of(double squares, unsigned count, double commands)
{
	if (count < 2 || commands <= 0)
		return 1;
	return student_quantile(0.975, count - 1) * sqrt(squares * count / (count - 1)) / commands;
}

double batches_margin(struct batches batches)
{
	enum { FEWEST_TO_PAIR = 10 };

	if (batches.count)
		batches.closed[batches.count - 1] =
			sum_of(batches.closed[batches.count - 1], batches.open);
	for (;; pair_up(&batches)) {
		double squares = 0, products = 0, previous = 0;
		struct batch all = {0};

		for (unsigned i = 0; i < batches.count; i++)
			all = sum_of(all, batches.closed[i]);
		for (unsigned i = 0; i < batches.count; i++) {
			double deviation = batches.closed[i].commands -
					   all.commands * batches.closed[i].seconds / all.seconds;

			squares += deviation * deviation;
			products += deviation * previous;
			previous = deviation;
		}
		if (batches.count < FEWEST_TO_PAIR || fabs(products) <= 0.2 * squares)
			return margin_of(squares, batches.count, all.commands);
	}
}
