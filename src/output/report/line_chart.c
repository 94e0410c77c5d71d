/* Draws SVG line charts against depth. Each doubling is one step, and NCQ off is a step
 * before 1. */
#include <math.h>

#include "output/report/svg.h"

enum { LEFT = 44, RIGHT = CHART_WIDTH - 6, TOP = 18, BOTTOM = CHART_HEIGHT - 32, INSET = 12 };

struct frame {
	FILE *out;
	const struct chart *chart;
	struct levels levels;
	struct scale scale;
};

static double step_of(unsigned level)
{
	return level ? log2(level) : -1;
}

static double x_of(const struct frame *frame, unsigned level)
{
	double first = step_of(frame->levels.values[0]);
	double span = step_of(frame->levels.values[frame->levels.count - 1]) - first;

	return LEFT + INSET +
	       (RIGHT - LEFT - 2 * INSET) * (span > 0 ? (step_of(level) - first) / span : 0.5);
}

/* Curves are set a little apart, so that those that agree do not hide each other. */
static double x_on(const struct frame *frame, const struct curve *curve, unsigned level)
{
	double last = frame->chart->curve_count - 1;
	double index = (double)(curve - frame->chart->curves);

	if (frame->chart->aligned)
		return x_of(frame, level);
	return x_of(frame, level) + (index - last / 2) * fmin(3.5, 12 / (last + 1));
}

/* Labels the advised depth, then powers of two, then others, each only where there is room. */
static void draw_depths(const struct frame *frame)
{
	double taken[MAX_LEVELS];
	unsigned count = 0;

	for (int pass = 0; pass < 3; pass++) {
		for (unsigned i = 0; i < frame->levels.count; i++) {
			unsigned level = frame->levels.values[i];
			int rank = level == frame->chart->curves->advised ? 0
				   : level & (level - 1)		  ? 2
									  : 1;
			double x = x_of(frame, level);
			bool room = rank == pass;

			for (unsigned other = 0; other < count; other++)
				room &= fabs(taken[other] - x) >= 20;
			if (!room)
				continue;
			taken[count++] = x;
			svg_line(frame->out, "axis", x, BOTTOM, x, BOTTOM + 4);
			svg_text(frame->out, "middle", x, BOTTOM + 15, level_text(level).text);
		}
	}
	svg_text(frame->out, "middle", (LEFT + RIGHT) / 2.0, CHART_HEIGHT - 3, "depth");
}

static void draw_advice(const struct frame *frame, const struct curve *curve)
{
	const struct levels *levels = &frame->levels;
	char text[64];

	if (!curve->series.count || curve->advised < levels->values[0] ||
	    curve->advised > levels->values[levels->count - 1])
		return;
	double x = curve->advice ? x_of(frame, curve->advised) : x_on(frame, curve, curve->advised);

	fprintf(frame->out, "<g class=\"c%u\">", curve->colour % CHART_COLOURS);
	svg_line(frame->out, curve->advice ? "advice alone" : "advice", x, TOP - 4, x, BOTTOM);
	if (curve->advice) {
		TEXT_SET(text, "%s: %s", curve->advice, level_label(curve->advised).text);
		svg_text(frame->out,
			 x > RIGHT - 60	 ? "alone end"
			 : x < LEFT + 40 ? "alone"
					 : "alone middle",
			 x, TOP - 8, text);
	}
	fputs("</g>\n", frame->out);
}

static struct reading reading_of(const struct curve *curve, unsigned index)
{
	const struct point *point = curve->series.points[index];

	return is_refused(point) ? (struct reading){0} : curve->read(point);
}

