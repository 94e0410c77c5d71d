/* Reads the messages of the SCSI and block layers, and learns which names are of one disk. */
#include <scsi/sg_unaligned.h>

#include "core/text.h"
#include "logs/diagnose/reader.h"

/* What sd allows a command, in milliseconds. */
enum { USUAL_TIMEOUT = 30000 };

static struct logged_device *scsi_device(struct kernel_log *log, const uint64_t *address)
{
	char name[32];

	TEXT_SET(name, "%u:%u:%u:%ju", (unsigned)address[0], (unsigned)address[1],
		 (unsigned)address[2], (uintmax_t)address[3]);
	struct logged_device *disk = log_device(log, KIND_SCSI, name);

	disk->host = (unsigned)address[0];
	disk->channel = (unsigned)address[1];
	disk->target = (unsigned)address[2];
	disk->has_address = true;
	return disk;
}

static struct logged_device *block_device(struct kernel_log *log, const char *letters)
{
	struct phrase name = format_phrase("sd%.8s", letters);
	struct logged_device *disk = log_device(log, KIND_SCSI, name.text);

	TEXT_SET(disk->block, "%s", name.text);
	return disk;
}

static struct logged_device *disk_named(struct kernel_log *log, const char *letters)
{
	struct logged_device *disk = block_device(log, letters);

	return disk->alias ? disk->alias : disk;
}

static void take_address(struct kernel_log *log, const struct captures *got)
{
	log->subject = log->scsi = scsi_device(log, got->numbers);
}

static void take_other_device(struct kernel_log *log, const struct captures *got)
{
	(void)got;
	log->subject = log->scsi = &log->discarded;
}

static void take_block_name(struct kernel_log *log, const struct captures *got)
{
	struct logged_device *disk = log->scsi;

	if (log->words_after_name || !disk || log->subject != disk || !disk->has_address) {
		log->subject = log->scsi = disk_named(log, got->texts[0]);
		return;
	}
	struct logged_device *named = block_device(log, got->texts[0]);

	if (!named->alias && named != disk) {
		close_failure(named);
		add_signs(disk, named);
		named->merged = true;
	}
	named->alias = disk;
	memcpy(disk->block, named->block, sizeof(disk->block));
}

static void take_host(struct kernel_log *log, const struct captures *got)
{
	if (!log->scsi || (log->scsi->has_address && log->scsi->host != got->numbers[0]))
		log->scsi = scsi_device(log, (const uint64_t[]){got->numbers[0], 0, 0, 0});
	log->subject = log->scsi;
}

static void take_usb_host(struct kernel_log *log, const struct captures *got, uint64_t facts)
{
	struct logged_device *disk = scsi_device(log, (const uint64_t[]){got->numbers[0], 0, 0, 0});

	/* Host numbers are used again, so what was here before may have been another disk. */
	if (disk->attached && (has_fault(disk) || disk->ata) &&
	    disk->usb_port != log->new_usb_device)
		disk = replace_device(log, disk, "");
	disk->facts = (disk->facts & ~F_UAS) | facts;
	disk->usb_port = log->new_usb_device;
	disk->usb_port_stated = disk->usb_port;
	if (disk->usb_port)
		disk->usb_port->attached = true;
}

static void take_uas_host(struct kernel_log *log, const struct captures *got)
{
	take_usb_host(log, got, F_USB | F_UAS);
}

static void take_bulk_host(struct kernel_log *log, const struct captures *got)
{
	take_usb_host(log, got, F_USB | F_BULK_ONLY);
}

/* Another logical unit of a USB enclosure is behind the same bridge as its first. */
static void inherit_usb_port(struct kernel_log *log, struct logged_device *disk)
{
	const struct logged_device *first =
		log_find(log, format_phrase("%u:0:0:0", disk->host).text);

	if (!first || !first->usb_port_stated)
		return;
	disk->usb_port = first->usb_port;
	disk->usb_port_stated = true;
	disk->facts |= first->facts & (F_USB | F_UAS | F_BULK_ONLY);
}

/* A line that was wrapped inside the revision leaves its first part at the end of the model. */
static struct logged_device *scanned_with_split_revision(struct kernel_log *log, char *model,
							 const char *revision)
{
	enum { REVISION_LENGTH = 4 };
	char *part = strrchr(model, ' ');

	if (!part || strlen(part + 1) + strlen(revision) > REVISION_LENGTH)
		return NULL;
	*part = '\0';
	struct logged_device *ata = scanned_ata_device(log, model);

	if (!ata)
		*part = ' ';
	return ata;
}

