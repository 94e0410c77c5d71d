/* What all workloads share: lanes, turns, and the stamping of writes. */
#include <string.h>
#include <strings.h>

#include "core/stamp.h"
#include "workload/internal.h"

const struct workload_kind *const workload_kinds[] = {
	&workload_randread,
	&workload_read,
	&workload_readers,
	&workload_bystander,
	&workload_write,
	&workload_randwrite,
	&workload_randrw,
	&workload_rewrite,
	&workload_seeks,
	&workload_clients,
	&workload_write_bystander,
	&workload_sized_read,
	&workload_sized_write,
	&workload_sorted,
	&workload_reread,
	&workload_one_block_read,
	&workload_one_block_write,
	&workload_one_block_flush,
	&workload_durable,
	&workload_sustained,
	&workload_unmixed,
	&workload_with_flush,
	&workload_with_inquiry,
	&workload_with_identify,
	&workload_with_smart,
	&workload_soak,
	NULL,
};

unsigned workload_place(const struct workload_kind *kind)
{
	unsigned place = 0;

	while (workload_kinds[place] && workload_kinds[place] != kind)
		place++;
	return place;
}

const struct workload_kind *workload_named(const char *name)
{
	for (const struct workload_kind *const *kind = workload_kinds; *kind; kind++)
		if (!strcasecmp((*kind)->name, name))
			return *kind;
	return NULL;
}

static struct workload *workload_of(struct source *source)
{
	return (struct workload *)source;
}

static bool next(struct source *source, unsigned tag, struct request *request)
{
	struct workload *workload = workload_of(source);

	if (workload->given == workload->budget ||
	    (source->finished && ledger_is_full(&workload->ground->ledger)) ||
	    !workload->setup.kind->next(workload, tag, request))
		return false;
	workload->given++;
	return true;
}

static bool is_kept(const struct workload *workload, const struct request *request)
{
	if (workload->ground->ledger.of_reads)
		return request->operation == OP_READ;
	return request->operation == OP_WRITE && workload->ground->verify;
}

/* Nothing will compare these blocks, so the noise of the tag's last write can serve again.
 * Small writes get fresh noise, or a drive that compresses would find the repeats. */
static void stamp_unchecked(struct workload *workload, unsigned tag, const struct request *request)
{
	struct ledger *ledger = &workload->ground->ledger;
	struct stamp stamp = {ledger->run, request->lba, ledger->base++};
	uint8_t *data = volume_buffer(workload->ground->volume, tag);

	if (request->blocks <= workload->noisy_blocks[tag] &&
	    request->blocks * ledger->block_size >= LARGE) {
		stamp_relabel(data, &stamp, request->blocks, ledger->block_size);
	} else {
		stamp_fill(data, &stamp, request->blocks, ledger->block_size);
		workload->noisy_blocks[tag] = request->blocks;
	}
}

static void sending(struct source *source, unsigned tag, const struct request *request)
{
	struct workload *workload = workload_of(source);
	struct ledger *ledger = &workload->ground->ledger;
	struct volume *volume = workload->ground->volume;

	if (is_kept(workload, request))
		workload->entry_of_tag[tag] = ledger_add(ledger, request);
	if (request->operation != OP_WRITE) {
		workload->noisy_blocks[tag] = 0;
		if (ledger->of_reads)
			poison(volume_buffer(volume, tag),
			       (size_t)request->blocks * volume->block_size);
	} else if (workload->ground->verify) {
		ledger_stamp(ledger, workload->entry_of_tag[tag], request,
			     volume_buffer(volume, tag));
	} else {
		stamp_unchecked(workload, tag, request);
	}
}

static void finished(struct source *source, unsigned tag, const struct request *request,
		     enum outcome outcome)
{
	struct workload *workload = workload_of(source);
	struct ledger *ledger = &workload->ground->ledger;

