/* What the simulated host's sysfs would say. */
#include <string.h>

#include "core/text.h"
#include "sim/internal.h"

bool has_vanished(const struct sim *sim)
{
	return sim->spec.vanish_s > 0 && to_seconds(sim_time(sim)) >= sim->spec.vanish_s;
}

static void view_path(const struct spec *spec, struct path *path)
{
	static const struct path paths[] = {
		[SIM_SCSI] = {.bus = BUS_SCSI, .driver = "sim-sas", .adapter = "ffff:0001"},
		[SIM_SATA] = {.bus = BUS_SATA, .driver = "sim-ahci", .adapter = "ffff:0002"},
		[SIM_HBA] = {.bus = BUS_SATA, .driver = "sim-sas", .adapter = "ffff:0001"},
		[SIM_UAS] = {.bus = BUS_UAS, .driver = "uas", .bridge = "ffff:0003"},
		[SIM_USB] = {.bus = BUS_USB, .driver = "usb-storage", .bridge = "ffff:0004"},
	};

	*path = paths[spec->bus];
	text_escape(path->node, sizeof(path->node), spec->name, strlen(spec->name));
	TEXT_SET(path->block, "%s", spec->no_block_node > 0 ? "" : "sdX");
	TEXT_SET(path->kernel, "simulated");
	path->libata = spec->bus == SIM_SATA;
	path->depth_writable = !path_is_usb(path);
	path->max_sectors_kb = (unsigned)spec->max_kib;
	path->max_transfer = path->max_sectors_kb * 1024;
}

static void sim_view(struct backend *backend, struct host_view *view)
{
	const struct sim *sim = sim_of(backend);
	const struct spec *spec = &sim->spec;
	uint8_t inquiry[36];

	*view = (struct host_view){
		.bytes = sim->blocks * sim->block_size,
		.queue_depth = sim->kernel.queue_depth,
		.can_queue = (unsigned)spec->can_queue,
		.simulated = true,
		.read_only = spec->read_only > 0,
		.host_managed = spec->host_managed > 0,
	};
	view_path(spec, &view->path);
	make_inquiry(sim, inquiry);
	parse_inquiry((struct bytes){inquiry, sizeof(inquiry)}, &view->inquiry);
	if (view->path.bus == BUS_SATA)
		make_ata_information(sim, view->ata_information);
	TEXT_SET(view->attachment, "simulated");
	if (spec->shared > 0) {
		TEXT_SET(view->host, "shared");
		TEXT_SET(view->uplink, "shared");
	}
}

static int sim_counters(struct backend *backend, struct counters *counters, struct error *error)
{
	const struct sim *sim = sim_of(backend);
	uint64_t foreign = (uint64_t)(sim->spec.foreign_iops * to_seconds(sim_time(sim)));

	if (has_vanished(sim))
		return fail(error, ERROR_FAILED, "the drive was removed");
	*counters = (struct counters){sim->kernel.done + foreign, sim->kernel.failed,
				      sim->kernel.queue_depth, sim->cpu_time};
	return 0;
}

static int sim_set_queue_depth(struct backend *backend, unsigned depth, struct error *error)
{
	struct sim *sim = sim_of(backend);

	if (sim->spec.bus >= SIM_UAS || !depth || depth > sim->spec.can_queue || has_vanished(sim))
		return fail(error, ERROR_FAILED, "cannot set queue_depth to %u", depth);
	if (sim->spec.bus == SIM_SATA)
		depth = MIN(depth, MAX(1, (unsigned)sim->spec.ncq));
	sim->kernel.queue_depth = depth;
	sim->kernel.ncq_dropped = false;
	return 0;
}

static int sim_claim(struct backend *backend, enum claim *claim, struct error *error)
{
	const struct spec *spec = &sim_of(backend)->spec;

	(void)error;
	*claim = spec->mounted > 0 ? CLAIM_BUSY : CLAIM_HELD;
	if (spec->no_block_node > 0)
		*claim = CLAIM_NO_BLOCK_NODE;
	return 0;
}

static void sim_users(struct backend *backend, char *text, size_t size)
{
	text_set(text, size, "%s",
		 sim_of(backend)->spec.mounted > 0 ? "mounted on /simulated" : "");
}

static int sim_signature(struct backend *backend, char *text, size_t size, struct error *error)
{
	(void)error;
	text_set(text, size, "%s",
		 sim_of(backend)->spec.signature > 0 ? "a signature of type ext4 on /dev/sdX" : "");
	return 0;
}

/* A simulated drive ends with the process, so there is nothing to outlive. */
static struct undo *sim_guard(struct backend *backend, struct error *error)
{
	(void)error;
	return &sim_of(backend)->undo;
}

const struct host_ops sim_host = {
	.view = sim_view,
	.counters = sim_counters,
	.set_queue_depth = sim_set_queue_depth,
	.claim = sim_claim,
	.users = sim_users,
	.signature = sim_signature,
	.guard = sim_guard,
};
