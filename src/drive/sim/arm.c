/* A rotating drive's arm: serves one job at a time, and reads ahead when it has none. */
#include <math.h>

#include "drive/sim/internal.h"

static void start_work(struct sim *sim);

static double span_time(const struct platter *platter, uint64_t from, uint64_t to)
{
	return (platter_position(platter, to) - platter_position(platter, from)) * platter->turn;
}

/* Brings read-ahead up to the present. */
static void read_ahead(struct sim *sim)
{
	struct arm *arm = &sim->arm;
	const struct platter *platter = &arm->platter;

	if (arm->busy || !arm->filling || sim_time(sim) < arm->head_time)
		return;
	double slowness = 1 + firmware_drift(sim);
	double turns = (double)(sim_time(sim) - arm->head_time) / platter->turn / slowness;
	uint64_t reached = platter_block_at(platter, platter_position(platter, arm->head) + turns);

	reached = MAX(arm->head, MIN(reached, arm->ahead_to));
	arm->head_time += (uint64_t)(span_time(platter, arm->head, reached) * slowness);
	arm->head = arm->filling->end = reached;
	if (reached >= arm->ahead_to && turns > 0)
		arm->filling = NULL;
}

static uint64_t ahead_of(const struct sim *sim, uint64_t lba, double kibibytes)
{
	return MIN(lba + blocks_of(sim, kibibytes), sim->blocks);
}

/* A hit makes room, so read-ahead goes on; if it had stopped, once the place comes round again. */
static void serve_from_cache(struct sim *sim, struct segment *segment, struct task *task)
{
	struct arm *arm = &sim->arm;

	arm->last_read_end = task->meaning.lba + task->meaning.blocks;
	if (!arm->busy && !arm->filling && !arm->wrote_last && segment->end == arm->head) {
		double here = platter_position(&arm->platter, arm->head);

		arm->filling = segment;
		arm->head_time = sim_time(sim) +
				 (uint64_t)platter_access(&arm->platter, here, here, sim_time(sim));
	}
	if (segment == arm->filling)
		arm->ahead_to =
			MAX(arm->ahead_to, ahead_of(sim, arm->last_read_end, sim->spec.ahead_kib));
	cache_deliver(sim, segment, task);
	firmware_finish(task);
}

static bool holds(const struct segment *segment, const struct task *task)
{
	return segment && task->meaning.action == CDB_READ && !task->meaning.fua &&
	       segment->start <= task->meaning.lba &&
	       task->meaning.lba + task->meaning.blocks <= segment->end;
}

bool arm_continues(const struct sim *sim, uint64_t lba, bool write)
{
	const struct arm *arm = &sim->arm;

	if (write)
		return arm->wrote_last && lba == arm->head && sim_time(sim) == arm->head_time;
	return arm->filling && arm->filling->start <= lba && lba <= arm->head;
}

/* Only another stream is made to wait for a stream's read-ahead. */
uint64_t arm_commitment(struct sim *sim)
{
	const struct arm *arm = &sim->arm;
	const struct task *next = arm->waiting.count ? arm->waiting.tasks[0] : NULL;
	bool of_stream = arm->head < arm->stream_to && next && next->meaning.action == CDB_READ &&
			 !next->meaning.fua && cache_find(sim, next->meaning.lba);

	return MAX(arm->committed_to, of_stream ? arm->stream_to : 0);
}

/* Time lost to a fault or to vibration is paid in whole turns. */
static double whole_turns(struct sim *sim, double lost)
{
	struct arm *arm = &sim->arm;
	double turns = floor((arm->lost_time + lost) / arm->platter.turn);

	arm->lost_time += lost - turns * arm->platter.turn;
	return turns * arm->platter.turn;
}

/* The time of a scattered write that does not go straight to its place, or 0. */
static double logged_write_time(struct sim *sim, const struct job *job, double transfer)
{
	enum { TURNS_TO_REWRITE_A_BAND = 24, STREAM_KIB = 2048 };
	struct arm *arm = &sim->arm;
	bool was_logging = arm->logged_last && sim_time(sim) == arm->head_time;
	bool follows = job->lba == arm->last_write_end;

	arm->write_run = follows ? arm->write_run + job->blocks : 0;
	arm->logged_last = job->write && arm->write_run < blocks_of(sim, STREAM_KIB);
	if (job->write && !follows && sim->spec.media_cache > 0 && !sim->firmware.write_cache)
		return transfer + 0.4 * arm->platter.turn;
	if (!arm->logged_last || sim->spec.smr_mib <= 0)
		return 0;
	arm->logged_blocks += job->blocks;
	if (!follows && arm->logged_blocks > blocks_of(sim, sim->spec.smr_mib * 1024))
		return TURNS_TO_REWRITE_A_BAND * arm->platter.turn;
	return transfer + (was_logging ? 0 : arm->platter.turn);
}

