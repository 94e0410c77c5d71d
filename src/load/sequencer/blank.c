/* An SSD or a shingled disk answers reads of unwritten blocks without its medium. This keeps the
 * reads to blocks that hold data: those that it writes if it may, or else those that it finds. */
#include "core/text.h"
#include "load/sequencer/internal.h"

/* No drive's cache holds a useful share of this. */
#define FILLED_FOR_READS GIB
/* A shingled disk writes a run of this length in place, and not to its media cache. */
#define SCATTERED_EXTENT (8 * MIB)
/* Four times the largest cache of a RAID controller. */
#define ENOUGH_FOR_A_VOLUME (32 * GIB)
#define SMALLEST_FOUND (4 * SMALL_RANGE)

static uint64_t bytes_of(const struct session *session, const struct extents *area)
{
	return area->count * area->blocks * session->volume->block_size;
}

/* `count` extents of whole commands, spread evenly over the range, that hold `bytes` together. */
static struct extents spread(const struct volume *volume, uint32_t command, uint64_t bytes,
			     unsigned count)
{
	uint64_t spacing = (volume->end - volume->first) / count;

	return (struct extents){.first = volume->first,
				.blocks = MIN(spacing, bytes / count / volume->block_size) /
					  command * command,
				.spacing = spacing / volume->alignment * volume->alignment,
				.count = count};
}

/* A trial of sequential writes at depth 1, which is verified like any other. */
static bool fill(struct session *session, const struct setup *setup, const struct extents *area)
{
	uint64_t commands = bytes_of(session, area) / setup->size;
	struct trial trial;

	session->engine.state.to_fill = area;
	bool clean = unrecorded_trial(
		session, setup, (struct trial_length){.budget = commands, .exact = true}, &trial);

	session->engine.state.to_fill = NULL;
	return clean && trial.sent == commands;
}

/* On a disk, random reads need the whole stroke, and two streams need to lie far apart. */
static bool fill_for_reads(struct session *session)
{
	const struct volume *volume = session->volume;
	struct workload_state *state = &session->engine.state;
	struct setup setup = session_setup(session, &workload_write, 1);
	uint32_t command = roundup(setup.size / volume->block_size, volume->alignment);
	bool seeks = session->run->rotating &&
		     (volume->end - volume->first) * volume->block_size > 4 * FILLED_FOR_READS;
	struct extents streams = spread(volume, command, FILLED_FOR_READS, seeks ? 2 : 1);
	struct extents random = seeks ? spread(volume, command, FILLED_FOR_READS,
					       FILLED_FOR_READS / SCATTERED_EXTENT)
				      : streams;

	if (!streams.blocks || !fill(session, &setup, &streams) ||
	    (seeks && !fill(session, &setup, &random)))
		return false;
	state->for_streams = streams;
	state->for_random = random;
	sample_medium_again(session);
	return true;
}

/* A drive that states no rpm shows that it rotates only once reads reach its medium. */
static bool fill_for_its_medium(struct session *session)
{
	const struct workload_state *state = &session->engine.state;
	bool known_to_rotate = session->run->rotating;

	if (!fill_for_reads(session) ||
	    (session->run->rotating && !known_to_rotate && !fill_for_reads(session)))
		return false;
	bool apart = state->for_random.count != state->for_streams.count;

	add_note(session->run,
		 "The drive has unwritten blocks, so %s were written first, and only those were "
		 "read.",
		 capacity_text(bytes_of(session, &state->for_streams) +
			       (apart ? bytes_of(session, &state->for_random) : 0))
			 .text);
	return true;
}

