/* Another user of a simulated drive, whose small random reads queue beside tagdepth's. */
#include <math.h>

#include "drive/sim/internal.h"

static void send_backlog(struct sim *sim)
{
	struct foreign *foreign = &sim->foreign;
	uint32_t blocks = MAX(1, FOREIGN_SIZE / sim->block_size);

	for (struct task *task = foreign->tasks;
	     task < foreign->tasks + FOREIGN_DEPTH && foreign->backlog; task++) {
		if (task->sim && !task->finished)
			continue;
		*task = (struct task){
			.sim = sim,
			.tag = FOREIGN_TAG,
			.command.length = blocks * sim->block_size,
			.meaning = {.action = CDB_READ,
				    .lba = random_below(&sim->random, sim->blocks - blocks),
				    .blocks = blocks}};
		foreign->backlog--;
		foreign->traffic.in_flight++;
		kernel_submit(task);
	}
}

static void arrive(void *subject);

/* Single reads come at random, and bursts at even intervals. */
static void plan_arrival(struct sim *sim)
{
	double burst = sim->spec.foreign_burst;
	double gap = burst > 1 ? burst : -log(random_fraction(&sim->random));

	events_add(sim->events,
		   sim_time(sim) + from_seconds(fmin(gap / sim->spec.foreign_iops, 1e6)), arrive,
		   sim);
}

static void arrive(void *subject)
{
	struct sim *sim = subject;

	sim->foreign.backlog += (uint64_t)fmax(1, sim->spec.foreign_burst);
	send_backlog(sim);
	plan_arrival(sim);
}

void foreign_start(struct sim *sim)
{
	if (sim->spec.foreign_iops > 0 && !sim->foreign.started)
		plan_arrival(sim);
	sim->foreign.started = true;
}

void foreign_finished(struct sim *sim)
{
	sim->foreign.traffic.in_flight--;
	sim->foreign.traffic.done++;
	send_backlog(sim);
}
