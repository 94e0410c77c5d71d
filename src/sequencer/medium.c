/* Reads a few random blocks, to learn whether the medium rotates and whether reads reach it. */
#include <scsi/sg_lib.h>

#include "core/random.h"
#include "sequencer/internal.h"

struct block_sample {
	unsigned read, blank, instant;
};

static void see_sample(struct untimed_io *io, unsigned index, enum outcome outcome,
		       const uint8_t *block)
{
	struct block_sample *sample = io->context;
	int size = (int)io->session->volume->block_size;

	(void)index;
	if (!outcome_succeeded(outcome))
		return;
	sample->read++;
	sample->blank += sg_all_zeros(block, size) || sg_all_ffs(block, size);
	sample->instant += io->latency < FASTEST_SEEK;
}

static struct block_sample sample_blocks(struct session *session)
{
	const struct volume *volume = session->volume;
	uint64_t places = MAX(1, (volume->end - volume->first) / volume->alignment);
	uint64_t random = random_next(&session->engine.state.random);
	struct block_sample sample = {0};
	struct request reads[16];

	for (size_t i = 0; i < COUNT_OF(reads); i++)
		reads[i] = (struct request){
			.lba = volume->first + volume->alignment * random_below(&random, places),
			.blocks = 1};
	run_untimed_io(session, (struct untimed_io){.name = "sample",
						    .requests = reads,
						    .count = COUNT_OF(reads),
						    .see = see_sample,
						    .context = &sample});
	return sample;
}

bool fails_everywhere(struct session *session)
{
	return !sample_blocks(session).read && session->stop < STOP_SIGNAL;
}

void session_sample_medium(struct session *session)
{
	struct measurement *run = session->run;

	if (session->drive.sampled)
		return;
	if (!session->engine.setup.kind)
		session->engine.setup = session_setup(session, &workload_randread, 1);
	struct block_sample sample = sample_blocks(session);
	bool instant = sample.instant * 4 > sample.read;

	session->drive.sampled = true;
	run->rotating |= run->device.rpm == RPM_UNKNOWN && !instant;
	if (run->rotating && instant)
		session->drive.read_flags |= FLAG_CACHED;
	if (!run->rotating && ratio_of(sample.blank, sample.read) > BLANK_SHARE)
		session->drive.read_flags |= FLAG_UNWRITTEN;
}
