/* Keeps N commands outstanding, and counts their latencies, errors and completion order. */
#include "load/tags/tags.h"

#include "core/text.h"
#include "drive/device/waiting.h"

/* The kernel's time-out, and then as long again for its error recovery. */
#define GIVE_UP_AFTER (2 * COMMAND_TIMEOUT)

enum { MOST_ATTENTIONS = 8 };

void tags_init(struct tags *tags, struct volume *volume, struct observer observer)
{
	*tags = (struct tags){.volume = volume, .observer = observer};
	tags->ring.older = tags->ring.newer = &tags->ring;
	for (unsigned tag = 0; tag < MAX_DEPTH; tag++)
		tags->slots[tag].tag = tag;
}

void tags_recover(struct tags *tags)
{
	tags->failed = false;
	tags->fatal = OUTCOME_GOOD;
}

static void end_load(struct tags *tags, enum outcome outcome, const struct error *error)
{
	if (!tags->failed) {
		tags->error = *error;
		tags->fatal = outcome;
		/* A drive that is being removed fails every command, whatever the depth. */
		if (outcome == OUTCOME_GONE)
			tags->stats->errors -= tags->stats->errors_in_a_row;
	}
	tags->failed = true;
	tags->refilling = false;
}

static bool clashes(const struct tags *tags, const struct request *request)
{
	for (const struct tag_slot *slot = tags->ring.newer; slot != &tags->ring;
	     slot = slot->newer)
		if (requests_clash(request, &slot->request))
			return true;
	return false;
}

static void send(struct tags *tags, struct tag_slot *slot)
{
	struct error error;

	slot->sent = volume_now(tags->volume);
	if (volume_send(tags->volume, slot->tag, &slot->request, &error)) {
		slot->state = SLOT_IDLE;
		end_load(tags, OUTCOME_GONE, &error);
		return;
	}
	slot->state = SLOT_IN_FLIGHT;
	slot->finished_before = tags->stats->finished;
	slot->older = tags->ring.older;
	slot->newer = &tags->ring;
	slot->older->newer = tags->ring.older = slot;
	tags->in_flight++;
}

static void refill(struct tags *tags, struct tag_slot *slot)
{
	struct source *source = tags->source;

	if (slot->state == SLOT_IDLE && !source->next(source, slot->tag, &slot->request))
		return;
	if (source->writes && clashes(tags, &slot->request)) {
		slot->state = SLOT_HELD;
		return;
	}
	if (source->sending)
		source->sending(source, slot->tag, &slot->request);
	slot->attentions = 0;
	send(tags, slot);
}

static void refill_all(struct tags *tags)
{
	for (unsigned tag = 0; tag < tags->depth && tags->refilling; tag++)
		if (tags->slots[tag].state <= SLOT_HELD)
			refill(tags, &tags->slots[tag]);
}

void tags_start(struct tags *tags, const char *load, struct source *source, unsigned depth,
		struct io_stats *stats)
{
	struct error error;

	tags->load = load;
	tags->source = source;
	tags->depth = depth;
	tags->stats = stats;
	tags->phase = PHASE_WARMING;
	tags->refilling = !tags->failed;
	/* A second, beyond what the slowest of drives needs to move the data. That is 1 MB/s, or
	 * 10 MB/s for one that takes commands of over 1 MiB. */
	tags->stall_threshold = SECOND + MIN(source->largest, MIB) * MICROSECOND +
				surplus(source->largest, MIB) * MICROSECOND / 10;
	if (!tags->failed &&
	    volume_reserve(tags->volume, depth, MAX(source->largest, ATA_PAGE), &error))
		end_load(tags, OUTCOME_GONE, &error);
	for (unsigned tag = 0; tag < depth && !tags->failed; tag++)
		tags->slots[tag].state = SLOT_IDLE;
	tags->now = tags->last_progress = volume_now(tags->volume);
	refill_all(tags);
}

static uint64_t overtakes_of(const struct tags *tags, const struct tag_slot *slot)
{
	uint64_t meanwhile = tags->stats->finished - slot->finished_before;

	return meanwhile > 2 * (uint64_t)tags->depth + 8 ? meanwhile : 0;
}

