/* One result as text. The verdict comes last, where a terminal leaves it in view. */
#include "report/report.h"
#include "report/sections.h"

void report_text(FILE *out, const struct result *result, bool plot)
{
	struct page page = plain_page(out);

	show_header(&page, result);
	if (compares_depths(result)) {
		if (show_suite(&page, result))
			page_heading(&page, "At each depth measured");
		show_depths(&page, result);
		show_legend(&page, result);
		if (plot)
			show_plot(&page, result);
	} else {
		show_point(&page, result);
	}
	show_portrait(&page, &result->portrait);
	show_mismatches(&page, result);
	show_findings(&page, result);
	show_notes(&page, result);
	show_ending(&page, result);
	show_verdict(&page, result);
}
