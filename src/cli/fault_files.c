/* Saves the last commands before a fault, and the sequence that repeats it. */
#include "cli/jobs.h"

static struct phrase stem_of(const struct measurement *run)
{
	return format_phrase("tagdepth-%s-%ju", run->command, (uintmax_t)run->conditions.seed);
}

static void remember_sequence(const struct job *job, const char *path)
{
	struct job_set *set = job->set;

	if (set->sequence_count++)
		TEXT_SET(set->sequence_files, "./%s-drive-*.seq", stem_of(&job->result->run).text);
	else
		TEXT_SET(set->sequence_files, "%s", path);
}

void announce_sequences(const struct job_set *set)
{
	if (set->sequence_count)
		print_message(NULL, "%s for 'tagdepth replay' %s in %s",
			      set->sequence_count > 1 ? "the sequences" : "the sequence",
			      set->sequence_count > 1 ? "are" : "is", set->sequence_files);
}

static int save_in(const struct job *job, const char *folder, const struct load_history *history)
{
	const struct measurement *run = &job->result->run;
	char stem[64], path[PATH_MAX];
	struct output output;
	struct error error;

	TEXT_SET(stem, "%s", stem_of(run).text);
	if (job->set->job_count > 1)
		TEXT_ADD(stem, "-drive-%u", job->tracer.drive);
	output_unused_name(path, folder, stem, history ? ".csv" : ".seq");
	if (output_open(&output, path, history ? FILE_TRACE : FILE_REPORT, &error))
		return print_error(job->name, &error);
	unsigned rows = history ? tracer_write_last(output.stream, &job->tracer, history) : 0;

	if (!history)
		fputs(run->reproducer.sequence, output.stream);
	if (output_finish(&output, &error))
		return print_error(job->name, &error);
	if (history)
		print_message(job->name, "the last %u commands are in %s", rows, path);
	else if (job->set->job_count > 1 && compares_depths(run) && !strcmp(folder, "."))
		remember_sequence(job, path);
	else
		print_message(job->name, "the sequence for 'tagdepth replay' is in %s", path);
	return 0;
}

static void save(const struct job *job, const struct load_history *history)
{
	if (save_in(job, ".", history))
		save_in(job, output_temporary_folder(), history);
}

void save_last_commands(const struct job *job, const struct load_history *history)
{
	save(job, history);
}

void save_reproducer(const struct job *job)
{
	if (job->result->run.reproducer.sequence)
		save(job, NULL);
}
