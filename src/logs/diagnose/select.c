/* Narrows a diagnosis to the disks that the user named. */
#include <stdlib.h>

#include "core/text.h"
#include "logs/diagnose/diagnosis.h"

bool has_name(const struct logged_device *device, const char *name)
{
	if (!strncmp(name, "/dev/", strlen("/dev/")))
		name += strlen("/dev/");
	size_t length = strlen(name);

	return length && (!strcmp(device->name, name) || !strcmp(device->block, name) ||
			  !strcmp(device->array, name) ||
			  (!strncmp(device->name, name, length) && device->name[length] == '.'));
}

static bool lists_array(const char *arrays, const char *array)
{
	struct line all = format_line(" %s,", arrays), one = format_line(" %s,", array);

	return *array && strstr(all.text, one.text);
}

/* A disk that dropped off the bus is no longer in its array, or came back under a new address. */
static bool was_lost(const struct diagnosis *diagnosis, const struct logged_device *device)
{
	for (unsigned i = 0; i < diagnosis->count; i++) {
		const struct machine_disk *disk = diagnosis->disks[i].present;

		if (disk && disk->selected &&
		    (lists_array(disk->path.array, device->array) ||
		     (*device->block && !strcmp(device->block, disk->path.block)) ||
		     (device->usb_port && device->usb_port == disk->record->usb_port)))
			return true;
	}
	return false;
}

void diagnosis_select(struct diagnosis *diagnosis, char *const *names, unsigned count)
{
	struct diagnosis all = *diagnosis;

	*diagnosis = (struct diagnosis){.live = all.live};
	for (unsigned i = 0; i < all.count; i++) {
		const struct disk_diagnosis *disk = &all.disks[i];
		bool wanted =
			disk->present ? disk->present->selected : was_lost(&all, disk->device);

		for (unsigned k = 0; k < count; k++)
			wanted |= has_name(disk->device, names[k]);
		if (wanted)
			*add_entry(diagnosis, NULL) = *disk;
	}
	free(all.disks);
}