/* `model` ends with the revision. */
static void take_inquiry(struct kernel_log *log, const char *vendor, char *model)
{
	struct logged_device *old = log->scsi, *ata = NULL;
	char *revision = model ? strrchr(model, ' ') : NULL;

	flush_unplaced(log);
	if (!old || log->subject != old || !revision)
		return;
	*revision++ = '\0';
	if (!strcmp(vendor, "ATA"))
		ata = scanned_ata_device(log, model);
	if (!strcmp(vendor, "ATA") && !ata)
		ata = scanned_with_split_revision(log, model, revision);
	struct logged_device *disk = old->tie == TIE_STATED && ata && old->ata != ata
					     ? replace_device(log, old, "")
					     : old;

	disk = identified(log, disk, model);
	if (disk != old && old->facts & F_USB && !ata) {
		disk->usb_port = old->usb_port;
		disk->usb_port_stated = old->usb_port_stated;
		disk->facts |= old->facts & (F_USB | F_UAS | F_BULK_ONLY);
	}
	inherit_usb_port(log, disk);
	TEXT_SET(disk->vendor, "%s", vendor);
	TEXT_SET(disk->firmware, "%s", revision);
	if (ata || strcmp(vendor, "ATA") != 0) {
		disk->ata = ata;
		disk->tie = TIE_STATED;
	}
	log->subject = log->scsi = disk;
}

static void take_ata_inquiry(struct kernel_log *log, const struct captures *got)
{
	struct line words = format_line("%s", got->texts[0]);

	take_inquiry(log, "ATA", words.text);
}

static void take_other_inquiry(struct kernel_log *log, const struct captures *got)
{
	struct line words = format_line("%s", got->texts[0]);
	char *model = words.text;
	const char *vendor = strsep(&model, " ");

	take_inquiry(log, vendor, model);
}

static void take_detachment(struct kernel_log *log, const struct captures *got)
{
	struct logged_device *disk = scsi_device(log, got->numbers);

	disk->ata = log->ata;
	disk->tie = TIE_STATED;
}

void flush_unplaced(struct kernel_log *log)
{
	if (!log->unplaced_adapter)
		return;
	close_failure(&log->unplaced);
	add_signs(log->unplaced_adapter, &log->unplaced);
	log->unplaced = (struct logged_device){.kind = KIND_SCSI};
	log->unplaced_adapter = NULL;
}

/* Returns the disk that a message about a failure concerns. */
static struct logged_device *failing_disk(struct kernel_log *log, uint64_t address)
{
	if (log->subject && log->subject->adapter_kind == ADAPTER_SAS) {
		log->unplaced_adapter = log->subject;
		return &log->unplaced;
	}
	if (!log->scsi)
		log->scsi = log_device(log, KIND_SCSI, "unnamed disk");
	struct logged_device *disk = log->scsi;

	if (log->unplaced_adapter && !(disk->facts & F_USB) && disk != &log->discarded) {
		add_signs(disk, &log->unplaced);
		if (log->unplaced.open_facts) {
			close_failure(disk);
			disk->open_facts = log->unplaced.open_facts;
		}
		disk->adapter = log->unplaced_adapter;
		log->unplaced = (struct logged_device){.kind = KIND_SCSI};
		log->unplaced_adapter = NULL;
	}
	if (disk->tie < TIE_ADDRESS)
		guess_ata_device(log, disk, address);
	if (!disk->usb_port && log->reset_usb_port && !log->reset_usb_port->attached)
		disk->usb_port = log->reset_usb_port;
	log->reset_usb_port = NULL;
	return disk;
}

void take_scsi_sign(struct kernel_log *log, const struct sign *sign)
{
	/* Every disk reports a reset when it is attached. */
	if (!log->unplaced_adapter && !sign->sets && !sign->starts && !sign_weight(sign) &&
	    log->scsi) {
		count_sign(log->scsi, sign);
		return;
	}
	struct logged_device *disk = failing_disk(log, NEVER);

	if (sign->starts)
		close_failure(disk);
	if (sign->meaning)
		count_sign(disk, sign);
	else
		disk->open_facts |= sign->sets;
}

