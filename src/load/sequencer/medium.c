/* Reads a few blocks, to learn whether the medium rotates and where reads reach it. */
#include <scsi/sg_lib.h>

#include "core/random.h"
#include "load/sequencer/internal.h"

enum { SAMPLED_BLOCKS = 16 };

struct block_sample {
	unsigned read, instant, blank, instant_and_blank;
	bool *unwritten; /* for each read; may be NULL */
};

static void see_sample(struct untimed_io *io, unsigned index, enum outcome outcome,
		       const uint8_t *block)
{
	struct block_sample *sample = io->context;
	int size = (int)io->session->volume->block_size;

	if (!outcome_succeeded(outcome))
		return;
	bool blank = sg_all_zeros(block, size) || sg_all_ffs(block, size);
	bool instant = io->latency < FASTEST_SEEK;

	sample->read++;
	sample->blank += blank;
	sample->instant += instant;
	sample->instant_and_blank += instant && blank;
	/* A conventional disk reads zeroes from its platter like any other data. */
	if (sample->unwritten)
		sample->unwritten[index] = blank && (instant || !io->session->run->rotating);
}

static void read_blocks(struct session *session, const struct request *reads, unsigned count,
			struct block_sample *sample)
{
	run_untimed_io(session, (struct untimed_io){.name = "sample",
						    .requests = reads,
						    .count = count,
						    .see = see_sample,
						    .context = sample});
}

void find_unwritten(struct session *session, const struct request *reads, unsigned count,
		    bool *unwritten)
{
	read_blocks(session, reads, count, &(struct block_sample){.unwritten = unwritten});
}

/* One block from each sixteenth of what random reads cover, in an order that makes the arm seek. */
static struct block_sample sample_blocks(struct session *session)
{
	enum { HOP = 7 };
	const struct volume *volume = session->volume;
	struct extents area = session->engine.state.for_random;
	uint64_t random = random_next(&session->engine.state.random);
	struct block_sample sample = {0};
	struct request reads[SAMPLED_BLOCKS];

	if (!area.count)
		area = (struct extents){volume->first, volume->end - volume->first, .count = 1};
	uint64_t places = extents_places(&area, volume->alignment);

	for (uint64_t i = 0; i < SAMPLED_BLOCKS; i++) {
		uint64_t place = i * HOP % SAMPLED_BLOCKS * places + random_below(&random, places);

		reads[i] = (struct request){
			.lba = extents_lba(&area, volume->alignment, place / SAMPLED_BLOCKS),
			.blocks = 1};
	}
	read_blocks(session, reads, SAMPLED_BLOCKS, &sample);
	return sample;
}

void wake_medium(struct session *session)
{
	sample_blocks(session);
}

bool fails_everywhere(struct session *session)
{
	return !sample_blocks(session).read && session->stop < STOP_SIGNAL;
}

void sample_medium_again(struct session *session)
{
	struct measurement *run = session->run;
	struct drive_state *drive = &session->drive;
	struct block_sample sample = sample_blocks(session);
	bool instant = sample.instant * 4 > sample.read;

	drive->read_flags = 0;
	run->rotating |= run->device.rpm == RPM_UNKNOWN && !instant;
	drive->partly_unwritten = (run->rotating ? sample.instant_and_blank : sample.blank) > 0;
	if (run->rotating && instant)
		drive->read_flags |= FLAG_CACHED;
	if (!run->rotating && ratio_of(sample.blank, sample.read) > BLANK_SHARE)
		drive->read_flags |= FLAG_UNWRITTEN;
}

void session_sample_medium(struct session *session)
{
	unsigned known = session->drive.read_flags;

	if (session->drive.sampled)
		return;
	session->drive.sampled = true;
	if (!session->engine.setup.kind)
		session->engine.setup = session_setup(session, &workload_randread, 1);
	sample_medium_again(session);
	session->drive.read_flags |= known;
}
