/* Counts a load's errors, and tries its failed reads again to tell bad media from other faults. */
#include "core/xalloc.h"
#include "load/sequencer/aborts.h"
#include "load/sequencer/internal.h"

/* Only pass-through to one drive gives that drive's own addresses and sense data. */
static void record_bad_read(struct session *session, const struct request *read,
			    const struct reply *reply)
{
	struct measurement *run = session->run;
	struct bad_read bad = {.lba = read->lba, .blocks = read->blocks};
	uint64_t named;

	if (session->volume->transport != &pass_through_transport ||
	    run->bad_read_count == MAX_BAD_READS)
		return;
	if (reply_failed_block(reply, &named) && named - read->lba < read->blocks)
		bad = (struct bad_read){.lba = named, .blocks = 1};
	for (unsigned i = 0; i < run->bad_read_count; i++)
		if (run->bad_reads[i].lba == bad.lba)
			return;
	reply_describe(reply, bad.outcome, sizeof(bad.outcome));
	hex_text(bad.sense, sizeof(bad.sense), reply->sense, MIN(reply->sense_length, SENSE_SIZE));
	run->bad_reads[run->bad_read_count++] = bad;
}

/* Some translators report a medium error as a plain failure. That is believed of small reads only,
 * because a large one may fail again for its size. */
static bool may_be_bad_media(const struct untimed_io *io, unsigned index, enum outcome outcome)
{
	bool small =
		(uint64_t)io->requests[index].blocks * io->session->volume->block_size <= 4 * KIB;
	bool translated = io->session->run->path.bus != BUS_SCSI;
	bool by_drive = outcome == OUTCOME_FAILED &&
			!reply_is_link_error(&io->session->engine.tags.stats->last_failure);

	return outcome == OUTCOME_MEDIUM_ERROR || (by_drive && small && translated);
}

static void see_recheck(struct untimed_io *io, unsigned index, enum outcome outcome,
			const uint8_t *data)
{
	(void)data;
	if (!may_be_bad_media(io, index, outcome))
		return;
	++*(uint64_t *)io->context;
	record_bad_read(io->session, &io->requests[index],
			&io->session->engine.tags.stats->last_failure);
}

static void see_piece(struct untimed_io *io, unsigned index, enum outcome outcome,
		      const uint8_t *data)
{
	(void)data;
	if (!may_be_bad_media(io, index, outcome))
		return;
	*(bool *)io->context = true;
	io->count = io->issued;
}

static uint64_t failures_of(struct session *session, const struct request *read)
{
	return run_untimed_io(session,
			      (struct untimed_io){.name = "recheck", .requests = read, .count = 1})
		->errors;
}

/* A fault of the firmware may fail a piece too. A bad sector fails every time, while a read far
 * from it succeeds. libata would count the failures of SCSI reads, and names a medium error itself.
 */
static bool fails_like_bad_media(struct session *session, const struct request *piece)
{
	enum { TRIES = 4 };
	const struct volume *volume = session->volume;
	uint64_t starts = volume->end - volume->first - piece->blocks + 1;
	struct request elsewhere = *piece;

	if (reply_outcome(&session->engine.untimed_stats->last_failure) == OUTCOME_MEDIUM_ERROR)
		return true;
	if (session->run->path.libata && !volume->members[0]->ata_commands)
		return false;
	elsewhere.lba = volume->first + (piece->lba - volume->first + starts / 2) % starts /
						piece->blocks * piece->blocks;
	for (int i = 0; i < TRIES; i++)
		if (failures_of(session, &elsewhere) || !failures_of(session, piece))
			return false;
	return true;
}

/* A sequence's read may fail again for its length or its address. So its blocks are read in plain
 * pieces, of which one fails only if the medium is bad. Returns whether one was tried. */
static bool recheck_in_pieces(struct session *session, const struct request *read,
			      uint64_t *repeated)
{
	const struct volume *volume = session->volume;
	uint64_t usual = usual_blocks(volume),
		 first = read->lba - (read->lba - volume->first) % usual;
	unsigned count = howmany(read->lba + read->blocks - first, usual);
	struct request *pieces = xcalloc(count, sizeof(*pieces));
	bool bad = false;

	for (unsigned i = 0; i < count; i++, first += usual)
		pieces[i] =
			(struct request){.lba = first, .blocks = MIN(usual, volume->end - first)};
	uint64_t tried = run_untimed_io(session, (struct untimed_io){.name = "recheck",
								     .requests = pieces,
								     .count = count,
								     .see = see_piece,
								     .context = &bad})
				 ->finished;

	if (bad && fails_like_bad_media(session, &pieces[tried - 1])) {
		++*repeated;
		record_bad_read(session, &pieces[tried - 1],
				&session->engine.untimed_stats->last_failure);
	}
	free(pieces);
	return tried;
}

/* Returns how many of the failed reads were tried again. */
static uint64_t recheck(struct session *session, const struct io_stats *load, uint64_t *repeated)
{
	uint64_t tried = 0;

	if (!session->engine.state.player)
		return run_untimed_io(session, (struct untimed_io){.name = "recheck",
								   .requests = load->failed_reads,
								   .count = load->failed_read_count,
								   .see = see_recheck,
								   .context = repeated})
			->finished;
	for (unsigned i = 0; i < load->failed_read_count; i++)
		tried += recheck_in_pieces(session, &load->failed_reads[i], repeated);
	return tried;
}

void count_errors(struct session *session, const struct io_stats *stats, struct faults *faults)
{
	/* `stats` may be the one that the recheck overwrites. */
	const struct io_stats load = *stats;
	unsigned depth = MAX(session->engine.setup.depth, session->engine.tags.depth);
	uint64_t repeated = 0;

	faults->fatal += load.fatal;
	faults->errors += load.fatal;
	if (!load.errors)
		return;
	uint64_t aborted = aborted_in_load(session, depth, &load);
	uint64_t refused = refused_without_ncq(session, &load);
	uint64_t errors = surplus(load.errors, aborted + refused);

	if (errors)
		session->drive.last_failure = load.last_failure;
	faults->aborted += aborted;
	faults->errors += errors;
	uint64_t tried = recheck(session, &load, &repeated);

	/* If no read could be tried again, the sense data decides. */
	if (tried) {
		faults->media_errors += (errors * repeated + tried / 2) / tried;
	} else if (reply_outcome(&load.last_failure) == OUTCOME_MEDIUM_ERROR) {
		faults->media_errors += errors;
		/* Only the last failure's sense data is kept. */
		if (errors == 1 && load.failed_read_count == 1)
			record_bad_read(session, load.failed_reads, &load.last_failure);
	}
}
