/* A page of plain text, PAGE_WIDTH columns wide. */
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>

#include <libsmartcols.h>

#include "report/page.h"

enum { LABEL_WIDTH = 18, COLUMN_GAP = 2 };

static void begin(struct page *page)
{
	if (page->wants_gap)
		fputc('\n', page->out);
	page->wants_gap = false;
	page->started = true;
}

/* Goes on from column `at`. A word that is longer than a line is left whole. */
static void wrap(FILE *out, const char *text, size_t at, size_t indent)
{
	for (bool first = true; *text; first = false) {
		size_t blanks = strspn(text, " "), word = strcspn(text + blanks, " ");

		if (!word)
			break;
		if (!first && at + blanks + word > PAGE_WIDTH) {
			fprintf(out, "\n%*s", (int)indent, "");
			at = indent;
			text += blanks;
			blanks = 0;
		}
		fwrite(text, 1, blanks + word, out);
		at += blanks + word;
		text += blanks + word;
	}
	fputc('\n', out);
}

static void paragraph(struct page *page, enum tone tone, const char *text)
{
	(void)tone;
	begin(page);
	wrap(page->out, text, 0, 2);
}

static void heading(struct page *page, const char *text)
{
	paragraph(page, TONE_STRONG, text);
}

static void fact(struct page *page, enum tone tone, const char *label, const char *text)
{
	(void)tone;
	begin(page);
	fprintf(page->out, "%-*s ", LABEL_WIDTH - 1, label);
	wrap(page->out, text, MAX(LABEL_WIDTH, strlen(label) + 1), LABEL_WIDTH);
}

/* Never wrapped, so that it can be pasted. */
static void command(struct page *page, const char *label, const char *text)
{
	begin(page);
	fprintf(page->out, "  %s:%*s%s\n", label, 6 - (int)strlen(label), "", text);
}

static size_t column_width(const struct table *table, unsigned column)
{
	size_t width = 0;

	for (int line = 0; line < HEAD_LINES; line++)
		width = MAX(width, strlen(table->columns[column].head[line]));
	for (unsigned row = 0; row < table->row_count; row++) {
		size_t own = 0;

		for (const char *byte = table_text(table, column, row); *byte; byte++)
			own += (*byte & 0xc0) != 0x80;
		width = MAX(width, own);
	}
	return width + COLUMN_GAP;
}

/* Columns `first` to `end` - 1, between those that every part has. */
struct part {
	const struct table *table;
	unsigned first, end;
};

static bool is_in(struct part part, unsigned column)
{
	return !column || (part.table->columns[column].style & COLUMN_MARGIN) ||
	       (column >= part.first && column < part.end);
}

/* Lines count from the top of the head. */
static const char *text_at(const struct table *table, unsigned column, unsigned line)
{
	return line < HEAD_LINES ? table->columns[column].head[line]
				 : table_text(table, column, line - HEAD_LINES);
}

static bool is_blank(struct part part, unsigned line)
{
	for (unsigned column = part.first; column < part.end; column++)
		if (*text_at(part.table, column, line))
			return false;
	return line >= HEAD_LINES || !*text_at(part.table, 0, line);
}

static bool fill(struct libscols_table *layout, struct part part)
{
	const struct table *table = part.table;

	for (unsigned column = 0; column < table->column_count; column++)
		if (is_in(part, column) &&
		    !scols_table_new_column(
			    layout, "", 0,
			    table->columns[column].style & COLUMN_LEFT ? 0 : SCOLS_FL_RIGHT))
			return false;
	for (unsigned line = 0; line < HEAD_LINES + table->row_count; line++) {
		if (is_blank(part, line))
			continue;
		struct libscols_line *cells = scols_table_new_line(layout, NULL);

		for (unsigned column = 0, cell = 0; column < table->column_count; column++)
			if (is_in(part, column) &&
			    (!cells ||
			     scols_line_set_data(cells, cell++, text_at(table, column, line))))
				return false;
	}
	return true;
}

static void print_trimmed(FILE *out, char *text)
{
	for (char *line; (line = strsep(&text, "\n"));) {
		size_t length = strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		if (length)
			fprintf(out, "%.*s\n", (int)length, line);
	}
}

static void print_part(struct page *page, struct part part)
{
	struct libscols_table *layout = scols_new_table();
	char *text = NULL;

	begin(page);
	if (layout && !scols_table_enable_noheadings(layout, 1) &&
	    !scols_table_enable_noencoding(layout, 1) &&
	    !scols_table_set_termforce(layout, SCOLS_TERMFORCE_NEVER) &&
	    !scols_table_set_column_separator(layout, "  ") && fill(layout, part) &&
	    !scols_print_table_to_string(layout, &text))
		print_trimmed(page->out, text);
	else
		fputs("A table is missing here: out of memory.\n", page->out);
	free(text);
	scols_unref_table(layout);
}

static void print_table(struct page *page, const struct table *table)
{
	unsigned end = table->column_count;
	size_t fixed = column_width(table, 0) - COLUMN_GAP;

	if (table->columns[end - 1].style & COLUMN_MARGIN)
		fixed += column_width(table, --end);
	for (struct part part = {table, 1, 1}; part.first < end; part.first = part.end) {
		size_t width = fixed;

		for (unsigned next = part.first; next < end;) {
			do
				width += column_width(table, next++);
			while (next < end && (table->columns[next].style & COLUMN_JOINED));
			if (width > PAGE_WIDTH && part.end > part.first)
				break;
			part.end = next;
		}
		if (part.first > 1)
			page_gap(page);
		print_part(page, part);
	}
}

struct page plain_page(FILE *out)
{
	static const struct page_ops ops = {heading, paragraph, fact, command, print_table};
	bool unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");

	return (struct page){
		.ops = &ops, .out = out, .plus_minus = unicode ? "±" : "+-", .arrow = "<-"};
}
