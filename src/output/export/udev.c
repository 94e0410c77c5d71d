/* Exports udev rules that set a limit whenever a disk of the model appears. */
#include <string.h>

#include "judge/merge/applicable.h"
#include "output/export/comment.h"
#include "output/export/export.h"
#include "output/export/udev_volumes.h"
#include "output/export/usb_quirk.h"

#define ANY_DISK "ACTION==\"add|change\", SUBSYSTEM==\"block\", ENV{DEVTYPE}==\"disk\""

/* udev has no escape for a bar, a quote or a backslash that all its versions read alike. A class
 * that leaves out every other printable character does as well, since sysfs shows no others. */
static const char *class_for(char letter)
{
	switch (letter) {
	case '|':
		return "[! -{}~]";
	case '"':
		return "[! !#-~]";
	case '\\':
		return "[!] -[^-~]";
	default:
		return NULL;
	}
}

/* udev drops the blanks that sysfs pads with, but only if the pattern ends in something else.
 * So a blank field is matched with all its `width`. */
static void match_exactly(FILE *out, const char *attribute, const char *text, int width)
{
	size_t length = strlen(text);

	while (length && text[length - 1] == ' ')
		length--;
	fprintf(out, ", ATTRS{%s}==\"%*s", attribute, length ? 0 : width, "");
	for (size_t i = 0; i < length; i++) {
		if (class_for(text[i]))
			fputs(class_for(text[i]), out);
		else if (strchr("*?[$%", text[i]))
			fprintf(out, "[%c]", text[i]);
		else
			fputc(text[i], out);
	}
	fputc('"', out);
}

/* Patterns for every number up to `most`: for 25, "?|1?|2[0-5]". */
static void print_at_most(FILE *out, unsigned most)
{
	static const char any[] = "??????????";
	struct phrase digits = format_phrase("%u", most);

	int last = (int)strlen(digits.text) - 1;

	for (int length = 1; length <= last; length++)
		fprintf(out, "%.*s|", length, any);
	for (int at = 0; at < last; at++)
		if (digits.text[at] > (at ? '0' : '1'))
			fprintf(out, "%.*s[0-%c]%.*s|", at, digits.text, digits.text[at] - 1,
				last - at, any);
	fprintf(out, "%.*s[0-%c]", last, digits.text, digits.text[last]);
}

/* All ATTRS keys of a line must match one parent, so the link gets a line of its own. */
static void mark_link(FILE *out, const char *off, const struct link *link)
{
	const char *vendor = link->id, *product = link->id + strlen("0000:");

	if (link->kind == SCOPE_BRIDGE)
		fprintf(out,
			"%s" ANY_DISK ", SUBSYSTEMS==\"usb\", ATTRS{idVendor}==\"%.4s\", "
			"ATTRS{idProduct}==\"%s\"",
			off, vendor, product);
	else
		fprintf(out,
			"%s" ANY_DISK ", SUBSYSTEMS==\"pci\", ATTRS{vendor}==\"0x%.4s\", "
			"ATTRS{device}==\"0x%s\"",
			off, vendor, product);
	fprintf(out, ", ENV{.tagdepth_%s}=\"%s\"\n", scope_names[link->kind], link->id);
}

static void match_disk(FILE *out, const char *off, const struct model *model,
		       const struct constraint *limit, const struct inquiry_name *name)
{
	fprintf(out, "%s" ANY_DISK, off);
	if (limit->scope != SCOPE_MODEL)
		fprintf(out, ", ENV{.tagdepth_%s}==\"%s\"", scope_names[limit->scope],
			source_of(model, limit)->link.id);
	match_exactly(out, "vendor", model->drive.vendor, 8);
	match_exactly(out, "model", name->model, 16);
	match_exactly(out, "rev", name->firmware, 4);
	for (enum restriction restriction = 0; restriction < RESTRICTION_COUNT; restriction++)
		if (is_restricted_by(&setting_kinds[limit->setting], restriction) &&
		    restriction_kinds[restriction].udev_keys)
			fprintf(out, ", %s", restriction_kinds[restriction].udev_keys);
}

/* It only ever lowers: a lower value may guard against another fault, and any write to queue_depth
 * turns on NCQ that libata has dropped after errors. */
static void assign(FILE *out, const char *key, const struct constraint *limit)
{
	if (setting_kinds[limit->setting].is_limit) {
		fprintf(out, ", %s!=\"", key);
		print_at_most(out, limit->limit);
		fputc('"', out);
	}
	fprintf(out, ", %s=\"%s\"", key, setting_value(limit->setting, limit->limit).text);
}

