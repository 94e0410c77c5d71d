/* A remedy as a sentence, and as the shell commands that apply and undo it. */
#include "core/bridges.h"
#include "output/report/explain.h"

#define QUIRKS "/sys/module/usb_storage/parameters/quirks"
#define NOT_RECORDED "# the earlier value was not recorded; a reboot restores it"
#define SET_CACHE "echo '%s' | tee /sys/block/%s/device/scsi_disk/*/cache_type"

static void set_by_echo(struct remedy *remedy, const char *block, const char *folder)
{
	const char *file = setting_names[remedy->setting];

	TEXT_SET(remedy->apply, "echo %u > /sys/block/%s/%s/%s", remedy->value, block, folder,
		 file);
	if (remedy->old_value)
		TEXT_SET(remedy->undo, "echo %u > /sys/block/%s/%s/%s", remedy->old_value, block,
			 folder, file);
	else
		TEXT_SET(remedy->undo, NOT_RECORDED);
}

static void set_scheduler(struct remedy *remedy, const char *block, const char *old)
{
	TEXT_SET(remedy->value_text, "%s", scheduler_names[remedy->value]);
	TEXT_SET(remedy->what, "Use the scheduler %s", remedy->value_text);
	TEXT_SET(remedy->apply, "echo %s > /sys/block/%s/queue/scheduler", remedy->value_text,
		 block);
	if (*old && !old[strspn(old, "abcdefghijklmnopqrstuvwxyz-")])
		TEXT_SET(remedy->undo, "echo %s > /sys/block/%s/queue/scheduler", old, block);
	else
		TEXT_SET(remedy->undo, NOT_RECORDED);
	remedy->value = 0;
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

void explain_remedy(struct remedy *remedy, const struct path *path)
{
	/* A saved result may hold anything, and these commands get pasted into a root shell. */
	bool plain =
		*path->block && !path->block[strspn(path->block, "abcdefghijklmnopqrstuvwxyz")];
	const char *block = plain ? path->block : "sdX";
	struct link link = link_of(path);

	if (remedy->setting == SETTING_QUEUE_DEPTH) {
		TEXT_SET(remedy->what, "Set the depth to %u%s", remedy->value,
			 remedy->value == 1 && path->libata   ? ", which turns NCQ off"
			 : remedy->cause == CAUSE_NCQ_DROPPED ? ", which also turns NCQ on again"
							      : "");
		set_by_echo(remedy, block, "device");
	} else if (remedy->setting == SETTING_MAX_SECTORS) {
		TEXT_SET(remedy->what,
			 "Keep commands to %s; large transfers then take more of them",
			 size_text(remedy->value * KIB).text);
		set_by_echo(remedy, block, "queue");
	} else if (remedy->setting == SETTING_READ_AHEAD) {
		TEXT_SET(remedy->what, "Read ahead %s, so that a copy queues less at a time",
			 size_text(remedy->value * KIB).text);
		set_by_echo(remedy, block, "queue");
	} else if (remedy->setting == SETTING_SCHEDULER) {
		set_scheduler(remedy, block, path->scheduler);
	} else if (remedy->setting == SETTING_WRITE_CACHE) {
		TEXT_SET(remedy->value_text, "write through");
		TEXT_SET(remedy->what, "Turn the write cache off, which the drive may remember; "
				       "unflushed writes get slower");
		TEXT_SET(remedy->apply, SET_CACHE, remedy->value_text, block);
		TEXT_SET(remedy->undo, SET_CACHE, "write back", block);
	} else {
		set_usb_quirk(remedy, &link);
	}
}
