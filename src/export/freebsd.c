/* Rows for the quirk tables of FreeBSD's CAM layer. */
#include <string.h>

#include "export/comment.h"
#include "export/export.h"
#include "export/gaps.h"

/* CAM's wildcards have no escape in all versions, so they are matched by its "any character". */
#define WILDCARDS "*?[\\"

/* Before it matches IDENTIFY strings, CAM turns underscores into blanks, and packs the blanks. */
static void print_pattern(FILE *out, const char *text, bool packed)
{
	struct words pattern;
	size_t length = 0;

	for (; *text; text++) {
		char letter = (char)(strchr(WILDCARDS, *text) ? '?'
				     : packed && *text == '_' ? ' '
							      : *text);

		if (!packed || letter != ' ' || (length && pattern.text[length - 1] != ' '))
			pattern.text[length++] = letter;
	}
	while (length && pattern.text[length - 1] == ' ')
		length--;
	pattern.text[length] = '\0';
	fputs(", ", out);
	print_c_string(out, pattern.text);
}

static void print_row(FILE *out, const struct drive *drive, unsigned depth)
{
	const char *off = drive->simulated ? "// " : "";
	unsigned most = depth > 1 ? depth : 0;

	fprintf(out, "%s{\n%s\t{ T_DIRECT, SIP_MEDIA_FIXED", off, off);
	if (drive->ata) {
		fputs(", \"*\"", out);
		print_pattern(out, drive->model, true);
		print_pattern(out, drive->firmware, true);
	} else {
		print_pattern(out, drive->vendor, false);
		print_pattern(out, drive->inquiry_model, false);
		print_pattern(out, drive->inquiry_firmware, false);
	}
	fprintf(out, " },\n%s\t/*quirks*/%s, /*mintags*/%u, /*maxtags*/%u\n%s},\n", off,
		drive->ata ? "CAM_QUIRK_MAXTAGS" : "0", MIN(most, 2), most, off);
}

static void explain_row(struct comment *comment, const struct model *model)
{
	const struct drive *drive = &model->drive;

	comment_say(comment, "For %s, ahead of the default entry.",
		    drive->ata ? "ata_quirk_table in sys/cam/ata/ata_xpt.c"
			       : "scsi_quirk_table in sys/cam/scsi/scsi_xpt.c");
	if (!drive->ata)
		tell_cut_names(model, comment_listener(comment));
	if (strpbrk(drive->vendor, WILDCARDS) || strpbrk(drive->model, WILDCARDS) ||
	    strpbrk(drive->firmware, WILDCARDS))
		comment_say(comment,
			    "Warning: wildcard characters in the names are matched by '?', "
			    "so the row may match more drives than were tested.");
}

static void print_limit(FILE *out, const struct model *model, const struct limit *limit)
{
	const char *disk = model->drive.ata && limit->scope != SCOPE_BRIDGE ? "ada0" : "da0";
	struct comment comment = {out, " * "};

	fputs("\n/*\n", out);
	comment_on_limit(&comment, model, limit);
	tell_fixed_depth(model, comment_listener(&comment));
	if (limit->value > 1)
		comment_say(&comment, "Now, for a disk at %s: camcontrol tags %s -N %u", disk, disk,
			    limit->value);
	else
		comment_say(&comment, "Now, for a disk at %s: camcontrol negotiate %s -T disable",
			    disk, disk);
	bool has_row =
		limit->scope == SCOPE_MODEL && !explain_no_model(&comment, model->drive.model);

	if (has_row)
		explain_row(&comment, model);
	else if (limit->scope != SCOPE_MODEL)
		comment_say(&comment, "There is no row, because the table cannot name the %s.",
			    scope_names[limit->scope]);
	fputs(" */\n", out);
	if (has_row)
		print_row(out, &model->drive, limit->value);
}

/* A lower limit from --max-latency must not hide the row that a fault calls for. */
static struct limit by_fault(const struct model *model, struct limit limit)
{
	if (limit.scope != SCOPE_MODEL || !limit.evidence->by_latency)
		return limit;
	for (const struct run *run = model->runs; run < end_of_runs(model); run++) {
		unsigned depth = run->limits[SETTING_DEPTH];

		if (depth && !run->by_latency && !run->tied_to_link &&
		    (limit.evidence->by_latency || depth < limit.value))
			limit = (struct limit){SETTING_DEPTH, depth, SCOPE_MODEL, run};
	}
	return limit;
}

int export_freebsd(FILE *out, const struct merge *merge)
{
	size_t printed = 0, others = 0;

	fputs("/* Made by 'tagdepth recommend', from measurements under Linux. */\n", out);
	for (size_t i = 0; i < merge->model_count; i++) {
		const struct model *model = merge->models[i];

		for (unsigned at = 0; at < model->limit_count; at++) {
			struct limit limit = by_fault(model, model->limits[at]);
			bool fits = is_for_kernels(&limit);

			if (fits)
				print_limit(out, model, &limit);
			printed += fits;
			others += !fits;
		}
	}
	if (!print_gaps(out, merge, true) && !printed)
		fputs("\n/* No model needs a row. */\n", out);
	count_other_limits(out, others);
	return 0;
}
