/* The closing table of several drives: a row for each, with its action and the reason. */
#include "output/report/summary.h"

#include "core/xalloc.h"
#include "output/report/comparison.h"

/* A drive with a fault is worse than twins without it. Only a loss that a cap leaves is news. */
static bool is_remedied(const struct change *change, const struct recommendation *advice)
{
	return first_remedied(advice) &&
	       (change->metric != METRIC_THROUGHPUT ||
		(advice->decision.capped && change->first > advice->decision.depth));
}

void mark_odd_drives(const struct merge *merge, struct result *const *results)
{
	for (size_t i = 0; i < merge->model_count; i++) {
		const struct model *model = merge->models[i];

		for (unsigned drive = 0; drive < model->odd_count; drive++) {
			const struct change *change = &model->odd_drives[drive].change;
			struct result *result = results[model->odd_drives[drive].run->index];
			struct twin_gap *gap = &result->run.worse_than_twins;

			if (is_remedied(change, &result->recommendation))
				continue;
			gap->loss = change->metric == METRIC_THROUGHPUT
					    ? 1 - change->after / change->before
					    : 0;
			TEXT_SET(gap->detail, "%s", change_text(change, "the typical twin").text);
			result->recommendation.judgement = judge_drive(result);
		}
	}
}

struct result **results_of(const struct saved_result *saved, size_t count)
{
	struct result **results = xcalloc(count, sizeof(struct result *));

	for (size_t i = 0; i < count; i++)
		results[i] = saved[i].result;
	return results;
}

/* The depth that is in force once the remedies have been applied; 0 if it is not known. */
static unsigned depth_after(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;

	for (const struct remedy *each = advice->remedies;
	     each < advice->remedies + advice->remedy_count; each++) {
		if (each->confirmed && each->setting == SETTING_USB_QUIRK)
			return 1;
		if (each->confirmed && each->setting == SETTING_QUEUE_DEPTH)
			return each->value;
	}
	return result->run.device.queue_depth;
}

