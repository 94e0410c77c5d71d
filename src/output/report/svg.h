/* Charts as inline SVG. Their colours and type come from the page's style sheet. */
#pragma once

#include "output/report/sections.h"

enum { CHART_WIDTH = 340, CHART_HEIGHT = 210, CHART_COLOURS = 8 };

/* A value of 0 is not drawn. */
struct reading {
	double value, low, high;
};

struct curve {
	struct series series;
	struct reading (*read)(const struct point *);
	struct phrase name; /* for the key; empty if there is only one */
	unsigned colour;
	bool muted; /* a thin grey line without points, for one of many alike */
	unsigned advised; /* the level to mark, or MAX_LEVELS */
	const char *advice; /* the word for that mark, if there is room for one */
};

struct chart {
	const char *title, *unit;
	bool microseconds; /* on a logarithmic scale */
	const struct curve *curves;
	unsigned curve_count;
	bool aligned; /* the curves are not set apart */
};

/* svg.c */
void figure_begin(FILE *out, const char *title, const char *unit);
void figure_key(FILE *out, unsigned colour, const char *name);
void figure_canvas(FILE *out, const char *title, int height);
void figure_end(FILE *out);
void svg_text(FILE *out, const char *class, double x, double y, const char *text);
void svg_line(FILE *out, const char *class, double x1, double y1, double x2, double y2);
/* `hint` shows under the pointer. */
void svg_bar(FILE *out, unsigned colour, double x, double y, double width, double height,
	     const char *hint);

/* Where values from `least` to `most` fall between two edges of a chart. */
struct scale {
	double least, most, step; /* in decades, if logarithmic */
	double from, to;
	bool logarithmic;
};

/* From zero to a round figure, or over whole decades. */
struct scale scale_over(double least, double most, bool logarithmic, double from, double to);
double scale_place(const struct scale *scale, double value);
/* Rules and labels a vertical scale. */
void svg_grid(FILE *out, const struct scale *scale, double left, double right);

/* line_chart.c: figures against depth. False if no point has a value. */
bool draw_curves(FILE *out, const struct chart *chart);

/* bar_chart.c */
void draw_shares(FILE *out, const char *prefix, const struct series *series);
void draw_order(FILE *out, const char *prefix, const struct point *point);

/* style.c */
extern const char style_sheet[];
