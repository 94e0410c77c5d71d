/* Shows the blocks that held wrong data or could not be read. */
#include "output/report/sections.h"

void show_mismatches(struct page *page, const struct result *result)
{
	static const char *const meanings[] = {
		[MISMATCH_STALE] = "it holds what was there before",
		[MISMATCH_MISPLACED] = "it holds another address's data",
		[MISMATCH_TORN] = "only part of the write arrived",
		[MISMATCH_DAMAGED] = "its bytes are changed",
	};

	page_part(page);
	for (unsigned i = 0; i < MIN(result->run.mismatch_count, page->brief ? 2 : MAX_MISMATCHES);
	     i++) {
		const struct mismatch *mismatch = &result->run.mismatches[i];

		page_fact(page, TONE_WARNING, i ? "" : "Wrong data",
			  "block %ju is %s: %s (%s at depth %u)", (uintmax_t)mismatch->lba,
			  mismatch_names[mismatch->kind],
			  mismatch->on_read ? "a read returned what the medium does not hold"
					    : meanings[mismatch->kind],
			  mismatch->workload, mismatch->depth);
	}
}

static struct phrase blocks_text(const struct bad_read *read)
{
	if (read->blocks <= 1)
		return format_phrase("%ju", (uintmax_t)read->lba);
	return format_phrase("%ju-%ju", (uintmax_t)read->lba,
			     (uintmax_t)read->lba + read->blocks - 1);
}

void show_bad_reads(struct page *page, const struct measurement *run)
{
	enum { MOST_IN_BRIEF = 3 };
	const struct bad_read *first = run->bad_reads;
	struct line list = {""};

	if (!run->bad_read_count)
		return;
	if (!page->brief) {
		page_gap(page);
		for (const struct bad_read *read = first; read < first + run->bad_read_count;
		     read++) {
			page_fact(page, TONE_WARNING, read == first ? "Failing blocks" : "",
				  "%s: %s", blocks_text(read).text, read->outcome);
			page_fact(page, TONE_QUIET, "", "%s%s", *read->sense ? "sense data " : "",
				  read->sense);
		}
		return;
	}
	unsigned shown = MIN(run->bad_read_count, first->blocks > 1 ? 1 : MOST_IN_BRIEF);

	for (unsigned i = 0; i < shown; i++)
		TEXT_LIST(list.text, "%s", blocks_text(&first[i]).text);
	page_fact(page, TONE_WARNING, "Failing blocks", "%s%s: %s", list.text,
		  run->bad_read_count > shown ? ", ..." : "", first->outcome);
	page_fact(page, TONE_PLAIN, "Sense data", "%s", first->sense);
}

void show_evidence_for_vendor(struct page *page, const struct result *result)
{
	page_fact(page, TONE_PLAIN, "Serial number", "%s", serial_of(&result->run));
	show_mismatches(page, result);
	show_bad_reads(page, &result->run);
}
