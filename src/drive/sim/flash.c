/* An SSD: pages spread over channels that read in parallel, and a write buffer that drains at a
 * steady rate. */
#include <math.h>

#include "drive/sim/internal.h"

enum { PAGE = 16384 };

static double with_noise(struct sim *sim, double time)
{
	return time * (0.85 + 0.3 * random_fraction(&sim->random)) * (1 + firmware_drift(sim));
}

static uint64_t read_time(struct sim *sim, const struct task *task)
{
	unsigned channels = (unsigned)fmin(sim->spec.channels, sim->spec.window);
	uint64_t first = task->meaning.lba * sim->block_size, done = 0;

	for (uint64_t page = first / PAGE; page * PAGE < first + task->command.length; page++) {
		uint64_t *free = &sim->flash.channel_free[(page + scramble(page >> 10)) % channels];

		*free = MAX(*free, sim_time(sim)) +
			(uint64_t)with_noise(sim, sim->spec.read_us * 1e3);
		done = MAX(done, *free);
	}
	return done;
}

/* The SLC cache empties at the slow rate whenever nothing is being programmed. */
static double slc_speed(struct sim *sim, uint32_t bytes)
{
	const struct spec *spec = &sim->spec;
	struct flash *flash = &sim->flash;
	double idle = to_seconds(surplus(sim_time(sim), flash->programmed_at));

	flash->slc_bytes =
		fmax(0, flash->slc_bytes - idle * spec->media_mb_s * 1e6 * spec->slc_ratio);
	if (spec->slc_mib > 0 && flash->slc_bytes + bytes > spec->slc_mib * MIB)
		return spec->slc_ratio;
	flash->slc_bytes += bytes;
	return 1;
}

static uint64_t write_time(struct sim *sim, const struct task *task)
{
	struct flash *flash = &sim->flash;
	double byte_time = 1e3 / sim->spec.media_mb_s / slc_speed(sim, task->command.length);

	flash->programmed_at = MAX(flash->programmed_at, sim_time(sim)) +
			       (uint64_t)with_noise(sim, task->command.length * byte_time);
	if (is_durable(task))
		return flash->programmed_at + (uint64_t)(sim->spec.program_us * 1e3);
	return surplus(flash->programmed_at, (uint64_t)(sim->spec.cache_kib * 1024 * byte_time));
}

/* Past a cliff, the controller spends so long on each command of a stream that it sets the pace. */
static uint64_t past_cliff(struct sim *sim, const struct task *task, uint64_t done)
{
	const struct spec *spec = &sim->spec;
	bool write = task->meaning.action == CDB_WRITE;
	double pages = ceil(task->command.length / (double)PAGE);
	double bus = spec->overhead_us * 1e3 + task->command.length * 1e3 / spec->bus_mb_s;
	double media = write ? task->command.length * 1e3 / spec->media_mb_s
			     : pages * spec->read_us * 1e3 / spec->channels;
	double time = fmax(bus, media) * (1 + firmware_drift(sim)) / stream_speed(task);

	if (task->meaning.lba != sim->flash.last_end || stream_speed(task) == 1)
		return done;
	sim->flash.paced_until = MAX(sim->flash.paced_until, sim_time(sim)) + (uint64_t)time;
	return MAX(done, sim->flash.paced_until);
}

void flash_accept(struct task *task)
{
	struct sim *sim = task->sim;
	uint64_t done = sim->flash.programmed_at;

	if (task->meaning.action != CDB_FLUSH) {
		done = task->meaning.action == CDB_READ ? read_time(sim, task)
							: write_time(sim, task);
		done = past_cliff(sim, task, done);
		sim->flash.last_end = task->meaning.lba + task->meaning.blocks;
	}
	events_add(sim->events, done, firmware_finish, task);
}
