/* Reads the messages of adapters, USB ports, the IOMMU and system sleep. */
#include "logs/diagnose/reader.h"

#define PCI " %x:%2:%2.%u:"

/* Other drivers use the same words, so a message has to begin with the adapter's or port's name. */
enum { NEAR_NAME = 10 };

static struct phrase pci_name(uint64_t domain, const uint64_t *slot)
{
	return format_phrase("%04x:%02x:%02x.%u", (uint16_t)domain, (uint8_t)slot[0],
			     (uint8_t)slot[1], (uint8_t)slot[2]);
}

static void name_adapter(struct kernel_log *log, enum adapter_kind kind, const char *name)
{
	log->subject = log->adapter = log_device(log, KIND_ADAPTER, name);
	if (log->adapter != &log->discarded)
		log->adapter->adapter_kind = kind;
}

static void take_ata_adapter(struct kernel_log *log, const struct captures *got)
{
	name_adapter(log, ADAPTER_ATA, pci_name(got->numbers[0], got->numbers + 1).text);
	log->ata_adapter = log->adapter;
}

static void take_sas_adapter(struct kernel_log *log, const struct captures *got)
{
	name_adapter(log, ADAPTER_SAS, pci_name(got->numbers[0], got->numbers + 1).text);
}

static void take_usb_adapter(struct kernel_log *log, const struct captures *got)
{
	name_adapter(log, ADAPTER_USB, pci_name(got->numbers[0], got->numbers + 1).text);
}

static void take_mpt_adapter(struct kernel_log *log, const struct captures *got)
{
	name_adapter(
		log, ADAPTER_SAS,
		format_phrase("mpt%usas_cm%u", (uint8_t)got->numbers[0], (uint8_t)got->numbers[1])
			.text);
}

static void take_other_sas_adapter(struct kernel_log *log, const struct captures *got)
{
	(void)got;
	name_adapter(log, ADAPTER_SAS, "SCSI adapter");
}

static void take_other_usb_adapter(struct kernel_log *log, const struct captures *got)
{
	(void)got;
	name_adapter(log, ADAPTER_USB, "xhci-hcd");
}

static void take_pci_ids(struct kernel_log *log, const struct captures *got, enum adapter_kind kind)
{
	name_adapter(log, kind, pci_name(got->numbers[0], got->numbers + 1).text);
	TEXT_SET(log->adapter->id, "%04x:%04x", (uint16_t)got->numbers[4],
		 (uint16_t)got->numbers[5]);
}

/* The PCI classes of IDE and SATA controllers. */
static void take_ata_class(struct kernel_log *log, const struct captures *got)
{
	take_pci_ids(log, got, ADAPTER_ATA);
}

/* Those of RAID and SAS controllers. */
static void take_sas_class(struct kernel_log *log, const struct captures *got)
{
	take_pci_ids(log, got, ADAPTER_SAS);
}

/* Some SATA controllers make their transfers under another function's number. */
static bool name_pci_device(struct kernel_log *log, uint64_t domain, const uint64_t *slot)
{
	struct logged_device *known = log_find(log, pci_name(domain, slot).text);

	if (!known)
		known = log_find(log,
				 pci_name(domain, (const uint64_t[]){slot[0], slot[1], 0}).text);
	log->subject = log->adapter = known ? known : &log->discarded;
	return known;
}

static void take_pci_device(struct kernel_log *log, const struct captures *got)
{
	struct logged_device *known =
		log_find(log, pci_name(got->numbers[0], got->numbers + 1).text);

	log->subject = log->adapter = known ? known : &log->discarded;
}

/* The devices on bus 0 are the chipset's, and its graphics often cause faults that do no harm. */
static void take_iommu_fault(struct kernel_log *log, const struct captures *got)
{
	log->iommu_fault = !name_pci_device(log, 0, got->numbers) && got->numbers[0];
}

static void take_usb_port(struct kernel_log *log, const struct captures *got)
{
	struct phrase name = format_phrase("%u-%.24s", (uint8_t)got->numbers[0], got->texts[0]);

	log->subject = log->usb_port = log_device(log, KIND_USB_PORT, name.text);
}