	if (is_kept(workload, request) && outcome_succeeded(outcome)) {
		struct entry *entry = &ledger->entries[workload->entry_of_tag[tag]];

		entry->succeeded = true;
		if (ledger->of_reads)
			entry->digest = digest(0, volume_buffer(workload->ground->volume, tag),
					       (size_t)request->blocks * ledger->block_size);
	}
	if (workload->setup.kind->finished)
		workload->setup.kind->finished(workload, request, outcome);
}

void workload_start(struct workload *workload, struct ground *ground, const struct setup *setup,
		    uint64_t budget)
{
	const struct volume *volume = ground->volume;
	uint32_t blocks = setup->size / volume->block_size;
	uint32_t stride = roundup(blocks, volume->alignment);
	bool writes = has_trait(setup, TRAIT_WRITES) && ground->may_write;
	bool keeps = writes || has_trait(setup, TRAIT_REREADS);

	*workload = (struct workload){
		.source = {next, keeps ? sending : NULL,
			   keeps || setup->kind->finished ? finished : NULL, writes, setup->size},
		.setup = *setup,
		.ground = ground,
		.budget = budget,
		.first = volume->first,
		.places = MAX(1, (volume->end - volume->first) / stride),
		.blocks = blocks,
		.stride = stride,
	};
	ledger_clear(&ground->ledger);
	ground->ledger.of_reads = has_trait(setup, TRAIT_REREADS);
	if (setup->kind->start)
		setup->kind->start(workload);
}

/* Streams start in a narrow band, because outer tracks are twice as fast as inner ones. */
static uint64_t band_of(const struct volume *volume)
{
	return MAX(1, MIN(volume->capacity / 32, volume->end - volume->first));
}

void workload_stop(struct workload *workload)
{
	struct ground *ground = workload->ground;
	uint64_t band = band_of(ground->volume);
	uint64_t beyond_read_ahead = 1 + MIN(band / 64, 16 * MIB / ground->volume->block_size);

	if (workload->advance)
		ground->band_cursor = (ground->band_cursor + workload->advance + beyond_read_ahead +
				       draw(workload, beyond_read_ahead)) %
				      band;
}

uint32_t blocks_for(const struct workload *workload, uint32_t bytes)
{
	const struct volume *volume = workload->ground->volume;

	return MIN(workload->blocks,
		   roundup(MAX(1, bytes / volume->block_size), volume->alignment));
}

void open_lanes(struct workload *workload, unsigned count, bool same_blocks)
{
	uint64_t places = MAX(1, workload->places / (same_blocks ? 1 : count));
	uint64_t start = workload->ground->band_cursor / workload->stride % places;

	for (unsigned i = 0; i < count; i++) {
		uint64_t place = same_blocks ? 0 : i * places % workload->places;
		uint64_t first = workload->first + place * workload->stride;

		workload->lanes[i] = (struct lane){
			.first = first,
			.end = MIN(first + places * workload->stride,
				   workload->ground->volume->end),
			.next = first + start * workload->stride,
		};
	}
}

void open_one_lane(struct workload *workload)
{
	open_lanes(workload, 1, false);
}

uint64_t lane_take(struct workload *workload, struct lane *lane, uint32_t blocks)
{
	if (lane->next + blocks > lane->end)
		lane->next = lane->first;
	lane->next += blocks;
	workload->advance += blocks;
	return lane->next - blocks;
}

unsigned claim_stream(struct workload *workload, unsigned tag)
{
	unsigned streams = workload->setup.streams;

	if (workload->setup.depth >= streams)
		return tag % streams;
	/* A request that was drawn but never sent may have left its stream marked. */
	for (unsigned tries = streams; tries && workload->lanes[workload->turn % streams].busy;
	     tries--)
		workload->turn++;
	workload->lanes[workload->turn % streams].busy = true;
	return workload->turn++ % streams;
}

void release_stream(struct workload *workload, const struct request *request, enum outcome outcome)
{
	(void)outcome;
	workload->lanes[request->stream].busy = false;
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
