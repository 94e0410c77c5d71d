/* Joins the records that are of one disk, and diagnoses each disk. */
#include "core/known.h"
#include "core/text.h"
#include "core/xalloc.h"
#include "logs/diagnose/diagnosis.h"

static bool is_tied(const struct logged_device *disk)
{
	if (!disk->ata || disk->tie == TIE_STATED)
		return disk->ata != NULL;
	return !(disk->facts & (F_USB | F_SAS_HOST)) &&
	       !(disk->tie == TIE_RECOVERY && disk->address_differs) &&
	       (!*disk->ata->block || !strcmp(disk->ata->block, disk->block));
}

static void merge_into_ata_device(struct logged_device *disk)
{
	struct logged_device *ata = disk->ata;

	add_signs(ata, disk);
	disk->merged = true;
	ata->attached |= disk->attached;
	ata->alias = disk;
	if (*disk->block)
		memcpy(ata->block, disk->block, sizeof(ata->block));
	if (*disk->array)
		memcpy(ata->array, disk->array, sizeof(ata->array));
}

static void merge_records(struct logged_device *const *devices, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		if (devices[i]->kind == KIND_ATA)
			devices[i]->alias = NULL;
	for (enum tie tie = TIE_STATED; tie > TIE_NONE; tie--)
		for (unsigned i = 0; i < count; i++)
			if (devices[i]->tie == tie && !devices[i]->merged && is_tied(devices[i]))
				merge_into_ata_device(devices[i]);
	for (unsigned i = 0; i < count; i++) {
		struct logged_device *disk = devices[i];

		if (disk->merged || !disk->usb_port || (disk->facts & F_SAS_HOST))
			continue;
		disk->facts |= F_USB;
		/* A port outlasts its disks. Its resets go to those that failed, or are
		 * there now. */
		if (has_fault(disk) || disk->facts & F_PRESENT || !disk->usb_port->replaced)
			add_signs(disk, disk->usb_port);
	}
}

static enum adapter_kind adapter_kind_of(const struct logged_device *disk)
{
	return disk->kind == KIND_ATA ? ADAPTER_ATA
	       : disk->facts & F_USB  ? ADAPTER_USB
				      : ADAPTER_SAS;
}

static bool has_pci_name(const struct logged_device *adapter)
{
	return adapter && strchr(adapter->name, ':');
}

static bool may_be_behind(const struct logged_device *disk, const struct logged_device *adapter)
{
	if (disk->adapter == adapter)
		return true;
	return adapter_kind_of(disk) == adapter->adapter_kind &&
	       (!disk->adapter || has_pci_name(disk->adapter) != has_pci_name(adapter));
}

struct disk_diagnosis *add_entry(struct diagnosis *diagnosis, struct logged_device *device)
{
	diagnosis->disks = xgrow(diagnosis->disks, diagnosis->count);
	diagnosis->disks[diagnosis->count] = (struct disk_diagnosis){.device = device};
	return &diagnosis->disks[diagnosis->count++];
}

/* An adapter's signs go to its disks that failed, or else to all its disks, or else stay
 * its own. */
static void hand_down(struct diagnosis *diagnosis, unsigned disks, struct logged_device *adapter)
{
	bool taken = false;

	for (unsigned i = 0; i < disks; i++) {
		struct logged_device *disk = diagnosis->disks[i].device;

		if (may_be_behind(disk, adapter) && has_fault(disk)) {
			add_signs(disk, adapter);
			taken = true;
		}
	}
	if (taken || !has_fault(adapter))
		return;
	for (unsigned i = 0; i < disks; i++)
		if (diagnosis->disks[i].device->adapter == adapter) {
			add_signs(diagnosis->disks[i].device, adapter);
			taken = true;
		}
	/* A USB controller with no disk on it goes away whenever a dock is unplugged. */
	if (!taken && (adapter->adapter_kind != ADAPTER_USB || !(disks || diagnosis->live)))
		add_entry(diagnosis, adapter);
}