/* A soak has idle gaps and all sizes, so its speed says nothing of the drive. */
static const struct point *advised_point(const struct result *result,
					 const struct workload_kind *kind)
{
	unsigned depth = depth_after(result);
	struct series series;

	if (!compares_depths(&result->run))
		return result->run.point_count && !is_soak(&result->run) ? result->run.points[0]
									 : NULL;
	series_of(&result->run, kind, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	return series_up_to(&series, depth ? depth : MAX_DEPTH);
}

static struct phrase speed_cell(const struct point *point, double figure)
{
	if (!point || figure <= 0)
		return (struct phrase){"-"};
	return format_phrase("%s%s", point->flags ? "*" : "", number_text(figure).text);
}

static struct phrase problem_name(const struct result *result)
{
	const struct judgement *judgement = &result->recommendation.judgement;
	const struct finding *finding = finding_of_problem(result);
	const struct measurement *run = &result->run;

	switch (judgement->problem) {
	case PROBLEM_REMEDIED:
	case PROBLEM_FINDING:
		if (judgement->cause == CAUSE_GAIN)
			return (struct phrase){"faster when deeper"};
		return format_phrase("%s",
				     finding ? finding->probe : cause_names[judgement->cause]);
	case PROBLEM_ALERT:
	case PROBLEM_LOAD_ENDED:
		return format_phrase("%s", cause_names[judgement->cause]);
	case PROBLEM_FAILED_COMMANDS:
		return counted(total_faults(run).errors, "failed command");
	case PROBLEM_KERNEL_LOG:
		return (struct phrase){"errors in the kernel's log"};
	case PROBLEM_STALLS:
		return counted(count_stalls_in_reads(run), "stall");
	case PROBLEM_POOR_HEALTH:
		return (struct phrase){"poor health"};
	case PROBLEM_TWINS:
		if (run->worse_than_twins.loss > 0)
			return format_phrase("%.0f%% slower than its twins",
					     100 * run->worse_than_twins.loss);
		return (struct phrase){"worse than its twins"};
	case PROBLEM_INCOMPLETE:
		return format_phrase("%s", was_not_opened(run) ? "not opened" : "ended early");
	case PROBLEM_NCQ_OFF:
		return (struct phrase){"libata has turned NCQ off"};
	case PROBLEM_NO_ANSWER:
		return (struct phrase){"no answer"};
	case PROBLEM_NONE:
		break;
	}
	struct phrase extent = extent_text(result);

	return format_phrase("no fault%s%s", *extent.text ? extent.text : " found",
			     count_stalls_in_reads(run) ? ", 1 stall" : "");
}

/* The problem that the action is for, and then the other findings. */
static struct line reason_cell(const struct result *result)
{
	const struct finding *first = finding_of_problem(result);
	struct line line = {""};

	if (files_may_be_damaged(&result->run))
		TEXT_LIST(line.text, "%s", "files may be damaged");
	TEXT_LIST(line.text, "%s", problem_name(result).text);
	for (const struct finding *finding = result->findings;
	     finding < result->findings + result->finding_count; finding++)
		if (finding->verdict == FINDING_FOUND && finding != first)
			TEXT_LIST(line.text, "%s", finding->probe);
	return line;
}

static struct phrase depth_cell(const struct result *result)
{
	const struct recommendation *advice = &result->recommendation;

	if (!advice->decision.depth || !depth_after(result) ||
	    advice->judgement.action == ACTION_RETURN)
		return (struct phrase){"-"};
	return level_label(level_of_queue_depth(&result->run, depth_after(result)));
}

enum { NODE, SERIAL, MODEL, ACTION, DEPTH, IOPS, RATE, REASON, COLUMNS };

static void fill_cells(const struct result *result, struct line cells[COLUMNS])
{
	const struct measurement *run = &result->run;
	const struct point *random = advised_point(result, &workload_randread);
	const struct point *stream = advised_point(result, &workload_read);

	cells[NODE] = format_line("%s", run->path.node);
	cells[SERIAL] = format_line("%s", *serial_of(run) ? serial_of(run) : run->device.id);
	cells[MODEL] = drive_title(&run->device);
	cells[ACTION] = format_line("%s", action_names[result->recommendation.judgement.action]);
	cells[DEPTH] = format_line("%s", depth_cell(result).text);
	cells[IOPS] = format_line("%s", speed_cell(random, random ? random->iops : 0).text);
	cells[RATE] = format_line(
		"%s", speed_cell(stream, stream ? stream->bytes_per_second / 1e6 : 0).text);
	cells[REASON] = reason_cell(result);
}

/* A drive's row stays on one line. The columns that say least are narrowed first. */
static void fit_widths(size_t widths[COLUMNS])
{
	static const struct {
		unsigned column;
		size_t least;
	} steps[] = {{NODE, 30},  {MODEL, 22}, {REASON, 28}, {NODE, 10},
		     {MODEL, 14}, {RATE, 0},   {IOPS, 0}};

	for (size_t step = 0; step < COUNT_OF(steps); step++) {
		size_t total = 0, *width = &widths[steps[step].column];

		for (unsigned column = 0; column < COLUMNS; column++)
			total += widths[column] ? widths[column] + COLUMN_GAP : 0;
		size_t excess = surplus(total - COLUMN_GAP, PAGE_WIDTH);

		if (excess && *width > steps[step].least)
			*width = steps[step].least ? MAX(steps[step].least, surplus(*width, excess))
						   : 0;
	}
}

/* A model's name ends in its firmware, which is kept. A list ends in + for the items left out. */
static struct line cut_to(const char *text, size_t width, bool keeps_end)
{
	const char *last = strrchr(text, ' ');
	const char *end = keeps_end && last && strlen(last) < width - strlen("...") ? last : "";

	const char *comma = memrchr(text, ',', MIN(strlen(text), width));

	if (strlen(text) <= width)
		return format_line("%s", *text ? text : "-");
	if (comma && comma[1] == ' ' && (size_t)(comma - text) + strlen(" +") <= width)
		return format_line("%.*s +", (int)(comma - text), text);
	return format_line("%.*s...%s", (int)(width - strlen("...") - strlen(end)), text, end);
}

struct line common_model(const struct shelf *shelf)
{
	struct line first = drive_title(&shelf->rows->result->run.device);

	for (unsigned row = 1; row < shelf->count; row++)
		if (strcmp(drive_title(&shelf->rows[row].result->run.device).text, first.text) != 0)
			return (struct line){""};
	return first;
}

void show_shelf(struct page *page, const struct shelf *shelf)
{
	const char *names[] = {"node",	"serial", "model", "action",
			       "depth", "IOPS",	  "MB/s",  "reason"};
	struct line(*cells)[COLUMNS] = xcalloc(shelf->count + 1, sizeof(*cells));
	struct libscols_table *table = xcheck(scols_new_table());
	size_t widths[COLUMNS] = {0};

	for (unsigned row = 0; row < shelf->count; row++) {
		const struct measurement *run = &shelf->rows[row].result->run;

		fill_cells(shelf->rows[row].result, cells[row]);
		if (!*serial_of(run) && *run->device.id)
			names[SERIAL] = "serial or id";
	}
	for (unsigned column = 0; column < COLUMNS; column++)
		for (unsigned row = 0; row < shelf->count; row++)
			widths[column] = MAX(widths[column], MAX(strlen(names[column]),
								 strlen(cells[row][column].text)));
	if (page->wraps) {
		widths[MODEL] = *common_model(shelf).text ? 0 : widths[MODEL];
		fit_widths(widths);
	}
	for (unsigned column = 0; column < COLUMNS; column++) {
		bool is_number = column >= DEPTH && column <= RATE;

		if (!widths[column])
			continue;
		table_column(table, (is_number ? 0 : COLUMN_LEFT) | COLUMN_JOINED, names[column],
			     "", "");
		for (unsigned row = 0; row < shelf->count; row++)
			table_cell(table, row, 0,
				   cut_to(cells[row][column].text, widths[column], column == MODEL)
					   .text);
	}
	free(cells);
	page_table(page, table);
}
