/* A simulated drive's controller: moves data over the bus, and injects most of the faults. */
#include <math.h>
#include <scsi/sg_lib.h>
#include <scsi/sg_unaligned.h>

#include "drive/sim/adapter.h"
#include "drive/sim/internal.h"

/* After its trigger, a fault hits the first command that comes within this time. */
#define ARMED_TIME (50 * MILLISECOND)
#define TRIM_TIME (500 * MICROSECOND)

void set_sense(struct task *task, uint8_t key, uint8_t asc, uint8_t ascq)
{
	/* Older libata has no sense of its own for these, and makes up "Unaligned
	 * write command". */
	if (key == SPC_SK_ABORTED_COMMAND && task->sim->spec.old_libata > 0) {
		key = SPC_SK_ILLEGAL_REQUEST;
		asc = 0x21;
		ascq = 0x04;
	}
	task->reply = (struct reply){0};
	reply_set_sense(&task->reply, key, asc, ascq);
}

static uint64_t next_stall(struct sim *sim, uint64_t after)
{
	return after + from_seconds(-sim->spec.stall_every_s * log(random_fraction(&sim->random)));
}

void firmware_init(struct sim *sim)
{
	sim->firmware = (struct firmware){
		.write_cache = sim->spec.wce > 0,
		.stopped = sim->spec.asleep + sim->spec.standby + sim->spec.suspended > 0,
		.next_stall = sim->spec.stall_every_s > 0 ? next_stall(sim, 0) : NEVER,
	};
	sim->firmware.drift_period = 30 + 170 * random_fraction(&sim->random);
	sim->firmware.drift_phase = random_fraction(&sim->random);
	if (sim->spec.rpm > 0)
		platter_init(&sim->arm.platter, &sim->spec, sim->blocks);
}

double firmware_drift(const struct sim *sim)
{
	const struct firmware *firmware = &sim->firmware;

	if (sim->spec.drift <= 0)
		return 0;
	double cycles = to_seconds(sim_time(sim)) / firmware->drift_period + firmware->drift_phase;

	return sim->spec.drift * (1 + sin(2 * M_PI * cycles)) / 2;
}

double stream_speed(const struct task *task)
{
	const struct spec *spec = &task->sim->spec;
	double edge = task->meaning.action == CDB_WRITE ? spec->write_cliff : spec->read_cliff;

	if (!is_above(task, edge))
		return 1;
	return pow(spec->cliff_ratio, fmin(1, log2(task->depth / edge) / spec->cliff_span));
}

bool is_durable(const struct task *task)
{
	if (task->sim->spec.nv_cache > 0)
		return false;
	return !task->sim->firmware.write_cache ||
	       (task->meaning.fua && task->sim->spec.ignore_fua <= 0);
}

bool is_blank(const struct task *task)
{
	return task->meaning.action == CDB_READ &&
	       medium_is_blank(task->sim->medium, task->meaning.lba);
}

void firmware_freeze(struct sim *sim, uint64_t duration)
{
	sim->firmware.frozen_until = MAX(sim->firmware.frozen_until, sim_time(sim) + duration);
}

/* When the controller, which does one thing at a time, will have moved a command's data. */
static uint64_t use_bus(struct task *task)
{
	struct sim *sim = task->sim;
	const struct spec *spec = &sim->spec;
	double sharers = sim->leader->members * adapter_transfer(task->command.length);
	double time =
		spec->overhead_us * 1e3 + task->command.length * 1e3 * sharers / spec->bus_mb_s;

	if (spec->rpm <= 0)
		time *= 1 + firmware_drift(sim);
	sim->firmware.bus_free = MAX(sim->firmware.bus_free, sim_time(sim)) + (uint64_t)time;
	return sim->firmware.bus_free;
}

static void respond(struct task *task, uint64_t when)
{
	struct sim *sim = task->sim;

	if (sim_time(sim) >= sim->firmware.next_stall) {
		firmware_freeze(sim, from_seconds(sim->spec.stall_s));
		sim->firmware.next_stall = next_stall(sim, sim->firmware.frozen_until);
	}
	events_add(sim->events, MAX(when, sim->firmware.frozen_until), kernel_complete, task);
}

static bool fault_hits(struct task *task, double edge)
{
	return is_above(task, edge) && chance(task->sim, task->sim->spec.fault_rate);
}

static bool has_effect(const struct task *task, enum effect effect)
{
	return task->triggered && task->sim->spec.effect == (int)effect;
}

static bool armed_fault_hits(struct sim *sim, enum effect effect)
{
	if (sim->spec.effect != (int)effect || sim_time(sim) >= sim->firmware.armed_until)
		return false;
	sim->firmware.armed_until = 0;
	return true;
}