/* Under --time, two thirds are kept for the trials. */
static bool fill_in_time(struct session *session)
{
	struct time_budget *time = &session->time;
	uint64_t deadline = time->deadline, start = session_elapsed(session);

	atomic_store(&session->options.progress->activity, "filling");
	time->deadline = deadline / 3;
	bool filled = fill_for_its_medium(session);

	time->deadline = deadline;
	if (session->stop == STOP_OUT_OF_TIME) {
		session->stop = STOP_NONE;
		add_note(session->run,
			 "--time is too short to write the blocks that are to be read.");
	}
	leave_out_of_budget(session, session_elapsed(session) - start);
	return filled;
}

/* Samples `area` evenly, and returns its longest part without an unwritten block. If that is less
 * than the gap between two samples, it returns the gap in which data is most likely. */
static struct extents longest_written(struct session *session, struct extents area)
{
	enum { SAMPLES = 128 };
	uint32_t alignment = session->volume->alignment;
	uint64_t gap = area.blocks / SAMPLES / alignment * alignment;
	struct request reads[SAMPLES];
	bool unwritten[SAMPLES] = {false};
	unsigned first = 0, longest = 0;

	for (unsigned i = 0; i < SAMPLES; i++)
		reads[i] = (struct request){.lba = area.first + i * gap, .blocks = 1};
	find_unwritten(session, reads, SAMPLES, unwritten);
	for (unsigned i = 0, run = 0; i < SAMPLES; i++) {
		run = unwritten[i] ? 0 : run + 1;
		if (run > longest) {
			longest = run;
			first = i + 1 - run;
		}
	}
	return (struct extents){reads[first].lba, gap * MAX(1, surplus(longest, 1)), .count = 1};
}

/* Returns whether it found `least` bytes or more. */
static bool find_data(struct session *session, uint64_t least)
{
	enum { MOST_NARROWINGS = 4 };
	const struct volume *volume = session->volume;
	struct workload_state *state = &session->engine.state;
	struct extents area = {volume->first, volume->end - volume->first, .count = 1};
	unsigned flags = session->drive.read_flags;

	for (int i = 0; i < MOST_NARROWINGS && session_running(session); i++) {
		area = longest_written(session, area);
		if (bytes_of(session, &area) < least)
			break;
		state->for_streams = state->for_random = area;
		sample_medium_again(session);
		/* On flash, blocks of zeroes may be scattered among the data. */
		bool settles = i == MOST_NARROWINGS - 1 && flags && !session->drive.read_flags &&
			       !session->run->rotating;

		if ((session->drive.partly_unwritten && !settles) || !session_running(session))
			continue;
		if (!state->may_write)
			session->run->conditions.range =
				(struct block_range){area.first, area.blocks};
		add_note(
			session->run,
			"The drive has unwritten blocks, so only the %s from block %ju, which hold "
			"data, were read.%s",
			capacity_text(bytes_of(session, &area)).text, (uintmax_t)area.first,
			session->run->rotating
				? " Seeks there are shorter than over the whole drive."
				: "");
		return true;
	}
	state->for_streams = state->for_random = (struct extents){0};
	session->drive.read_flags = flags;
	return false;
}

bool session_avoid_unwritten(struct session *session)
{
	const struct volume *volume = session->volume;
	const struct conditions *conditions = &session->run->conditions;
	uint64_t bytes = (volume->end - volume->first) * volume->block_size;

	/* A disk's cache would answer the reads of so small a range, written or not. */
	if (!session->drive.partly_unwritten || (session->run->rotating && bytes < SMALL_RANGE) ||
	    *conditions->scratch_indirect)
		return false;
	bool writes = writes_raw_disk(session->run);

	/* A controller's cache may hold all that a fill writes. */
	if (writes && session->run->device.raid_volume && find_data(session, ENOUGH_FOR_A_VOLUME))
		return false;
	if (!(writes && fill_in_time(session)) && bytes > SMALLEST_FOUND &&
	    !find_data(session, SMALLEST_FOUND) && !session->drive.read_flags)
		add_note(session->run,
			 "Some blocks are unwritten and need no medium, so reads seem "
			 "faster than they are on a full drive.");
	return writes;
}
