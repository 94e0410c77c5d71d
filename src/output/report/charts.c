/* Chooses the data for each chart of the HTML report. */
#include "output/report/charts.h"

#include "core/xalloc.h"
#include "judge/analysis/order.h"
#include "output/report/svg.h"

static struct reading throughput(const struct point *point)
{
	double per_command = point->iops > 0 ? rate_of(point) / point->iops : 0;

	return (struct reading){rate_of(point), point->iops_low * per_command,
				point->iops_high * per_command};
}

/* The stream's thousands of quick commands would hide the bystander's few. */
static const struct latency *latency_of(const struct point *point)
{
	return has_bystander(&point->setup) && point->stream_count > BYSTANDER
		       ? &point->streams[BYSTANDER].latency
		       : &point->latency;
}

static struct reading p50(const struct point *point)
{
	return (struct reading){.value = latency_of(point)->p50};
}

static struct reading p99(const struct point *point)
{
	return (struct reading){.value = latency_of(point)->p99};
}

static struct reading longest(const struct point *point)
{
	return (struct reading){.value = latency_of(point)->max};
}

static struct curve curve_of(const struct overlay *overlay, unsigned index,
			     const struct setup *setup,
			     struct reading (*read)(const struct point *))
{
	const struct result *result = overlay->saved[index].result;
	struct curve curve = {.read = read, .colour = index, .advised = advised_level(result)};

	if (overlay->names)
		curve.advised = MAX_LEVELS;
	series_like(&result->run, setup, &curve.series);
	/* A lone point makes no curve, and the table has it. */
	if (overlay->count == 1 && curve.series.count == 1)
		curve.series.count = 0;
	if (overlay->count == 1)
		curve.advice = advice_word(result);
	else
		curve.name = overlay->names ? format_phrase("%s", overlay->names[index])
					    : overlay_label(index);
	return curve;
}

static bool draw_each(FILE *out, const struct overlay *overlay, const struct setup *setup,
		      struct chart chart, struct reading (*read)(const struct point *))
{
	struct line title = setup_title(setup);
	struct curve curves[MAX_COMPARED];

	for (unsigned i = 0; i < overlay->count; i++)
		curves[i] = curve_of(overlay, i, setup, read);
	chart.title = title.text;
	chart.curves = curves;
	chart.curve_count = overlay->count;
	return draw_curves(out, &chart);
}

bool chart_throughput(FILE *out, const struct overlay *overlay, const struct setup *setup)
{
	return draw_each(out, overlay, setup, (struct chart){.unit = rate_unit(setup)}, throughput);
}

bool chart_latency(FILE *out, const struct overlay *overlay, const struct setup *setup)
{
	bool bystander = has_bystander(setup);

	if (overlay->count > 1)
		return draw_each(out, overlay, setup,
				 (struct chart){.unit = bystander ? "its longest wait" : "p99",
						.microseconds = true},
				 bystander ? longest : p99);
	static const char *const names[] = {"p50", "p99", "max"};
	struct curve curves[] = {curve_of(overlay, 0, setup, p50), curve_of(overlay, 0, setup, p99),
				 curve_of(overlay, 0, setup, longest)};

	for (unsigned i = 0; i < COUNT_OF(curves); i++) {
		TEXT_SET(curves[i].name.text, "%s", names[i]);
		curves[i].colour = i;
		if (i)
			curves[i].advised = MAX_LEVELS;
	}
	return draw_curves(out, &(struct chart){.title = setup_title(setup).text,
						.unit = bystander ? "its waits" : "",
						.microseconds = true,
						.curves = curves,
						.curve_count = COUNT_OF(curves)});
}

bool chart_twins(FILE *out, const struct overlay *overlay, const struct setup *setup, bool waits)
{
	enum { GREY = CHART_COLOURS - 1 };
	struct curve *curves = xcalloc(overlay->count, sizeof(*curves));
	unsigned named = 0, rest = 0;

	for (unsigned i = 0; i < overlay->count; i++)
		named += overlay->names[i] != NULL;
	/* The named ones are drawn last, and so on top. */
	for (unsigned i = 0, colour = 0; i < overlay->count; i++) {
		const char *name = overlay->names[i];
		struct curve *curve = &curves[name ? overlay->count - named + colour : rest++];

		*curve = (struct curve){.read = waits ? longest : throughput,
					.name = format_phrase("%s", name ? name : ""),
					.colour = name ? colour++ : GREY,
					.muted = !name,
					.advised = MAX_LEVELS};
		series_like(&overlay->saved[i].result->run, setup, &curve->series);
		/* A grey line cannot mark its points, so it leaves out those that are
		 * no evidence. */
		if (!name)
			series_keep_evidence(&curve->series, MAX_LEVELS);
	}
	bool drawn =
		draw_curves(out, &(struct chart){.title = setup_title(setup).text,
						 .unit = waits ? "longest wait" : rate_unit(setup),
						 .microseconds = waits,
						 .curves = curves,
						 .curve_count = overlay->count,
						 .aligned = true});

	free(curves);
	return drawn;
}

static struct phrase prefix_of(const struct overlay *overlay, unsigned index)
{
	struct phrase phrase = {""};

	if (overlay->count > 1)
		TEXT_SET(phrase.text, "%s ", overlay_label(index).text);
	return phrase;
}

bool chart_shares(FILE *out, const struct overlay *overlay)
{
	struct series series;
	struct setup setup;
	bool any = false;

	for (struct overlay_cursor cursor = {0}; next_workload(overlay, &cursor, &setup);) {
		for (unsigned i = 0; i < overlay->count; i++) {
			series_like(&overlay->saved[i].result->run, &setup, &series);
			if (!series.count || series.points[0]->stream_count < 2 ||
			    has_bystander(&setup))
				continue;
			any = true;
			if (out)
				draw_shares(out, prefix_of(overlay, i).text, &series);
		}
	}
	return any;
}

/* The deepest queue shows most. With room, two shallower ones show where a window sets in. */
bool chart_order(FILE *out, const struct overlay *overlay)
{
	bool any = false;

	for (unsigned i = 0; i < overlay->count; i++) {
		const struct point *chosen[3];
		unsigned count = 0, deepest = MAX_DEPTH;
		struct series series;

		series_of(&overlay->saved[i].result->run, &workload_randread, &series);
		for (unsigned at = series.count;
		     at-- && count < (overlay->count > 1 ? 1 : COUNT_OF(chosen));) {
			const struct point *point = series.points[at];

			if (point->setup.depth < (count ? 4 : 2) || point->setup.depth > deepest ||
			    is_refused(point) || !read_order(&point->order).completions)
				continue;
			chosen[count++] = point;
			deepest = point->setup.depth / 4;
		}
		any |= count > 0;
		while (out && count--)
			draw_order(out, prefix_of(overlay, i).text, chosen[count]);
	}
	return any;
}

void chart_finding(FILE *out, const struct saved_result *saved, const struct finding *finding)
{
	const struct overlay alone = {.saved = saved, .count = 1};

	if (finding->cause == CAUSE_NO_REORDERING || finding->cause == CAUSE_NARROW_WINDOW)
		chart_order(out, &alone);
	else if (finding->setup.kind && finding->cause == CAUSE_STARVED_READ)
		chart_latency(out, &alone, &finding->setup);
	else if (finding->setup.kind && figure_of(finding, "ratio") > 0)
		chart_throughput(out, &alone, &finding->setup);
}
