/* Writes the head, the sections and the end of a web page. */
#include "output/report/html.h"
#include "output/report/svg.h"

void html_begin(struct page *page, const char *source, const char *title, unsigned simulated,
		unsigned count)
{
	FILE *out = page->out;

	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	      "<title>tagdepth: ",
	      out);
	html_escape(out, title);
	fprintf(out, "%s</title>\n<style>\n%s</style>\n</head>\n<body>\n<header>",
		simulated ? " (simulated)" : "", style_sheet);
	page_say(page, TONE_QUIET, "%s", source);
	html_element(out, "h1", title);
	if (simulated)
		fprintf(out, "<p class=\"simulated\">%s: not evidence about any real drive</p>",
			simulated == count ? "Simulated" : "Partly simulated");
	fputs("</header>\n", out);
}

void html_section(struct page *page, const char *title, const char *lead)
{
	fputs("<section>", page->out);
	html_element(page->out, "h2", title);
	page_say(page, TONE_QUIET, "%s", lead);
}

void html_glance(struct page *page, const char *class, unsigned rows)
{
	enum { MOST_IN_VIEW = 24 };

	page_say(page, TONE_QUIET, "The worst come first.%s",
		 rows > MOST_IN_VIEW ? format_phrase(" Scroll for all %u.", rows).text : "");
	fprintf(page->out, "<div class=\"glance %s%s\">", class,
		rows > MOST_IN_VIEW ? " long" : "");
}

void html_end(struct page *page)
{
	fputs("</body>\n</html>\n", page->out);
}

unsigned count_simulated(const struct saved_result *saved, unsigned count)
{
	unsigned simulated = 0;

	for (unsigned i = 0; i < count; i++)
		simulated += saved[i].result->run.device.simulated;
	return simulated;
}
