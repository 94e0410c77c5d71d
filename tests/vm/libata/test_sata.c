/*
 * A libata host adapter for the test guest only. Its drive is drive.py, outside the guest.
 *
 * Each virtio-serial device is an adapter with one port, and its serial port 1 is the cable.
 * spindle/sata.py is the other end. Errors are reported to libata as the ahci driver reports them.
 */
#include <linux/libata.h>
#include <linux/module.h>
#include <linux/version.h>
#include <linux/virtio.h>
#include <linux/virtio_config.h>
#include <scsi/scsi_host.h>
#include <uapi/linux/virtio_console.h>

#define LINUX_6_1 (LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0))

enum { FIS_BYTES = 20, TAGS = ATA_TAG_INTERNAL + 1, MAX_SEGMENTS = 168, SERIAL_PORT = 1 };
enum { CONTROL_OUT = 3, FROM_DRIVE, TO_DRIVE, QUEUES };

/* Precedes the data in both directions. A message to the drive without a FIS is a COMRESET. */
struct header {
	u32 tag;
	u32 sequence; /* tells a reply from that of an earlier command with the same tag */
	u32 bytes; /* of data that follow */
	u32 zeros; /* bytes that complete the data, and are not sent */
	u32 serror; /* the SError bits of a transfer that reaches the adapter damaged */
	u8 fis[FIS_BYTES];
};

/* The port's lock protects all of it. */
struct adapter {
	struct ata_port *port;
	struct virtqueue *queues[QUEUES];
	struct virtio_console_control open_message;
	u32 scontrol;
	u32 sequences[TAGS];
	u8 results[TAGS][FIS_BYTES];
	struct header reply;
	size_t received; /* of the reply and its data */
};

static struct adapter *adapter_of(struct ata_port *port)
{
	return port->host->private_data;
}

static int transmit(struct adapter *adapter, const struct header *header, struct scatterlist *data)
{
	struct virtqueue *queue = adapter->queues[TO_DRIVE];
	struct scatterlist first, *parts[] = {&first, data};
	unsigned int length;
	void *copy;
	int error;

	while ((copy = virtqueue_get_buf(queue, &length)))
		kfree(copy);
	copy = kmemdup(header, sizeof(*header), GFP_ATOMIC);
	if (!copy)
		return -ENOMEM;
	sg_init_one(&first, copy, sizeof(*header));
	error = virtqueue_add_sgs(queue, parts, header->bytes ? 2 : 1, 0, copy, GFP_ATOMIC);
	if (error)
		kfree(copy);
	virtqueue_kick(queue);
	return error;
}

static unsigned int issue(struct ata_queued_cmd *qc)
{
	struct adapter *adapter = adapter_of(qc->ap);
	struct header header = {.tag = qc->tag, .sequence = ++adapter->sequences[qc->tag]};

	if (ata_is_data(qc->tf.protocol) && qc->dma_dir == DMA_TO_DEVICE)
		header.bytes = qc->nbytes;
	ata_tf_to_fis(&qc->tf, 0, 1, header.fis);
	memset(adapter->results[qc->tag], 0, FIS_BYTES);
	adapter->results[qc->tag][2] = ATA_DRDY;
	return transmit(adapter, &header, qc->sg) ? AC_ERR_SYSTEM : 0;
}

/* NULL if the command has been aborted or has timed out. */
static struct ata_queued_cmd *command_of_reply(struct adapter *adapter)
{
	const struct header *reply = &adapter->reply;

	if (reply->tag >= TAGS || reply->sequence != adapter->sequences[reply->tag])
		return NULL;
	return ata_qc_from_tag(adapter->port, reply->tag);
}

