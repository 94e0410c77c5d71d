/* Adds trials to points, and works out each point's figures and flags. */

#include "core/xalloc.h"
#include "load/sequencer/internal.h"

/* A RAID volume or an array's logical unit may have a disk for every command. */
static unsigned most_arms(const struct session *session, const struct setup *setup)
{
	const struct measurement *run = session->run;

	if (run->device.raid_volume ||
	    (run->device.rpm == RPM_UNKNOWN && run->path.bus == BUS_SCSI))
		return MAX(setup->depth, session->volume->count);
	return MAX(1, run->device.actuator_count) * session->volume->count;
}

static bool bypasses_medium(const struct session *session, const struct point *point,
			    const struct stream_stats *all)
{
	const struct volume *volume = session->volume;
	const struct setup *setup = &point->setup;

	if (!session->run->rotating || !has_trait(setup, TRAIT_SPEED_COUNTS))
		return false;
	return (volume->end - volume->first) * volume->block_size < SMALL_RANGE ||
	       (has_trait(setup, TRAIT_RANDOM) &&
		point->iops > MOST_SEEKS_A_SECOND * most_arms(session, setup)) ||
	       (has_trait(setup, TRAIT_SHOWS_ORDER) &&
		histogram_share_below(&all->latencies, FASTEST_SEEK) > CACHED_SHARE);
}

/* Set if the time of a point's writes leaves out what the cache still held. */
static unsigned write_cache_flags(const struct session *session, const struct point *point,
				  const struct point_totals *totals)
{
	const struct setup *setup = &point->setup;

	if (totals->unflushed)
		return session->run->device.write_cache == STATE_ON ? FLAG_CACHED : 0;
	bool hidden = session->drive.instant_flushes >= INSTANT_FLUSHES &&
		      has_trait(setup, TRAIT_WRITES) && has_trait(setup, TRAIT_SPEED_COUNTS) &&
		      !setup->fua && setup->write_cache != CACHE_OFF;

	return hidden ? FLAG_CACHED | FLAG_INSTANT_FLUSH : 0;
}

static unsigned flags_of(const struct session *session, const struct point *point,
			 const struct point_totals *totals, const struct stream_stats *all)
{
	unsigned flags = point->flags & FLAG_SIBLING_BOUND, refused = 0;

	for (unsigned i = 0; i < point->trial_count; i++)
		refused += fault_events(CHECK_RETRIES, &point->trials[i]) > 0;
	if (refused && 2 * refused >= point->trial_count)
		flags |= FLAG_TASK_SET_FULL;
	if (!has_trait(&point->setup, TRAIT_WRITES) && !point->setup.scratch)
		flags |= session->drive.read_flags;
	if (bypasses_medium(session, point, all))
		flags |= FLAG_CACHED;
	flags |= write_cache_flags(session, point, totals);
	if (ratio_of(totals->cpu_time, totals->wall_time) > CPU_BOUND_SHARE)
		flags |= FLAG_CPU_BOUND;
	if (too_much_foreign_io(&point->faults, point_sent(point)))
		flags |= FLAG_FOREIGN_IO;
	return flags;
}

static struct point_totals *totals_of(struct session *session, const struct point *point)
{
	bool of_remedy = point->setup.tests_remedy;
	struct point *const *points =
		of_remedy ? session->run->remedy_points : session->run->points;
	unsigned index = 0;

	while (points[index] != point)
		index++;
	return (of_remedy ? session->remedy_totals : session->totals) + index;
}

static void copy_order(struct order *order, const struct io_stats *stats, unsigned depth)
{
	free(order->ranks);
	*order = (struct order){xcalloc(depth, sizeof(*order->ranks)), depth, stats->ties};
	memcpy(order->ranks, stats->ranks, depth * sizeof(*order->ranks));
}