static void take_usb_storage(struct kernel_log *log, const struct captures *got)
{
	take_usb_port(log, got);
	log->new_usb_device = log->usb_port;
}

static void take_usb_device(struct kernel_log *log, const struct captures *got)
{
	struct phrase id =
		format_phrase("%04x:%04x", (uint16_t)got->numbers[0], (uint16_t)got->numbers[1]);
	struct logged_device *port = log->usb_port;

	if (!port || log->subject != port)
		return;
	if (*port->id && strcmp(port->id, id.text) != 0)
		port = replace_device(log, port, id.text);
	TEXT_SET(port->id, "%s", id.text);
	log->subject = log->usb_port = log->new_usb_device = port;
}

static void take_root_hub(struct kernel_log *log, const struct captures *got)
{
	(void)got;
	log->subject = &log->discarded;
}

static void take_suspend(struct kernel_log *log, const struct captures *got)
{
	(void)got;
	log->resuming = true;
}

static void take_resume(struct kernel_log *log, const struct captures *got)
{
	(void)got;
	log->resuming = false;
}

void take_usb_sign(struct kernel_log *log, const struct sign *sign)
{
	if (log->resuming || !log->usb_port || log->subject != log->usb_port ||
	    log->words_after_name > NEAR_NAME)
		return;
	count_sign(log->usb_port, sign);
	log->reset_usb_port = log->usb_port;
	/* uas resets the port between two messages about its host. */
	if (log->scsi && log->scsi->facts & F_UAS && !log->scsi->usb_port)
		log->scsi->usb_port = log->usb_port;
}

void take_adapter_sign(struct kernel_log *log, const struct sign *sign)
{
	if (log->adapter && log->subject == log->adapter && log->words_after_name <= NEAR_NAME)
		count_sign(log->adapter, sign);
}

const struct message_form host_forms[] = {
	{"ahci" PCI "|ata_%l" PCI "|sata_%l" PCI "|sata_sil24" PCI "|pata_%l" PCI, take_ata_adapter,
	 true},
	{"mpt?sas" PCI "|mpi3mr" PCI "|megaraid_sas" PCI "|aacraid" PCI "|hpsa" PCI "|smartpqi" PCI
	 "|mvsas" PCI "|pm80xx" PCI "|isci" PCI,
	 take_sas_adapter, true},
	{"xhci_hcd" PCI "|ehci-pci" PCI, take_usb_adapter, true},
	{"mpt%usas_cm%u:|mpt%usas%u:", take_mpt_adapter, true},
	{"mptbase: ioc%u:|mptscsih: ioc%u:|mpi3mr%u:|aacraid:", take_other_sas_adapter, true},
	{"using xhci", take_root_hub, false},
	{"xhci?hcd:|xhci-%l %w:|tegra-xusb %w:", take_other_usb_adapter, true},
	{"pci" PCI " [%x:%x] type %2 class 0x0101|pci" PCI " [%x:%x] type %2 class 0x0106",
	 take_ata_class, false},
	{"pci" PCI " [%x:%x] type %2 class 0x0104|pci" PCI " [%x:%x] type %2 class 0x0107",
	 take_sas_class, false},
	{"0%x:%2:%2.%u:", take_pci_device, true},
	{"Request device [%2:%2.%u]|Request device [0x%2:0x%2.%u]|IO_PAGE_FAULT device=%2:%2.%u|"
	 "IO_PAGE_FAULT device=0000:%2:%2.%u",
	 take_iommu_fault, true},
	{"usb usb%u:", take_root_hub, true},
	{"usb %u-%w:", take_usb_port, true},
	{"usb-storage %u-%w:", take_usb_storage, true},
	{"^New USB device found, idVendor=%x, idProduct=%x", take_usb_device, false},
	{"PM: suspend entry|PM: hibernation: hibernation entry|Waking up from system sleep",
	 take_suspend, false},
	{"PM: suspend exit|hibernation exit|Restarting tasks|Linux version %u.", take_resume,
	 false},
	{0},
};