static uint64_t finish_time(struct sim *sim, const struct job *job)
{
	struct arm *arm = &sim->arm;
	const struct platter *platter = &arm->platter;
	uint64_t now = sim_time(sim), from = job->continues ? arm->head : job->lba;
	double transfer = span_time(platter, from, job->lba + job->blocks);
	double time = logged_write_time(sim, job, transfer), lost = 0;

	if (time > 0)
		return now + (uint64_t)time;
	if (job->continues)
		lost = transfer * (1 / job->speed - 1);
	time = transfer;
	if (!job->continues)
		time += platter_access(platter, platter_position(platter, arm->head),
				       platter_position(platter, from), now);
	time += whole_turns(sim, lost + (time + lost) * firmware_drift(sim));
	return (job->continues ? arm->head_time : now) + (uint64_t)time;
}

static void finish_read(struct sim *sim, const struct job *job)
{
	struct arm *arm = &sim->arm;
	bool in_sequence = job->lba == arm->last_read_end;

	if (!job->continues) {
		arm->stream_to =
			job->resumes ? ahead_of(sim, job->lba, sim->spec.stream_ahead_kib) : 0;
		arm->committed_to = ahead_of(sim, job->lba, sim->spec.min_ahead_kib);
	}
	arm->last_read_end = arm->filling->end = arm->head;
	arm->ahead_to = ahead_of(sim, arm->head,
				 sim->spec.shy > 0 && !in_sequence ? 0 : sim->spec.ahead_kib);
	arm->ahead_to = MAX(arm->ahead_to, arm->stream_to);
	arm->committed_to = MIN(arm->committed_to, arm->ahead_to);
	cache_deliver(sim, arm->filling, job->task);
}

static void finish_job(void *subject)
{
	struct sim *sim = subject;
	struct arm *arm = &sim->arm;
	const struct job *job = &arm->job;

	arm->busy = false;
	arm->head = job->lba + job->blocks;
	arm->head_time = sim_time(sim);
	arm->wrote_last = job->write;
	if (job->write)
		arm->last_write_end = arm->head;
	else
		finish_read(sim, job);
	if (job->task)
		firmware_finish(job->task);
	else
		sim->cache.dirty_blocks -= job->blocks;
	cache_admit(sim);
	start_work(sim);
}

static void start_job(struct sim *sim)
{
	struct arm *arm = &sim->arm;
	struct job *job = &arm->job;
	bool forced = job->task && job->task->meaning.fua && job->lba != arm->head;

	job->continues = !forced && arm_continues(sim, job->lba, job->write);
	if (job->write) {
		arm->filling = NULL;
	} else if (!job->continues) {
		arm->filling = forced ? NULL : cache_find(sim, job->lba);
		if (arm->filling && arm->filling->end < job->lba + job->blocks) {
			job->blocks -= arm->filling->end - job->lba;
			job->lba = arm->filling->end;
			job->resumes = true;
		} else {
			arm->filling = cache_recycle(sim, job->lba);
		}
	}
	arm->run = job->continues ? arm->run + 1 : 0;
	arm->busy = true;
	events_add(sim->events, finish_time(sim, job), finish_job, sim);
}

static void read_ahead_done(void *subject)
{
	struct sim *sim = subject;

	sim->arm.awaits_read_ahead = false;
	start_work(sim);
}

static void start_work(struct sim *sim)
{
	struct arm *arm = &sim->arm;

	if (arm->busy)
		return;
	read_ahead(sim);
	for (unsigned i = 0; arm->filling && i < arm->waiting.count;)
		if (holds(arm->filling, arm->waiting.tasks[i]))
			serve_from_cache(sim, arm->filling, task_queue_take(&arm->waiting, i));
		else
			i++;
	if (choose_job(sim, &arm->job)) {
		start_job(sim);
	} else if ((arm->waiting.count || sim->cache.dirty_count) && !arm->awaits_read_ahead) {
		/* Work is waiting for the read-ahead that the drive has committed to. */
		double left = span_time(&arm->platter, arm->head, arm_commitment(sim));
		uint64_t end = MAX(arm->head_time + (uint64_t)left, sim_time(sim)) + MICROSECOND;

		/* A command whose duration limit passes meanwhile interrupts the read-ahead. */
		if (sim->spec.cdl == SIM_MARK_HONOURED && sim->settings.cdl_enable == SWITCH_ON)
			end = MIN(end, sim_time(sim) + MILLISECOND);
		arm->awaits_read_ahead = true;
		events_add(sim->events, end, read_ahead_done, sim);
	}
}

void arm_accept(struct task *task)
{
	struct sim *sim = task->sim;
	enum cdb_action action = task->meaning.action;

	read_ahead(sim);
	struct segment *segment = action == CDB_READ ? cache_find(sim, task->meaning.lba) : NULL;

	task->position = platter_position(&sim->arm.platter, task->meaning.lba);
	if (holds(segment, task))
		serve_from_cache(sim, segment, task);
	else if (action == CDB_FLUSH)
		task_queue_add(&sim->cache.flushes, task);
	else if (action == CDB_WRITE && !is_durable(task))
		task_queue_add(&sim->cache.blocked_writes, task);
	else
		task_queue_add(&sim->arm.waiting, task);
	cache_admit(sim);
	start_work(sim);
}
