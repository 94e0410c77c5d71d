/*
 * A change is recorded before it begins, and holds from the moment that the rule file is renamed
 * into place or removed. Whoever finds it unfinished completes it if that has happened, and
 * otherwise takes it back: a guardian at once, or the next apply if the guardian was killed too. */
#include "cli/apply_commit.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "apply/disk_properties.h"
#include "apply/rule_file.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "core/xalloc.h"

/* After a crash, a rule must not be there without the old values. */
static void sync_folder(const char *folder)
{
	int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

static int remove_file(const char *path, struct error *error)
{
	if (!access(path, F_OK) && unlink(path))
		return fail(error, ERROR_FAILED, "cannot remove %s: %s", path, strerror(errno));
	return 0;
}

static int open_file(struct output *output, const char *path, struct error *error)
{
	if (!output_open(output, path, FILE_OWN, error))
		return 0;
	error->kind = ERROR_FAILED;
	return -1;
}

static int save_record(const struct record *record, struct error *error)
{
	struct output output;

	if (!record->count && !record->unfinished)
		return remove_file(RECORD_FILE, error);
	if (open_file(&output, RECORD_FILE, error))
		return -1;
	record_print(output.stream, record);
	if (output_finish(&output, error))
		return -1;
	sync_folder(RECORD_FOLDER);
	return 0;
}

/* Ends the record's change in one direction. After an undo that failed, the old values stay. */
static int finish(struct commit *commit, enum way way, struct error *error)
{
	struct record *record = &commit->record;
	struct error later;

	if (way == WAY_FORWARD) {
		sync_folder(RULES_FOLDER);
		update_disk_properties(&commit->targets);
		commit->udev_reloaded = reload_udev();
	}
	int status = steps_take(&record->steps, &commit->targets, way, true, error);

	if (way == WAY_BACK && !status)
		record->count = record->earlier;
	if (way == WAY_FORWARD && !status && !record->rule)
		record->count = 0;
	record->earlier = record->count;
	record->unfinished = false;
	record->steps.count = 0;
	return save_record(record, status ? &later : error) || status ? -1 : 0;
}

static int recover(struct commit *commit, struct error *error)
{
	output_remove_abandoned(RECORD_FOLDER);
	if (record_read(&commit->record, error) || rule_file_read(&commit->installed, error))
		return -1;
	if (!commit->record.unfinished)
		return 0;
	bool holds = rule_file_digest(commit->installed) == commit->record.rule;

	commit->recovered = true;
	output_remove_abandoned(RULES_FOLDER);
	return finish(commit, holds ? WAY_FORWARD : WAY_BACK, error);
}

int commit_begin(struct commit *commit, struct error *error)
{
	*commit = (struct commit){0};
	/* Anyone may read the rule, as `list` does. Only root may hold the lock. */
	umask(S_IWGRP | S_IWOTH);
	int lock = mkdir(RECORD_FOLDER, S_IRWXU) && errno != EEXIST
			   ? -1
			   : open(RECORD_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (lock < 0 || flock(lock, LOCK_EX))
		return fail(error, ERROR_FAILED, "cannot keep old values in " RECORD_FOLDER ": %s",
			    strerror(errno));
	targets_read(&commit->targets);
	return recover(commit, error);
}

/* It shares the locks, so that no other apply comes between. */
static pid_t start_guardian(struct commit *commit, int *pipe_end, struct error *error)
{
	int ends[2];
	pid_t pid = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	char byte;

	if (pid < 0)
		return fail(error, ERROR_FAILED,
			    "cannot start the process that restores settings: %s", strerror(errno));
	if (pid) {
		close(ends[0]);
		*pipe_end = ends[1];
		return pid;
	}
	close(ends[1]);
	guardian_detach();
	if (!read(ends[0], &byte, 1))
		recover(commit, error);
	_exit(0);
}

/* The file is written before any setting is changed, because a full /etc is the likelier failure.
 */
static int install(struct commit *commit, const char *rule, struct error *error)
{
	const struct apply_steps *steps = &commit->record.steps;
	struct output output;
	char *meanwhile = NULL;

	if (commit->installed && !strcmp(commit->installed, rule))
		return steps_take(steps, &commit->targets, WAY_FORWARD, false, error);
	mkdir("/etc/udev", ACCESSPERMS);
	mkdir(RULES_FOLDER, ACCESSPERMS);
	if (open_file(&output, RULE_FILE, error))
		return -1;
	bool written = fputs(rule, output.stream) != EOF && !fflush(output.stream);

	if (!written)
		error_set(error, ERROR_FAILED, "cannot write " RULE_FILE ": %s", strerror(errno));
	if (!written || steps_take(steps, &commit->targets, WAY_FORWARD, false, error) ||
	    rule_file_read(&meanwhile, error)) {
		output_discard(&output);
		return -1;
	}
	free(meanwhile);
	return output_finish(&output, error);
}

static int make_change(struct commit *commit, const char *rule, struct error *error)
{
	struct error second;

	if (save_record(&commit->record, error))
		return -1;
	if (!(rule ? install(commit, rule, error) : remove_file(RULE_FILE, error))) {
		if (!finish(commit, WAY_FORWARD, error))
			return 0;
		TEXT_ADD(error->message, ". The rule file is %s; run this command again",
			 rule ? "installed" : "gone, and the old values are kept");
		return -1;
	}
	if (finish(commit, WAY_BACK, &second))
		TEXT_ADD(error->message, ". Going back failed too: %s", second.message);
	else
		TEXT_ADD(error->message, ". All is as it was");
	return -1;
}

/* A disk that is suspended is not being measured, and opening its node would wake it. */
int commit_lock_disks(const struct commit *commit, const struct rule_effect *effects,
		      struct error *error)
{
	raise_descriptor_limit();
	for_each_target (disk, &commit->targets) {
		if (!*disk->path.node || is_suspended(disk->sysfs) ||
		    (effects && changes_nothing(&effects[disk - commit->targets.items].settings)))
			continue;
		int fd = open(disk->path.node, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

		if (fd >= 0 && !take_lock(fd))
			return fail(error, ERROR_UNSAFE,
				    "%s: another tagdepth is using this drive; wait for that run "
				    "to end",
				    disk->name);
	}
	return 0;
}

int commit_change(struct commit *commit, const char *rule, struct error *error)
{
	int pipe_end = -1;

	if (rule && strlen(rule) > LARGEST_RULE_FILE)
		return fail(error, ERROR_USAGE, "the rules would take over %s; name fewer results",
			    size_text(LARGEST_RULE_FILE).text);
	pid_t guardian = start_guardian(commit, &pipe_end, error);

	if (guardian < 0)
		return -1;
	commit->record.unfinished = true;
	commit->record.rule = rule_file_digest(rule);
	int status = make_change(commit, rule, error);

	kill(guardian, SIGKILL);
	waitpid(guardian, NULL, 0);
	close(pipe_end);
	return status;
}

void commit_free(struct commit *commit)
{
	targets_free(&commit->targets);
	record_free(&commit->record);
	free(commit->installed);
}
