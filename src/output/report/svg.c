/* Draws the SVG elements, scales and grids that all charts use. */
#include <math.h>

#include "output/report/svg.h"

void figure_begin(FILE *out, const char *title, const char *unit)
{
	fputs("<figure><figcaption>", out);
	html_element(out, "b", title);
	html_element(out, "small", unit);
}

void figure_key(FILE *out, unsigned colour, const char *name)
{
	fprintf(out, "<span class=\"key c%u\">", colour % CHART_COLOURS);
	html_escape(out, name);
	fputs("</span>", out);
}

void figure_canvas(FILE *out, const char *title, int height)
{
	fprintf(out, "</figcaption>\n<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"",
		CHART_WIDTH, height);
	html_escape(out, title);
	fputs("\">\n", out);
}

void figure_end(FILE *out)
{
	fputs("</svg></figure>\n", out);
}

void svg_text(FILE *out, const char *class, double x, double y, const char *text)
{
	fprintf(out, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", class, x, y);
	html_escape(out, text);
	fputs("</text>\n", out);
}

void svg_line(FILE *out, const char *class, double x1, double y1, double x2, double y2)
{
	fprintf(out, "<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", class, x1, y1, x2, y2);
}

void svg_bar(FILE *out, unsigned colour, double x, double y, double width, double height,
	     const char *hint)
{
	fprintf(out, "<rect class=\"c%u\" x=\"%.1f\" y=\"%.1f\" width=\"%.2f\" height=\"%.1f\">",
		colour % CHART_COLOURS, x, y, width, height);
	html_element(out, "title", hint);
	fputs("</rect>\n", out);
}

struct scale scale_over(double least, double most, bool logarithmic, double from, double to)
{
	enum { MOST_STEPS = 5 };
	struct scale scale = {.from = from, .to = to, .logarithmic = logarithmic};

	if (logarithmic) {
		scale.least = floor(log10(fmax(least, 1)));
		scale.most = fmax(scale.least + 1, ceil(log10(fmax(most, 1))));
		scale.step = ceil((scale.most - scale.least) / (MOST_STEPS + 2));
		return scale;
	}
	most = fmax(most, 0.05);
	double decade = pow(10, floor(log10(most / MOST_STEPS))),
	       steps = most / MOST_STEPS / decade;

	scale.step = decade * (steps <= 1 ? 1 : steps <= 2 ? 2 : steps <= 5 ? 5 : 10);
	scale.most = scale.step * ceil(most / scale.step);
	return scale;
}

static double place_of(const struct scale *scale, double position)
{
	double fraction = (position - scale->least) / (scale->most - scale->least);

	return scale->from + (scale->to - scale->from) * fmin(1, fmax(0, fraction));
}

double scale_place(const struct scale *scale, double value)
{
	return place_of(scale, scale->logarithmic ? log10(fmax(value, 1)) : value);
}

static struct phrase tick_text(const struct scale *scale, double position)
{
	if (scale->logarithmic && position >= 6)
		return format_phrase("%g s", pow(10, position - 6));
	if (scale->logarithmic)
		return format_phrase("%g %s", pow(10, fmod(position, 3)),
				     position >= 3 ? "ms" : "µs");
	return scale->step >= 1000 && position > 0 ? format_phrase("%gk", position / 1000)
						   : format_phrase("%g", position);
}

void svg_grid(FILE *out, const struct scale *scale, double left, double right)
{
	for (long tick = 0; tick <= lround((scale->most - scale->least) / scale->step); tick++) {
		double position = scale->least + (double)tick * scale->step;
		double y = place_of(scale, position);

		svg_line(out, tick ? "grid" : "axis", left, y, right, y);
		svg_text(out, "end", left - 5, y + 3.5, tick_text(scale, position).text);
	}
}
