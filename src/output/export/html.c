/* The page of `recommend`, to send to a vendor: the shelf at a glance, each model's curves with its
 * twins overlaid, and each finding with the command that repeats it. */
#include "output/report/html.h"

#include "core/xalloc.h"
#include "output/export/export.h"
#include "output/export/speeds.h"
#include "output/report/charts.h"
#include "output/report/comparison.h"
#include "output/report/repeat.h"
#include "output/report/summary.h"
#include "output/report/svg.h"

/* The results of one model, in the order of its runs. */
struct twins {
	const struct model *model;
	struct saved_result *saved;
	unsigned count;
};

static struct twins twins_of(const struct model *model, const struct saved_result *all)
{
	struct twins twins = {model, xcalloc(model->run_count, sizeof(*all)), model->run_count};

	for (unsigned i = 0; i < twins.count; i++)
		twins.saved[i] = all[model->runs[i].index];
	return twins;
}

static const struct odd_drive *odd_run(const struct model *model, unsigned index)
{
	for (unsigned i = 0; i < model->odd_count; i++)
		if (model->odd_drives[i].run == &model->runs[index])
			return &model->odd_drives[i];
	return NULL;
}

static bool has_trouble(const struct twins *twins, unsigned index)
{
	return twins->saved[index].result->recommendation.judgement.trouble;
}

struct tally {
	unsigned results, simulated, troubled, unanswered;
};

static struct tally tally_of(const struct twins *models, size_t count)
{
	struct tally tally = {0};

	for (const struct twins *twins = models; twins < models + count; twins++) {
		tally.results += twins->count;
		tally.simulated += count_simulated(twins->saved, twins->count);
		for (unsigned i = 0; i < twins->count; i++) {
			tally.troubled += has_trouble(twins, i);
			tally.unanswered +=
				!has_trouble(twins, i) &&
				twins->saved[i].result->recommendation.judgement.unanswered;
		}
	}
	return tally;
}

static void write_verdict(struct page *page, const struct merge *merge, const struct shelf *shelf,
			  struct tally tally)
{
	struct phrase all = counted(tally.results, "result");

	fprintf(page->out, "<section class=\"verdict %s\"><div>",
		tally.troubled					       ? "bad"
		: tally.unanswered || merge->unread || merge->unopened ? "unsure"
								       : "good");
	if (tally.troubled)
		page_say(page, TONE_STRONG, "%u of %s %s findings.", tally.troubled, all.text,
			 tally.troubled > 1 ? "have" : "has");
	else
		page_say(page, TONE_STRONG, "No fault was found in %s.", all.text);
	if (tally.unanswered)
		page_say(page, TONE_PLAIN, "%s ended early or gave no answer.",
			 counted(tally.unanswered, "result").text);
	if (merge->unopened)
		page_say(page, TONE_WARNING, "%s could not be opened.",
			 counted(merge->unopened, "more drive").text);
	if (merge->unread)
		page_say(page, TONE_WARNING, "%s could not be read.",
			 counted(merge->unread, "file").text);
	page_say(page, TONE_PLAIN, "%s.", shelf_tally(shelf).text);
	show_worst_problems(page, shelf);
	fputs("</div></section>\n", page->out);
}

static void write_glance(struct page *page, const struct merge *merge, const struct shelf *shelf)
{
	html_section(page, "At a glance", "");
	fputs("<div class=\"models\">", page->out);
	show_models(page, merge->models, merge->model_count);
	fputs("</div>", page->out);
	show_models_legend(page, merge);
	page_heading(page, "Each drive");
	html_glance(page, "shelf", shelf->count);
	show_shelf(page, shelf);
	fputs("</div></section>\n", page->out);
}

/* The odd drives get the colours first, and then those with other findings. */
static void choose_colours(const struct twins *twins, const char **names)
{
	unsigned left = CHART_COLOURS - 1;

	for (int pass = 0; pass < 3; pass++) {
		for (unsigned i = 0; i < twins->count && left; i++) {
			bool due = pass == 0   ? odd_run(twins->model, i) != NULL
				   : pass == 1 ? has_trouble(twins, i)
					       : twins->count == 1;

			if (!due || names[i])
				continue;
			names[i] = drive_identity(&twins->saved[i].result->run);
			left--;
		}
	}
}

static void write_model(struct page *page, const struct twins *twins)
{
	const char **names = xcalloc(twins->count, sizeof(*names));
	const struct overlay overlay = {
		.saved = twins->saved, .count = twins->count, .names = names};
	const struct drive *drive = &twins->model->drive;
	struct setup setup;

	html_section(
		page,
		format_line("%s%s", drive_title(drive).text, drive->simulated ? " (simulated)" : "")
			.text,
		"");
	show_model_facts(page, twins->model);
	choose_colours(twins, names);
	fputs("<div class=\"charts\">\n", page->out);
	for (struct overlay_cursor cursor = {0}; next_workload(&overlay, &cursor, &setup);) {
		if (!has_bystander(&setup))
			chart_twins(page->out, &overlay, &setup, false);
		if (has_trait(&setup, TRAIT_TAKES_TURNS))
			chart_twins(page->out, &overlay, &setup, true);
	}
	fputs("</div>\n", page->out);
	if (twins->count > 1)
		page_say(
			page, TONE_QUIET,
			"Each line is one result. Up to %d with findings are in colour, with their "
			"95%% intervals, and the rest are grey.",
			CHART_COLOURS - 1);
	fputs("</section>\n", page->out);
	free(names);
}