static void print_rule(FILE *out, const char *off, const struct model *model,
		       const struct constraint *limit, const struct inquiry_name *name)
{
	const struct setting_kind *kind = &setting_kinds[limit->setting];

	/* The same model may also be on an adapter that names a switch otherwise, or lacks it. */
	for (int sas = 0; sas <= kind->has_sas_name; sas++) {
		struct phrase file = setting_attribute(limit->setting, sas);

		match_disk(out, off, model, limit, name);
		if (kind->supported_by)
			fprintf(out, ", TEST==\"%s\"", file.text);
		assign(out, format_line("ATTR{%s}", file.text).text, limit);
		/* udev reads an attribute once for each event, and would not see that an earlier
		 * rule has set a lower limit. */
		if (kind->is_limit)
			assign(out, format_line("ENV{" LIMIT_PROPERTY "%s}", kind->name).text,
			       limit);
		fputc('\n', out);
	}
	if (!kind->of_volumes)
		return;
	match_disk(out, off, model, limit, name);
	assign(out, "ENV{" READ_AHEAD_PROPERTY "}", limit);
	fputc('\n', out);
}

/* Says which disks the rule skips, and what undoes it. */
static void explain_reach(struct comment *comment, const struct setting_kind *kind)
{
	for (enum restriction restriction = 0; restriction < RESTRICTION_COUNT; restriction++)
		if (is_restricted_by(kind, restriction) &&
		    restriction_kinds[restriction].udev_skips)
			comment_say(comment, "The rule skips %s.",
				    restriction_kinds[restriction].udev_skips);
	if (kind->undone_by)
		comment_say(comment, "Warning: this may not last. %s.", kind->undone_by);
}

static bool explain_no_rule(struct comment *comment, const struct model *model,
			    const struct constraint *limit)
{
	const struct link *link = &source_of(model, limit)->link;
	const struct restriction_kind *restriction =
		restriction_on(limit->setting, &model->drive, &(struct path){0});

	switch (rule_obstacle_of(model, limit)) {
	case RULE_POSSIBLE:
		return false;
	case RULE_RESTRICTED:
		comment_say(comment, "Warning: there is no rule, because %s: %s.",
			    restriction->reason, restriction->instead);
		break;
	case RULE_DEPTH_FIXED:
		comment_say(comment, "No rule can set that.");
		if (remedy_for(limit, link).setting == SETTING_USB_QUIRK)
			explain_usb_quirk(comment, link);
		break;
	case RULE_LINK_UNNAMED:
		comment_say(
			comment,
			"Warning: there is no rule, because the %s has no id to match, and a rule "
			"for the whole model would be wider than the fault.",
			scope_names[link->kind]);
		break;
	case RULE_MODEL_UNNAMED:
		explain_no_model(comment, model->drive.model);
		break;
	}
	return true;
}

static void warn_of_blank(struct comment *comment, const char *attribute, const char *text)
{
	if (!*text)
		comment_say(comment,
			    "Warning: the results give no %s, so the rule matches only a blank "
			    "one. If the drive has one, put it in ATTRS{%s}.",
			    attribute, attribute);
}

static void print_limit(FILE *out, const struct model *model, const struct constraint *limit)
{
	const char *off = model->drive.simulated ? "# " : "";
	struct comment comment = {out, "# "};

	fputc('\n', out);
	comment_on_limit(&comment, model, limit);
	if (limit->setting == SETTING_QUEUE_DEPTH)
		list_fixed_depth(model, comment_sink(&comment));
	if (explain_no_rule(&comment, model, limit))
		return;
	warn_of_blank(&comment, "vendor", model->drive.vendor);
	warn_of_blank(&comment, "rev", model->drive.inquiry_firmware);
	list_cut_names(model, comment_sink(&comment));
	explain_reach(&comment, &setting_kinds[limit->setting]);
	if (limit->scope != SCOPE_MODEL) {
		mark_link(out, off, &source_of(model, limit)->link);
		print_rule(out, off, model, limit, &source_of(model, limit)->name);
		return;
	}
	for (unsigned i = 0; i < model->name_count; i++)
		print_rule(out, off, model, limit, &model->names[i]);
}

static bool limits_volumes(const struct merge *merge, bool simulated)
{
	for (size_t i = 0; i < merge->model_count; i++) {
		const struct model *model = merge->models[i];

		for (unsigned limit = 0; limit < model->limits.count; limit++)
			if (model->drive.simulated == simulated &&
			    setting_kinds[model->limits.items[limit].setting].of_volumes)
				return true;
	}
	return false;
}

void export_udev(FILE *out, const struct merge *merge)
{
	bool any = false;

	fputs("# Made by 'tagdepth recommend'. Save as /etc/udev/rules.d/99-tagdepth.rules, then:\n"
	      "#   udevadm control --reload && udevadm trigger --subsystem-match=block\n"
	      "# To undo, remove the file and reboot.\n",
	      out);
	for (size_t i = 0; i < merge->model_count; i++) {
		const struct model *model = merge->models[i];

		for_each_setting (setting)
			for (unsigned limit = 0; limit < model->limits.count; limit++)
				if (model->limits.items[limit].setting == setting)
					print_limit(out, model, &model->limits.items[limit]);
		any |= model->limits.count > 0;
	}
	if (limits_volumes(merge, false) || limits_volumes(merge, true))
		print_volume_rules(out, limits_volumes(merge, false) ? "" : "# ");
	if (!print_omissions(out, merge, false, NULL) && !any)
		fputs("\n# No model needs a change.\n", out);
}
