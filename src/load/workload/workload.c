/* What all workloads share: stream cursors, and the stamping and logging of writes. */
#include <string.h>
#include <strings.h>

#include "core/stamp.h"
#include "core/text.h"
#include "load/workload/internal.h"

unsigned depth_at_drive(const struct measurement *run, const struct setup *setup)
{
	unsigned set = setup->settings.queue_depth;

	if (!chooses_depth(setup))
		return MIN(MAX(set ? set : run->device.queue_depth, 1), MAX_DEPTH);
	return set ? MIN(set, setup->depth) : setup->depth;
}

uint64_t random_streams(const struct setup *setup)
{
	if (has_trait(setup, TRAIT_RANDOM))
		return UINT64_MAX;
	return has_bystander(setup) ? 1 << BYSTANDER : 0;
}

static struct workload *workload_of(struct source *source)
{
	return (struct workload *)source;
}

static bool next(struct source *source, unsigned tag, struct request *request)
{
	struct workload *workload = workload_of(source);

	if (workload->issued == workload->budget ||
	    (workload->withheld_tags && tag + workload->withheld_tags >= workload->setup.depth) ||
	    (source->finished && verify_log_is_full(&workload->state->log)) ||
	    !workload->setup.kind->next(workload, tag, request))
		return false;
	workload->issued++;
	return true;
}

static bool is_kept(const struct workload *workload, const struct request *request)
{
	if (workload->state->log.of_reads)
		return reads_medium(request);
	return kind_of_request(request)->changes_medium && workload->state->verify;
}

/* Nothing will compare these blocks, so the noise of the tag's last write can serve again.
 * Small writes get fresh noise, or a drive that compresses would find the repeats. */
static void stamp_unchecked(struct workload *workload, unsigned tag, const struct request *request)
{
	struct verify_log *log = &workload->state->log;
	struct stamp stamp = {log->run, request->lba, log->base++};
	uint8_t *data = volume_buffer(workload->state->volume, tag);

	if (request->blocks <= workload->noisy_blocks[tag] &&
	    request->blocks * log->block_size >= LARGE) {
		stamp_relabel(data, &stamp, request->blocks, log->block_size);
	} else {
		stamp_fill(data, &stamp, request->blocks, log->block_size);
		workload->noisy_blocks[tag] = request->blocks;
	}
}

void workload_sending(struct source *source, unsigned tag, const struct request *request)
{
	struct workload *workload = workload_of(source);
	struct verify_log *log = &workload->state->log;
	struct volume *volume = workload->state->volume;

	if (is_kept(workload, request))
		workload->entry_of_tag[tag] = verify_log_add(log, request);
	if (kind_of_request(request)->direction != DATA_OUT) {
		workload->noisy_blocks[tag] = 0;
		if (log->of_reads)
			poison_buffer(volume_buffer(volume, tag),
				      (size_t)request->blocks * volume->block_size);
	} else if (workload->state->verify) {
		verify_log_stamp(log, workload->entry_of_tag[tag], request,
				 volume_buffer(volume, tag));
	} else {
		stamp_unchecked(workload, tag, request);
	}
}

void workload_finished(struct source *source, unsigned tag, const struct request *request,
		       enum outcome outcome)
{
	struct workload *workload = workload_of(source);
	struct verify_log *log = &workload->state->log;

	if (is_kept(workload, request) && outcome_succeeded(outcome)) {
		struct log_entry *entry = &log->entries[workload->entry_of_tag[tag]];

		entry->succeeded = true;
		if (log->of_reads)
			entry->digest = digest_blocks(volume_buffer(workload->state->volume, tag),
						      (size_t)request->blocks * log->block_size);
	}
	if (workload->setup.kind->finished)
		workload->setup.kind->finished(workload, request, outcome);
}

