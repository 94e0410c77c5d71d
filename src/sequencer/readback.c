/* Reads back what the verify log lists, and names what is wrong. */
#include "core/text.h"
#include "sequencer/internal.h"

enum { DEEPEST = 32, KEPT_SUSPECTS = 32 };

struct suspect {
	unsigned entry;
	struct mismatch mismatch;
	bool right_again; /* at a second reading, alone */
};

struct reading {
	struct verify_log *log;
	bool force;
	uint64_t checked, wrong;
	struct suspect suspects[KEPT_SUSPECTS];
};

static void request_for(const struct reading *reading, unsigned index, struct request *request)
{
	const struct log_entry *entry = &reading->log->entries[index];

	*request =
		(struct request){.lba = entry->lba, .blocks = entry->blocks, .fua = reading->force};
}

static void make_first(struct untimed_io *io, unsigned index, struct request *request)
{
	const struct reading *reading = io->context;

	request_for(reading, reading->log->order[index], request);
}

static void see_first(struct untimed_io *io, unsigned index, unsigned tag, enum outcome outcome)
{
	struct reading *reading = io->context;
	struct suspect suspect = {.entry = reading->log->order[index]};

	if (!outcome_succeeded(outcome))
		return;
	reading->checked++;
	if (verify_log_matches(reading->log, suspect.entry, volume_buffer(io->session->volume, tag),
			       &suspect.mismatch))
		return;
	if (reading->wrong < KEPT_SUSPECTS)
		reading->suspects[reading->wrong] = suspect;
	reading->wrong++;
}

static void make_second(struct untimed_io *io, unsigned index, struct request *request)
{
	const struct reading *reading = io->context;

	request_for(reading, reading->suspects[index].entry, request);
}

static void see_second(struct untimed_io *io, unsigned index, unsigned tag, enum outcome outcome)
{
	struct reading *reading = io->context;
	struct suspect *suspect = &reading->suspects[index];
	struct mismatch ignored;

	suspect->right_again =
		outcome_succeeded(outcome) &&
		verify_log_matches(reading->log, suspect->entry,
				   volume_buffer(io->session->volume, tag), &ignored);
}

static void make_displacing(struct untimed_io *io, unsigned index, struct request *request)
{
	const struct volume *volume = io->session->volume;
	uint32_t blocks = io->source.largest / volume->block_size;
	uint64_t places = (volume->end - volume->first) / blocks;

	*request = (struct request){.lba = volume->first + (places / 2 + index) % places * blocks,
				    .blocks = blocks};
}

/* Where reads cannot be forced to the medium, other data has to push ours out of the cache. */
static void displace_cache(struct session *session)
{
	uint32_t size = session_setup(session, &workload_read).size;
	uint64_t written = session->state.log.blocks * session->volume->block_size;

	run_untimed_io(
		&(struct untimed_io){.source.largest = size,
				     .session = session,
				     .name = "displace",
				     .count = MIN(MAX(2 * written, 16 * MIB), 512 * MIB) / size,
				     .depth = 1,
				     .time_limit = SECOND / 2,
				     .make = make_displacing});
}

static void report(struct result *result, const struct setup *setup, struct mismatch mismatch,
		   unsigned depth, bool on_read)
{
	if (result->mismatch_count == MAX_MISMATCHES)
		return;
	mismatch.depth = depth;
	mismatch.on_read = on_read;
	TEXT_SET(mismatch.workload, "%s", setup->kind->name);
	result->mismatches[result->mismatch_count++] = mismatch;
}

/* A block that reads right the second time was wrong in the read-back, not in the trial. */
static void apportion(struct session *session, struct attempt *attempt,
		      const struct reading *reading, unsigned depth, struct faults *own)
{
	unsigned kept = MIN(reading->wrong, KEPT_SUSPECTS), transient = 0;

	for (unsigned i = 0; i < kept; i++) {
		const struct suspect *suspect = &reading->suspects[i];

		transient += suspect->right_again;
		report(session->result, &attempt->setup, suspect->mismatch,
		       suspect->right_again ? depth : attempt->setup.depth,
		       suspect->right_again || reading->log->of_reads);
	}
	own->wrong = kept ? reading->wrong * transient / kept : 0;
	attempt->trial.faults.wrong += reading->wrong - own->wrong;
	attempt->trial.faults.checked += reading->checked;
}

/* Reading back is quicker at depth, and can use FUA only while queuing is on. */
static unsigned prepare(struct session *session, const struct attempt *attempt,
			struct reading *reading)
{
	struct error error;

	if (reading->log->of_reads)
		return 1;
	struct setup queued = session_level(session, attempt->setup, 1);

	if (volume_apply(session->volume, &queued, &error))
		session_fail(session, &error);
	reading->force = volume_forces_reads(session->volume);
	if (!reading->force)
		displace_cache(session);
	unsigned depth = hazard_events(HAZARD_RETRIES, &attempt->trial) ? 1 : attempt->setup.depth;

	return MIN(DEEPEST, MAX(depth, session->proven_depth));
}

void read_back(struct session *session, struct attempt *attempt)
{
	struct reading reading = {.log = &session->state.log};
	struct untimed_io io = {.source.largest = attempt->setup.size,
				.session = session,
				.name = "verify",
				.count = verify_log_sort(reading.log),
				.poisons = true,
				.make = make_first,
				.see = see_first,
				.context = &reading};
	struct trial own = {.round = session->round, .sent = io.count};

	if (io.count && session->stop < STOP_SIGNAL) {
		unsigned depth = io.depth = prepare(session, attempt, &reading);

		count_errors(session, run_untimed_io(&io), &own.faults);
		io.issued = 0;
		io.count = MIN(reading.wrong, KEPT_SUSPECTS);
		io.depth = 1;
		io.make = make_second;
		io.see = see_second;
		run_untimed_io(&io);
		apportion(session, attempt, &reading, depth, &own.faults);
		if (own.faults.errors > own.faults.media_errors || own.faults.wrong)
			session->proven_depth = 1;
		if (depth == attempt->setup.depth || attempt->length.exact ||
		    attempt->length.budget) {
			faults_add(&attempt->trial.faults, &own.faults);
		} else if (own.faults.errors || own.faults.wrong) {
			own.faults.checked = reading.checked;
			account_stray_faults(session, depth, &own);
		}
	}
	if (reading.checked + own.faults.errors < own.sent && !reading.log->of_reads)
		result_note(session->result,
			    "The last writes before the run stopped were not read back.");
	verify_log_clear(reading.log);
}
