/* Writes output files whole or not at all, and never to a disk device. */
#include "cli/output.h"

#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <linux/major.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "core/text.h"

#define TEMPORARY_STEM ".tagdepth-"

bool output_is_stdout(const char *path)
{
	struct stat named, standard;

	return !path || !strcmp(path, "-") ||
	       (!stat(path, &named) && !fstat(STDOUT_FILENO, &standard) &&
		!S_ISCHR(named.st_mode) && named.st_dev == standard.st_dev &&
		named.st_ino == standard.st_ino);
}

/* Identifies a file by its inode, or one that does not exist yet by its folder's and its name. */
static bool identify(const char *path, struct stat *status, const char **name)
{
	const char *slash = strrchr(path, '/');
	char folder[PATH_MAX];

	*name = "";
	if (!stat(path, status))
		return true;
	*name = slash ? slash + 1 : path;
	TEXT_SET(folder, "%s", path);
	return !stat(dirname(folder), status);
}

bool output_same_file(const char *first, const char *second)
{
	struct stat a, b;
	const char *a_name, *b_name;

	/* The file system may ignore case. */
	return first && second && identify(first, &a, &a_name) && identify(second, &b, &b_name) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino && !strcasecmp(a_name, b_name);
}

/* Writing to any other node could reach a disk, past the guard. */
static bool is_harmless_stream(const struct stat *status)
{
	enum { NULL_MINOR = 3, FULL_MINOR = 7 };
	unsigned major = major(status->st_rdev), minor = minor(status->st_rdev);

	return S_ISFIFO(status->st_mode) ||
	       (S_ISCHR(status->st_mode) &&
		((major == MEM_MAJOR && (minor == NULL_MINOR || minor == FULL_MINOR)) ||
		 major == TTY_MAJOR || major == TTYAUX_MAJOR || major == UNIX98_PTY_SLAVE_MAJOR));
}

static int cannot_write(const char *path, enum error_kind kind, struct error *error)
{
	return fail(error, kind, "cannot write %.400s: %s", path, strerror(errno));
}

static int open_temporary(struct output *output, mode_t mode)
{
	char folder[PATH_MAX];

	TEXT_SET(folder, "%s", output->path);
	TEXT_SET(output->temporary, "%s/" TEMPORARY_STEM "XXXXXX", dirname(folder));
	int fd = mkstemp(output->temporary);

	if (fd < 0)
		return -1;
	/* Some file systems keep no modes, and the file is no worse for that. */
	fchmod(fd, mode);
	output->stream = fdopen(fd, "w");
	if (output->stream)
		return 0;
	close(fd);
	unlink(output->temporary);
	return -1;
}

static int open_new(struct output *output, const char *path)
{
	mode_t mask = umask(0);

	umask(mask);
	TEXT_SET(output->path, "%s", path);
	return open_temporary(output, DEFFILEMODE & ~mask);
}

int output_open(struct output *output, const char *path, enum file_kind kind, struct error *error)
{
	struct stat status;

	*output = (struct output){.stream = stdout, .kind = kind};
	if (output_is_stdout(path))
		return 0;
	if (check_overwrite(path, kind, error))
		return -1;
	if (stat(path, &status))
		return errno != ENOENT || path[strlen(path) - 1] == '/' || open_new(output, path)
			       ? cannot_write(path, ERROR_USAGE, error)
			       : 0;
	if (S_ISREG(status.st_mode))
		return access(path, W_OK) || !realpath(path, output->path) ||
				       open_temporary(output, status.st_mode & ACCESSPERMS)
			       ? cannot_write(path, ERROR_USAGE, error)
			       : 0;
	if (!is_harmless_stream(&status))
		return fail(error, ERROR_USAGE, "cannot write %.400s: it is a %s, not a file", path,
			    S_ISDIR(status.st_mode) ? "folder" : "device");
	TEXT_SET(output->path, "%s", path);
	output->stream = fopen(path, "we");
	return output->stream ? 0 : cannot_write(path, ERROR_USAGE, error);
}

int output_check(const char *path, enum file_kind kind, struct error *error)
{
	struct output output;
	struct stat status;

	/* Opening and closing a pipe would give its reader an end of file. */
	if (output_is_stdout(path) || (!stat(path, &status) && S_ISFIFO(status.st_mode)))
		return 0;
	if (output_open(&output, path, kind, error))
		return -1;
	/* One byte shows whether the disk is full already. */
	bool failed =
		*output.temporary && (fputc('\n', output.stream) == EOF || fflush(output.stream));

	if (failed)
		(void)cannot_write(path, ERROR_USAGE, error);
	output_discard(&output);
	return failed ? -1 : 0;
}

/* A trace is open for hours, in which another command may have saved a file under its name. */
static bool take_other_name(struct output *output, struct error *error)
{
	char folder[PATH_MAX], name[PATH_MAX];
	struct error objection;

	if (!check_overwrite(output->path, output->kind, &objection))
		return false;
	TEXT_SET(folder, "%s", output->path);
	TEXT_SET(name, "%s", output->path);
	output_unused_name(output->path, dirname(folder), basename(name), "");
	error_set(error, ERROR_FAILED, "%.250s has changed meanwhile, so the output is in %.250s",
		  name, output->path);
	return true;
}

int output_finish(struct output *output, struct error *error)
{
	bool replaces = *output->temporary;

	/* The program checks standard output once, as it ends. */
	if (output->stream == stdout)
		return 0;
	bool renamed = replaces && take_other_name(output, error);
	bool failed = fflush(output->stream) || ferror(output->stream) ||
		      (replaces &&
		       (fsync(fileno(output->stream)) || rename(output->temporary, output->path)));

	if (failed)
		(void)cannot_write(output->path, ERROR_FAILED, error);
	else
		*output->temporary = '\0';
	output_discard(output);
	return failed || renamed ? -1 : 0;
}

void output_discard(struct output *output)
{
	if (output->stream != stdout)
		fclose(output->stream);
	if (*output->temporary)
		unlink(output->temporary);
}

void output_remove_abandoned(const char *folder)
{
	glob_t found = {0};

	glob(format_line("%s/" TEMPORARY_STEM "??????", folder).text, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		unlink(found.gl_pathv[i]);
	globfree(&found);
}

void output_unused_name(char path[PATH_MAX], const char *folder, const char *stem,
			const char *ending)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";

	text_set(path, PATH_MAX, "%s%s%s%s", folder, slash, stem, ending);
	for (unsigned number = 2; !access(path, F_OK); number++)
		text_set(path, PATH_MAX, "%s%s%s-%u%s", folder, slash, stem, number, ending);
}

const char *output_temporary_folder(void)
{
	const char *folder = getenv("TMPDIR");

	return folder && *folder ? folder : P_tmpdir;
}
