/* The states in which a simulated drive takes no reads or writes: asleep, locked and the like. */
#include <scsi/sg_lib.h>

#include "drive/sim/internal.h"

#define SPIN_UP (8 * SECOND)

/* An ATA drive spins up by itself, and so does a SCSI drive in standby. A stopped one must
 * be told. */
static bool wakes_itself(const struct sim *sim)
{
	return is_ata_drive(sim) || sim->spec.standby > 0;
}

/* The kernel read the partition table, so the drive's cache holds it. */
bool is_read_in_sleep(const struct task *task)
{
	return task->sim->firmware.stopped && wakes_itself(task->sim) &&
	       task->meaning.action == CDB_READ && !task->meaning.fua &&
	       task->meaning.lba + task->meaning.blocks <= blocks_of(task->sim, 64);
}

static bool wakes(const struct task *task, bool media)
{
	const struct sim *sim = task->sim;

	/* The kernel resumes a suspended disk for any command. */
	if (task->meaning.action == CDB_START || sim->spec.suspended > 0)
		return true;
	if (sim->spec.query_wakes > 0 && !media)
		return task->meaning.ata_command != ATA_CHECK_POWER_MODE;
	return wakes_itself(sim) && !is_read_in_sleep(task) &&
	       (media || task->meaning.ata_command == ATA_SMART ||
		task->command.cdb.bytes[0] == SCSI_LOG_SENSE);
}

uint64_t check_ready(struct task *task)
{
	struct sim *sim = task->sim;
	const struct spec *spec = &sim->spec;
	uint8_t opcode = task->command.cdb.bytes[0];
	bool media = task->meaning.action == CDB_READ || task->meaning.action == CDB_WRITE;
	bool needs_medium = media || opcode == SCSI_TEST_UNIT_READY;
	bool asks_capacity = opcode == SCSI_READ_CAPACITY_10 || opcode == SCSI_SERVICE_ACTION_IN;

	if (spec->no_medium > 0 && needs_medium) {
		set_sense(task, SPC_SK_NOT_READY, 0x3a, 0);
	} else if (spec->alua_standby > 0 && (needs_medium || asks_capacity)) {
		set_sense(task, SPC_SK_NOT_READY, 0x04, 0x0b);
	} else if (spec->reserved > 1 && media) {
		task->reply.status = SAM_STAT_RESERVATION_CONFLICT;
	} else if (spec->locked > 0 && media && spec->old_libata > 0) {
		set_sense(task, SPC_SK_ABORTED_COMMAND, 0, 0);
	} else if (spec->locked > 0 && media) {
		set_sense(task, SPC_SK_DATA_PROTECT, is_ata_drive(sim) ? 0x74 : 0x20,
			  is_ata_drive(sim) ? 0x71 : 0x02);
	} else if (sim->firmware.stopped && wakes(task, media)) {
		sim->firmware.stopped = false;
		return SPIN_UP;
	} else if (sim->firmware.stopped && needs_medium && !wakes_itself(sim)) {
		set_sense(task, SPC_SK_NOT_READY, 0x04, 0x02);
	}
	return 0;
}
