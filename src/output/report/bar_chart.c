/* Bar charts: each stream's share, and the order of completions. */
#include <math.h>

#include "judge/analysis/order.h"
#include "output/report/svg.h"

enum { LEFT = 32, RIGHT = CHART_WIDTH - 6, ROW = 20, MOST_NAMED = 4 };

static void draw_share_row(FILE *out, const struct point *point, double y)
{
	double x = LEFT;
	char text[96];

	svg_text(out, "end", LEFT - 6, y + 12, level_text(level_of(point)).text);
	if (is_refused(point)) {
		svg_text(out, "start", LEFT, y + 12, "queue full");
		return;
	}
	for (unsigned i = 0; i < point->stream_count; i++) {
		double share = point->streams[i].share;
		double width = fmin(RIGHT - x, share * (RIGHT - LEFT));

		TEXT_SET(text, "%s: %.1f%%", stream_name(&point->setup, i).text, 100 * share);
		svg_bar(out, point->stream_count > MOST_NAMED ? i % 2 : i, x, y, width, ROW - 3,
			text);
		TEXT_SET(text, "%.0f%%", 100 * share);
		if (width > 30)
			svg_text(out, "middle inside", x + width / 2, y + 12, text);
		x += width;
	}
}

void draw_shares(FILE *out, const char *prefix, const struct series *series)
{
	unsigned streams = series->points[0]->stream_count;
	char title[160];

	TEXT_SET(title, "%s%s", prefix, setup_title(&series->setup).text);
	figure_begin(out, title, "share of bytes, by depth");
	for (unsigned i = 0; i < streams && streams <= MOST_NAMED; i++)
		figure_key(out, i, stream_name(&series->setup, i).text);
	figure_canvas(out, title, (int)series->count * ROW + 4);
	for (unsigned i = 0; i < series->count; i++)
		draw_share_row(out, series->points[i], 4 + i * ROW);
	figure_end(out);
}

void draw_order(FILE *out, const char *prefix, const struct point *point)
{
	enum { HEIGHT = 160, TOP = 10, BOTTOM = HEIGHT - 32, MOST_LABELS = 8 };
	const struct order *order = &point->order;
	struct ordering ordering = read_order(order);
	unsigned ranks = MAX(point->setup.depth, order->rank_count), spacing = 1;
	double width = (double)(RIGHT - LEFT) / ranks, most = 0;
	char title[96], text[96];

	for (unsigned rank = 0; rank < order->rank_count; rank++)
		most = fmax(most, 100 * ratio_of(order->ranks[rank], ordering.completions));
	struct scale scale = scale_over(0, most, false, BOTTOM, TOP);

	TEXT_SET(title, "%srandom reads at depth %u", prefix, point->setup.depth);
	TEXT_SET(text, "%% of %ju", (uintmax_t)ordering.completions);
	if (ordering.tied >= 0.05)
		TEXT_ADD(text, "; %.0f%% tied, and so uncertain", 100 * ordering.tied);
	figure_begin(out, title, text);
	figure_canvas(out, title, HEIGHT);
	svg_grid(out, &scale, LEFT, RIGHT);
	while (ranks > spacing * MOST_LABELS)
		spacing *= 2;
	for (unsigned rank = 0; rank < ranks; rank++) {
		uint64_t count = rank < order->rank_count ? order->ranks[rank] : 0;
		double percent = 100 * ratio_of(count, ordering.completions);
		double x = LEFT + rank * width, y = scale_place(&scale, percent);

		TEXT_SET(text, "passed %u: %.1f%%", rank, percent);
		if (count)
			svg_bar(out, 0, x + width * 0.1, y, width * 0.8, BOTTOM - y, text);
		TEXT_SET(text, "%u", rank);
		if (rank % spacing == 0)
			svg_text(out, "middle", x + width / 2, BOTTOM + 14, text);
	}
	svg_text(out, "middle", (LEFT + RIGHT) / 2.0, HEIGHT - 3, "older commands left waiting");
	figure_end(out);
}
