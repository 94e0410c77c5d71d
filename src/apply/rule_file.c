/* The file starts with a checksum, which tells whether anyone else has written to it. */
#include "apply/rule_file.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/random.h"
#include "core/xalloc.h"
#include "drive/linux/internal.h"
#include "output/export/export.h"

#define MADE_BY "# Made by 'tagdepth "
#define FIRST_LINE MADE_BY "apply', with checksum %016jx.\n"

static const char introduction[] =
	"# 'tagdepth apply --undo' removes this file, and puts the old settings back.\n"
	"# Once it is edited, tagdepth neither changes nor removes it.\n";

/* A limit's comment and its rules, which the export parts from the next with a blank line. */
struct paragraph {
	const char *text, *end;
	uint64_t key; /* the same for one that it replaces */
	enum setting
		setting; /* SETTING_COUNT for the rules for volumes; none once it is replaced */
};

struct paragraphs {
	struct paragraph *items;
	size_t count;
};

/* NULL with errno set. */
static char *read_text(const char *path)
{
	struct stat status;
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return NULL;
	size_t room = fstat(fd, &status) ? 0 : MIN(status.st_size, LARGEST_RULE_FILE);
	char *text = xcalloc(room + 1, 1);
	ssize_t length = read(fd, text, room);
	int cause = errno;

	close(fd);
	if (length >= 0)
		return text;
	free(text);
	errno = cause;
	return NULL;
}

uint64_t rule_file_digest(const char *text)
{
	return text ? digest(0, text, strlen(text)) : 0;
}

bool rule_file_is_intact(const char *text)
{
	const char *body = strchr(text, '\n');

	return body &&
	       !strncmp(text, format_line(FIRST_LINE, (uintmax_t)rule_file_digest(body + 1)).text,
			body + 1 - text);
}

int rule_file_read(char **text, struct error *error)
{
	struct stat status;
	int missing = lstat(RULE_FILE, &status);

	*text = NULL;
	if (missing && errno == ENOENT)
		return 0;
	if (missing || (S_ISREG(status.st_mode) && !(*text = read_text(RULE_FILE))))
		return fail(error, ERROR_FAILED, "cannot read " RULE_FILE ": %s", strerror(errno));
	if (*text && (off_t)strlen(*text) == status.st_size && rule_file_is_intact(*text))
		return 0;
	free(*text);
	*text = NULL;
	return fail(error, ERROR_UNSAFE,
		    "refusing to touch " RULE_FILE ", which %s. Move it away, and try again",
		    S_ISREG(status.st_mode) ? "tagdepth did not write, or which has been edited"
					    : "is not a regular file");
}

/* Two limits can both stand. Two schedulers cannot: udev would switch to each at every event. So
 * the key leaves out the value of a choice, which ends its line. */
static uint64_t key_of(char *lines, enum setting setting)
{
	uint64_t key = 0;

	for (char *line; (line = strsep(&lines, "\n"));) {
		char *value = strrchr(line, '=');
		bool chooses =
			setting_kinds[setting].choices && strstr(line, setting_names[setting]);

		key = digest(key, line, chooses && value ? (size_t)(value - line) : strlen(line));
	}
	return key;
}

/* It takes the place of an earlier one with the same key. One without rules is left out. */
static void add_paragraph(struct paragraphs *all, const char *text, const char *end)
{
	const char *start = text;
	struct rules rules = {0};

	while (start < end && *start == '#')
		start = strchrnul(start, '\n') + 1;
	if (start >= end)
		return;
	char *lines = xcheck(strndup(start, end - start));

	rules_parse(&rules, lines);
	enum setting setting = rules_last_setting(&rules);
	struct paragraph paragraph = {text, end, key_of(lines, setting),
				      setting ? setting : SETTING_COUNT};

	rules_free(&rules);
	free(lines);
	for (size_t i = 0; i < all->count; i++)
		if (all->items[i].key == paragraph.key)
			all->items[i].setting = SETTING_NONE;
	all->items = xgrow(all->items, all->count);
	all->items[all->count++] = paragraph;
}

