/* Writes headings, paragraphs and tables as plain text, PAGE_WIDTH columns wide. */
#include <langinfo.h>

#include "core/xalloc.h"
#include "output/report/page.h"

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
	fprintf(page->out, "  %s:%*s%s\n", label, MAX(1, 6 - (int)strlen(label)), "", text);
}

static void listing(struct page *page, const char *lines)
{
	begin(page);
	for (int length; *lines; lines += length + (lines[length] != '\0')) {
		length = (int)strcspn(lines, "\n");
		fprintf(page->out, "    %.*s\n", length, lines);
	}
}

static char *lay_out(struct libscols_table *table, struct table_part part)
{
	char *text;

	for (unsigned i = 1; i < scols_table_get_ncols(table); i++) {
		unsigned style = table_style(table, i, 0);
		bool shown = part_has_column(table, part, i);

		scols_column_set_flags(scols_table_get_column(table, i),
				       (style & COLUMN_LEFT ? 0 : SCOLS_FL_RIGHT) |
					       (shown ? 0 : SCOLS_FL_HIDDEN));
	}
	xcheck_status(scols_print_table_to_string(table, &text));
	return text;
}

static bool fits(struct libscols_table *table, struct table_part part)
{
	size_t width = 0;

	free(lay_out(table, part));
	for (unsigned i = 0; i < scols_table_get_ncols(table); i++)
		if (!scols_column_is_hidden(scols_table_get_column(table, i)))
			width += scols_column_get_width(scols_table_get_column(table, i)) +
				 COLUMN_GAP;
	return width - COLUMN_GAP <= PAGE_WIDTH;
}

static void print_part(struct page *page, struct libscols_table *table, struct table_part part)
{
	char *text = lay_out(table, part), *rest = text;

	begin(page);
	for (char *line; (line = strsep(&rest, "\n"));) {
		size_t length = strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		if (length)
			fprintf(page->out, "%.*s\n", (int)length, line);
	}
	free(text);
}

static void print_table(struct page *page, struct libscols_table *table)
{

	scols_table_enable_noheadings(table, 1);
	scols_table_enable_noencoding(table, 1);
	scols_table_set_termforce(table, SCOLS_TERMFORCE_NEVER);
	xcheck_status(scols_table_set_column_separator(table, "  "));
	for (struct table_part part = {0}; next_table_part(table, &part, fits);) {
		if (part.first > 1)
			page_gap(page);
		print_part(page, table, part);
	}
}

struct page plain_page(FILE *out)
{
	static const struct page_ops ops = {heading, paragraph, fact,
					    command, listing,	print_table};
	bool unicode = !strcmp(nl_langinfo(CODESET), "UTF-8");

	return (struct page){.ops = &ops,
			     .out = out,
			     .plus_minus = unicode ? "±" : "+-",
			     .arrow = "<-",
			     .wraps = true};
}