/* How many blocks carry on from `first`. A stripe puts distant ones side by side. */
static uint32_t run_length(const uint8_t *data, const struct stamp *first, uint32_t blocks,
			   size_t block_size)
{
	struct stamp last;

	while (blocks > 1 && !(stamp_read(data + (blocks - 1) * block_size, &last) &&
			       last.lba == first->lba + blocks - 1))
		blocks--;
	return blocks;
}

/* The same for a command in which the block layer may have merged several writes. */
static uint32_t same_write_length(const uint8_t *data, const struct stamp *first, uint32_t blocks,
				  size_t block_size)
{
	uint32_t count = 1;
	struct stamp next;

	while (count < blocks && stamp_read(data + count * block_size, &next) &&
	       next.generation == first->generation && next.lba == first->lba + count)
		count++;
	return count;
}

static void store(struct task *task)
{
	struct sim *sim = task->sim;
	const struct spec *spec = &sim->spec;
	uint32_t blocks = task->meaning.blocks;
	uint32_t shift = fault_hits(task, spec->misplace_write) ? blocks : 0;
	bool damage = fault_hits(task, spec->damage_write);

	if (has_effect(task, EFFECT_LOSS) || armed_fault_hits(sim, EFFECT_LOSS) ||
	    fault_hits(task, spec->lose_write))
		blocks = 0;
	if (fault_hits(task, spec->tear_write))
		blocks /= 2;
	for (uint32_t done = 0, count; done < blocks; done += count) {
		const uint8_t *data = task->data + (size_t)done * sim->block_size;
		struct stamp stamp;
		bool stamped = stamp_read(data, &stamp);

		count = (task->tag >= BLOCK_TAG ? same_write_length : run_length)(
			data, &stamp, blocks - done, sim->block_size);
		stamp.lba += shift;
		medium_write(sim->medium, task->meaning.lba + done, count, &stamp,
			     damage || !stamped);
	}
}

/* The INFORMATION field of fixed-format sense data holds 32 bits. */
static void name_failed_block(struct reply *reply, uint64_t lba)
{
	enum { VALID = 0x80, INFORMATION = 3 };

	if (lba > UINT32_MAX)
		return;
	reply->sense[0] |= VALID;
	sg_put_unaligned_be32(lba, reply->sense + INFORMATION);
}

static void load(struct task *task)
{
	struct sim *sim = task->sim;
	double place = ratio_of(task->meaning.lba, sim->blocks);

	if (place >= sim->spec.bad_from && place < sim->spec.bad_to) {
		firmware_freeze(sim, from_seconds(sim->spec.bad_s));
		sim->firmware.media_errors++;
		sim->firmware.last_error_lba = task->meaning.lba;
		set_sense(task, SPC_SK_MEDIUM_ERROR, 0x11, 0);
		name_failed_block(&task->reply, task->meaning.lba);
		return;
	}
	if (chance(sim, sim->spec.foreign_write_rate)) {
		medium_write(sim->medium, task->meaning.lba, 1,
			     &(struct stamp){.run = sim->kernel.done}, true);
		sim->kernel.done++;
	}
	task->unfetched = true;
	task->garbled = has_effect(task, EFFECT_LOSS) || fault_hits(task, sim->spec.garble_above);
	if (chance(sim, sim->spec.recovered_rate))
		set_sense(task, SPC_SK_RECOVERED_ERROR, 0x18, 0);
	else if (chance(sim, sim->spec.short_rate))
		task->reply.residual = task->command.length / 2;
}

void firmware_finish(void *subject)
{
	struct task *task = subject;

	task = task->whole ? task->whole : task;
	if (task->pieces && --task->pieces)
		return;
	if (task->meaning.action == CDB_READ)
		load(task);
	else if (task->meaning.action == CDB_WRITE)
		store(task);
	respond(task, task->meaning.action == CDB_READ ? use_bus(task) : 0);
}

static void to_mechanism(void *subject)
{
	struct task *task = subject;

	task->arrived = sim_time(task->sim);
	if (task->sim->arms)
		arms_accept(task);
	else if (task->sim->spec.rpm > 0)
		arm_accept(task);
	else
		flash_accept(task);
}

static void trigger_fault(struct sim *sim)
{
	if (sim->spec.effect == EFFECT_STALL)
		firmware_freeze(sim, from_seconds(sim->spec.freeze_s));
	else
		sim->firmware.armed_until = sim_time(sim) + ARMED_TIME;
}

static int unqueued_kind_of(const struct task *task)
{
	if (task->meaning.action == CDB_FLUSH)
		return UNQUEUED_FLUSH;
	if (task->meaning.ata_command == ATA_IDENTIFY)
		return UNQUEUED_IDENTIFY;
	if (task->meaning.ata_command == ATA_SMART)
		return UNQUEUED_SMART;
	return task->command.cdb.bytes[0] == SCSI_INQUIRY ? UNQUEUED_INQUIRY : UNQUEUED_NONE;
}