static void draw_point(const struct frame *frame, const struct curve *curve, unsigned index)
{
	const struct point *point = curve->series.points[index];
	struct reading reading = reading_of(curve, index);
	double x = x_on(frame, curve, level_of(point));
	char hint[256];

	TEXT_SET(hint, "%s: ", at_level_text(level_of(point)).text);
	if (frame->chart->microseconds)
		TEXT_ADD(hint, "%s", latency_text(reading.value).text);
	else
		TEXT_ADD(hint, "%s (%s to %s)", number_text(reading.value).text,
			 number_text(reading.low).text, number_text(reading.high).text);
	/* An interval that runs off the chart has no cap there. */
	if (reading.high > reading.low)
		fprintf(frame->out, "<path class=\"interval\" d=\"M%.1f %.1fh6h-3V%.1f%s\"/>",
			x - 3, scale_place(&frame->scale, reading.low),
			scale_place(&frame->scale, reading.high),
			reading.high > frame->scale.most ? "" : "h-3h6");
	fprintf(frame->out, "<circle%s cx=\"%.1f\" cy=\"%.1f\" r=\"2.6\">",
		point->flags ? " class=\"doubtful\"" : "", x,
		scale_place(&frame->scale, reading.value));
	html_element(frame->out, "title", hint);
	fputs("</circle>\n", frame->out);
}

static void draw_curve(const struct frame *frame, const struct curve *curve)
{
	char pen = 'M';

	fprintf(frame->out, "<g class=\"c%u\"><path class=\"curve%s\" d=\"",
		curve->colour % CHART_COLOURS, curve->muted ? " muted" : "");
	for (unsigned i = 0; i < curve->series.count; i++) {
		double value = reading_of(curve, i).value;

		if (value <= 0)
			continue;
		fprintf(frame->out, "%c%.1f %.1f", pen,
			x_on(frame, curve, level_of(curve->series.points[i])),
			scale_place(&frame->scale, value));
		pen = 'L';
	}
	fputs("\"/>\n", frame->out);
	for (unsigned i = 0; i < curve->series.count; i++)
		if ((!curve->muted || curve->series.count == 1) && reading_of(curve, i).value > 0)
			draw_point(frame, curve, i);
	fputs("</g>\n", frame->out);
}

/* Shades the depths that never reached the drive. */
static void draw_refusals(const struct frame *frame, const struct series *series)
{
	unsigned first = series->count;

	while (first && is_refused(series->points[first - 1]))
		first--;
	if (first == series->count)
		return;
	double x = x_of(frame, level_of(series->points[first]));

	fprintf(frame->out, "<path class=\"refused\" d=\"M%.1f %dH%dV%dH%.1fz\"/>", x, TOP, RIGHT,
		BOTTOM, x);
	svg_text(frame->out, "end", RIGHT - 3, BOTTOM - 6, "queue full");
}

bool draw_curves(FILE *out, const struct chart *chart)
{
	const struct curve *end = chart->curves + chart->curve_count;
	struct frame frame = {.out = out, .chart = chart};
	double least = INFINITY, most = 0;

	for (const struct curve *curve = chart->curves; curve < end; curve++) {
		levels_add(&frame.levels, &curve->series);
		for (unsigned i = 0; i < curve->series.count; i++) {
			struct reading reading = reading_of(curve, i);

			least = reading.value > 0 ? fmin(least, reading.value) : least;
			/* One very wide interval must not flatten the curve. */
			most = fmax(most,
				    fmax(reading.value, fmin(reading.high, 1.5 * reading.value)));
		}
	}
	if (most <= 0)
		return false;
	frame.scale = scale_over(least, most, chart->microseconds, BOTTOM, TOP);
	figure_begin(out, chart->title, chart->unit);
	for (const struct curve *curve = chart->curves; curve < end; curve++)
		if (*curve->name.text && curve->series.count)
			figure_key(out, curve->colour, curve->name.text);
	figure_canvas(out, chart->title, CHART_HEIGHT);
	if (chart->curves->advice)
		draw_refusals(&frame, &chart->curves->series);
	svg_grid(out, &frame.scale, LEFT, RIGHT);
	draw_depths(&frame);
	for (const struct curve *curve = chart->curves; curve < end; curve++)
		draw_advice(&frame, curve);
	for (const struct curve *curve = chart->curves; curve < end; curve++)
		draw_curve(&frame, curve);
	figure_end(out);
	return true;
}
