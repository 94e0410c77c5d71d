/* A page of HTML. */
#include <string.h>

#include "report/page.h"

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

static void print_head(FILE *out, const struct column *column)
{
	fprintf(out, "<th%s>", column->style & COLUMN_LEFT ? " class=\"left\"" : "");
	html_escape(out, column->head[0]);
	fputs("<small>", out);
	html_escape(out, column->head[1]);
	if (*column->head[1] && *column->head[2])
		fputs(column->style & COLUMN_JOINED ? " " : ", ", out);
	html_escape(out, column->head[2]);
	fputs("</small></th>", out);
}

static void print_cell(struct page *page, const struct table *table, unsigned column, unsigned row)
{
	const struct column *own = &table->columns[column];
	const char *text = table_text(table, column, row);
	const char *margin = strstr(text, page->plus_minus);

	fprintf(page->out, "<td%s>",
		own->cells[row].stressed   ? " class=\"stressed\""
		: own->style & COLUMN_LEFT ? " class=\"left\""
					   : "");
	escape(page->out, text, margin ? (size_t)(margin - text) : strlen(text));
	/* An interval is set small, so that the figures stand out and line up. */
	if (margin)
		html_element(page->out, "small", margin);
	fputs("</td>", page->out);
}

static void print_table(struct page *page, const struct table *table)
{
	FILE *out = page->out;

	fputs("<div class=\"table\"><table>\n<tr>", out);
	for (unsigned column = 0; column < table->column_count; column++)
		print_head(out, &table->columns[column]);
	for (unsigned row = 0; row < table->row_count; row++) {
		bool chosen = table->has_chosen_row && table->chosen_row == row;

		fprintf(out, "</tr>\n<tr%s>", chosen ? " class=\"chosen\"" : "");
		for (unsigned column = 0; column < table->column_count; column++)
			print_cell(page, table, column, row);
	}
	fputs("</tr>\n</table></div>\n", out);
}

struct page html_page(FILE *out)
{
	static const struct page_ops ops = {heading, paragraph, fact, command, print_table};

	return (struct page){.ops = &ops, .out = out, .plus_minus = "±", .arrow = "←"};
}
