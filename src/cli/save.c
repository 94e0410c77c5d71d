/* Saves and prints the results. */
#include <ctype.h>
#include <dirent.h>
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
static int save_in_folder(struct job *job, const char *folder, struct error *error)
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
	TEXT_SET(job->saved_as, "%s", path);
	return 0;
}

/* If the output cannot be written, the result goes to the temporary folder. */
static void save_elsewhere(struct job_set *set, struct job *jobs, unsigned count,
			   struct error *error)
{
	error->kind = ERROR_FAILED;
	jobs_fail(set, NULL, error);
	set->output_lacks_results = true;
	for (unsigned i = 0; i < count; i++) {
		if (save_in_folder(&jobs[i], output_temporary_folder(), error))
			print_error(NULL, error);
		else
			print_message(jobs[i].name, "the result is in %s", jobs[i].saved_as);
	}
}

/* A file is replaced as each drive ends, with all the results so far. A pipe gets them once. */
static void save_in_file(struct job_set *set, const char *path, bool last)
{
	struct error error;
	struct stat status;
	bool is_pipe = !stat(path, &status) && !S_ISREG(status.st_mode);

	set->output_lacks_results = is_pipe;
	if (!last && is_pipe)
		return;
	if (save(set->jobs, set->job_count, path, &error) && last)
		save_elsewhere(set, set->jobs, set->job_count, &error);
}

static void list_results(const struct job_set *set, struct result *results[MAX_DRIVES])
{
	for (unsigned i = 0; i < set->job_count; i++)
		results[i] = set->jobs[i].result;
}

/* A drive that is worse than its twins may have been saved before they ended. */
static void compare_with_twins(struct job_set *set)
{
	struct result *results[MAX_DRIVES];
	struct error error;

	list_results(set, results);
	set->merge.all_distinct = true;
	for (unsigned i = 0; i < set->job_count; i++)
		merge_add(&set->merge, results[i]);
	if (set->merge.results)
		merge_finish(&set->merge);
	mark_odd_drives(&set->merge, results);
	for (const struct job *job = set->jobs; job < set->jobs + set->job_count; job++)
		if (*job->saved_as && *job->result->run.worse_than_twins.detail &&
		    save(job, 1, job->saved_as, &error))
			jobs_fail(set, job->name, &error);
}

void save_result(struct job *job)
{
	struct job_set *set = job->set;
	const char *path = set->options.output;
	bool last = ++set->ended_count == set->job_count;
	struct error error;

	job->ended = true;
	if (last && set->job_count > 1)
		compare_with_twins(set);
	if (output_is_stdout(path))
		return;
	if (!is_folder(path))
		save_in_file(set, path, last);
	else if (save_in_folder(job, path, &error))
		save_elsewhere(set, job, 1, &error);
	else if (set->job_count == 1)
		print_message(job->name, "the result is in %s", job->saved_as);
}

static size_t count_entries(const char *path)
{
	DIR *folder = opendir(path);
	size_t count = 0;

	for (const struct dirent *entry; folder && (entry = readdir(folder));)
		count += *entry->d_name != '.';
	if (folder)
		closedir(folder);
	return count;
}

/* The file or folder that holds these results and no others, or NULL. */
static const char *saved_path(const struct job_set *set)
{
	const char *path = set->options.output;
	if (set->job_count == 1 && *set->jobs->saved_as)
		return set->jobs->saved_as;
	if (output_is_stdout(path) || set->output_lacks_results)
		return NULL;
	return is_folder(path) && count_entries(path) != set->job_count ? NULL : path;
}

static void print_shelf(const struct job_set *set, FILE *out)
{
	struct result *results[MAX_DRIVES];

	list_results(set, results);
	for (unsigned i = 0; i < set->job_count && set->options.verbose; i++) {
		if (was_not_opened(&set->jobs[i].result->run))
			continue;
		report_text(out, set->jobs[i].result, isatty(fileno(out)));
		fputc('\n', out);
	}
	report_shelf(out, &set->merge, results, saved_path(set));
}

void print_results(struct job_set *set)
{
	FILE *out = trace_on_stdout(&set->options) ? stderr : stdout;
	struct error error;

	announce_sequences(set);
	if (json_on_stdout(&set->options)) {
		if (save(set->jobs, set->job_count, NULL, &error))
			jobs_fail(set, NULL, &error);
	} else if (set->job_count > 1) {
		print_shelf(set, out);
	} else if (set->options.verbose) {
		report_text(out, set->jobs->result, isatty(fileno(out)));
	} else {
		report_brief(out, set->jobs->result, saved_path(set));
	}
}