static void add_paragraphs(struct paragraphs *all, const char *text)
{
	while (text && *(text += strspn(text, "\n"))) {
		const char *gap = strstr(text, "\n\n"), *end = gap ? gap + 1 : text + strlen(text);

		add_paragraph(all, text, end);
		text = end;
	}
}

/* Earlier rules stay, so the lowest limit holds, as it does in a merge of results. All go in the
 * order of the table of settings, because one setting can reset a later one. */
char *rule_file_join(const char *installed, const char *exported)
{
	struct paragraphs all = {0};
	char *body, *text;
	size_t length;
	FILE *out = xcheck(open_memstream(&body, &length));

	add_paragraphs(&all, installed);
	add_paragraphs(&all, exported);
	fputs(introduction, out);
	for (enum setting setting = SETTING_NONE + 1; setting <= SETTING_COUNT; setting++)
		for (size_t i = 0; i < all.count; i++)
			if (all.items[i].setting == setting)
				fprintf(out, "\n%.*s", (int)(all.items[i].end - all.items[i].text),
					all.items[i].text);
	xcheck_status(fclose(out));
	xcheck_status(asprintf(&text, FIRST_LINE "%s", (uintmax_t)rule_file_digest(body), body) <
		      0);
	free(all.items);
	free(body);
	return text;
}

/* The comment on a limit starts with "# MODEL: LIMIT". */
void rule_file_models(const char *text, char *list, size_t size)
{
	struct paragraphs all = {0};

	*list = '\0';
	add_paragraphs(&all, text);
	for (size_t i = 0; i < all.count; i++) {
		const char *title = all.items[i].text + strspn(all.items[i].text, "# ");
		size_t whole = strcspn(title, "\n"), length = whole;
		char model[200];

		while (length && strncmp(title + length, ": ", 2) != 0)
			length--;
		text_escape(model, sizeof(model), title, length ? length : whole);
		if (all.items[i].setting != SETTING_COUNT)
			list_once(list, size, model);
	}
	free(all.items);
}

void read_installed_rules(struct rules *rules, bool with_applied)
{
	glob_t files;

	sysfs_glob(RULES_FOLDER, "*.rules", &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		bool counts = with_applied || strcmp(files.gl_pathv[i], RULE_FILE) != 0;
		char *text = counts ? read_text(files.gl_pathv[i]) : NULL;

		if (text && !strncmp(text, MADE_BY, strlen(MADE_BY)))
			rules_parse(rules, text);
		free(text);
	}
	globfree(&files);
}

static bool assigns(const char *path, enum setting setting)
{
	struct line key = format_line("%s}", setting_names[setting]);
	/* A rule of tagdepth's own, which keeps a lower limit. */
	struct line lowers = format_line(LIMIT_PROPERTY "%s}!=", setting_names[setting]);
	char *text = read_text(path), *rest = text;
	bool found = false;

	for (const char *line; !found && (line = strsep(&rest, "\n"));) {
		if (line[strspn(line, " \t")] == '#' || strstr(line, lowers.text))
			continue;
		while (!found && (line = strstr(line, key.text))) {
			line += strlen(key.text);
			line += strspn(line, " :");
			found = line[0] == '=' && line[1] != '=';
		}
	}
	free(text);
	return found;
}

struct line later_rule_for(enum setting setting)
{
	struct line found = {""};
	glob_t files;

	sysfs_glob("", "{etc,run,usr/local/lib,usr/lib,lib}/udev/rules.d/*.rules", &files);
	for (size_t i = 0; i < files.gl_pathc && !*found.text; i++) {
		const char *path = files.gl_pathv[i];

		if (strcmp(basename(path), basename(RULE_FILE)) > 0 && assigns(path, setting))
			text_escape(found.text, sizeof(found.text), path, strlen(path));
	}
	globfree(&files);
	return found;
}

bool reload_udev(void)
{
	char *words[] = {(char[]){"udevadm"}, (char[]){"control"}, (char[]){"--reload"}, NULL};
	int status = -1;
	pid_t pid;

	if (!access("/run/udev/control", F_OK) &&
	    !posix_spawnp(&pid, *words, NULL, NULL, words, environ))
		waitpid(pid, &status, 0);
	return !status;
}
