/* Durable rewrites of one block that finish faster than the platter turns. */
#include "probe/probe.h"

static const double writes_a_turn_to_suspect = 1.5;

static const struct workload_kind *const kinds[] = {&workload_one_block_write,
						    &workload_one_block_flush};

/* The shorter of the measured and the stated turn, which is the kinder to the drive. */
static double turn_of(const struct session *session)
{
	unsigned rpm = session->result->device.rpm;
	double stated = rpm > RPM_SOLID_STATE ? 60.0 / rpm : 0, seen = measured_rotation(session);

	return stated > 0 && seen > 0 ? MIN(stated, seen) : MAX(stated, seen);
}

static const struct point *point_of(const struct session *session, const struct workload_kind *kind)
{
	struct series series;

	series_of(session->result, kind, &series);
	series_keep_evidence(&series, MAX_LEVELS);
	return series.count ? series.points[0] : NULL;
}

static double writes_a_turn(const struct session *session, const struct point *point)
{
	return typical_rate(point) / point->setup.size * turn_of(session);
}

static void measure(struct session *session)
{
	bool turns_on =
		session->result->device.write_cache == STATE_OFF && try_switching_cache(session);

	measure_rotation(session);
	for (size_t i = 0; i < COUNT_OF(kinds) && turn_of(session) > 0; i++) {
		struct wishes wishes = {
			.setups = {session_setup(session, kinds[i])}, .count = 1, .rounds = 2};
		struct setup *setup = wishes.setups;

		setup->fua = kinds[i] == &workload_one_block_write;
		setup->write_cache = turns_on ? CACHE_ON : CACHE_AS_FOUND;
		if (setup->fua && !device_takes_fua_writes(session->volume->members[0]))
			continue;
		session_trial(session, setup, (struct trial_length){0}, false);
		const struct point *point = point_of(session, kinds[i]);

		if (point && writes_a_turn(session, point) > writes_a_turn_to_suspect)
			session_confirm(session, &wishes);
	}
}

static void conclude(const struct session *session, struct finding *finding)
{
	double fastest = 0;
	bool confirmed = false;
	const char *how = "";

	for (size_t i = 0; i < COUNT_OF(kinds); i++) {
		const struct point *point = point_of(session, kinds[i]);

		if (!point)
			continue;
		finding_figure(finding,
			       point->setup.fua ? "fua_writes_a_turn" : "flushed_writes_a_turn",
			       writes_a_turn(session, point));
		if (writes_a_turn(session, point) > fastest) {
			fastest = writes_a_turn(session, point);
			confirmed = point->trial_count >= 3;
			how = point->setup.fua ? "FUA" : "Flushed";
		}
	}
	finding_figure(finding, "turn_ms", 1e3 * turn_of(session));
	if (fastest <= 0) {
		verdict_is(
			finding, FINDING_INCONCLUSIVE,
			"It takes the rotation period, and a drive that accepts FUA or a flush.");
	} else if (fastest <= writes_a_turn_to_suspect) {
		verdict_is(finding, FINDING_CLEAR,
			   "Durable rewrites of one block finish at most %.2f times a turn.",
			   fastest);
	} else {
		verdict_is(finding, confirmed ? FINDING_FOUND : FINDING_INCONCLUSIVE,
			   "%s rewrites of one block finish %.1f times a turn of %s: faster than "
			   "the media allows. A non-volatile cache does so too, so this is a "
			   "suspicion, not proof.",
			   how, fastest, duration_text(turn_of(session)).text);
		/* Any translator may drop the FUA bit or the flush. */
		finding->layer =
			session->result->path.bus == BUS_SCSI ? blame(session) : LAYER_PATH;
		finding->fix = FIX_WRITE_THROUGH;
		TEXT_SET(finding->advice,
			 "Unless the cache is known to survive a power cut, use write-through.");
	}
}

const struct probe probe_early_ack = {"early-ack", NEEDS_PLATTER, false, NULL, measure, conclude};