static bool link_fails(const struct task *task)
{
	const struct spec *spec = &task->sim->spec;

	return chance(task->sim,
		      spec->link_error_rate +
			      spec->link_errors_a_gib * ratio_of(task->command.length, GIB));
}

static void report_link_error(struct task *task)
{
	task->sim->firmware.link_errors++;
	task->link_failed = true;
	set_sense(task, SPC_SK_ABORTED_COMMAND, 0x47, 0);
}

static void check_transfer(struct task *task)
{
	struct sim *sim = task->sim;
	const struct spec *spec = &sim->spec;

	if (spec->size_kib > 0 && task->command.length > spec->size_kib * 1024 &&
	    chance(sim, spec->fault_rate))
		trigger_fault(sim);
	if (task->meaning.lba + task->meaning.blocks > sim->blocks) {
		set_sense(task, SPC_SK_ILLEGAL_REQUEST, 0x21, 0);
	} else if (task->meaning.fua && spec->broken_fua > 0) {
		set_sense(task, SPC_SK_ILLEGAL_REQUEST, 0x24, 0);
	} else if (fault_hits(task, spec->reset_above)) {
		set_sense(task, SPC_SK_UNIT_ATTENTION, 0x29, 0);
	} else if (chance(sim, spec->attention_rate)) {
		set_sense(task, SPC_SK_UNIT_ATTENTION, 0x2a, 0x01);
	} else if (link_fails(task)) {
		report_link_error(task);
	} else if (armed_fault_hits(sim, EFFECT_ERROR) || fault_hits(task, spec->error_above)) {
		set_sense(task, SPC_SK_ABORTED_COMMAND, 0, 0);
	}
}

/* Commands that some USB bridges and drives never answer. */
static bool is_never_answered(const struct task *task)
{
	const struct spec *spec = &task->sim->spec;
	const uint8_t *cdb = task->command.cdb.bytes;
	bool asks_mode = cdb[0] == SCSI_MODE_SENSE_6 || cdb[0] == SCSI_MODE_SENSE_10;

	if (task->meaning.ata_command == ATA_READ_LOG_EXT)
		return spec->log_hangs > 0 && task->meaning.lba == ATA_LOG_DIRECTORY;
	if (cdb[0] == SCSI_READ_10 || cdb[0] == SCSI_WRITE_10)
		return spec->read10_hangs > 0 && task->sim->blocks > UINT32_MAX;
	return spec->query_hangs > 0 &&
	       ((cdb[0] == SCSI_INQUIRY && cdb[1]) || (asks_mode && cdb[2] == MODE_CACHING));
}

/* libata reports a time-out as an aborted command. */
static void hang(struct task *task)
{
	if (task->sim->spec.bus == SIM_SATA)
		set_sense(task, SPC_SK_ABORTED_COMMAND, 0, 0);
	else
		task->reply.host_status = HOST_TIME_OUT;
	respond(task, sim_time(task->sim) + COMMAND_TIMEOUT);
}

void firmware_receive(void *subject)
{
	struct task *task = subject;
	struct sim *sim = task->sim;
	enum cdb_action action = task->meaning.action;
	bool media = action == CDB_READ || action == CDB_WRITE;

	if (!task->among_others)
		sim->firmware.armed_until = 0;
	else if (sim->spec.mixed && unqueued_kind_of(task) == sim->spec.mixed &&
		 chance(sim, sim->spec.mixed_rate))
		trigger_fault(sim);
	task->triggered = trigger_fires(task);
	if (has_effect(task, EFFECT_STALL))
		trigger_fault(sim);
	if (has_effect(task, EFFECT_ERROR))
		set_sense(task, SPC_SK_ABORTED_COMMAND, 0, 0);
	uint64_t spin_up = check_ready(task);

	if (spin_up)
		firmware_freeze(sim, spin_up);
	if (media && !task->reply.status)
		check_transfer(task);
	else if (action == CDB_FLUSH && link_fails(task))
		report_link_error(task);

	if (task->reply.status ||
	    (action == CDB_FLUSH && sim->spec.ignore_flush + sim->spec.nv_cache > 0)) {
		respond(task, use_bus(task));
	} else if (is_never_answered(task) || has_effect(task, EFFECT_HANG) ||
		   (media && (armed_fault_hits(sim, EFFECT_HANG) ||
			      fault_hits(task, sim->spec.hang_above)))) {
		hang(task);
	} else if (action == CDB_TRIM) {
		if (trim_execute(task))
			respond(task, use_bus(task) + TRIM_TIME);
		else
			hang(task);
	} else if (is_blank(task) || is_read_in_sleep(task)) {
		firmware_finish(task);
	} else if (action == CDB_READ) {
		to_mechanism(task);
	} else if (action == CDB_WRITE || action == CDB_FLUSH) {
		events_add(sim->events, use_bus(task), to_mechanism, task);
	} else {
		(task->meaning.ata ? answer_ata : answer_scsi)(task);
		respond(task, use_bus(task));
	}
}
