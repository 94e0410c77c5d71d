/* Simulates the I/O schedulers of Linux 6.1 with their default tunables: none, mq-deadline and bfq.
 */
#include "drive/sim/block.h"

#define READ_EXPIRE (500 * MILLISECOND)
#define WRITE_EXPIRE (5 * SECOND)
/* bfq serves a process for 125 ms, and gives one that has just started 30 times the weight. */
#define BFQ_SERVICE (30 * 125 * MILLISECOND)

enum { FIFO_BATCH = 16, WRITES_STARVED = 2 };

void io_scheduler_add(struct block_io *io, struct block_command *command)
{
	command->deadline =
		sim_time(io->sim) + (command_writes(command) ? WRITE_EXPIRE : READ_EXPIRE);
	io->scheduler.waiting[io->scheduler.count++] = command;
}

static unsigned process_of(const struct block_command *command)
{
	return command->first->job->process;
}

/* These return an index of `waiting`, or its count for none. */

static unsigned oldest(const struct io_scheduler *scheduler, bool writes)
{
	unsigned index = 0;

	while (index < scheduler->count && command_writes(scheduler->waiting[index]) != writes)
		index++;
	return index;
}

static unsigned next_by_address(const struct io_scheduler *scheduler, bool writes, bool of_process)
{
	unsigned next = scheduler->count;
	uint64_t least = UINT64_MAX;

	for (unsigned i = 0; i < scheduler->count; i++) {
		const struct block_command *command = scheduler->waiting[i];
		uint64_t lba = command->first->lba;

		if (command_writes(command) == writes && lba >= scheduler->position &&
		    lba < least && (!of_process || process_of(command) == scheduler->process)) {
			least = lba;
			next = i;
		}
	}
	return next;
}

static unsigned index_of(const struct io_scheduler *scheduler, const struct block_command *command)
{
	unsigned index = 0;

	while (index < scheduler->count && scheduler->waiting[index] != command)
		index++;
	return index;
}

/* A batch ascends. The next one starts at the oldest request if that has expired. */
static unsigned choose_by_deadline(struct io_scheduler *scheduler, uint64_t now)
{
	unsigned none = scheduler->count, next = index_of(scheduler, scheduler->successor);

	if (next != none && scheduler->batched++ < FIFO_BATCH)
		return next;
	scheduler->writing = oldest(scheduler, false) == none ||
			     (oldest(scheduler, true) != none &&
			      scheduler->writes_passed_over++ >= WRITES_STARVED);
	if (scheduler->writing)
		scheduler->writes_passed_over = 0;
	scheduler->batched = 1;
	unsigned first = oldest(scheduler, scheduler->writing);

	return next == none || command_writes(scheduler->successor) != scheduler->writing ||
			       scheduler->waiting[first]->deadline <= now
		       ? first
		       : next;
}

/* The oldest command of the process in service, or else of any other. */
static unsigned oldest_of(const struct io_scheduler *scheduler, bool in_service)
{
	unsigned index = 0;

	while (index < scheduler->count &&
	       (process_of(scheduler->waiting[index]) == scheduler->process) != in_service)
		index++;
	return index;
}

/* For a drive that queues, bfq waits for a sequential process to send more, and not for a random
 * one. */
static unsigned choose_by_process(struct io_scheduler *scheduler, uint64_t now)
{
	unsigned none = scheduler->count, own = oldest_of(scheduler, true),
		 other = oldest_of(scheduler, false);

	unsigned ahead =
		own == none
			? none
			: next_by_address(scheduler, command_writes(scheduler->waiting[own]), true);

	own = ahead == none ? own : ahead;
	if (other == none)
		return own;
	if (now < scheduler->slice_end &&
	    (own != none || (scheduler->sequential && scheduler->process_in_flight)))
		return own;
	scheduler->process = process_of(scheduler->waiting[other]);
	scheduler->process_in_flight = 0;
	scheduler->slice_end = now + BFQ_SERVICE;
	return other;
}

struct block_command *io_scheduler_next(struct block_io *io)
{
	struct io_scheduler *scheduler = &io->scheduler;
	enum scheduler kind = io->sim->settings.scheduler;
	unsigned index = 0;

	if (scheduler->count && kind == SCHEDULER_DEADLINE)
		index = choose_by_deadline(scheduler, sim_time(io->sim));
	else if (scheduler->count && kind == SCHEDULER_BFQ)
		index = choose_by_process(scheduler, sim_time(io->sim));
	if (index == scheduler->count)
		return NULL;
	struct block_command *command = scheduler->waiting[index];

	memmove(&scheduler->waiting[index], &scheduler->waiting[index + 1],
		(--scheduler->count - index) * sizeof(struct block_command *));
	scheduler->sequential = command->first->lba == scheduler->position;
	scheduler->position = command->first->lba + command->blocks;
	index = next_by_address(scheduler, command_writes(command), false);
	scheduler->successor = index < scheduler->count ? scheduler->waiting[index] : NULL;
	scheduler->process_in_flight += process_of(command) == scheduler->process;
	return command;
}

void io_scheduler_finished(struct block_io *io, const struct block_command *command)
{
	struct io_scheduler *scheduler = &io->scheduler;

	if (process_of(command) == scheduler->process && scheduler->process_in_flight)
		scheduler->process_in_flight--;
}