/* Commands that hang or are reset together are one fault. A later one is a fault of its own if more
 * than a queue-full of commands finished between the two being sent. */
static void count_fatal(struct tags *tags, const struct tag_slot *slot)
{
	struct io_stats *stats = tags->stats;

	if (stats->fatal && slot->finished_before <= stats->fatal_sent_at + tags->depth)
		return;
	stats->fatal++;
	stats->fatal_sent_at = slot->finished_before;
}

static void count_failure(struct tags *tags, const struct tag_slot *slot, enum outcome outcome)
{
	struct io_stats *stats = tags->stats;
	struct error error = {.kind = ERROR_FAILED};

	if (outcome_is_reset(outcome) && (!tags->failed || outcome == tags->fatal))
		count_fatal(tags, slot);
	if (outcome_ends_load(outcome)) {
		reply_describe(slot->reply, error.message, sizeof(error.message));
		if (outcome == OUTCOME_TIMEOUT)
			TEXT_SET(error.message, "a command timed out after %s",
				 duration_text(to_seconds(tags->now - slot->sent)).text);
		end_load(tags, outcome, &error);
	}
	/* mpt3sas may return the commands that it aborted before the one that failed. */
	if (tags->fatal == OUTCOME_FAILED && outcome == OUTCOME_MEDIUM_ERROR)
		tags->fatal = outcome;
	/* Commands that fail after a reset or a removal are not counted. */
	if (tags->failed)
		return;
	bool aborted = slot->reply->host_status == HOST_SOFT_ERROR;

	stats->aborted += aborted;
	if (!aborted || !stats->errors)
		stats->last_failure = *slot->reply;
	stats->errors++;
	stats->errors_in_a_row += !aborted || stats->aborted == stats->errors;
	if (!aborted && reads_medium(&slot->request) && stats->failed_read_count < KEPT_FAILURES)
		stats->failed_reads[stats->failed_read_count++] = slot->request;
	/* More failures could make the kernel turn NCQ off, reset the link or drop the disk. */
	if (tags->volume->in_use) {
		char cause[160];

		reply_describe(slot->reply, cause, sizeof(cause));
		TEXT_SET(error.message, "a command failed at depth %u on a disk in use (%s)",
			 tags->depth, cause);
		end_load(tags, outcome, &error);
	}
}

static void count_success(struct tags *tags, const struct tag_slot *slot, uint64_t latency)
{
	struct io_stats *stats = tags->stats;
	struct stream_stats *stream = &stats->streams[slot->request.stream];
	uint32_t blocks = blocks_moved(&slot->request);

	stats->errors_in_a_row = 0;
	if (latency > stats->longest_passed_over && overtakes_of(tags, slot))
		stats->longest_passed_over = latency;
	if (!blocks) {
		stats->unqueued++;
		if (!tags->source->times_all)
			return;
	}
	if (tags->phase == PHASE_WARMING)
		return;
	histogram_add(&stream->latencies, latency);
	if (tags->phase == PHASE_DRAINING)
		return;
	stats->commands++;
	stream->commands++;
	stream->blocks += blocks;
	stream->latency_sum += latency;
}

static void observe(const struct tags *tags, const struct tag_slot *slot, enum outcome outcome)
{
	struct trace_record record = {slot->sent,
				      tags->now - slot->sent,
				      slot->tag,
				      tags->depth,
				      tags->load,
				      slot->request,
				      outcome,
				      *slot->reply,
				      tags->source->mismatch};

	tags->observer.see(tags->observer.context, &record);
}

static void finish(struct tags *tags, struct tag_slot *slot)
{
	uint64_t latency = tags->now - slot->sent;
	enum outcome outcome = timed_outcome(slot->reply, latency);

	tags->stats->waited += latency;
	if (outcome == OUTCOME_ATTENTION && !tags->failed && slot->attentions++ < MOST_ATTENTIONS) {
		if (tags->observer.see)
			observe(tags, slot, outcome);
		send(tags, slot);
		return;
	}
	tags->stats->finished++;
	tags->stats->recovered += outcome == OUTCOME_RECOVERED;
	if (outcome_succeeded(outcome))
		count_success(tags, slot, latency);
	else
		count_failure(tags, slot, outcome);
	slot->state = SLOT_IDLE;
	if (tags->source->finished)
		tags->source->finished(tags->source, slot->tag, &slot->request, outcome);
	if (tags->observer.see)
		observe(tags, slot, outcome);
	if (tags->refilling)
		refill(tags, slot);
}