static void look_up_model(struct disk_diagnosis *disk)
{
	struct logged_device *device = disk->device;
	const char *adapter = device->adapter ? device->adapter->id : "";
	struct drive drive = {.ata = device->kind == KIND_ATA || !strcmp(device->vendor, "ATA")};
	struct path path = {0};

	TEXT_SET(drive.vendor, "%s", device->vendor);
	TEXT_SET(drive.model, "%s", device->model);
	TEXT_SET(drive.inquiry_model, "%s", device->model);
	TEXT_SET(drive.firmware, "%s", device->firmware);
	TEXT_SET(drive.inquiry_firmware, "%s", device->firmware);
	if (disk->present)
		drive = disk->present->drive;
	if (!*drive.model)
		return;
	TEXT_SET(path.adapter, "%s", adapter);
	const struct known_quirk *size = known_effect(&drive, adapter, "max-transfer");
	bool limited = known_depth_limit(&drive, &path) == 1;

	disk->max_transfer = size ? size->max_transfer : 0;
	device->facts |= (limited ? F_KNOWN_QUEUING : 0) | (size ? F_KNOWN_SIZE : 0) |
			 (known_effect(&drive, adapter, "no-queued-trim") ? F_KNOWN_TRIM : 0) |
			 (known_effect(&drive, adapter, "no-lpm") ? F_KNOWN_LPM : 0) |
			 (known_effect(&drive, adapter, "hidden-smr") ? F_KNOWN_SHINGLED : 0);
	const struct known_quirk *found[MAX_KNOWN];

	for (unsigned i = known_quirks(&drive, found); i-- && !limited;)
		if (!strcmp(found[i]->effect, "controller-specific"))
			device->facts |= F_KNOWN_ELSEWHERE;
}

static void rank_all(struct diagnosis *diagnosis)
{
	for (unsigned i = 0; i < diagnosis->count; i++) {
		struct disk_diagnosis *disk = &diagnosis->disks[i];

		for (unsigned k = 0; k < sign_count; k++)
			if (signs[k].source == FROM_DISK)
				disk->device->counts[k] = sign_fits(&signs[k], disk->device->facts);
		disk->cause_count = 0;
		disk->against_queuing = NULL;
		rank_causes(disk);
	}
}

/* An optical drive is no disk, and an empty card reader has only I/O errors. */
static bool is_reported(const struct diagnosis *diagnosis, const struct disk_diagnosis *disk)
{
	const struct logged_device *device = disk->device;

	if (disk->present)
		return true;
	if (device->facts & F_NOT_A_DISK)
		return device->kind == KIND_SCSI && disk->cause_count &&
		       disk->causes[0].cause != DISK_UNKNOWN;
	return disk->cause_count || (device->attached && !device->replaced && !diagnosis->live);
}

static void keep_reported(struct diagnosis *diagnosis)
{
	struct diagnosis all = *diagnosis;

	*diagnosis = (struct diagnosis){.live = all.live};
	for (int clear = 0; clear < 2; clear++)
		for (unsigned i = 0; i < all.count; i++)
			if ((all.disks[i].cause_count == 0) == clear &&
			    is_reported(&all, &all.disks[i]))
				*add_entry(diagnosis, NULL) = all.disks[i];
	free(all.disks);
}

void diagnose(struct kernel_log *log, struct machine *machine, struct diagnosis *diagnosis)
{
	unsigned count;

	machine_join(machine, log);
	struct logged_device *const *devices = log_devices(log, &count);

	merge_records(devices, count);
	for (unsigned i = 0; i < count; i++) {
		if (devices[i]->merged || devices[i]->kind > KIND_SCSI ||
		    (devices[i]->kind == KIND_ATA && devices[i]->facts & F_NOT_A_DISK))
			continue;
		struct disk_diagnosis *disk = add_entry(diagnosis, devices[i]);

		for (unsigned k = 0; k < machine->count; k++)
			if (machine->disks[k].record == devices[i])
				disk->present = &machine->disks[k];
		look_up_model(disk);
	}
	for (unsigned i = 0, disks = diagnosis->count; i < count; i++)
		if (devices[i]->kind == KIND_ADAPTER)
			hand_down(diagnosis, disks, devices[i]);
	rank_all(diagnosis);
	find_shared_errors(diagnosis);
	rank_all(diagnosis);
	keep_reported(diagnosis);
}
