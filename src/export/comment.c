#include "export/comment.h"

#include <stdarg.h>
#include <string.h>

#include "core/text.h"

enum { WIDTH = 96 };

/* These pairs would end or start a C comment, or start a trigraph. */
static bool is_active_pair(const char *at)
{
	return !strncmp(at, "*/", 2) || !strncmp(at, "/*", 2) || !strncmp(at, "?\?", 2);
}

static void print_line(const struct comment *comment, const char *text, size_t length, bool first)
{
	bool in_c = strchr(comment->margin, '*');

	fprintf(comment->out, "%s%s", comment->margin, first ? "" : "  ");
	for (size_t i = 0; i < length; i++) {
		fputc(text[i], comment->out);
		if (in_c && is_active_pair(text + i))
			fputc('\\', comment->out);
	}
	fputs(length && text[length - 1] == '\\' ? " .\n" : "\n", comment->out);
}

void comment_say(struct comment *comment, const char *format, ...)
{
	struct sentence sentence;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(sentence.text, sizeof(sentence.text), format, arguments);
	va_end(arguments);
	for (const char *text = sentence.text; *text; text += strspn(text, " ")) {
		size_t length = strlen(text);
		const char *blank = length > WIDTH ? memrchr(text, ' ', WIDTH) : NULL;

		if (length > WIDTH)
			length = blank ? (size_t)(blank - text) : WIDTH;
		while (length && text[length - 1] == ' ')
			length--;
		print_line(comment, text, length, text == sentence.text);
		text += length;
	}
}

static void hear(void *comment, const char *label, const char *text)
{
	comment_say(comment, "%s: %s", label, text);
}

struct listener comment_listener(struct comment *comment)
{
	return (struct listener){hear, comment};
}

void comment_on_limit(struct comment *comment, const struct model *model, const struct limit *limit)
{
	const struct run *run = limit->evidence;

	comment_say(comment, "%s: %s", drive_title(&model->drive).text, limit_words(limit).text);
	if (model->drive.simulated)
		comment_say(comment, "SIMULATED: this says nothing about a real drive, so it is "
				     "commented out.");
	if (limit->setting == SETTING_DEPTH)
		comment_say(comment, "%s", run->reason);
	if (*run->command)
		comment_say(comment, "Shown by: %s of drive %s, with seed %ju, on %s", run->command,
			    run->id, (uintmax_t)run->seed, link_words(&run->link).text);
	tell_evidence(model, comment_listener(comment));
}

bool explain_no_model(struct comment *comment, const char *name)
{
	if (!*name)
		comment_say(comment, "Warning: nothing is exported for this, because an empty "
				     "model name does not say which drives it is for.");
	return !*name;
}

void print_c_string(FILE *out, const char *text)
{
	fputc('"', out);
	for (const char *at = text; *at; at++) {
		if (*at == '"' || *at == '\\' || (*at == '?' && at > text && at[-1] == '?'))
			fputc('\\', out);
		fputc(*at, out);
	}
	fputc('"', out);
}