void summarise_point(struct session *session, struct point *point)
{
	const struct point_totals *totals = totals_of(session, point);
	const struct io_stats *stats = totals->stats;
	struct stream_stats all = {0};

	point_summarise(point);
	for (unsigned i = 0; i < stats->stream_count; i++) {
		all.commands += stats->streams[i].commands;
		all.blocks += stats->streams[i].blocks;
		all.latency_sum += stats->streams[i].latency_sum;
		histogram_merge(&all.latencies, &stats->streams[i].latencies);
	}
	for (unsigned i = 0; i < point->stream_count; i++) {
		const struct stream_stats *own = &stats->streams[i];
		double share = ratio_of(own->blocks, all.blocks);

		point->streams[i] =
			(struct stream){.share = share,
					.iops = point->iops * ratio_of(own->commands, all.commands),
					.bytes_per_second = point->bytes_per_second * share,
					.latency = stream_latency(own)};
	}
	point->latency = stream_latency(&all);
	point->achieved_depth = ratio_of(totals->command_time, totals->refill_time);
	if (has_trait(&point->setup, TRAIT_SHOWS_ORDER) && !point->setup.tests_remedy)
		copy_order(&point->order, stats, point->setup.depth);
	point->flags = flags_of(session, point, totals, &all);
	summarise_block_point(point, totals);
	if (has_trait(&point->setup, TRAIT_SHOWS_ORDER) && point->setup.via == VIA_SG)
		session->drive.read_flags |= point->flags & FLAG_CACHED;
}

unsigned reported_streams(const struct setup *setup)
{
	return has_trait(setup, TRAIT_COUNTS_STREAMS) || setup->kind->stream_names[0]
		       ? setup->streams
		       : 1;
}

static void add_to_trial(struct trial *sum, const struct trial *more)
{
	sum->commands += more->commands;
	sum->bytes += more->bytes;
	sum->seconds += more->seconds;
	sum->sent += more->sent;
	sum->unqueued += more->unqueued;
	faults_add(&sum->faults, &more->faults);
}

const struct trial *record_trial(struct session *session, const struct setup *setup,
				 const struct trial *trial, const struct point_totals *totals,
				 bool onto_last)
{
	struct measurement *run = session->run;
	struct point *point = find_point(run, setup);
	unsigned streams = reported_streams(setup);
	struct error error;

	if (!point && !(point = add_point(run, setup, &error))) {
		session_fail(session, &error);
		return NULL;
	}
	struct point_totals *sum = totals_of(session, point);

	if (!point->trial_count) {
		point->streams = xcalloc(streams, sizeof(*point->streams));
		point->stream_count = streams > 1 ? streams : 0;
		sum->stats = io_stats_new(streams);
	}
	if (onto_last && point->trial_count)
		add_to_trial(&point->trials[point->trial_count - 1], trial);
	else
		point_add_trial(point, trial);
	if (totals) {
		io_stats_merge(sum->stats, totals->stats);
		sum->refill_time += totals->refill_time;
		sum->command_time += totals->command_time;
		sum->cpu_time += totals->cpu_time;
		sum->wall_time += totals->wall_time;
		sum->drive_load.commands += totals->drive_load.commands;
		sum->drive_load.bytes += totals->drive_load.bytes;
		sum->drive_load.busy_sum += totals->drive_load.busy_sum;
		sum->drive_load.busy_samples += totals->drive_load.busy_samples;
		sum->drive_bytes += totals->drive_bytes;
		sum->bytes += totals->bytes;
		sum->unflushed |= totals->unflushed;
		sum->last_duration = totals->last_duration;
	}
	summarise_point(session, point);
	return &point->trials[point->trial_count - 1];
}

uint64_t expected_duration(const struct session *session, const struct setup *setup)
{
	uint64_t guess =
		usual_length(session, setup, false).time * (has_trait(setup, TRAIT_WRITES) ? 4 : 1);

	for (unsigned i = 0; i < session->run->point_count; i++) {
		const struct setup *other = &session->run->points[i]->setup;

		if (!same_series(other, setup) || setup_level(other) > setup_level(setup))
			continue;
		if (setup_level(other) == setup_level(setup))
			return session->totals[i].last_duration;
		guess = MAX(guess, session->totals[i].last_duration * 3 / 2);
	}
	return guess;
}