void take_block_sign(struct kernel_log *log, const struct sign *sign, const struct captures *got)
{
	log->subject = log->scsi = disk_named(log, got->texts[0]);
	if (!log->words_after_name && *log->array.text)
		TEXT_SET(log->scsi->array, "%s", log->array.text);
	*log->array.text = '\0';
	count_sign(failing_disk(log, strstr(sign->text, "sector %u") ? got->numbers[0] : NEVER),
		   sign);
}

static void take_array(struct kernel_log *log, const struct captures *got)
{
	log->array = format_phrase("md%u", (unsigned)got->numbers[0]);
}

static void take_timeout(struct kernel_log *log, const struct captures *got)
{
	if (got->numbers[0] < USUAL_TIMEOUT)
		failing_disk(log, NEVER)->open_facts |= F_SHORT_TIMEOUT;
}

static uint64_t facts_of_cdb(const uint8_t *cdb, uint64_t *address)
{
	enum { SMART = 0xb0, EXECUTE_TEST = 0xd4, CAPTIVE = 0x80 };
	bool is_long = cdb[0] & 0x80;

	switch (cdb[0]) {
	case 0x28:
	case 0x2a:
	case 0x88:
	case 0x8a: {
		uint64_t bytes = 512 * (uint64_t)(is_long ? sg_get_unaligned_be32(cdb + 10)
							  : sg_get_unaligned_be16(cdb + 7));

		*address =
			is_long ? sg_get_unaligned_be64(cdb + 2) : sg_get_unaligned_be32(cdb + 2);
		return (cdb[0] & 2 ? F_WRITE : F_READ) | (bytes > 512 * KIB ? F_LARGE : 0) |
		       (bytes > 1280 * KIB ? F_HUGE : 0);
	}
	case 0x00: /* the kernel's own check after an abort */
		return 0;
	case 0x35:
	case 0x91:
		return F_FLUSH;
	case 0x42:
	case 0x93:
		return F_TRIM;
	case 0x1b:
		return F_SPINDLE;
	case 0x85:
		return F_QUERY |
		       (cdb[14] == SMART && cdb[4] == EXECUTE_TEST && cdb[8] & CAPTIVE ? F_SELF_TEST
										       : 0);
	case 0xa1:
		return F_QUERY |
		       (cdb[9] == SMART && cdb[3] == EXECUTE_TEST && cdb[5] & CAPTIVE ? F_SELF_TEST
										      : 0);
	default:
		return F_QUERY;
	}
}

/* A CDB is the last message about a command. */
static void take_cdb(struct kernel_log *log, const struct captures *got)
{
	uint8_t cdb[16] = {0};
	uint64_t address = NEVER;

	for (size_t i = 0; i < MIN(got->cdb_length, sizeof(cdb)); i++)
		cdb[i] = (uint8_t)got->numbers[i];
	uint64_t facts = facts_of_cdb(cdb, &address);

	if (log->subject && log->subject->adapter_kind == ADAPTER_SAS && log->scsi)
		log->subject = log->scsi;
	struct logged_device *disk = failing_disk(log, address);

	disk->open_facts |= facts;
	close_failure(disk);
}

const struct message_form scsi_forms[] = {
	{"sd %u:%u:%u:%u:|scsi %u:%u:%u:%u:", take_address, true},
	{"sr %u:%u:%u:%u:|st %u:%u:%u:%u:|ses %u:%u:%u:%u:|ch %u:%u:%u:%u:|[sr%u]|[st%u]",
	 take_other_device, true},
	{"[sd%l]", take_block_name, true},
	{"scsi host%u: uas$", take_uas_host, false},
	{"scsi host%u: usb-storage|scsi%u : usb-storage", take_bulk_host, false},
	{"scsi host%u:", take_host, true},
	{"^Direct-Access-ZBC ATA$ %* PQ:|^Direct-Access ATA$ %* PQ:", take_ata_inquiry, false},
	{"^Direct-Access-ZBC %* PQ:|^Direct-Access %* PQ:", take_other_inquiry, false},
	{"detaching (SCSI %u:%u:%u:%u)", take_detachment, false},
	{"md/raid%s:md%u:", take_array, true},
	{"ms & timeout %u ms", take_timeout, false},
	{"CDB:%*%b", take_cdb, false},
	{0},
};