static void complete_command(struct adapter *adapter, struct ata_queued_cmd *qc)
{
	const struct header *reply = &adapter->reply;
	struct ata_eh_info *error = &adapter->port->link.eh_info;

	if (reply->serror) {
		ata_ehi_clear_desc(error);
		ata_ehi_push_desc(error, "irq_stat 0x08000000, interface fatal error");
		error->serror |= reply->serror;
		error->err_mask |= AC_ERR_ATA_BUS;
		error->action |= ATA_EH_RESET;
		ata_port_freeze(adapter->port);
	} else if (reply->fis[2] & ATA_ERR && ata_is_ncq(qc->tf.protocol)) {
		/* libata has to read log 10h to learn which command failed. */
		ata_ehi_clear_desc(error);
		ata_ehi_push_desc(error, "irq_stat 0x40000008");
		error->err_mask |= AC_ERR_DEV;
		ata_port_abort(adapter->port);
	} else {
		if (reply->zeros && qc->dma_dir == DMA_FROM_DEVICE)
			sg_zero_buffer(qc->sg, qc->n_elem, reply->zeros, reply->bytes);
		memcpy(adapter->results[qc->tag], reply->fis, FIS_BYTES);
		if (reply->fis[2] & ATA_ERR)
			qc->err_mask |= AC_ERR_DEV;
		ata_qc_complete(qc);
	}
}

/* Takes bytes up to the end of a header or of its data, and returns how many. */
static size_t consume(struct adapter *adapter, const u8 *bytes, size_t length)
{
	struct header *reply = &adapter->reply;
	struct ata_queued_cmd *qc;

	if (adapter->received < sizeof(*reply)) {
		length = min(length, sizeof(*reply) - adapter->received);
		memcpy((u8 *)reply + adapter->received, bytes, length);
	} else {
		size_t offset = adapter->received - sizeof(*reply);

		length = min(length, reply->bytes - offset);
		qc = command_of_reply(adapter);
		if (qc && qc->dma_dir == DMA_FROM_DEVICE)
			sg_pcopy_from_buffer(qc->sg, qc->n_elem, bytes, length, offset);
	}
	adapter->received += length;
	if (adapter->received == sizeof(*reply) + reply->bytes) {
		adapter->received = 0;
		qc = command_of_reply(adapter);
		if (qc)
			complete_command(adapter, qc);
	}
	return length;
}

static int offer_page(struct virtqueue *queue, void *page)
{
	struct scatterlist part;

	sg_init_one(&part, page, PAGE_SIZE);
	return virtqueue_add_inbuf(queue, &part, 1, page, GFP_ATOMIC);
}

static void receive(struct virtqueue *queue)
{
	struct adapter *adapter = queue->vdev->priv;
	unsigned int length;
	unsigned long flags;
	u8 *page;

	spin_lock_irqsave(adapter->port->lock, flags);
	while ((page = virtqueue_get_buf(queue, &length))) {
		for (size_t at = 0; at < length;)
			at += consume(adapter, page + at, length - at);
		offer_page(queue, page);
	}
	virtqueue_kick(queue);
	spin_unlock_irqrestore(adapter->port->lock, flags);
}

#if LINUX_6_1
static bool fill_result(struct ata_queued_cmd *qc)
#else
static void fill_result(struct ata_queued_cmd *qc)
#endif
{
	ata_tf_from_fis(adapter_of(qc->ap)->results[qc->tag], &qc->result_tf);
#if LINUX_6_1
	return true;
#endif
}

/* The link is always up, at 6 Gbps or at the limit that libata has set. */
static int read_scr(struct ata_link *link, unsigned int reg, u32 *value)
{
	u32 scontrol = adapter_of(link->ap)->scontrol;

	if (reg == SCR_STATUS)
		*value = 0x103 | (scontrol & 0xf0 ? scontrol & 0xf0 : 0x30);
	else
		*value = reg == SCR_CONTROL ? scontrol : 0;
	return 0;
}

static int write_scr(struct ata_link *link, unsigned int reg, u32 value)
{
	if (reg == SCR_CONTROL)
		adapter_of(link->ap)->scontrol = value;
	return 0;
}

static int reset_link(struct ata_link *link, unsigned int *class, unsigned long deadline)
{
	unsigned long flags;
	int error;

	spin_lock_irqsave(link->ap->lock, flags);
	error = transmit(adapter_of(link->ap), &(struct header){}, NULL);
	spin_unlock_irqrestore(link->ap->lock, flags);
	if (error)
		return error;
	*class = ATA_DEV_ATA;
	return sata_link_hardreset(link, sata_ehc_deb_timing(&link->eh_context), deadline, NULL,
				   NULL);
}

