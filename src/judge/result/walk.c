/* Finds result files, and loads them. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/text.h"
#include "core/xalloc.h"
#include "judge/result/read.h"

struct walk {
	const struct result_sink *sink;
	char source[PATH_MAX];
	unsigned files; /* that were read or rejected */
	unsigned unread;
	int status;
};

static void name_source(struct walk *walk, const char *path)
{
	text_escape(walk->source, sizeof(walk->source), path, strlen(path));
}

static void reject(struct walk *walk, const struct error *error)
{
	walk->files++;
	walk->unread++;
	walk->status = MAX(walk->status, (int)error->kind);
	walk->sink->reject(walk->sink->context, walk->source, error);
}

static void refuse(struct walk *walk, const char *cause)
{
	struct error error;

	error_set(&error, ERROR_USAGE, "%s", cause);
	reject(walk, &error);
}

/* `expected` is the size, where that is known. The caller frees `*bytes`, even after a failure. */
static int load(int fd, uint64_t expected, char **bytes, size_t *length, struct error *error)
{
	const size_t most = MAX_FILE_MIB * MIB;
	size_t room = 0;

	while (expected <= most && *length <= most) {
		if (*length == room) {
			room = MIN(MAX(expected + 1, 2 * room + 4096), most + 1);
			*bytes = xcheck(realloc(*bytes, room));
		}
		ssize_t got = read(fd, *bytes + *length, room - *length);

		if (got <= 0)
			return got ? fail(error, ERROR_USAGE, "%s", strerror(errno)) : 0;
		*length += got;
	}
	return fail(error, ERROR_USAGE, "too large: a result file has at most %d MiB",
		    MAX_FILE_MIB);
}

static void read_open_file(struct walk *walk, int fd, uint64_t size)
{
	struct error error;
	char *bytes = NULL;
	size_t length = 0;

	if (load(fd, size, &bytes, &length, &error)) {
		reject(walk, &error);
	} else {
		int status = parse_results(walk->source, bytes, length, walk->sink);

		walk->status = MAX(walk->status, status);
		walk->files++;
		walk->unread += status != 0;
	}
	free(bytes);
}

/* The first characters, without blanks, byte-order marks and the zero bytes of UTF-16. */
static struct phrase opening_of(int fd)
{
	struct phrase opening = {""};
	char start[256];
	ssize_t length = pread(fd, start, sizeof(start), 0);
	size_t kept = 0;

	for (ssize_t i = 0; i < length && kept + 1 < sizeof(opening.text); i++)
		if (!strchr(" \t\r\n\xef\xbb\xbf\xff\xfe", start[i]))
			opening.text[kept++] = start[i];
	return opening;
}

static bool is_named_json(const char *name)
{
	return !fnmatch("*.@(json|jsonl|ndjson)?(.gz)", name, FNM_EXTMATCH | FNM_CASEFOLD);
}

/* A folder in git holds a README and exports too, and a result may have any name. */
static bool may_be_result(int fd, const char *name)
{
	struct phrase opening = opening_of(fd);

	if (!fnmatch("{\"results\":*,\"duplicates\":*", opening.text, 0) ||
	    !fnmatch("{\"grade\":*,\"tolerance\":*", opening.text, 0))
		return false;
	return is_named_json(name) || *opening.text == '{' || !strncmp(opening.text, "[{", 2);
}

static void read_file(struct walk *walk, const FTSENT *entry, uint64_t size)
{
	int fd = open(entry->fts_path, O_RDONLY | O_CLOEXEC | (entry->fts_level ? O_NONBLOCK : 0));

	if (fd < 0) {
		refuse(walk, strerror(errno));
		return;
	}
	if (!entry->fts_level || may_be_result(fd, entry->fts_name))
		read_open_file(walk, fd, size);
	close(fd);
}

/* Opening a device can have effects, and a pipe that nobody named might never end. */
static void visit(struct walk *walk, const FTSENT *entry)
{
	bool named = !entry->fts_level;
	bool wanted = named || is_named_json(entry->fts_name);
	struct stat status;
	int cause = stat(entry->fts_path, &status) ? errno : 0;

	if (cause == ENOENT && !wanted)
		return;
	if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
		refuse(walk, strerror(entry->fts_errno));
	else if (cause)
		refuse(walk, strerror(cause));
	else if (S_ISREG(status.st_mode) || (named && S_ISFIFO(status.st_mode)))
		read_file(walk, entry, status.st_size);
	else if (S_ISDIR(status.st_mode))
		refuse(walk, "a link to a folder is followed only if the command line names it");
	else if (wanted)
		refuse(walk, "not a file; give results that were saved with --output");
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void walk_tree(struct walk *walk, char *path)
{
	FTS *tree = fts_open((char *[]){path, NULL},
			     FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, by_name);
	FTSENT *entry;

	walk->files = 0;
	while (tree && (entry = fts_read(tree))) {
		name_source(walk, entry->fts_path);
		if (entry->fts_level && *entry->fts_name == '.')
			fts_set(tree, entry, FTS_SKIP);
		else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
			visit(walk, entry);
	}
	int cause = errno;

	name_source(walk, path);
	if (cause || !walk->files)
		refuse(walk, cause ? strerror(cause) : "this folder holds no result");
	if (tree)
		fts_close(tree);
}

int read_results(char *const *paths, unsigned count, const struct result_sink *sink,
		 unsigned *unread)
{
	struct walk walk = {.sink = sink};

	for (unsigned i = 0; i < count; i++) {
		if (strcmp(paths[i], "-") != 0) {
			walk_tree(&walk, paths[i]);
			continue;
		}
		name_source(&walk, "standard input");
		read_open_file(&walk, STDIN_FILENO, 0);
	}
	if (unread)
		*unread = walk.unread;
	return walk.status;
}
