/* A remedy as a sentence, and as the shell commands that apply and undo it. */
#include <fnmatch.h>

#include "core/bridges.h"
#include "output/report/sections.h"

#define QUIRKS "/sys/module/usb_storage/parameters/quirks"
#define NOT_RECORDED "# the earlier value was not recorded; a reboot restores it"
#define SET_CACHE "echo '%s' | tee /sys/block/%s/device/scsi_disk/*/cache_type"

/* A saved result may hold anything, and these commands get pasted into a root shell. */
static bool is_plain_word(const char *word)
{
	return *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789-")];
}

/* Lowers the value on the disk, and on each volume from which its files take it. */
static void set_on_volumes(struct remedy *remedy, const char *disk_file, const struct path *path)
{
	const struct read_ahead_sources *sources = &path->read_ahead;
	char names[160] = "";
	bool spans_disks = false;

	*remedy->apply = *remedy->undo = '\0';
	if (path->read_ahead_kb > remedy->value) {
		TEXT_SET(remedy->apply, "echo %u > %s", remedy->value, disk_file);
		TEXT_SET(remedy->undo, "echo %u > %s", path->read_ahead_kb, disk_file);
	}
	for (const struct upper_volume *volume = sources->volumes;
	     volume < sources->volumes + sources->count; volume++) {
		struct line file = volume_read_ahead_file(volume);
		const char *then = *remedy->apply ? "; " : "";

		if (!is_plain_word(volume->name) || volume->read_ahead_kb <= remedy->value)
			continue;
		TEXT_ADD(remedy->apply, "%s", then);
		/* The plan for another of its disks may have set a lower value. */
		if (volume->spans_disks)
			TEXT_ADD(remedy->apply, "[ $(cat %s) -le %u ] || ", file.text,
				 remedy->value);
		TEXT_ADD(remedy->apply, "echo %u > %s", remedy->value, file.text);
		TEXT_ADD(remedy->undo, "%secho %u > %s", then, volume->read_ahead_kb, file.text);
		TEXT_LIST(names, "%s", volume->name);
		spans_disks |= volume->spans_disks;
	}
	if (*names)
		TEXT_ADD(remedy->what, ". Files take it from %s%s", names,
			 spans_disks ? ", whose other disks each need a plan too" : "");
}

static void explain_restriction(struct remedy *remedy, const struct restriction_kind *restriction)
{
	const struct setting_kind *kind = &setting_kinds[remedy->setting];

	TEXT_SET(remedy->what, "%s %s, but do not write %s now, because %s", kind->order,
		 setting_value_text(remedy->setting, remedy->value).text, kind->name,
		 restriction->reason);
	TEXT_SET(remedy->apply, "# %s", restriction->instead);
	TEXT_SET(remedy->undo, "# take that setting out again");
}

static void set_by_echo(struct remedy *remedy, const char *block, const struct path *path)
{
	const struct setting_kind *kind = &setting_kinds[remedy->setting];
	struct line file = format_line("/sys/block/%s/%s/%s", block, kind->folder,
				       setting_file(remedy->setting, kind->name, path).text);
	struct phrase value = setting_value(remedy->setting, remedy->value);
	struct phrase old = remedy->old_value ? setting_value(remedy->setting, remedy->old_value)
					      : (struct phrase){""};

	if (remedy->setting == SETTING_SCHEDULER)
		TEXT_SET(old.text, "%s", path->scheduler);
	TEXT_SET(remedy->what, "%s %s%s", kind->order,
		 setting_value_text(remedy->setting, remedy->value).text,
		 kind->effect ? kind->effect : "");
	TEXT_SET(remedy->apply, "echo %s > %s", value.text, file.text);
	if (is_plain_word(old.text))
		TEXT_SET(remedy->undo, "echo %s > %s", old.text, file.text);
	else
		TEXT_SET(remedy->undo, NOT_RECORDED);
	if (kind->of_volumes && path->read_ahead.count)
		set_on_volumes(remedy, file.text, path);
	if (kind->choices) {
		TEXT_SET(remedy->value_text, "%s", value.text);
		remedy->value = 0;
	}
}

/* Only a bridge's first entry counts. The new one goes first, and takes over the letters of the one
 * that it hides, which a saved result may not know of. No entry is removed. */
static void set_usb_quirk(struct remedy *remedy, const struct link *link)
{
	TEXT_SET(remedy->value_text, "%s", bridge_entry_without_uas(link->id, link->quirks).text);
	TEXT_SET(remedy->what, "USB allows no depth to be set. Disable uas for this bridge, "
			       "which ends queuing, and plug it in again");
	TEXT_SET(remedy->apply,
		 "q=" QUIRKS "; echo \"%s$(grep -oi '%s:[a-z]*' $q | head -n1 | cut -d: -f3),"
		 "$(cat $q)\" > $q",
		 remedy->value_text, link->id);
	TEXT_SET(remedy->undo, "q=" QUIRKS "; echo \"$(sed 's/%s[a-zA-Z]*,//' $q)\" > $q",
		 remedy->value_text);
}

static void set_libata_force(struct remedy *remedy, const struct path *path)
{
	bool all = remedy->value == TRIM_LIMIT_NONE;
	bool has_port = !fnmatch("ata+([0-9]).+([0-9])", path->ata_port, FNM_EXTMATCH);

	TEXT_SET(remedy->value_text, "%s", all ? "notrim" : "noncqtrim");
	TEXT_SET(remedy->what, "Turn %sTRIM off at the next boot, and do not trim until then",
		 all ? "" : "queued ");
	TEXT_SET(remedy->apply, "# add to the kernel's command line: libata.force=%s%s%s",
		 has_port ? path->ata_port + strlen("ata") : "", has_port ? ":" : "",
		 remedy->value_text);
	TEXT_SET(remedy->undo, "# take that parameter out again");
	remedy->value = 0;
}

void explain_remedy(struct remedy *remedy, const struct measurement *run)
{
	const struct path *path = &run->path;
	const struct restriction_kind *restriction =
		restriction_on(remedy->setting, &run->device, path);
	const char *block = is_plain_word(path->block) ? path->block : "sdX";
	struct link link = link_of(path);

	if (restriction) {
		explain_restriction(remedy, restriction);
	} else if (setting_kinds[remedy->setting].folder) {
		set_by_echo(remedy, block, path);
	} else if (remedy->setting == SETTING_WRITE_CACHE) {
		TEXT_SET(remedy->value_text, "write through");
		TEXT_SET(remedy->what, "Turn the write cache off, which the drive may remember; "
				       "unflushed writes get slower");
		TEXT_SET(remedy->apply, SET_CACHE, remedy->value_text, block);
		TEXT_SET(remedy->undo, SET_CACHE, "write back", block);
	} else if (remedy->setting == SETTING_LIBATA_TRIM) {
		set_libata_force(remedy, path);
	} else {
		set_usb_quirk(remedy, &link);
	}
	if (remedy->setting != SETTING_QUEUE_DEPTH)
		return;
	if (!level_of_queue_depth(run, remedy->value))
		TEXT_SET(remedy->what, "Turn NCQ off, by setting queue_depth to 1");
	else if (remedy->cause == CAUSE_NCQ_DROPPED)
		TEXT_ADD(remedy->what, ", which also turns NCQ on again");
}
