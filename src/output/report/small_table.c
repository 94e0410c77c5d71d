/* The one table of a brief report: the workloads and depths that bear on the answer. */
#include "judge/analysis/paths.h"
#include "output/report/sections.h"

static bool bears_on_a_finding(const struct result *result, const struct setup *setup)
{
	const struct setup *limited = &result->recommendation.decision.limit.setup;

	for (unsigned i = 0; i < result->finding_count; i++)
		if ((result->findings[i].verdict == FINDING_FOUND || names_probes(&result->run)) &&
		    result->findings[i].setup.kind == setup->kind)
			return true;
	return limited->kind == setup->kind;
}

/* Beside the load that needs a cap, only the random reads matter: they give its price. */
static bool has_column(const struct result *result, const struct setup *setup)
{
	const struct constraint *limit = &result->recommendation.decision.limit;
	bool is_beside_cap = limit->confirmed && limit->setup.kind &&
			     (limit->setup.kind->traits & TRAIT_PUBLIC) &&
			     setup->kind != &workload_randread;
	bool counts = (setup->kind->traits & TRAIT_SPEED_COUNTS) && !is_beside_cap;

	return has_trait(setup, TRAIT_PUBLIC) &&
	       (counts || result->run.conditions.plan.workload_count ||
		bears_on_a_finding(result, setup) ||
		(has_bystander(setup) && asks_about_waits(result)));
}

static bool next_column(const struct result *result, unsigned *cursor, struct series *series)
{
	const struct measurement *run = &result->run;

	while ((compares_paths(run) ? next_series_of_any_path : next_series)(run, cursor, series))
		if (has_column(result, &series->setup))
			return true;
	return false;
}

/* A hunt's findings that are neither clear nor skipped take several lines each. */
static bool has_remarks(const struct result *result)
{
	for (unsigned i = 0; i < result->finding_count && !names_probes(&result->run); i++)
		if (result->findings[i].verdict == FINDING_OBSERVED ||
		    result->findings[i].verdict == FINDING_INCONCLUSIVE)
			return result->run.probe_count;
	return false;
}

/* The doublings; or where there is more to say, the shallowest depth, both sides of any edge, and
 * the deepest. */
static struct levels rows_of(const struct result *result, const struct levels *measured)
{
	const struct recommendation *advice = &result->recommendation;
	const struct constraint *limit = &advice->decision.limit;
	bool all = !advice->judgement.trouble && !limit->cause && !has_remarks(result);
	bool asked = result->run.conditions.plan.depth_count;
	unsigned advised = advised_level(result), edge = limit->good;
	struct levels rows = {.count = 0};

	for (unsigned i = 0; i < measured->count; i++) {
		unsigned level = measured->values[i], before = i ? measured->values[i - 1] : 0;
		bool deepest = i + 1 == measured->count;
		bool last_good = level <= edge && (deepest || measured->values[i + 1] > edge);
		bool at_edge = limit->confirmed && (last_good || (level > edge && before <= edge));

		if (level == advised || deepest || (level && (!before || at_edge)) ||
		    (all && (asked || (level && powerof2(level)))))
			rows.values[rows.count++] = level;
	}
	return rows;
}

/* A load is named once, over the first of its paths. */
static void add_path(struct depth_table *table, const struct series *series, struct line *last)
{
	struct setup load = series->setup;

	load.via = VIA_SG;
	struct line title = setup_title(&load);
	bool same = !strcmp(title.text, last->text);

	table_column(table->cells, same ? COLUMN_JOINED : 0, same ? "" : title.text,
		     via_names[series->setup.via], rate_unit(&load));
	fill_rates(table, series, rate_of);
	*last = title;
}

void show_small_table(struct page *page, const struct result *result)
{
	struct levels measured = {.count = 0};
	struct series series;
	struct line last = {""};
	unsigned flags = 0;

	if (show_suite(page, result)) {
		show_legend(page, result);
		return;
	}
	for (unsigned cursor = 0; next_column(result, &cursor, &series);)
		levels_add(&measured, &series);
	struct depth_table table = depth_table(page, rows_of(result, &measured));

	for (unsigned cursor = 0; next_column(result, &cursor, &series);) {
		if (compares_paths(&result->run))
			add_path(&table, &series, &last);
		else
			add_series(&table, &result->run, &series);
		for (unsigned row = 0; row < table.levels.count; row++) {
			const struct point *point = series_at(&series, table.levels.values[row]);

			flags |= point ? explained_flags(point) : 0;
		}
	}
	show_depth_table(&table, result);
	show_short_legend(page, result, flags);
}
