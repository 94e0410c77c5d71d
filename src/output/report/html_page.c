/* Writes headings, paragraphs and tables as HTML. */
#include <string.h>

#include "core/text.h"
#include "output/report/page.h"

static const char *const tone_names[] = {"plain", "quiet", "strong", "warning"};

static void escape(FILE *out, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (strchr("&<>\"'", text[i]))
			fprintf(out, "&#%d;", text[i]);
		else
			fputc(text[i], out);
}

void html_escape(FILE *out, const char *text)
{
	escape(out, text, strlen(text));
}

void html_element(FILE *out, const char *tag, const char *text)
{
	fprintf(out, "<%s>", tag);
	html_escape(out, text);
	fprintf(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

static void heading(struct page *page, const char *text)
{
	html_element(page->out, "h3", text);
}

static void paragraph(struct page *page, enum tone tone, const char *text)
{
	fprintf(page->out, "<p class=\"%s\">", tone_names[tone]);
	html_escape(page->out, text);
	fputs("</p>\n", page->out);
}

static void fact(struct page *page, enum tone tone, const char *label, const char *text)
{
	fprintf(page->out, "<div class=\"fact %s\">", tone_names[tone]);
	html_element(page->out, "b", label);
	html_element(page->out, "span", text);
	fputs("</div>\n", page->out);
}

static void command(struct page *page, const char *label, const char *text)
{
	fputs("<div class=\"command\">", page->out);
	html_element(page->out, "span", label);
	html_element(page->out, "code", text);
	fputs("</div>\n", page->out);
}

static void listing(struct page *page, const char *lines)
{
	html_element(page->out, "pre", lines);
}

static void print_head(FILE *out, struct libscols_table *table, unsigned column)
{
	const char *detail = table_text(table, column, 1), *unit = table_text(table, column, 2);
	unsigned style = table_style(table, column, 0);
	char small[200];

	fprintf(out, "<th%s>", style & COLUMN_LEFT ? " class=\"left\"" : "");
	html_escape(out, table_text(table, column, 0));
	TEXT_SET(small, "%s%s%s", detail,
		 !*detail || !*unit	 ? ""
		 : style & COLUMN_JOINED ? " "
					 : ", ",
		 unit);
	html_element(out, "small", small);
	fputs("</th>", out);
}

static void print_cell(struct page *page, struct libscols_table *table, unsigned column,
		       unsigned line)
{
	const char *text = table_text(table, column, line);
	const char *margin = strstr(text, page->plus_minus);

	fprintf(page->out, "<td%s>",
		table_style(table, column, line) & CELL_STRESSED ? " class=\"stressed\""
		: table_style(table, column, 0) & COLUMN_LEFT	 ? " class=\"left\""
								 : "");
	escape(page->out, text, margin ? (size_t)(margin - text) : strlen(text));
	/* An interval is set small, so that the figures stand out and line up. */
	if (margin)
		html_element(page->out, "small", margin);
	fputs("</td>", page->out);
}

/* By its characters, a part fits a window of 1280 pixels. A head may wrap between words. */
static bool fits(struct libscols_table *table, struct table_part part)
{
	enum { MOST_CHARACTERS = 140, PADDING = 2, LONGEST_HEAD_WORD = 9 };
	size_t total = 0;

	for (unsigned column = 0; column < scols_table_get_ncols(table); column++) {
		size_t width = MIN(strlen(table_text(table, column, 0)), LONGEST_HEAD_WORD);

		for (unsigned line = HEAD_LINES; line < scols_table_get_nlines(table); line++)
			width = MAX(width, strlen(table_text(table, column, line)));
		total += part_has_column(table, part, column) ? width + PADDING : 0;
	}
	return total <= MOST_CHARACTERS;
}

static void print_part(struct page *page, struct libscols_table *table, struct table_part part)
{
	unsigned columns = scols_table_get_ncols(table);

	fputs("<div class=\"table\"><table>\n<tr>", page->out);
	for (unsigned column = 0; column < columns; column++)
		if (part_has_column(table, part, column))
			print_head(page->out, table, column);
	for (unsigned line = HEAD_LINES; line < scols_table_get_nlines(table); line++) {
		fprintf(page->out, "</tr>\n<tr%s>",
			table_style(table, columns - 1, line) & CELL_CHOSEN ? " class=\"chosen\""
									    : "");
		for (unsigned column = 0; column < columns; column++)
			if (part_has_column(table, part, column))
				print_cell(page, table, column, line);
	}
	fputs("</tr>\n</table></div>\n", page->out);
}

static void print_table(struct page *page, struct libscols_table *table)
{
	for (struct table_part part = {0}; next_table_part(table, &part, fits);)
		print_part(page, table, part);
}

struct page html_page(FILE *out)
{
	static const struct page_ops ops = {heading, paragraph, fact,
					    command, listing,	print_table};

	return (struct page){.ops = &ops, .out = out, .plus_minus = "±", .arrow = "←"};
}