void workload_init(struct workload *workload, struct workload_state *state,
		   const struct setup *setup, uint64_t budget)
{
	const struct volume *volume = state->volume;
	uint32_t blocks = setup->size / volume->block_size;
	uint32_t stride = roundup(blocks, volume->alignment);
	bool writes = has_trait(setup, TRAIT_WRITES) && state->may_write;
	bool keeps = writes || has_trait(setup, TRAIT_REREADS);

	*workload = (struct workload){
		.source = {.next = next,
			   .sending = keeps ? workload_sending : NULL,
			   .finished = keeps || setup->kind->finished ? workload_finished : NULL,
			   .writes = writes,
			   .largest = setup->size},
		.setup = *setup,
		.state = state,
		.budget = budget,
		.flushes = writes,
		.first = volume->first,
		.places = MAX(1, (volume->end - volume->first) / stride),
		.blocks = blocks,
		.stride = stride,
	};
	if (setup->actuator) {
		struct block_range range = actuator_range(volume, setup->actuator);

		workload->first = range.first;
		workload->places = MAX(1, range.blocks / stride);
	} else if (state->for_streams.count && !setup->scratch && !only_writes(setup)) {
		workload->keeps_to_written = true;
		workload->first = state->for_streams.first;
		workload->places = MAX(1, state->for_streams.blocks / stride);
	}
	for (enum operation operation = 0; operation < OP_COUNT; operation++)
		workload->flags[operation] =
			command_flags(setup, operation_kind(operation)->changes_medium);
	if (setup->kind->start)
		setup->kind->start(workload);
}

void workload_start(struct workload *workload, struct workload_state *state,
		    const struct setup *setup, uint64_t budget)
{
	verify_log_clear(&state->log);
	state->log.of_reads = has_trait(setup, TRAIT_REREADS);
	state->log.keeps_writes = false;
	workload_init(workload, state, setup, budget);
}

/* Streams start in a narrow band, because outer tracks are twice as fast as inner ones. */
static uint64_t band_of(const struct volume *volume)
{
	return MAX(1, MIN(volume->capacity / 32, volume->end - volume->first));
}

void workload_stop(struct workload *workload)
{
	struct workload_state *state = workload->state;
	uint64_t band = band_of(state->volume);
	uint64_t beyond_read_ahead = 1 + MIN(band / 64, 16 * MIB / state->volume->block_size);

	if (workload->advance)
		state->band_cursor = (state->band_cursor + workload->advance + beyond_read_ahead +
				      draw(workload, beyond_read_ahead)) %
				     band;
}

uint32_t blocks_for(const struct workload *workload, uint32_t bytes)
{
	const struct volume *volume = workload->state->volume;

	return MIN(workload->blocks,
		   roundup(MAX(1, bytes / volume->block_size), volume->alignment));
}

void place_streams(struct workload *workload, unsigned count, bool same_blocks)
{
	const struct extents *written = &workload->state->for_streams;
	unsigned extents = workload->keeps_to_written && !same_blocks ? written->count : 1;
	uint64_t places = MAX(1, workload->places / (same_blocks ? 1 : howmany(count, extents)));
	/* Written extents are short, so a stream starts early enough that it seldom wraps. */
	uint64_t starts = workload->keeps_to_written ? places - places / 4 : places;
	uint64_t start = workload->state->band_cursor / workload->stride % starts;

	for (unsigned i = 0; i < count; i++) {
		uint64_t place = same_blocks ? 0 : i / extents * places % workload->places;
		uint64_t first =
			workload->first + i % extents * written->spacing + place * workload->stride;

		workload->cursors[i] = (struct stream_cursor){
			.first = first,
			.end = MIN(first + places * workload->stride, workload->state->volume->end),
			.next = first + start * workload->stride,
		};
	}
}

void place_one_stream(struct workload *workload)
{
	place_streams(workload, 1, false);
}

uint64_t stream_advance(struct workload *workload, struct stream_cursor *cursor, uint32_t blocks)
{
	if (cursor->next + blocks > cursor->end)
		cursor->next = cursor->first;
	cursor->next += blocks;
	workload->advance += blocks;
	return cursor->next - blocks;
}

unsigned claim_stream(struct workload *workload, unsigned tag)
{
	unsigned streams = workload->setup.streams;

	if (workload->setup.depth >= streams)
		return tag % streams;
	/* A request that was drawn but never sent may have left its stream marked. */
	for (unsigned tries = streams; tries && workload->cursors[workload->turn % streams].busy;
	     tries--)
		workload->turn++;
	workload->cursors[workload->turn % streams].busy = true;
	return workload->turn++ % streams;
}

void release_stream(struct workload *workload, const struct request *request, enum outcome outcome)
{
	(void)outcome;
	workload->cursors[request->stream].busy = false;
}

void push_pending(struct workload *workload, uint64_t lba)
{
	if (workload->pending_count < COUNT_OF(workload->pending))
		workload->pending[workload->pending_count++] = lba;
}

uint64_t take_pending(struct workload *workload, unsigned index)
{
	uint64_t *pending = workload->pending + index, lba = *pending;

	memmove(pending, pending + 1, (--workload->pending_count - index) * sizeof(*pending));
	return lba;
}
