/* Saves and prints the results. */
#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/jobs.h"
#include "core/text.h"
#include "output/report/report.h"
#include "output/report/summary.h"

static bool is_folder(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISDIR(status.st_mode);
}

static bool json_on_stdout(const struct options *options)
{
	return options->json || (options->output && output_is_stdout(options->output));
}

static bool trace_on_stdout(const struct options *options)
{
	return options->trace && output_is_stdout(options->trace);
}

int check_destinations(const struct options *options, struct error *error)
{
	char path[PATH_MAX];

	if ((trace_on_stdout(options) && json_on_stdout(options)) ||
	    output_same_file(options->trace, options->output))
		return fail(error, ERROR_USAGE, "the trace and the result cannot share a file");
	if (check_inputs_kept(options, options->output, error) ||
	    output_check(options->trace, FILE_TRACE, error))
		return -1;
	/* If this fails, the check of the path says why. */
	if (options->output && options->output[strlen(options->output) - 1] == '/')
		mkdir(options->output, ACCESSPERMS);
	if (!options->output || !is_folder(options->output))
		return output_check(options->output, FILE_RESULT, error);
	output_unused_name(path, options->output, "result", ".json");
	return output_check(path, FILE_RESULT, error);
}

static int save(const struct job *jobs, unsigned count, const char *path, struct error *error)
{
	struct output output;

	if (output_open(&output, path, FILE_RESULT, error))
		return -1;
	for (unsigned i = 0; i < count; i++)
		if (jobs[i].ended)
			print_json(output.stream, result_json(jobs[i].result));
	return output_finish(&output, error);
}

/* The name is one that another machine will not choose, so that folders merge by copying. */
static int save_in_folder(const struct job *job, const char *folder, struct error *error)
{
	const struct result *result = job->result;
	char stem[160], path[PATH_MAX];

	TEXT_SET(stem, "%.60s-%.12s-%s-%s-%ju", result->run.device.model,
		 result->run.device.firmware, result->run.device.id, result->run.command,
		 (uintmax_t)result->run.conditions.seed);
	if (!*result->run.device.id)
		TEXT_SET(stem, "unopened-%.60s-%s-%ju", result->run.path.node, result->run.command,
			 (uintmax_t)result->run.conditions.seed);
	for (char *letter = stem; *letter; letter++)
		if (!isalnum(*letter) && (*letter != '-' || letter == stem))
			*letter = '_';
	output_unused_name(path, folder, stem, ".json");
	if (save(job, 1, path, error))
		return -1;
	print_message(job->name, "the result is in %s", path);
	return 0;
}

/* If the output cannot be written, the result goes to the temporary folder. */
static void save_elsewhere(struct job_set *set, const struct job *jobs, unsigned count,
			   struct error *error)
{
	error->kind = ERROR_FAILED;
	jobs_fail(set, NULL, error);
	for (unsigned i = 0; i < count; i++)
		if (save_in_folder(&jobs[i], output_temporary_folder(), error))
			print_error(NULL, error);
}

/* A file is replaced as each drive ends, with all the results so far. A pipe gets them once. */
static void save_in_file(struct job_set *set, const char *path)
{
	struct error error;
	struct stat status;
	bool last = ++set->ended_count == set->job_count;

	if (!last && !stat(path, &status) && !S_ISREG(status.st_mode))
		return;
	if (save(set->jobs, set->job_count, path, &error) && last)
		save_elsewhere(set, set->jobs, set->job_count, &error);
}

void save_result(struct job *job)
{
	const char *path = job->set->options.output;
	struct error error;

	job->ended = true;
	if (output_is_stdout(path))
		return;
	if (!is_folder(path))
		save_in_file(job->set, path);
	else if (save_in_folder(job, path, &error))
		save_elsewhere(job->set, job, 1, &error);
}

static void print_closing_table(const struct job_set *set, FILE *out)
{
	const struct result *results[MAX_DRIVES];
	struct page page = plain_page(out);

	for (unsigned i = 0; i < set->job_count; i++)
		results[i] = set->jobs[i].result;
	show_shelf(&page, results, set->job_count);
}

void print_results(struct job_set *set)
{
	FILE *out = trace_on_stdout(&set->options) ? stderr : stdout;
	struct error error;

	if (json_on_stdout(&set->options)) {
		if (save(set->jobs, set->job_count, NULL, &error))
			jobs_fail(set, NULL, &error);
		return;
	}
	for (unsigned i = 0; i < set->job_count; i++) {
		if (!*set->jobs[i].result->run.device.id)
			continue;
		report_text(out, set->jobs[i].result, isatty(fileno(out)));
		if (set->job_count > 1)
			fputc('\n', out);
	}
	if (set->job_count > 1)
		print_closing_table(set, out);
}