static struct ata_port_operations port_operations = {
	.inherits = &sata_port_ops,
	.qc_issue = issue,
	.qc_fill_rtf = fill_result,
	.scr_read = read_scr,
	.scr_write = write_scr,
#if LINUX_6_1
	.qc_prep = ata_noop_qc_prep,
	.hardreset = reset_link,
#else
	.reset.hardreset = reset_link,
#endif
};

static const struct ata_port_info port_info = {
	.flags = ATA_FLAG_SATA | ATA_FLAG_NCQ | ATA_FLAG_FPDMA_AUX,
	.pio_mask = ATA_PIO4,
	.udma_mask = ATA_UDMA6,
	.port_ops = &port_operations,
};

static struct scsi_host_template host_template = {
	ATA_NCQ_SHT_QD(KBUILD_MODNAME, ATA_MAX_QUEUE),
	.sg_tablesize = MAX_SEGMENTS,
	.dma_boundary = 0xffffffff,
};

static int find_queues(struct virtio_device *device, struct virtqueue **queues)
{
#if LINUX_6_1
	static const char *const names[QUEUES] = {[0 ... QUEUES - 1] = KBUILD_MODNAME};
	vq_callback_t *callbacks[QUEUES] = {[FROM_DRIVE] = receive};

	return virtio_find_vqs(device, QUEUES, queues, callbacks, names, NULL);
#else
	struct virtqueue_info info[QUEUES] = {[0 ... QUEUES - 1] = {.name = KBUILD_MODNAME}};

	info[FROM_DRIVE].callback = receive;
	return virtio_find_vqs(device, QUEUES, queues, info, NULL);
#endif
}

static int open_serial_port(struct virtio_device *device, struct adapter *adapter)
{
	struct scatterlist part;
	int error = find_queues(device, adapter->queues);

	while (!error && adapter->queues[FROM_DRIVE]->num_free) {
		void *page = (void *)devm_get_free_pages(&device->dev, GFP_KERNEL, 0);

		error = page ? offer_page(adapter->queues[FROM_DRIVE], page) : -ENOMEM;
	}
	if (error)
		return error;
	virtio_device_ready(device);
	adapter->open_message = (struct virtio_console_control){
		.id = cpu_to_virtio32(device, SERIAL_PORT),
		.event = cpu_to_virtio16(device, VIRTIO_CONSOLE_PORT_OPEN),
		.value = cpu_to_virtio16(device, 1),
	};
	sg_init_one(&part, &adapter->open_message, sizeof(adapter->open_message));
	error = virtqueue_add_outbuf(adapter->queues[CONTROL_OUT], &part, 1, adapter, GFP_KERNEL);
	virtqueue_kick(adapter->queues[CONTROL_OUT]);
	virtqueue_kick(adapter->queues[FROM_DRIVE]);
	return error;
}

static int probe(struct virtio_device *device)
{
	const struct ata_port_info *ports[] = {&port_info, NULL};
	struct adapter *adapter = devm_kzalloc(&device->dev, sizeof(*adapter), GFP_KERNEL);
	/* libata maps buffers for DMA, which the PCI function can do and its child cannot. */
	struct ata_host *host = ata_host_alloc_pinfo(device->dev.parent, ports, 1);
	int error;

	if (!adapter || !host)
		return -ENOMEM;
	host->private_data = device->priv = adapter;
	adapter->port = host->ports[0];
	error = open_serial_port(device, adapter);
	return error ? error : ata_host_activate(host, 0, NULL, 0, &host_template);
}

static void detach(struct virtio_device *device)
{
	struct adapter *adapter = device->priv;

	ata_host_detach(adapter->port->host);
	virtio_reset_device(device);
	device->config->del_vqs(device);
}

static const struct virtio_device_id ids[] = {{VIRTIO_ID_CONSOLE, VIRTIO_DEV_ANY_ID}, {}};
static const unsigned int features[] = {VIRTIO_CONSOLE_F_MULTIPORT};

static struct virtio_driver adapter_driver = {
	.driver.name = KBUILD_MODNAME,
	.id_table = ids,
	.feature_table = features,
	.feature_table_size = ARRAY_SIZE(features),
	.probe = probe,
	.remove = detach,
};

module_virtio_driver(adapter_driver);
MODULE_DESCRIPTION("SATA host adapter for tagdepth's test drive");
MODULE_LICENSE("GPL");