static void note_gap(struct tags *tags)
{
	struct io_stats *stats = tags->stats;
	uint64_t gap = tags->now - tags->last_progress;

	tags->last_progress = tags->now;
	stats->longest_gap = MAX(stats->longest_gap, gap);
	if (gap > tags->stall_threshold) {
		stats->stalls++;
		stats->stalled_time += gap;
	}
}

/* Takes the completions oldest first. Each one's rank is the number of older commands that are
 * still in flight. */
static void finish_batch(struct tags *tags, const struct completion *done, unsigned count)
{
	struct io_stats *stats = tags->stats;
	bool ranked = tags->phase == PHASE_MEASURING;
	struct tag_slot *slot = tags->ring.newer;

	note_gap(tags);
	for (unsigned i = 0; i < count; i++) {
		tags->slots[done[i].tag].state = SLOT_COLLECTED;
		tags->slots[done[i].tag].reply = &done[i].reply;
	}
	stats->ties += ranked && count > 1 ? count : 0;
	for (unsigned rank = 0; count; count--) {
		for (; slot->state != SLOT_COLLECTED; slot = slot->newer)
			rank++;
		struct tag_slot *next = slot->newer;

		slot->older->newer = next;
		next->older = slot->older;
		tags->in_flight--;
		stats->ranks[rank] += ranked;
		finish(tags, slot);
		slot = next;
	}
	if (tags->in_flight < tags->depth)
		refill_all(tags);
}

/* Returns the number of completions. */
static int wake(struct tags *tags)
{
	struct completion done[MAX_DEPTH];
	struct error error;
	int count = volume_collect(tags->volume, done, &tags->now, &error);

	if (count > 0) {
		finish_batch(tags, done, count);
	} else if (count < 0) {
		end_load(tags, OUTCOME_GONE, &error);
	} else if (tags_oldest(tags).age > GIVE_UP_AFTER &&
		   tags->now - tags->last_progress > COMMAND_TIMEOUT) {
		error_set(&error, ERROR_FAILED,
			  "a command never completed, and the kernel has not timed it out in %s",
			  duration_text(to_seconds(GIVE_UP_AFTER)).text);
		tags->stats->fatal += !tags->stats->fatal;
		end_load(tags, OUTCOME_TIMEOUT, &error);
		count = -1;
	}
	if (count < 0) {
		tags->in_flight = 0;
		tags->abandoned = true;
	} else if (!count && tags->source->paused_until) {
		refill_all(tags);
	}
	return count;
}

/* An idle gap is no stall. */
static void pause_briefly(struct tags *tags)
{
	device_pause(
		tags->volume->members[0],
		MIN(surplus(tags->source->paused_until, volume_now(tags->volume)), COLLECT_TICK));
	tags->now = tags->last_progress = volume_now(tags->volume);
	refill_all(tags);
}

HOT_PATH void tags_run(struct tags *tags, uint64_t until, uint64_t finished)
{
	if (!tags->in_flight && tags_are_busy(tags)) {
		pause_briefly(tags);
		return;
	}
	while (tags->in_flight && tags->stats->finished < finished) {
		int count = wake(tags);

		if (tags->now >= until && (count || tags->now - until >= 2 * COLLECT_TICK))
			return;
	}
}

void tags_drain(struct tags *tags)
{
	tags->refilling = false;
	tags_run(tags, NEVER, UINT64_MAX);
}

struct oldest_command tags_oldest(const struct tags *tags)
{
	const struct tag_slot *oldest = tags->ring.newer;

	if (!tags->in_flight)
		return (struct oldest_command){0};
	return (struct oldest_command){surplus(tags->now, oldest->sent),
				       overtakes_of(tags, oldest)};
}

uint64_t tags_command_time(const struct tags *tags)
{
	uint64_t time = tags->stats->waited;

	for (const struct tag_slot *slot = tags->ring.newer; slot != &tags->ring;
	     slot = slot->newer)
		time += surplus(tags->now, slot->sent);
	return time;
}