/* Returns whether there was any. */
static bool write_found(struct page *page, const struct result *result)
{
	bool any = false;

	for (const struct finding *finding = result->findings;
	     finding < result->findings + result->finding_count; finding++) {
		if (finding->verdict != FINDING_FOUND)
			continue;
		any = true;
		fputs("<div class=\"finding\">", page->out);
		show_finding(page, finding);
		show_repeat(page, &result->run, finding->probe, &finding->setup);
		fputs("</div>\n", page->out);
	}
	return any;
}

/* Trouble that shows without its twins. */
static bool has_own_trouble(const struct result *result)
{
	const struct judgement *judgement = &result->recommendation.judgement;

	return judgement->fault || (judgement->trouble && judgement->problem != PROBLEM_TWINS);
}

/* `load` is that of an odd drive's change, whose kind is NULL for the run as a whole. */
static bool is_repeated_already(const struct result *result, const struct setup *load)
{
	for (unsigned i = 0; load->kind && i < result->finding_count; i++)
		if (result->findings[i].verdict == FINDING_FOUND &&
		    same_series(&result->findings[i].setup, load))
			return true;
	return !load->kind && has_own_trouble(result);
}

static void write_drive(struct page *page, const struct twins *twins, unsigned index, bool open)
{
	const struct result *result = twins->saved[index].result;
	const struct measurement *run = &result->run;
	const struct odd_drive *odd = odd_run(twins->model, index);
	uint64_t errors = total_faults(run).errors;
	char title[900];

	TEXT_SET(title, "%s, %s", drive_label(run).text, drive_title(&run->device).text);
	fprintf(page->out, "<details class=\"drive\"%s>", open ? " open=\"\"" : "");
	html_element(page->out, "summary", title);
	if (has_own_trouble(result)) {
		page_say(page, TONE_PLAIN, "%s",
			 gives_advice(result) ? result->recommendation.reason : "");
		if (errors)
			page_say(page, TONE_PLAIN, "%s failed.", counted(errors, "command").text);
		page_say(page, TONE_WARNING, "%s", poor_health_text(run).text);
		show_kernel_events(page, run);
		show_ending(page, result);
		show_mismatches(page, result);
		show_bad_reads(page, run);
		if (!write_found(page, result) || result->failure.cause)
			show_repeat(page, run, result->failure.probe, &result->failure.setup);
	}
	if (*run->worse_than_twins.detail) {
		fputs("<div class=\"finding\">", page->out);
		page_fact(page, TONE_WARNING, "odd one out", "%s", run->worse_than_twins.detail);
		if (odd && !is_repeated_already(result, &odd->change.setup))
			show_repeat(page, run, NULL, &odd->change.setup);
		fputs("</div>\n", page->out);
	}
	fputs("<details><summary>Conditions</summary>", page->out);
	show_conditions(page, run);
	fputs("</details></details>\n", page->out);
}

static void write_findings(struct page *page, const struct twins *models, size_t count,
			   unsigned troubled)
{
	enum { MOST_OPEN = 12 };

	if (!troubled)
		return;
	html_section(page, "Findings", "A node may have another name on another machine.");
	for (const struct twins *twins = models; twins < models + count; twins++)
		for (unsigned i = 0; i < twins->count; i++)
			if (has_trouble(twins, i))
				write_drive(page, twins, i, troubled <= MOST_OPEN);
	fputs("</section>\n", page->out);
}

void export_html(FILE *out, const struct merge *merge, const struct saved_result *saved)
{
	struct twins *models = xcalloc(merge->model_count, sizeof(*models));
	struct page page = html_page(out);
	struct result **results =
		results_of(saved, merge->results + merge->duplicates + merge->unopened);
	unsigned drives = 0;

	mark_odd_drives(merge, results);
	struct shelf shelf = shelf_of(merge, results);

	for (size_t i = 0; i < merge->model_count; i++) {
		models[i] = twins_of(merge->models[i], saved);
		drives += merge->models[i]->drive_count;
	}
	struct tally tally = tally_of(models, merge->model_count);

	html_begin(&page, "tagdepth recommend", counted(drives, "drive").text, tally.simulated,
		   tally.results);
	write_verdict(&page, merge, &shelf, tally);
	write_glance(&page, merge, &shelf);
	write_findings(&page, models, merge->model_count, tally.troubled);
	for (size_t i = 0; i < merge->model_count; i++)
		write_model(&page, &models[i]);
	html_end(&page);
	for (size_t i = 0; i < merge->model_count; i++)
		free(models[i].saved);
	free(models);
	free(shelf.rows);
	free(results);
}
